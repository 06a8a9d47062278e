"""Runs the iterations of a parallel dimension as threads, and says what their order may change.

A race is undefined, and is found among the iterations that were run. Two kinds of loop may race
with what was not run: one whose events reach memory, and one that a single iteration stands for.
Their accesses are recorded, and a proof needs the source to make each of the target's in the same
iteration. Then the target has a race only where the source has one too.

Where there are events, one order is only one of the loop's behaviours: an event may never return,
or may keep a buffer. A target with such a loop is proved only by induction, whose one iteration
owes nothing to the others.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

from foldcheck.ir import TensorType, Type, UnrankedType, signed
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.context import Context
from foldcheck.semantics.lanes import some_position
from foldcheck.semantics.memory.views import blocks_in
from foldcheck.semantics.threads import Fork, Thread, Use, race
from foldcheck.semantics.unknowns import Excuse, fingerprint, input_lane, symbol
from foldcheck.terms import FALSE, Position, Shaped, Term, any_of, unknown
from foldcheck.terms.shaped import index

_T = TypeVar("_T")
_ONE_SCHEDULE = Reason(Ground.LOOP, "the events of a parallel loop were tried in one order")
_ONE_PICK = Reason(
    Ground.UNMODELLED, "a reduction of buffers or of dynamic shapes was run in one order only"
)


@contextmanager
def fork(ctx: Context, *, is_loop: bool = True) -> Iterator[Fork]:
    made, events = Fork(ctx.trace.count, is_loop=is_loop), len(ctx.trace.events)
    yield made
    made.end = ctx.trace.count
    ctx.alive &= ~made.stops
    if not made.has_several:
        return
    if (raced := race(made.accesses, ctx.spend)) is not FALSE:
        # Each access says when it is made. Some schedule makes it before another iteration stops.
        ctx.note_undefined(raced)
    real = [event.guard for event in ctx.trace.events[events:] if not event.label.is_checkpoint]
    if real and len(made.iterations) > 1 and not ctx.stance.is_lenient:
        ctx.approximate(Direction.FEWER_BEHAVIOURS, _ONE_SCHEDULE, any_of(real))
        if not ctx.stance.is_source:
            ctx.scenario.loops.was_cut = ctx.scenario.loops.counted_loop_was_cut = True
    is_open = not is_loop or any(event.label.touches_memory for event in ctx.trace.events[events:])
    is_open |= made.is_summarised and any(each.use is not Use.READ for _, each in made.accesses)
    exports = ctx.memory.exports
    for iteration, access in made.accesses if is_open and not ctx.stance.is_lenient else ():
        if (guard := access.guard & exports.is_public(access.block)) is not FALSE:
            public = access._replace(guard=guard, block=exports.name(access.block))
            ctx.record.concurrent.append((Thread(made, iteration), public))


@contextmanager
def thread(ctx: Context, of: Fork, iteration: Hashable) -> Iterator[None]:
    outer, alive = ctx.threads, ctx.alive
    ctx.threads = (*outer, Thread(of, iteration))
    of.iterations.add(iteration)
    try:
        yield
    finally:
        ctx.threads = outer
    if of.is_loop and ctx.alive is not alive and not _keeps_to_one_schedule(ctx, of):
        # Any iteration may come first, so each is followed though an earlier one has stopped.
        of.stops, ctx.alive = of.stops | (alive & ~ctx.alive), alive


def _keeps_to_one_schedule(ctx: Context, loop: Fork) -> bool:
    """A witness may, unless a later iteration of the source could excuse it."""
    stance = ctx.stance
    return stance.is_concrete or (stance.is_lenient and (not stance.is_source or loop.is_defined()))


def in_parallel(ctx: Context, shape: Position, visit: Callable[[Position], _T]) -> list[_T]:
    """Visits each position of a static shape as a thread, and gives the results row by row."""
    if not shape:
        return [visit(())]
    numbers = range(signed(shape[0].value, 64))
    ctx.spend(len(numbers))
    rows: list[list[_T]] = [[] for _ in numbers]
    with fork(ctx) as made:
        for n in reversed(numbers) if ctx.stance.is_backwards else numbers:
            with thread(ctx, made, n):
                rows[n] = in_parallel(ctx, shape[1:], partial(_visit_row, visit, index(n)))
    return [result for row in rows for result in row]


def _visit_row(visit: Callable[[Position], _T], first: Term, rest: Position) -> _T:
    return visit((first, *rest))


class Rehearsed(NamedTuple):
    """`results` tell what a region gives from what any other would."""

    has_effects: bool
    accesses_memory: bool
    is_total: bool
    results: Callable[[], Hashable]


def rehearse(ctx: Context, shape: Position, visit: Callable[[Context, Position], Any]) -> Rehearsed:
    """What kind of thing `visit` does, at any position of a shape. It changes nothing."""
    scratch = ctx.rehearsal()
    scratch.probe_depth += 1
    since, accesses = scratch.effects, 0 if ctx.is_pure else ctx.memory.accesses
    given = visit(scratch, some_position(shape, ("rehearsed", ctx.probe_depth), "lane"))
    return Rehearsed(
        scratch.effects != since,
        not scratch.is_pure and scratch.memory.accesses != accesses,
        not scratch.undefined and not scratch.hazards,
        lambda: tuple(
            [fingerprint(ctx, x) for x in (given if isinstance(given, list) else [given])]
        ),
    )


@contextmanager
def concurrently(ctx: Context, name: Hashable) -> Iterator[None]:
    """What is run inside stands for any number of runs on any threads. A witness has just one."""
    if ctx.stance.is_lenient:
        yield
        return
    old = ctx.memory.copy()
    with same_accesses(ctx, name), ctx.standing_for_many(name):
        yield
    ctx.memory.must_start_alike(ctx, old)


@contextmanager
def same_accesses(ctx: Context, name: Hashable) -> Iterator[None]:
    """A proof needs the source to make each access that the target makes inside."""
    with fork(ctx, is_loop=False) as made, thread(ctx, made, name):
        made.is_summarised = True
        yield


def in_any_order(ctx: Context, result: Any, type: Type, when: Term, *key: Hashable) -> Any:
    """A result that, `when` there are several iterations, may depend on their order.

    `key` must tell all that the result could be in any order: what is combined, and how.
    """
    if when is FALSE:
        return result
    if ctx.stance.is_lenient and ctx.stance.is_source:
        return result.poison_if(when & ctx.contested(Reading.ORDER))
    has_extents = isinstance(type, UnrankedType) or None in getattr(type, "shape", ())
    if not ctx.stance.is_lenient and (has_extents or blocks_in([result])):
        # The unknown below has the plain result's shape, or points into none of the run's blocks.
        ctx.approximate(Direction.FEWER_BEHAVIOURS, _ONE_PICK, when)
        return result
    name: Hashable = ctx.deviation("order", fingerprint(ctx, result), *key)
    if ctx.stance.is_backwards:
        # Some reading takes a reduction in ascending order, so no witness rests on another.
        name = Excuse([ctx.scenario.fresh_name()])
    if name is None:
        return result
    if not isinstance(result, Shaped):
        return ctx.unknown(type, name).merge(when, result)
    spoilt = unknown(symbol(name, "whole", 1, "poison")) if isinstance(type, TensorType) else FALSE
    other = Shaped(result.shape, lambda at: input_lane(ctx, type.element, name, at), spoilt)
    return other.merge(when, result)
