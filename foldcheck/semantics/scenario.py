"""What the runs of both sides have in common."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from foldcheck.ir import Operation
from foldcheck.limits import MAX_STEPS
from foldcheck.semantics.loop_plans import LoopPlan
from foldcheck.terms import Term

if TYPE_CHECKING:
    from foldcheck.semantics.op import Op

Meanings = Callable[[Operation], "type[Op] | None"]
"""A source of declarations, asked before the registry. `None` leaves the op to the registry."""


class Scenario:
    """One attempt at a pair of functions.

    `pick(term, condition)` gives a small value that `term` can take while `condition` holds. A
    meaning that calls `vary` asks for further attempts, each with other samples.
    """

    def __init__(
        self,
        pick: Callable[[Term, Term, int], int],
        *,
        attempt: int = 0,
        index_width: int = 64,
        readings: frozenset[str] = frozenset(),
        meanings: Meanings | None = None,
        is_registered: Callable[[str], bool] | None = None,
        loops: LoopPlan | None = None,
        max_steps: int = MAX_STEPS,
    ) -> None:
        self.pick = pick
        self.attempt = attempt
        self.index_width = index_width
        self.readings = readings
        self.meanings = meanings
        self.is_registered = is_registered
        self.loops = loops or LoopPlan()
        self.max_steps = max_steps
        self.pins: dict[Term, int] = {}
        self.varies = False
        self.sampled: dict[str, None] = {}
        """Why no proof is possible, whatever the solver says."""
        self.unknown_ops: dict[str, str] = {}
        """Ops with no meaning that something stands in for, and why each has none."""
        self.shared: dict[str, Any] = {}
        """What a family of meanings keeps across both sides, under a key of its own."""

    def vary(self) -> int:
        """The number of this attempt, from 0."""
        self.varies = True
        return self.attempt
