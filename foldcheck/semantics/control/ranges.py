"""A counted loop, and a trial run of its body that shows what kind of loop it is."""

from collections.abc import Callable, Collection, Sequence
from itertools import count
from typing import Any, NamedTuple

from foldcheck.dialects.runtime.values import input_value
from foldcheck.ir import Operation, Type
from foldcheck.semantics.context import Context, Record
from foldcheck.semantics.control.unrolling import identical, in_loop
from foldcheck.semantics.events import effects, scramble_memory
from foldcheck.semantics.memory.state import MemRef
from foldcheck.semantics.memory.writes import Touch
from foldcheck.terms import FALSE, TRUE, Symbol, Term, any_of, unknown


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
    def trips(self) -> Term:
        """The number of trips, if the loop is entered."""
        return (self.upper - self.lower - 1) // self.step + 1

    def at(self, trip: Term | int) -> Term:
        return self.lower + self.step * trip

    def follows(self, counter: Term) -> Term:
        """Whether another trip follows the one at `counter`."""
        return self.step.ult(self.upper - counter)

    def check_increment(self, ctx: Context, counter: Term) -> None:
        """Notes that it is undefined to step from `counter` past the end of the type."""
        if self.step.known != 1:
            top = counter.mask if self.unsigned else counter.mask >> 1
            if (overflows := (top - counter).ult(self.step)) is not FALSE:
                ctx.undefined_if(overflows & ~ctx.contested("C21"))


class Loop(NamedTuple):
    """`body(ctx, counter, state)` gives the next state, whose parts have these `types`.

    `needed` gives the places in the state that results or effects may depend on. With none, all.
    """

    op: Operation
    range: Range
    types: Sequence[Type]
    body: Callable[[Context, Term, list[Any]], list[Any]]
    needed: Callable[[], Collection[int]] | None = None


def fresh_name(ctx: Context) -> tuple[str, int]:
    """A name for an unknown that no other part of either side has."""
    return "loop", next(ctx.scenario.shared.setdefault("loop names", count()))


class Rehearsal:
    """One trip from an unknown state, in a copy of the context. It changes nothing.

    If the loop writes, only a trip that starts from `any_memory` tells about those after the first.
    """

    def __init__(
        self, ctx: Context, loop: Loop, initial: Sequence[Any], *, any_memory: bool = False
    ) -> None:
        self.counter = unknown(Symbol(fresh_name(ctx), loop.range.step.width))
        self.start: list[Any] = [input_value(ctx, type, fresh_name(ctx)) for type in loop.types]
        scratch, record = ctx.later(), Record()
        record.steps, record.notes = ctx.record.steps, dict(ctx.record.notes)
        scratch.record, scratch.undefined, scratch.path, scratch.alive = record, [], TRUE, TRUE
        self.reads: set[Touch] = set()
        scratch.memory.readers = (self.reads,)
        if any_memory:
            scramble_memory(scratch, fresh_name(ctx))
        since = effects(scratch)
        with in_loop(scratch):
            self.end = loop.body(scratch, self.counter, list(self.start))
        ctx.spend(record.steps - ctx.record.steps)
        rows = enumerate(zip(self.end, self.start, initial, strict=True))
        self.varying = [n for n, (x, a, b) in rows if not (identical(x, a) or identical(x, b))]
        self.writes = scratch.memory.version != since[0]
        self.has_events = scratch.events.version != ctx.events.version
        self.has_effects = effects(scratch) != since
        self.may_stop = scratch.alive is not TRUE
        self.is_function = not record.choices and any_of(scratch.undefined) is FALSE
        """Whether the trip always gives one result, and is never undefined."""
        made = {x.buffer for x in scratch.memory.allocations[len(ctx.memory.allocations) :]}
        self.hands_out_new = any(x.view.buffer in made for x in scratch.memory.escapes)
        """Whether each trip lets a buffer of its own escape."""
        views = [view for _, view in scratch.memory.accesses[len(ctx.memory.accesses) :]]
        self.moves_memory = (
            scratch.memory.releases != ctx.memory.releases
            or any(view.roams for view in views)
            or any(isinstance(self.end[n], MemRef) for n in self.varying)
        )
        """Whether the trip frees buffers, leaves their views, or carries other ones on."""
