"""Runs a loop of several dimensions whose iterations may come in any order."""

import operator
from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from typing import Any

from foldcheck.ir import Operation, Type, Value
from foldcheck.ir.operations import defined_values
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.concrete import Concrete
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.forks import fork, in_any_order, thread
from foldcheck.semantics.control.loops import in_own_scope, repeat
from foldcheck.semantics.control.ranges import Loop, Range, Rehearsal
from foldcheck.semantics.unknowns import fingerprint
from foldcheck.terms import FALSE, TRUE, Int, Position, Shaped, all_of, any_of

Body = Callable[[Context, list[Int], list[Any]], list[Any]]
Combiner = Callable[[Context, Any, Any], Any]

_IN_ANY_ORDER: tuple[Callable[[Int, Int], Int], ...] = (
    *(operator.add, operator.mul, operator.and_, operator.or_, operator.xor),
    *(Int.smin, Int.smax, Int.umin, Int.umax),
)
_ONE_ORDER = Reason(Ground.UNMODELLED, "a reduction with effects was run in one order only")


def repeat_in_parallel(
    ctx: Context,
    op: Operation,
    ranges: Sequence[Range],
    types: Sequence[Type],
    body: Body,
    state: Sequence[Any],
    serves: Sequence[Value] = (),
) -> list[Any]:
    """Each iteration is a thread. What they carry must not depend on their order."""

    def step(inner: Context, counters: Position, state: list[Any]) -> list[Any]:
        return in_own_scope(inner, lambda: body(inner, [*map(Int, counters)], state))

    if isinstance(ctx, Concrete):
        results = ctx.fork_all(op, ranges, step, list(state))
        if results is not None:
            return results

    def nest(ctx: Context, counters: list[Int], state: list[Any]) -> list[Any]:
        if len(counters) == len(ranges):
            return body(ctx, counters, state)
        bounds, rounds = ranges[len(counters)], len(ctx.origin.rounds)

        def iteration(inner: Context, counter: Any, state: list[Any]) -> list[Any]:
            if inner.stance.is_backwards:
                counter = bounds.at(bounds.iterations - 1) - (counter - bounds.lower)
            if inner is not ctx:
                return nest(inner, [*counters, Int(counter)], state)
            made.is_summarised |= len(ctx.origin.rounds) > rounds
            with thread(ctx, made, ctx.origin.rounds[rounds:] or len(made.iterations)):
                return nest(ctx, [*counters, Int(counter)], state)

        loop = Loop(op, bounds, types, iteration, is_parallel=True, serves=serves)
        with fork(ctx) as made:
            made.is_defined = cache(partial(_is_defined, ctx, loop, state))
            return repeat(ctx, loop, state)

    return nest(ctx, [], list(state))


def _is_defined(ctx: Context, loop: Loop, state: Sequence[Any]) -> bool:
    rehearsal = Rehearsal(ctx, loop, state, any_memory=True)
    scratch = rehearsal.scratch
    is_followed = not scratch.record.cuts and not (rehearsal.has_accesses or rehearsal.frees)
    return is_followed and any_of(scratch.undefined) is FALSE


def reduce_in_parallel(
    ctx: Context,
    op: Operation,
    ranges: Sequence[Range],
    combiners: Sequence[Combiner],
    initial: Sequence[Any],
) -> list[Any]:
    """The op's region yields a value for each result. Those are combined in any order."""
    types = [value.type for value in op.results]
    # A combiner is tried apart from the body, so it must not see what an earlier run left.
    for value in defined_values(op):
        ctx.data.pop(value, None)
    ways = [_way_of_combining(ctx, *row) for row in zip(combiners, types, strict=True)]
    given: list[list[Hashable]] = [[] for _ in types]

    def iteration(inner: Context, counters: list[Int], state: list[Any]) -> list[Any]:
        values = inner.run(op.regions[0], counters)
        for way, row, value in zip(ways, given, values, strict=True):
            if way is not None and inner is ctx:
                row.append((ctx.path, fingerprint(ctx, value)))
            elif way is not None:
                # The key needs every value, so a rehearsal must not stand for the iterations.
                inner.record.open_results += 1
        rows = zip(combiners, state, values, strict=True)
        return [combine(inner, so_far, value) for combine, so_far, value in rows]

    results = repeat_in_parallel(ctx, op, ranges, types, iteration, initial)
    entered = all_of([bounds.enters for bounds in ranges])
    several = entered & any_of([bounds.follows(bounds.lower) for bounds in ranges])
    counts = [bounds.iterations for bounds in ranges if bounds.iterations.known != 1]
    for place, way in enumerate(ways):
        if way is not None:
            key = (way, fingerprint(ctx, initial[place]), *counts, *given[place])
            results[place] = in_any_order(ctx, results[place], types[place], several, *key)
    return results


def _way_of_combining(ctx: Context, combine: Combiner, type: Type) -> Hashable:
    """What tells this combiner from others, or `None` if it ends alike in any order."""
    scratch = ctx.rehearsal()
    a, b = (scratch.unknown(type, ("combined", type, ctx.rehearsal_depth, n)) for n in range(2))
    since = scratch.effects, scratch.memory.accesses
    found = fingerprint(scratch, combine(scratch, a, b))
    is_total = any_of(scratch.undefined) is FALSE and not scratch.hazards
    is_alone = (scratch.effects, scratch.memory.accesses) == since
    if not (is_total and is_alone) or scratch.alive is not TRUE:
        ctx.approximate(Direction.FEWER_BEHAVIOURS, _ONE_ORDER)
    elif any(found == fingerprint(scratch, x) for x in _orderless_results(a, b)):
        return None
    return found


def _orderless_results(a: Any, b: Any) -> list[Any]:
    """What the associative and commutative operations on integers make of two data."""
    if isinstance(a, Shaped) and type(a.at(a.shape)) is Int:
        return [Shaped(a.shape, lambda at, f=f: f(a.at(at), b.at(at))) for f in _IN_ANY_ORDER]  # type: ignore[misc]
    return [f(a, b) for f in _IN_ANY_ORDER] if type(a) is Int else []
