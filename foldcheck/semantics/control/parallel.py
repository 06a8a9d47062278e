"""Runs a loop of several dimensions whose trips may come in any order."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

from foldcheck.ir import Operation, Type
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.free_orders import FreeOrder
from foldcheck.semantics.control.loops import repeat
from foldcheck.semantics.control.ranges import Loop, Range
from foldcheck.semantics.memory.writes import Store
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
    several, order = several_trips(ranges), FreeOrder(ctx)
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
        if inner is not ctx:
            return body(inner, counters, state)
        first = len(ctx.memory.writes)
        with order.trip(ctx, [n.bits - r.lower for n, r in zip(counters, ranges, strict=True)]):
            state = body(ctx, counters, state)
        if not ctx.scenario.loops.only_refutes:
            stores.append([w for w in ctx.memory.writes[first:] if isinstance(w, Store)])
        return state

    outer, accesses = ctx.events.unordered, len(ctx.memory.accesses)
    ctx.events.unordered = outer or several is not FALSE
    results = nest(ctx, [], list(state))
    ctx.events.unordered = outer
    if any(stores) and several is not FALSE and ctx.side == "before" and ctx.lenient:
        _excuse_races(ctx, stores, accesses)
    return results


def several_trips(ranges: Sequence[Range]) -> Term:
    entered = all_of([bounds.enters for bounds in ranges])
    return entered & any_of([bounds.follows(bounds.lower) for bounds in ranges])


def in_any_order(ctx: Context, result: Any, ranges: Sequence[Range]) -> Any:
    """The result of a reduction that the order of its trips may change."""
    several = several_trips(ranges)
    if several is FALSE:
        return result
    FreeOrder(ctx).decides(result, [bounds.trips for bounds in ranges])
    return result.poison_if(several & ctx.contested("C19"))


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
