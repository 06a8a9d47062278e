import os
import subprocess

import pytest

import foldcheck


@pytest.fixture
def found(tool, tmp_path):
    """Gives the file that `check` saves for a text."""

    def find(text, engine, pipeline=None):
        (tmp_path / "input.mlir").write_text(text)
        engine = tool(engine) if "opt" in engine else engine
        options = {"engine": engine, "pipeline": pipeline, "out": tmp_path / "found", "jobs": 1}
        (finding,) = foldcheck.check(tmp_path / "input.mlir", **options).findings
        return finding.file

    return find


@pytest.fixture
def statuses(tool, tmp_path):
    """Runs a test as lit does, and gives the exit status of each command of each RUN line."""

    def run(text, opt="mlir-opt-22"):
        (path := tmp_path / "test.mlir").write_text(text)
        tools = tmp_path / f"tools-{opt}"
        if not tools.exists():
            tools.mkdir()
            for name, real in (("mlir-opt", tool(opt)), ("FileCheck", tool("FileCheck-22"))):
                (tools / name).write_text(f'#!/bin/sh\nexec {real} "$@"\n')
                (tools / name).chmod(0o755)
        lines = [line.partition("RUN:")[2] for line in text.split("\n") if "RUN:" in line]
        env = {**os.environ, "PATH": f"{tools}:{os.environ['PATH']}"}
        env["LLVM_DISABLE_SYMBOLIZATION"] = "1"
        rows = []
        for line in "\n".join(lines).replace("\\\n", "").split("\n"):
            script = f'ulimit -c 0; {line.replace("%s", str(path))}; echo "${{PIPESTATUS[*]}}"'
            done = subprocess.run(
                ["bash", "-c", script], capture_output=True, text=True, env=env, timeout=120
            )
            rows.append([int(word) for word in done.stdout.split()])
        return rows

    return run
