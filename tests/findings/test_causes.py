"""Which findings are one. A finding of format 1 has the cause that a fresh one has."""

from pathlib import Path

import pytest

import foldcheck
from foldcheck.campaign.triage import Memory, TriagedHit
from foldcheck.findings import saved
from foldcheck.findings.causes import cause_of
from foldcheck.findings.trials import Culprit, Rewriter, Trial
from foldcheck.ir import read_program
from foldcheck.verdicts import Judgement, Symptom, Verdict

BUGS = Path(__file__).parents[1] / "known_bugs"
NAMES = {"arith-extf-e8m0-nan": "extf-80937277.mlir"}


@pytest.mark.parametrize("bug", NAMES)
def test_a_cause_with_no_pattern_keeps_the_name_that_it_was_first_saved_under(bug):
    assert saved.file_name(saved.load(BUGS / f"{bug}.mlir")) == NAMES[bug]


@pytest.mark.parametrize(
    ("bug", "symptom"),
    [
        ("arith-add-constants-keep-flags", Symptom.POISON),
        ("scf-nested-parallel-poison", Symptom.UNDEFINED),
        ("arith-extf-e8m0-nan", None),
    ],
)
def test_a_fresh_finding_has_the_cause_of_the_saved_one(opt22, bug, symptom):
    old = saved.load(BUGS / f"{bug}.mlir")
    (new,) = foldcheck.replay(old.file, engine=opt22).findings
    assert old.trial.symptom is new.trial.symptom is symptom
    assert old.cause == new.cause


def _crash(key, op="arith.addi"):
    program = read_program(
        f'"func.func"() ({{\n^bb0(%x: i8):\n  %0 = "{op}"(%x, %x) : (i8, i8) -> i8\n'
        '  "func.return"(%0) : (i8) -> ()\n'
        '}) {function_type = (i8) -> i8, sym_name = "f"} : () -> ()'
    )
    blamed = Culprit(Rewriter.FOLDER, op)
    return Trial(program, None, Judgement(Verdict.CRASH), key, culprit=blamed)


def test_a_stray_jump_is_told_by_its_culprit_and_not_by_where_it_ends():
    keys = "+880", "+070 < +a10", "died of SIGSEGV", "+f30 < mlir::arith::AddIOp::fold"
    causes = {cause_of(_crash(key)) for key in keys}
    assert len(causes) == 1
    assert cause_of(_crash("+880", "arith.muli")) not in causes
    assert cause_of(_crash("mlir::Type::getShape < mlir::arith::AddIOp::fold")) not in causes


def test_two_ops_that_crash_in_one_nameless_place_are_two_causes():
    first, second = (
        _crash("+86d", op)._replace(culprit=None) for op in ("arith.addi", "arith.muli")
    )
    assert cause_of(first) != cause_of(second)


def test_each_place_of_a_known_crash_is_known_without_shrinking():
    memory, first, second = Memory(), _crash("+880"), _crash("+070")
    for trial in (first, second):
        assert memory.cause_within(trial._replace(culprit=None)) is None
        memory.learn(TriagedHit(cause_of(trial)))
    assert memory.copy().cause_within(second._replace(culprit=None)) == cause_of(first)
    assert memory.cause_within(_crash("+880", "arith.muli")._replace(culprit=None)) is None
