"""A counted loop, and a trial run of its body that shows what kind of loop it is."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from foldcheck.ir import Operation, Type, Value
from foldcheck.reasons import Reading
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.unrolling import identical, in_loop
from foldcheck.semantics.memory.state import Memory
from foldcheck.semantics.memory.views import blocks_in
from foldcheck.semantics.memory.writes import Overwrite
from foldcheck.terms import FALSE, TRUE, Symbol, Term, unknown

_FLAGS = ("writes", "has_events", "has_effects", "frees")


class Range(NamedTuple):
    """From `lower` to below `upper`, by a positive `step`. Counting never wraps."""

    lower: Term
    upper: Term
    step: Term
    unsigned: bool = False

    @property
    def enters(self) -> Term:
        return self.lower.ult(self.upper) if self.unsigned else self.lower.slt(self.upper)

    @property
    def iterations(self) -> Term:
        """The number of iterations, if the loop is entered."""
        return (self.upper - self.lower - 1) // self.step + 1

    def at(self, iteration: Term | int) -> Term:
        return self.lower + self.step * iteration

    def follows(self, counter: Term) -> Term:
        """Whether another iteration follows the one at `counter`."""
        return self.step.ult(self.upper - counter)

    def check_increment(self, ctx: Context, counter: Term) -> None:
        """Notes that it is undefined to step from `counter` past the end of the type."""
        if self.step.known != 1:
            top = counter.mask if self.unsigned else counter.mask >> 1
            if (overflows := (top - counter).ult(self.step)) is not FALSE:
                ctx.undefined_if(overflows & ~ctx.contested(Reading.LAST_INCREMENT))


class Loop(NamedTuple):
    """`body(ctx, counter, state)` gives the next state, whose parts have these `types`.

    With `carries_in_region`, the state is what the op's block takes after the counter, and yields.
    """

    op: Operation
    range: Range
    types: Sequence[Type]
    body: Callable[[Context, Term, list[Any]], list[Any]]
    carries_in_region: bool = False
    is_parallel: bool = False
    serves: Sequence[Value] = ()
    """If given, the one result of the op that each place of the state has a bearing on."""


class Footprint:
    """What a run has done to memory and the trace since the moment `old`, after `events` events."""

    def __init__(self, ctx: Context, old: Memory, events: int) -> None:
        new, later = ctx.memory, ctx.trace.events[events:]
        writes, exports = new.writes[len(old.writes) :], new.exports[len(old.exports) :]
        self.writes = bool(writes)
        self.has_events = any(not event.label.is_checkpoint for event in later)
        self.has_effects = bool(writes or later) or new.releases != old.releases
        self.has_accesses = new.accesses != old.accesses

        def older(blocks: Sequence[Term]) -> list[Term]:
            """The allocations from before that may be among these."""
            numbers = [made.number for made in old.allocations]
            found = [n for block in blocks for n in numbers if block.eq(n) is not FALSE]
            return list(dict.fromkeys(found))

        self.escaping = older([export.block for export in exports if export.escapes])
        self.changed = older(
            [write.view.block for write in writes if not isinstance(write, Overwrite)]
            + [export.block for export in exports]
        )
        own = {made.number for made in new.allocations[len(old.allocations) :]}
        self.frees = any(block not in own for _, block in new.releases[len(old.releases) :])
        """Whether it frees a block that it did not make."""

    def covers(self, other: "Footprint") -> bool:
        return (
            all(getattr(self, flag) >= getattr(other, flag) for flag in _FLAGS)
            and {*other.escaping} <= {*self.escaping}
            and {*other.changed} <= {*self.changed}
        )


class Rehearsal(Footprint):
    """One iteration from an unknown state, in a copy of the context. It changes nothing.

    If the loop writes, only one that starts from `any_memory` tells about those after the first.
    A memref stays what it is, since an unknown one would point into none of the run's own blocks.
    """

    def __init__(
        self, ctx: Context, loop: Loop, initial: Sequence[Any], *, any_memory: bool = False
    ) -> None:
        fresh = ctx.scenario.fresh_name
        self.scratch = scratch = ctx.rehearsal()
        self.counter = unknown(Symbol(fresh(), loop.range.step.width))
        self.start: list[Any] = [
            datum if blocks_in([datum]) else scratch.unknown(type, fresh())
            for type, datum in zip(loop.types, initial, strict=True)
        ]
        if any_memory:
            scratch.memory.scramble(scratch, lambda block: TRUE)
        old = scratch.memory.copy()
        self.first_name = fresh()
        """A fresh name that is no older stands for something that the iteration made."""
        with in_loop(scratch):
            self.end = loop.body(scratch, self.counter, list(self.start))
        super().__init__(scratch, old, len(ctx.trace.events))
        ctx.spend(scratch.record.steps - ctx.record.steps)
        rows = enumerate(zip(self.end, self.start, initial, strict=True))
        self.varying = [n for n, (x, a, b) in rows if not (identical(x, a) or identical(x, b))]
        self.may_stop = scratch.alive is not TRUE
        self.chooses = bool(scratch.record.occurrences) or scratch.record.open_results > 0
        self.moves_memory = self.frees or bool(blocks_in([self.end[n] for n in self.varying]))
