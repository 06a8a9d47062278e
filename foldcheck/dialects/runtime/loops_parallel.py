"""Runs a loop of several dimensions whose trips may come in any order."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

from foldcheck.dialects.runtime.context import Context
from foldcheck.dialects.runtime.events import effects
from foldcheck.dialects.runtime.loop_ranges import Loop, Range
from foldcheck.dialects.runtime.loops import repeat
from foldcheck.dialects.runtime.memory_writes import Store
from foldcheck.ir import Operation, Type
from foldcheck.terms import FALSE, Int, Term, all_of, any_of

_FAR = 1 << 32


def repeat_in_parallel(
    ctx: Context,
    op: Operation,
    ranges: Sequence[Range],
    types: Sequence[Type],
    body: Callable[[Context, list[Int], list[Any]], list[Any]],
    state: Sequence[Any],
) -> list[Any]:
    """Takes the trips in lexicographic order. A lenient run excuses what depends on that."""
    several = several_trips(ranges)
    stores: list[list[Store]] = []

    def nest(inner: Context, counters: list[Int], state: list[Any]) -> list[Any]:
        if len(counters) < len(ranges):
            loop = Loop(
                op,
                ranges[len(counters)],
                types,
                lambda inner, counter, state: nest(inner, [*counters, Int(counter)], state),
            )
            return repeat(inner, loop, state)
        first = len(inner.memory.writes)
        state = body(inner, counters, state)
        if inner is ctx and not ctx.scenario.loops.only_refutes:
            stores.append([w for w in ctx.memory.writes[first:] if isinstance(w, Store)])
        return state

    outer, accesses = ctx.events.unordered, len(ctx.memory.accesses)
    ctx.events.unordered = outer or several is not FALSE
    since = effects(ctx)
    results = nest(ctx, [], list(state))
    if since != effects(ctx):
        _note_free_order(ctx, op, ranges)
    ctx.events.unordered = outer
    if any(stores) and several is not FALSE and ctx.side == "before" and ctx.lenient:
        _excuse_races(ctx, stores, accesses)
    return results


def several_trips(ranges: Sequence[Range]) -> Term:
    entered = all_of([bounds.enters for bounds in ranges])
    return entered & any_of([bounds.follows(bounds.lower) for bounds in ranges])


def in_any_order(ctx: Context, op: Operation, result: Any, ranges: Sequence[Range]) -> Any:
    """The result of a reduction that the order of its trips may change."""
    several = several_trips(ranges)
    _note_free_order(ctx, op, ranges)
    return result if several is FALSE else result.poison_if(several & ctx.contested("C19"))


def _note_free_order(ctx: Context, op: Operation, ranges: Sequence[Range]) -> None:
    ctx.events.free_orders |= {
        (op, axis) for axis, bounds in enumerate(ranges) if several_trips([bounds]) is not FALSE
    }


def _excuse_races(ctx: Context, stores: Sequence[Sequence[Store]], accesses: int) -> None:
    """Two trips that write one place race. So may two that use overlapping arguments."""
    ctx.spend(sum(map(len, stores)) ** 2 // 64)
    clashes = [
        a.guard & found[0]
        for first, second in combinations(stores, 2)
        for a in first
        for b in second
        if (found := b.find(ctx, a.place))
    ]
    used = {(view.base, view.buffer) for _, view in ctx.memory.accesses[max(accesses - 1, 0) :]}
    for (a, buffer), (b, other) in combinations(sorted(used, key=lambda u: u[0].serial), 2):
        clashes.append(buffer.eq(other) & a.ne(b) & (a - b + _FAR).ult(2 * _FAR))
    ctx.undefined_if(any_of(clashes) & ctx.contested("C19"))
