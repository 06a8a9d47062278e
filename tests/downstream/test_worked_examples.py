"""The examples for HEIR and IREE, on their makers' own packages.

Each run is a process of its own, since a declaration lasts as long as the process does.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
HEIR, IREE = EXAMPLES / "heir_mod_arith.py", EXAMPLES / "iree_util.py"
LOWERING = "--lowering=--mod-arith-to-arith"
SEARCH = "--programs=300", "--seed=1", "--jobs=1"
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


@pytest.mark.parametrize(
    ("syntax", "message"),
    [("<{modulus}:{storage}>", "as !mod_arith.int<7 : i8>"), ("<{storage} {modulus}>", "refuses")],
)
def test_a_misspelt_type_gets_one_message(tool, save, tmp_path, syntax, message):
    file = save(HEIR.read_text().replace("<{modulus} : {storage}>", syntax), "misspelt.py")
    words = sys.executable, "-m", "foldcheck", "fuzz", file, "--engine", tool("heir-opt"), *SEARCH
    done = subprocess.run(words, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 2 and message in " ".join(done.stderr.split())


def test_a_lowered_op_keeps_its_dialect_s_lack_of_poison(tool, foldcheck, save):
    zero = "%z = mod_arith.constant 0 : !Z"
    before = save(Z + modular("f", zero + "\n%r = mod_arith.add %z, %z : !Z", "%r"), "before.mlir")
    after = save(Z + modular("f", zero + "\n%r = mod_arith.mul %x, %z : !Z", "%r"), "after.mlir")
    words = "compare", before, after, "--engine", tool("heir-opt"), "--jobs=1", LOWERING
    stated = 'import foldcheck\nclass D(foldcheck.Dialect, name="mod_arith"):\n    poison = False\n'
    for declarations, verdict in (ONLY_THE_TYPE, "wrong"), (ONLY_THE_TYPE + stated, "proved"):
        report = foldcheck(*words, "--dialect", save(declarations, f"{verdict}.py"))
        assert verdicts(report) == {"f": verdict}


def test_a_search_of_mod_arith_proves_its_scalar_rewrites(tool, foldcheck):
    report = foldcheck("fuzz", HEIR, "--engine", tool("heir-opt"), *SEARCH, "--seed=2")
    assert report["counts"]["proved"] > 100
    assert not report["counts"].get("unsupported") and not report["counts"].get("rejected")
    # HEIR's known faults are on tensors, and hangs on chains of constants.
    others = [f for f in report["findings"] if f["kind"] != "hang"]
    assert all(f["kind"] != "wrong" and "tensor<" in f["before"] for f in others)


def test_a_search_of_util_finds_the_signed_fold_in_its_own_function(tool, foldcheck):
    report = foldcheck("fuzz", f"{IREE}:RangeMax", "--engine", tool("iree-opt"), *SEARCH)
    assert report["counts"]["proved"] > 50
    assert ["util.range.max"] in [finding["ops"] for finding in report["findings"]]
    for finding in report["findings"]:
        assert finding["kind"] == "wrong"
        assert finding["before"].startswith('"util.func"')


@pytest.mark.parametrize(("project", "example"), [("heir", HEIR), ("iree", IREE)])
def test_each_listed_bug_is_still_found(tool, foldcheck, project, example):
    page = (EXAMPLES.parent / "docs" / "other-bugs.md").read_text(encoding="utf-8")
    kinds = dict(re.findall(rf"known_bugs/({project}-.*?)\) \| (\w+) \|", page))
    files = [*Path(__file__).parent.glob(f"known_bugs/{project}-*.mlir")]
    report = foldcheck("replay", *files, "--engine", tool(f"{project}-opt"), "--dialect", example)
    assert kinds and {Path(row["file"]).name: row["verdict"] for row in report["results"]} == kinds


def test_examples_keep_the_constants_of_an_undeclared_type(tool, foldcheck, save):
    both = "%x = mod_arith.constant 41 : !Z\n" + plus(0)
    file = save(Z + modular("f", plus(1), "%r") + modular("g", both, "%r", ""))
    engine = "--engine", tool("heir-opt")
    report = foldcheck("fuzz", "mod_arith", "--examples", file, *engine, LOWERING, *SEARCH)
    # HEIR hangs on constants of tensors, which a mutant may have.
    assert report["counts"]["proved"] and {f["kind"] for f in report["findings"]} <= {"hang"}
