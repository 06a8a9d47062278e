"""Where a run's terms are not exactly what the program does, and which verdicts that leaves."""

from enum import Enum, auto
from typing import NamedTuple

from foldcheck.reasons import Reason
from foldcheck.terms import TRUE, Term


class Direction(Enum):
    """How the terms of one side differ from the truth.

    A proof says that the source can match whatever the target does. So it survives a source that
    is given fewer behaviours, and a target that is given more. A witness survives the opposite.
    """

    FEWER_BEHAVIOURS = auto()
    MORE_BEHAVIOURS = auto()
    FEWER_INPUTS = auto()
    """Only some arguments, callers or callees are described."""
    UNINTERPRETED = auto()
    """One unknown function stands for the same thing on both sides. It may be no real one."""

    def allows_proof(self, *, in_source: bool) -> bool:
        safe = Direction.FEWER_BEHAVIOURS if in_source else Direction.MORE_BEHAVIOURS
        return self in (safe, Direction.UNINTERPRETED)

    def allows_witness(self, *, in_source: bool) -> bool:
        safe = Direction.MORE_BEHAVIOURS if in_source else Direction.FEWER_BEHAVIOURS
        return self in (safe, Direction.FEWER_INPUTS)


class Approximation(NamedTuple):
    """The terms are exact on the inputs where `when` does not hold."""

    direction: Direction
    reason: Reason
    when: Term = TRUE
