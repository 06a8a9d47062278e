"""The examples for HEIR and IREE, on their makers' own packages.

Each run is a process of its own, since a declaration lasts as long as the process does.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
HEIR, IREE = EXAMPLES / "heir_mod_arith.py", EXAMPLES / "iree_util.py"
LOWERING = "--lowering=--mod-arith-to-arith"
ONLY_THE_TYPE = """
from foldcheck import CustomType, parameter
from foldcheck.ir import I64

class Residue(CustomType, name="mod_arith.int"):
    syntax = "<{modulus} : {storage}>"
    modulus, storage = parameter(7), parameter(I64)

    def allows(self, value):
        return value.ult(self.modulus)
"""
Z = "!Z = !mod_arith.int<42 : i64>\n"


def modular(name, body="", result="%x", argument="%x: !Z"):
    return f"func.func @{name}({argument}) -> !Z {{\n{body}\nreturn {result} : !Z\n}}\n"


def plus(number):
    return f"%c = mod_arith.constant {number} : !Z\n%r = mod_arith.add %x, %c : !Z"


@pytest.fixture
def foldcheck(tmp_path):
    def run(*words):
        done = subprocess.run(
            [sys.executable, "-m", "foldcheck", *map(str, words), "--json"],
            capture_output=True,
            text=True,
            cwd=tmp_path,
        )
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    return run


def verdicts(report):
    return {row["name"]: row["verdict"] for row in report["results"]}


@pytest.mark.parametrize("declared", ["nothing", "the type", "all"])
def test_adding_zero_is_no_finding_and_is_proved_once_the_type_is_declared(
    tool, foldcheck, save, declared
):
    options = {
        "nothing": [LOWERING],
        "the type": [LOWERING, "--dialect", save(ONLY_THE_TYPE, "residue.py")],
        "all": ["--dialect", HEIR],
    }[declared]
    file = save(Z + modular("f", plus(0), "%r"))
    report = foldcheck("check", file, "--engine", tool("heir-opt"), "--jobs=1", *options)
    (row,) = report["results"]
    assert row["verdict"] == ("unsupported" if declared == "nothing" else "proved")
    assert declared != "nothing" or "!mod_arith.int; declare its storage" in row["reason"]


def test_a_witness_of_an_undeclared_type_is_one_of_its_own_values(tool, foldcheck, save):
    cast, integer = "%x = mod_arith.encapsulate %i : i64 -> !Z\n", "%i: i64"
    unreduced = "%u = mod_arith.constant 50 : !Z\n"
    pairs = {
        "one": (modular("one", plus(1), "%r"), modular("one")),
        "cast": (
            modular("cast", cast + plus(0), "%r", integer),
            modular("cast", cast, "%x", integer),
        ),
        "unreduced": (modular("unreduced", unreduced + plus(0), "%r"), modular("unreduced")),
    }
    before, after = (Z + "".join(side) for side in zip(*pairs.values(), strict=True))
    files = save(before, "before.mlir"), save(after, "after.mlir")
    report = foldcheck("compare", *files, "--engine", tool("heir-opt"), "--jobs=1", LOWERING)
    assert verdicts(report) == {"one": "wrong", "cast": "unsupported", "unreduced": "unsupported"}
