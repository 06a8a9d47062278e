"""Tables of pairs. Each starts with `// name: verdict`, and `[[old|new]]` marks the difference."""

import re
import subprocess
from functools import cache
from pathlib import Path

import pytest
from large_programs import sides

from foldcheck.ir import read_program
from foldcheck.oracles import judge
from foldcheck.reasons import Ground

EXPECTED = {
    "no proof": ("wrong", "tested", "unsupported"),
    "no finding": ("proved", "tested", "unsupported"),
    "open": ("tested", "unsupported"),
    "judged": ("proved", "tested"),
}


def generic(texts, *flags, opt="mlir-opt-22"):
    """Each text after these passes, from one start of the engine."""
    command = [opt, "--mlir-print-op-generic", "--allow-unregistered-dialect", *flags]
    given = "\n// -----\n".join(texts)
    done = subprocess.run(
        [*command, "--split-input-file"], input=given, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split("// -----\n")


def imported(texts):
    """Each module of LLVM IR in the `llvm` dialect."""
    plain = [re.sub(r"(?m)^//.*", "", text) for text in texts]
    return generic(
        plain, "--import-llvm", "--output-split-marker=// -----", opt="mlir-translate-22"
    )


@cache
def _table(path):
    parts = Path(path).read_text().split("\n\n")
    return {re.match(r"// (\S+):", part)[1]: part for part in parts}


@cache
def _parsed(path, opt):
    texts = [side for part in _table(path).values() for side in sides(part)]
    texts = imported(texts) if Path(path).suffix == ".ll" else generic(texts, opt=opt)
    return dict(zip(_table(path), zip(texts[::2], texts[1::2], strict=True), strict=True))


def each_pair_of(path):
    """Gives a test the arguments `path` and `name`."""
    return pytest.mark.parametrize(
        ("path", "name"), [pytest.param(path, x, id=x) for x in _table(path)]
    )


def check_pair(path, name, opt="mlir-opt-22"):
    expected = re.match(r"// \S+: (.*)", _table(path)[name])[1]
    found = judge(*map(read_program, _parsed(path, opt)[name]))
    assert found.verdict in EXPECTED.get(expected, [expected]), found
    assert found.ground is not Ground.INTERNAL_ERROR, found
