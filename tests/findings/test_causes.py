"""A finding of format 1 has the cause that a fresh one has, and keeps its file name."""

from pathlib import Path

import pytest

import foldcheck
from foldcheck.findings import saved
from foldcheck.verdicts import Symptom

BUGS = Path(__file__).parents[1] / "known_bugs"
NAMES = {
    "arith-add-constants-keep-flags": "addi-760e3b45.mlir",
    "arith-extf-e8m0-nan": "extf-80937277.mlir",
    "cf-dead-loop": "cond-br-1f383da1.mlir",
    "scf-nested-if-poison": "if-cb25380e.mlir",
    "vector-all-true-load-stride": "maskedload-b066dd3d.mlir",
    "vector-position-minus-one": "extract-502430da.mlir",
    "vector-reduction-scalable": "reduction-b53a5407.mlir",
    "vector-sparse-as-dense": "insert-strided-slice-b043cfca.mlir",
}


@pytest.mark.parametrize("bug", NAMES)
def test_a_cause_keeps_the_name_that_it_was_first_saved_under(bug):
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
