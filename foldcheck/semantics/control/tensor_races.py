"""What an iteration of a parallel loop reads of a tensor that the iterations write.

Once the loop works in place, it is a race to read a lane that another iteration writes. A proof
must allow that such a lane is poison. For each lane that an iteration sees, one chosen iteration
stands for all the others. One choice for all would not do: after a `freeze`, a result may differ
only where two lanes are poison.

No witness may rest on what the source reads there. So it reads only the slices that it writes, and
is undefined where two of those meet.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate

from foldcheck.reasons import Reading
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.ranges import Range
from foldcheck.semantics.lanes import for_each
from foldcheck.terms import FALSE, TRUE, Position, Shaped, Term, unknown
from foldcheck.terms.comparisons import clamped
from foldcheck.terms.shaped import same
from foldcheck.terms.term import substitute
from foldcheck.terms.updates import Box

Lanes = Callable[[Position], Term]
Writes = Callable[[Context, Position], Lanes]
"""Works out which lanes the iteration with these counters writes."""


def as_read(
    ctx: Context,
    tensor: Shaped,
    counters: Position,
    ranges: Sequence[Range],
    writes: Writes,
    *,
    reads_only_its_own: bool,
) -> Shaped:
    if ctx.stance.is_excusing and not reads_only_its_own:
        own = _written(ctx, writes, counters, FALSE)
        return _spoilt(tensor, lambda at: ~own(at) & ctx.permitted(Reading.SHARED_TENSOR))
    if ctx.stance.is_witness:
        return tensor
    picks = _picks(ctx, ranges, len(tensor.shape))
    rival = tuple([x.at(clamped(n, x.iterations)) for n, x in zip(picks, ranges, strict=True)])
    # Neither guess can make a proof easier.
    other = _written(ctx, writes, rival, FALSE if ctx.stance.is_source else TRUE)
    differs = ~same(counters, rival)

    def is_raced(at: Position) -> Term:
        own = {n: unknown(n.value, at) for n in picks}
        return substitute(differs & other(at), own) & ctx.doubted(Reading.SHARED_TENSOR, at)

    return _spoilt(tensor, is_raced)


def check_apart(ctx: Context, box: Box, was_written: Lanes) -> None:
    """Of a slice that is written to a tensor that the loop also reads."""

    def visit(ctx: Context, at: Position) -> None:
        ctx.undefined_for_a_witness_if(was_written(box.place(at)), Reading.SHARED_TENSOR)

    if ctx.stance.is_excusing:
        for_each(ctx, tuple(box.sizes), visit)


def _picks(ctx: Context, ranges: Sequence[Range], rank: int) -> Position:
    """The sides may differ in dimensions of one iteration, so those do not count in the names."""
    numbers = accumulate(int(x.iterations.known != 1) for x in ranges)
    return tuple(
        ctx.choice(x.step.width, "rival", n, rank, x.iterations.known == 1)
        for n, x in zip(numbers, ranges, strict=True)
    )


def _written(ctx: Context, writes: Writes, counters: Position, guess: Term) -> Lanes:
    """The `guess` holds for all lanes, if it takes more than arithmetic to tell."""
    scratch = ctx.rehearsal()
    since = scratch.effects, scratch.memory.accesses
    lanes = writes(scratch, counters)
    is_known = since == (scratch.effects, scratch.memory.accesses) and not scratch.record.cuts
    return lanes if is_known else lambda at: guess


def _spoilt(tensor: Shaped, lanes: Lanes) -> Shaped:
    return Shaped(tensor.shape, lambda at: tensor.at(at).poison_if(lanes(at)), tensor.shape_poison)
