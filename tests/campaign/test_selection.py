"""`--only`, `--exclude`, waivers and targets choose among the findings."""

from functools import partial
from pathlib import Path

import pytest
from campaign.samples import AND_ONE, chain_text

import foldcheck
from foldcheck.report.document import json_text

OPTIONS = {"jobs": 1, "out": None}
STEPS = """func.func @f() -> vector<[4]xi1> {
  %five = arith.constant dense<5> : vector<[4]xindex>
  %steps = vector.step : vector<[4]xindex>
  %below = arith.cmpi ult, %steps, %five : vector<[4]xindex>
  return %below : vector<[4]xi1>
}"""
ADDS = chain_text("i8", ("addi", 100, "nsw"), ("addi", 60, "nsw"), name="g")


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"only": "vector"}, ["StepCompareFolder"]),
        ({"only": "AddIAddConstant"}, ["AddIAddConstant"]),
        ({"only": ["arith.addi", "vector.step"]}, ["AddIAddConstant", "StepCompareFolder"]),
        ({"exclude": "arith"}, ["StepCompareFolder"]),
        ({"exclude": ["StepCompareFolder", "arith.addi"]}, []),
    ],
)
def test_findings_are_chosen_by_their_culprit(opt22, save, options, kept):
    report = foldcheck.check(save(STEPS), save(ADDS, "b.mlir"), engine=opt22, **options, **OPTIONS)
    assert sorted(finding.culprit for finding in report.findings) == kept
    assert len(report.left_out) == 2 - len(kept) and report.passed == (not kept)


def test_ordinary_bugs_come_first(opt22, save):
    report = foldcheck.check(save(STEPS), save(ADDS, "b.mlir"), engine=opt22, **OPTIONS)
    assert [finding.needs for finding in report.findings] == [[], ["scalable vector"]]


def test_a_waiver_carries_its_reason(save):
    options = {"engine": "embedded:and-one", **OPTIONS}
    report = foldcheck.check(save(AND_ONE), waive={"arith.andi": "fixed next week"}, **options)
    assert report.passed and "by arith.andi fold: fixed next week" in str(report)
    assert not foldcheck.check(save(AND_ONE), waive="arith.ori=other", **options).passed
    with pytest.raises(foldcheck.FoldcheckError, match="has no reason"):
        foldcheck.check(save(AND_ONE), waive="arith.andi", **options)


def test_targets_keep_to_themselves(tmp_path):
    seed = chain_text("i8", ("andi", 1), ("ori", 4))
    (tmp_path / "seed.mlir").write_text(seed)
    options = {"engine": "embedded:and-one", "seed": 1, "programs": 50, **OPTIONS}
    report = foldcheck.fuzz("arith.ori", corpus=tmp_path, **options)
    assert report.passed and [finding.ops for finding in report.left_out] == [["arith.andi"]]


def test_only_aims_the_search():
    options = {"engine": "embedded:and-one", "seed": 1, "programs": 200, **OPTIONS}
    assert [f.ops for f in foldcheck.fuzz(only="arith.andi", **options).findings] == [
        ["arith.andi"]
    ]


def test_a_misspelt_name_cannot_pass():
    with pytest.raises(foldcheck.FoldcheckError, match=r"did you mean arith\.andi"):
        foldcheck.fuzz(only="arith.andii", programs=10, **OPTIONS)
    report = foldcheck.fuzz("arith.addi", only="NoSuchPattern", programs=50, seed=1, **OPTIONS)
    assert report.exit_status == 3 and "NoSuchPattern" in str(report)


@pytest.fixture
def commands(save, tmp_path):
    """Each runs into the one finding of `embedded:and-one`."""
    faulty = {"engine": "embedded:and-one", "out": None}
    found = foldcheck.check(save(AND_ONE), engine="embedded:and-one", jobs=1, out=tmp_path / "out")
    files = save(AND_ONE), save(chain_text("i32", name="low_bit"), "after.mlir")
    return {
        "check": partial(foldcheck.check, files[0], jobs=1, **faulty),
        "compare": partial(foldcheck.compare, *files, **OPTIONS),
        "replay": partial(foldcheck.replay, tmp_path / "out", **faulty),
        "merge": partial(foldcheck.merge, save(json_text(found), "report.json")),
    }


@pytest.mark.parametrize("command", ["check", "compare", "replay", "merge"])
def test_no_misspelt_name_hides_a_finding(commands, command):
    run = commands[command]
    for name in ("arith.andii", "artih", "AndOne", "other.op"):
        try:
            report = run(only=name)
        except foldcheck.FoldcheckError as error:
            assert "did you mean arith" in str(error)
        else:
            assert not report.passed and f"--only {name} names no" in str(report)
    assert run(only="arith.ori").passed and run(only="arith.andi fold").findings
    for options in ({"exclude": "arith.andii"}, {"waive": "arith.andii=soon"}):
        report = run(**options)
        assert report.findings and "did you mean arith.andi?" in report.notes[0]


def test_a_pattern_is_known_by_being_tried(opt22, save):
    right = save(chain_text("i8", ("addi", 1), ("addi", 2)), "b.mlir")
    check = partial(foldcheck.check, save(STEPS), right, engine=opt22, **OPTIONS)
    assert check(only="AddIAddConstant").passed
    report = check(only="StepCompareFoldr")
    assert report.exit_status == 3 and "did you mean StepCompareFolder?" in report.not_run


def test_a_pass_and_its_patterns_may_name_each_other(opt22, save):
    check = partial(foldcheck.check, save(ADDS), engine=opt22, **OPTIONS)
    assert check(only="canonicalize").findings
    assert check(only="AddIAddConstant", pipeline="--cse --canonicalize").findings


def test_a_finding_that_is_fixed_still_answers_to_its_name(commands):
    report = commands["replay"](engine="embedded", only="arith.andi fold")
    assert report.passed and not report.notes


def test_a_misspelt_rule_cannot_pass(opt22, save):
    rules = Path(__file__).parents[1] / "downstream/rules/wrong.mlir"
    first = save(rules.read_text().partition("// A select")[0])
    assert foldcheck.prove_files(first, only="add_positive_zero", **OPTIONS).findings
    report = foldcheck.prove_files(first, only="add_postive_zero", **OPTIONS)
    assert report.exit_status == 3 and "did you mean add_positive_zero?" in report.not_run
