"""Input past each stated limit, given to the command. `--durations=0` shows how soon it ends."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from foldcheck import limits


def function(type, body=""):
    return f"""
    "func.func"() <{{function_type = ({type}) -> {type}, sym_name = "f"}}> ({{
    ^bb0(%x: {type}):
      %same = "arith.andi"(%x, %x) : ({type}, {type}) -> {type}
      {body}
      "func.return"(%same) : ({type}) -> ()
    }}) : () -> ()"""


def with_attribute(text):
    return function("i8", f'"test.op"() {{a = {text}}} : () -> ()')


def doubling_aliases():
    aliases = "".join(f"#a{n + 1} = [#a{n}, #a{n}]\n" for n in range(60))
    return f"#a0 = 1\n{aliases}{with_attribute('#a60')}"


def large_constant():
    lanes = limits.MAX_CONSTANT_LANES + 8
    type, data = f"tensor<{lanes}xi1>", "01" * (lanes // 8)
    return function(
        "i8",
        f"""%k = "arith.constant"() {{value = dense<"0x{data}"> : {type}}} : () -> {type}
        %both = "arith.xori"(%k, %k) : ({type}, {type}) -> {type}
        "test.use"(%both) : ({type}) -> ()""",
    )


TOO_MUCH = {
    "size": lambda: " " * (limits.MAX_FILE_BYTES + 1),
    "aliases": doubling_aliases,
    "regions": lambda: function("i8", '"test.op"() ({' * 10**5 + "}) : () -> ()" * 10**5),
    "brackets": lambda: with_attribute("[" * 10**6 + "]" * 10**6),
    "affine": lambda: with_attribute(f"affine_map<(d) -> ({'d floordiv 3 + ' * 10**5}d)>"),
    "width": lambda: function(f"i{limits.MAX_BIT_WIDTH + 1}"),
    "constant": large_constant,
    "lanes": lambda: function(f"vector<{limits.MAX_CONSTANT_LANES + 1}xi8>"),
}


@pytest.mark.parametrize("engine", ["embedded", "mlir-opt-22"])
@pytest.mark.parametrize("kind", TOO_MUCH)
def test_input_past_a_limit_is_refused_in_little_memory(kind, engine, tmp_path, opt22):
    (tmp_path / "case.mlir").write_text(TOO_MUCH[kind]())
    words = [sys.executable, "-m", "foldcheck", "check", "case.mlir", f"--engine={engine}"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*words, "--verbose"], cwd=tmp_path, **options) as process:
        text = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (2, 3)
    assert re.search("limit|too large", " ".join(text.split()))
    assert "Traceback" not in text and len(text) < 1000
    assert usage.ru_maxrss < 2**20


def test_the_manual_states_the_limits_that_hold():
    manual = (Path(__file__).parents[2] / "docs" / "trust.md").read_text()
    assert f"| {limits.MAX_FILE_BYTES >> 20} MiB |" in manual
    assert f"| {limits.MAX_NESTING} |" in manual
    assert f"| {limits.MAX_BIT_WIDTH:,} bits |" in manual
    assert f"| {limits.MAX_CONSTANT_LANES:,} lanes |" in manual
    assert f"| {limits.MAX_STEPS:,} steps and {limits.MAX_TERMS:,} terms" in manual
