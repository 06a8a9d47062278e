"""A finding of format 1 has the cause that a fresh one has."""

from pathlib import Path

import pytest

import foldcheck
from foldcheck.findings import saved
from foldcheck.verdicts import Symptom

BUGS = Path(__file__).parents[1] / "known_bugs"
NAMES = {"arith-extf-e8m0-nan": "extf-80937277.mlir", "cf-dead-loop": "cond-br-1f383da1.mlir"}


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
