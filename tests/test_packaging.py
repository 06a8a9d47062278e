"""Installs foldcheck outside the checkout in each way that users do, and uses it there.

`.ci/installs` runs this on each supported Python.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = ["foldcheck", "oracles", "strategies", "pyproject.toml", "README.md", "LICENSE"]


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    copy = tmp_path / "checkout"
    ignored = shutil.ignore_patterns("__pycache__")
    for name in SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, copy / name, symlinks=True, ignore=ignored)
        else:
            shutil.copy(ROOT / name, copy / name)
    return copy


def built(checkout, kind, tool):
    if kind == "git":
        git = [tool("git"), "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for step in (["init"], ["add", "."], ["commit", "-m", "all"]):
            run(*git, *step, cwd=checkout)
        return f"git+{checkout.as_uri()}"
    run(sys.executable, "-m", "build", f"--{kind}", "--no-isolation", cwd=checkout)
    return next((checkout / "dist").iterdir())


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_installed_copy_fuzzes_verifies_and_replays(kind, checkout, tmp_path, tool, opt22):
    site, home = tmp_path / "site", tmp_path / "home"
    install = ["install", "--no-deps", "--no-index", "--no-build-isolation", "--target", site]
    run(sys.executable, "-m", "pip", *install, built(checkout, kind, tool))
    shutil.rmtree(checkout)
    home.mkdir()
    shutil.copy(ROOT / "examples" / "wide_mul.py", home)
    there = {"cwd": home, "env": {**os.environ, "PYTHONPATH": str(site)}}

    where = "import foldcheck.oracles.prove.solver as s; print(s.__file__)"
    assert run(sys.executable, "-c", where, **there).startswith(str(site))
    fuzz = [site / "bin/foldcheck", "fuzz", "arith.andi", "--seed=7", "--programs=500", "--out=out"]
    assert "proved" in run(*fuzz, "--jobs=2", f"--engine={opt22}", "--pipeline=--sccp", **there)
    assert "wrong: arith.andi" in run(*fuzz, "--engine=embedded:and-one", status=1, **there)
    tests = [sys.executable, "-m", "pytest", "wide_mul.py", "out", "--foldcheck-engine=embedded"]
    summary = run(*tests, **there).splitlines()[-2]
    assert re.fullmatch(r"foldcheck: ops 1, programs .*, replayed \d+, findings 0", summary)
    assert sorted(path.name for path in site.glob("[!f]*")) == ["bin"]
    for shipped in ("foldcheck/py.typed", "foldcheck/__init__.pyi", "*.dist-info/licenses/LICENSE"):
        assert list(site.glob(shipped))
