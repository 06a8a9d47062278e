"""A counted loop, and a trial run of its body that shows what kind of loop it is."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from foldcheck.ir import Operation, Type
from foldcheck.reasons import Reading
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.unrolling import identical, in_loop
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.memory.writes import Overwrite
from foldcheck.terms import FALSE, TRUE, Symbol, Term, unknown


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


class Rehearsal:
    """One iteration from an unknown state, in a copy of the context. It changes nothing.

    If the loop writes, only one that starts from `any_memory` tells about those after the first.
    """

    def __init__(
        self, ctx: Context, loop: Loop, initial: Sequence[Any], *, any_memory: bool = False
    ) -> None:
        fresh, old = ctx.scenario.fresh_name, ctx.memory
        self.scratch = scratch = ctx.rehearsal()
        self.counter = unknown(Symbol(fresh(), loop.range.step.width))
        self.start: list[Any] = [scratch.unknown(type, fresh()) for type in loop.types]
        new = scratch.memory
        if any_memory:
            new.scramble(scratch, lambda block: TRUE)
        first = len(new.writes)
        with in_loop(scratch):
            self.end = loop.body(scratch, self.counter, list(self.start))
        ctx.spend(scratch.record.steps - ctx.record.steps)
        rows = enumerate(zip(self.end, self.start, initial, strict=True))
        self.varying = [n for n, (x, a, b) in rows if not (identical(x, a) or identical(x, b))]
        writes, events = new.writes[first:], scratch.trace.events[len(ctx.trace.events) :]
        self.writes = bool(writes)
        self.has_events = any(not event.label.is_checkpoint for event in events)
        self.has_effects = bool(writes or events) or new.releases != old.releases
        self.has_accesses = new.accesses != old.accesses
        self.may_stop = scratch.alive is not TRUE
        self.chooses = bool(scratch.record.choices) or scratch.record.may_deviate
        exports = new.exports[len(old.exports) :]

        def older(blocks: Sequence[Term]) -> list[Term]:
            """The allocations from before the loop that may be among these."""
            numbers = [made.number for made in old.allocations]
            found = [n for block in blocks for n in numbers if block.eq(n) is not FALSE]
            return list(dict.fromkeys(found))

        self.escaping = older([export.block for export in exports if export.escapes])
        self.changed = older(
            [write.view.block for write in writes if not isinstance(write, Overwrite)]
            + [export.block for export in exports]
        )
        own = {made.number for made in new.allocations[len(old.allocations) :]}
        self.moves_memory = any(
            block not in own for _, block in new.releases[len(old.releases) :]
        ) or any(isinstance(self.end[n], MemRef) for n in self.varying)
        """Whether the iteration frees a block that it did not make, or carries other memrefs on."""
