"""`--baseline`: only what the new build gets wrong and the old one does not."""

import shutil
from itertools import cycle

import pytest
from campaign.samples import ADD_ZERO, AND_ONE, chain_text

import foldcheck
from foldcheck.campaign.repeats import standing_of
from foldcheck.findings.trials import Standing
from foldcheck.verdicts import Verdict

OPTIONS = {"jobs": 1, "out": None}
SEARCH = {"seed": 1, "programs": 300, **OPTIONS}
OLD_BUG = """func.func @f(%x: index) -> index {
  %0 = arith.index_cast %x : index to i8
  %1 = arith.index_cast %0 : i8 to index
  return %1 : index
}"""
NEW_BUG = chain_text("i8", ("addi", 100, "nsw"), ("addi", 60, "nsw"), name="g")
NEW_FOLD = """func.func @h(%x: i8, %y: i8) -> i8 {
  %0 = arith.addi %x, %y : i8
  %1 = arith.subi %0, %y : i8
  %2 = arith.ori %1, %1 : i8
  %3 = arith.xori %2, %y : i8
  %4 = arith.xori %y, %3 : i8
  return %4 : i8
}"""


def test_a_new_fault_is_reported_and_the_reverse_is_a_fix():
    new = foldcheck.fuzz("arith.andi", engine="embedded:and-one", baseline="embedded", **SEARCH)
    assert [finding.culprit for finding in new.findings] == ["arith.andi fold"]
    assert new.total == 300 and not new.fixed

    mended = foldcheck.fuzz("arith.andi", engine="embedded", baseline="embedded:and-one", **SEARCH)
    assert mended.passed
    assert [finding.culprit for finding in mended.fixed] == ["arith.andi fold"]
    assert "fixed:\n  wrong: arith.andi" in str(mended)


def test_the_search_stays_where_the_builds_differ():
    options = {"engine": "embedded:and-one", "seed": 1, "programs": 600, **OPTIONS}
    ops = [f"arith.{name}" for name in ("andi", "ori", "xori", "addi", "subi")]
    report = foldcheck.fuzz(*ops, baseline="embedded", **options)
    assert report.counts["wrong"] > 2 * foldcheck.fuzz(*ops, **options).counts["wrong"]


def test_one_build_twice_passes_whatever_it_gets_wrong(opt22):
    report = foldcheck.fuzz("arith.index_cast", engine=opt22, baseline=opt22, **SEARCH)
    assert report.passed and report.counts == {"unchanged": 300}
    assert not report.fixed and not report.lost_folds


def test_a_search_that_saw_no_rewrite_does_not_pass(opt22):
    options = {"pipeline": "--symbol-dce", "seed": 1, "programs": 50, **OPTIONS}
    assert foldcheck.fuzz("arith.addi", engine=opt22, baseline=opt22, **options).exit_status == 3


def test_a_fault_of_both_builds_fails_no_run(save):
    path = save(AND_ONE + ADD_ZERO)
    report = foldcheck.check(
        path, engine="embedded:and-one", baseline="embedded:and-one", **OPTIONS
    )
    assert report.passed and report.counts == {"proved": 1, "wrong": 1}
    assert "the baseline fails on it too" in report.results[0].reason


def test_two_releases(opt22, tool, save):
    old, paths = tool("mlir-opt-15"), (save(OLD_BUG), save(NEW_BUG, "b.mlir"))
    report = foldcheck.check(*paths, engine=opt22, baseline=old, **OPTIONS)
    assert [finding.culprit for finding in report.findings] == ["AddIAddConstant"]
    assert report.counts == {"wrong": 2}


def test_a_fold_that_was_lost_is_listed(opt22, tool, save):
    report = foldcheck.check(save(NEW_FOLD), engine=tool("mlir-opt-15"), baseline=opt22, **OPTIONS)
    (lost,) = report.lost_folds
    assert report.passed and lost.op in lost.after and lost.op not in lost.baseline


def test_a_baseline_that_lacks_the_pass_excuses_nothing(opt22, tool, save):
    pipeline = "--canonicalize --loop-invariant-subset-hoisting"
    options = {"baseline": tool("mlir-opt-15"), "pipeline": pipeline, **OPTIONS}
    report = foldcheck.check(save(OLD_BUG), engine=opt22, **options)
    assert report.findings and "1 rejected by the baseline alone" in str(report)


def test_a_baseline_that_misreads_an_attribute_excuses_nothing(opt22, tool, save):
    text = """func.func @f(%x: i8) -> i8 {
      %0 = arith.trunci %x overflow<nsw> : i8 to i4
      %1 = arith.extsi %0 : i4 to i8
      return %1 : i8
    }"""
    report = foldcheck.check(save(text), engine=opt22, baseline=tool("mlir-opt-19"), **OPTIONS)
    assert report.tally.contrasts == {"not_run": 1}


def test_a_crash_at_random_is_no_change(opt22, save):
    """No release crashes on demand in two runs of five, so a script does."""
    script = save(
        "#!/bin/sh\ntext=$(cat)\ncase $text in *arith.andi*) [ $(($$ * 7 % 5)) -lt 2 ] && "
        f'kill -s SEGV $$ ;; esac\nprintf "%s\\n" "$text" | exec {shutil.which(opt22)} "$@"\n',
        "new-opt",
    )
    script.chmod(0o755)
    other = shutil.copy(script, script.with_name("old-opt"))
    for _ in range(2):
        assert not foldcheck.check(save(AND_ONE), engine=script, baseline=other, **OPTIONS).findings


@pytest.mark.parametrize("baseline", ["", "no-such-opt"])
def test_a_baseline_that_cannot_run_is_bad_usage(baseline):
    with pytest.raises(foldcheck.FoldcheckError, match=r"empty|not found"):
        foldcheck.fuzz("arith.addi", baseline=baseline, **SEARCH)


@pytest.mark.parametrize(
    ("own", "baseline", "standing", "varies"),
    [
        (["crash"], ["unchanged"], "OWN", False),
        (["crash", "unchanged"], ["unchanged"], "OWN", True),
        (["crash", *["unchanged"] * 9], ["unchanged"], "SHARED", True),
        (["crash"], [*["unchanged"] * 9, "hang"], "SHARED", False),
        (["crash", "unchanged"], [*["unchanged"] * 39, "crash"], "SHARED", True),
    ],
)
def test_a_fault_is_new_only_beyond_chance(own, baseline, standing, varies):
    runs = (cycle(map(Verdict, each)) for each in (own, baseline))
    assert standing_of(Verdict.CRASH, *runs) == (Standing[standing], varies)
