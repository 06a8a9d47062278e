"""What a run shows to the world before it ends: calls, prints, atomics and failed assertions."""

from collections.abc import Hashable, Sequence
from copy import copy
from typing import Any, NamedTuple

from foldcheck.ir import Type
from foldcheck.semantics.effects import RETURNS, FunctionAttrs
from foldcheck.semantics.memory.state import Memory
from foldcheck.semantics.run import EVENT_BITS
from foldcheck.semantics.threads import Thread
from foldcheck.terms import FALSE, Term, any_of, constant


class Label(NamedTuple):
    """What two events must share to be the same. `name` is for people, such as `the call of @f`.

    One that `touches_memory` may read, write and free all that it can reach. One that
    `is_checkpoint` does not really happen: it marks a point at which a proof wants both sides to
    agree, after which both go on from the same unknown values. Those stand for what both had, so
    at a checkpoint, and at an event that `resumes` like one, even a free NaN must keep its bits.
    """

    name: str
    operand_types: tuple[Type, ...] = ()
    result_types: tuple[Type, ...] = ()
    details: Hashable = None
    touches_memory: bool = False
    is_checkpoint: bool = False
    resumes: bool = False
    attrs: FunctionAttrs = frozenset()
    is_tame: bool = False
    """Whether it is a witness's callee, which keeps all its caller's function attributes."""

    @property
    def surely_returns(self) -> bool:
        return self.attrs >= RETURNS


class Reach(NamedTuple):
    """A callee may write the blocks `written`, and if it `writes_others`, all that it knew of.

    Of the blocks that it is given, it may remember those that are `kept`.
    """

    writes_others: bool
    written: Sequence[Term]
    kept: Sequence[Term]


class Printed(NamedTuple):
    """The details of an event that writes this text, or else its one operand."""

    text: str = ""


class Event(NamedTuple):
    """Where `guard` holds, this happens after `number` others, and after at least `least`.

    `undefined` says when the run was undefined already, and `memory` is what the event can see.
    """

    label: Label
    guard: Term
    number: Term
    least: int
    undefined: Term
    operands: Sequence[Any]
    results: Sequence[Any]
    memory: Memory | None
    threads: tuple[Thread, ...]


class Trace:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.count = constant(0, EVENT_BITS)
        self.least = 0
        self.convergent = 0
        """How many ops so far must be reached by the same threads on both sides."""
        self.skipped = FALSE
        """When some events were left out. The trace stops there."""
        self.unseen: tuple[tuple[Term, Term], ...] = ()
        """When, and after how many events, a witness passed over code that may hold more."""
        self.answers: dict[Hashable, list[Any]] = {}
        """What each call that only reads has given."""
        self._undefined = (0, FALSE)

    def copy(self) -> "Trace":
        twin = copy(self)
        twin.events, twin._undefined = list(self.events), (0, FALSE)
        return twin

    def so_far(self, undefined: Sequence[Term]) -> Term:
        """When one of a growing list of conditions holds."""
        known, found = self._undefined
        self._undefined = len(undefined), any_of([found, *undefined[known:]])
        return self._undefined[1]
