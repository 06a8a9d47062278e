"""Runs a loop that counts from a lower to an upper bound."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from foldcheck.reasons import Reading
from foldcheck.semantics.concrete import Concrete
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.acceleration import accelerated, skip_to_last
from foldcheck.semantics.control.induction import by_induction
from foldcheck.semantics.control.ranges import Loop, Rehearsal
from foldcheck.semantics.control.unrolling import cut, in_loop, merged, open_iterations, steps_left
from foldcheck.semantics.loop_plans import Method
from foldcheck.terms import FALSE, TRUE, Term, any_of
from foldcheck.terms.logic import unless

_ALWAYS_UNROLLED = 4
_WORTH_ACCELERATING = 16


def repeat(ctx: Context, loop: Loop, state: Sequence[Any]) -> list[Any]:
    """What the loop carries out of its last iteration. Its bounds and step must be defined."""
    enters = loop.range.enters
    with ctx.branch(enters):
        if ctx.running is FALSE:
            return list(state)
        scoped = loop._replace(
            body=lambda ctx, *at: in_own_scope(ctx, partial(loop.body, ctx, *at))
        )
        return merged(enters, _entered(ctx, scoped, list(state)), state)


def in_own_scope(ctx: Context, iteration: Callable[[], list[Any]]) -> list[Any]:
    """What an iteration puts on the stack ends with it, says `alloca`. MLIR's lowering keeps it."""
    first = len(ctx.memory.allocations)
    state = iteration()
    if any(made.on_stack for made in ctx.memory.allocations[first:]):
        ctx.memory.leave_scope(first, ~ctx.unsettled(Reading.LOOP_STACK))
    return state


def _entered(ctx: Context, loop: Loop, state: list[Any]) -> list[Any]:
    plan, count = ctx.scenario.loops, loop.range.iterations
    if isinstance(ctx, Concrete):
        state = ctx.repeat_all(loop, state)
        loop.range.check_increment(ctx, loop.range.at(count - 1))
        return state
    ctx.record.loops.append((loop.op, ctx.running, count))
    iterations = count.known
    most = _ALWAYS_UNROLLED
    if plan.method is Method.INDUCTION and loop.is_parallel and 1 < count.maximum <= most:
        most = 1 if Rehearsal(ctx, loop, state, any_memory=True).has_events else most
    is_long = plan.method is Method.INDUCTION and count.maximum > most
    if is_long and (results := by_induction(ctx, loop, state)) is not None:
        return results
    if iterations is None and plan.method is Method.LONG:
        iterations = _sampled_count(ctx, count)
    if iterations is None:
        return _first_iterations(ctx, loop, state)
    results = (
        accelerated(ctx, loop, state, iterations) if iterations > _WORTH_ACCELERATING else None
    )
    if results is None:
        results = _all_iterations(ctx, loop, state, iterations)
    loop.range.check_increment(ctx, loop.range.at(iterations - 1))
    return results


def _first_iterations(ctx: Context, loop: Loop, state: list[Any]) -> list[Any]:
    bounds, goes_on = loop.range, TRUE
    ends: list[tuple[Term, list[Any]]] = []
    for iteration in range(open_iterations(ctx)):
        with ctx.branch(goes_on), in_loop(ctx):
            if ctx.running is FALSE:
                break
            counter = bounds.at(iteration)
            state = loop.body(ctx, counter, state)
            bounds.check_increment(ctx, counter)
        more = bounds.follows(counter)
        ends.append((more, state))
        goes_on &= more
    ctx.scenario.loops.counted_loop_was_cut |= goes_on is not FALSE
    cut(ctx, goes_on)
    for more, earlier in ends[-2::-1]:
        state = merged(more, state, earlier)
    return state


def _all_iterations(ctx: Context, loop: Loop, state: list[Any], iterations: int) -> list[Any]:
    plan, start = ctx.scenario.loops, ctx.record.steps
    for iteration in range(iterations):
        if ctx.running is FALSE:
            break
        # An iteration of a nest may run no op, and still takes time.
        spent = max(ctx.record.steps - start, iteration)
        if (
            iteration
            and iterations > _ALWAYS_UNROLLED
            and spent * (iterations - iteration) > steps_left(ctx) * iteration
        ):
            if plan.method is Method.LONG and ctx.stance.is_source:
                return skip_to_last(ctx, loop, state, iteration, iterations)
            plan.counted_loop_was_cut = True
            cut(ctx, TRUE)
            break
        state = loop.body(ctx, loop.range.at(iteration), state)
    return state


def _sampled_count(ctx: Context, count: Term) -> int | None:
    """Keeps to one count beyond those that are unrolled together, if the loop can have one."""
    most = open_iterations(ctx)
    if count.maximum <= most or ctx.loop_depth:
        return None
    pins = ctx.scenario.pins
    if count not in pins:
        possible = unless(ctx.premise & ctx.running & ~count.ule(most), any_of(ctx.undefined))
        if (iterations := ctx.scenario.pick(count, possible, 0)) <= most:
            return None
        pins[count] = iterations
    cut(ctx, count.ne(pins[count]))
    return pins[count] or None
