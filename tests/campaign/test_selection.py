"""`--only`, `--exclude`, waivers and targets choose among the findings."""

import pytest
from campaign.samples import AND_ONE, chain_text

import foldcheck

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
