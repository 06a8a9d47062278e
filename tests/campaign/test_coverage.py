"""A search knows which patterns have fired, and goes after the others."""

import json

import pytest
from support import parse

import foldcheck
from foldcheck.engines import make_engine
from foldcheck.protocol.engine import Pattern, Trace
from foldcheck.report.document import json_text
from foldcheck.report.page import html_text

TREE = """func.func @f(%a: i8, %b: i8) -> i16 {
  %x = arith.extui %a : i8 to i16
  %y = arith.extui %b : i8 to i16
  %r = arith.OP %x, %y : i16
  return %r : i16
}"""
FOLDS = """func.func @f(%a: i8) -> i8 {
  %r = arith.andi %a, %a : i8
  return %r : i8
}"""
STEPS = """func.func @f() -> vector<4xi1> {
  %five = arith.constant dense<5> : vector<4xindex>
  %steps = vector.step : vector<4xindex>
  %below = arith.cmpi ult, %steps, %five : vector<4xindex>
  return %below : vector<4xi1>
}"""
OPTIONS = {"seed": 1, "jobs": 1, "out": None}


@pytest.mark.parametrize("release", [19, 22])
def test_an_attempt_is_told_from_a_pattern_that_fires(opt22, tool, release):
    texts = TREE.replace("OP", "andi"), TREE.replace("OP", "muli"), FOLDS
    programs = [
        parse(text) for text in (*texts, texts[0].replace("%y = arith.extui", "%y = arith.extsi"))
    ]
    tried, traces = make_engine(tool(f"mlir-opt-{release}")).coverage(programs)
    fired = Pattern("AndOfExtUI", "arith.andi")
    assert traces == [Trace(False, (fired,)), Trace(False, ()), Trace(True, ()), Trace(False, ())]
    assert {fired, Pattern("AndOfExtSI", "arith.andi")} <= set(tried)


def test_an_engine_that_cannot_tell_is_still_searched(tool):
    report = foldcheck.fuzz("arith.subi", engine=tool("mlir-opt-16"), programs=300, **OPTIONS)
    assert report.patterns == [] and report.counts["proved"] > 50


def test_patterns_that_need_a_tree_are_reached_and_reported(opt22):
    targets = "arith.andi", "arith.ori", "arith.extui", "arith.extsi"
    report = foldcheck.fuzz(*targets, engine=opt22, programs=2500, **OPTIONS)
    rows = {row["name"]: row for row in json.loads(json_text(report))["patterns"]}
    for name in ("AndOfExtUI", "AndOfExtSI", "OrOfExtUI", "OrOfExtSI"):
        assert rows[name]["fired"] > 0 and name in html_text(report)
    assert rows["AndOfExtUI"]["op"] == "arith.andi"
    assert report.total == 2500 and "rejected" not in report.counts


def test_a_pattern_that_never_fired_is_named(opt22):
    report = foldcheck.fuzz("arith.andi", engine=opt22, programs=5, **OPTIONS)
    assert {row.name: row.fired for row in report.patterns}["AndOfExtUI"] == 0
    assert "AndOfExtUI" in str(report).partition("never fired:")[2]


def test_a_mutant_finds_the_bug_beside_a_test_that_passes(opt22, save):
    assert foldcheck.check(save(STEPS), engine=opt22, out=None).passed
    report = foldcheck.check(save(STEPS), engine=opt22, mutate=True, programs=100, **OPTIONS)
    assert ("StepCompareFolder", ["scalable vector"]) in [
        (f.culprit, f.needs) for f in report.findings
    ]


@pytest.mark.parametrize(
    "name", ["affine-loop-fusion", "loop-invariant-subset-hoisting", "linalg-fuse-elementwise-ops"]
)
def test_a_pass_is_given_programs_that_it_changes(opt22, name):
    report = foldcheck.fuzz(engine=opt22, pipeline=f"--{name}", programs=200, **OPTIONS)
    assert report.judged >= 3
