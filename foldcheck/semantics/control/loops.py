"""Runs a loop that counts from a lower to an upper bound."""

from collections.abc import Sequence
from typing import Any

from foldcheck.semantics.context import Context
from foldcheck.semantics.control.acceleration import leap, leap_loosely
from foldcheck.semantics.control.induction import by_induction
from foldcheck.semantics.control.ranges import Loop
from foldcheck.semantics.control.unrolling import cut, in_loop, merged, open_trips, steps_left
from foldcheck.terms import FALSE, TRUE, Term, any_of
from foldcheck.terms.logic import unless

_ALWAYS_UNROLLED = 4
_WORTH_A_LEAP = 16


def repeat(ctx: Context, loop: Loop, state: Sequence[Any]) -> list[Any]:
    """What the loop carries out of its last trip. Its bounds and step are defined where it runs."""
    enters = loop.range.enters
    with ctx.branch(enters):
        if ctx.running is FALSE:
            return list(state)
        return merged(enters, _entered(ctx, loop, list(state)), state)


def _entered(ctx: Context, loop: Loop, state: list[Any]) -> list[Any]:
    plan, count = ctx.scenario.loops, loop.range.trips
    trips = count.known
    is_long = plan.method == "induction" and count.maximum > _ALWAYS_UNROLLED
    if is_long and (results := by_induction(ctx, loop, state)) is not None:
        return results
    if trips is None and plan.method == "long":
        trips = _sampled_count(ctx, count)
    if trips is None:
        return _first_trips(ctx, loop, state)
    results = leap(ctx, loop, state, trips) if trips > _WORTH_A_LEAP else None
    if results is None:
        results = _all_trips(ctx, loop, state, trips)
    loop.range.check_increment(ctx, loop.range.at(trips - 1))
    return results


def _first_trips(ctx: Context, loop: Loop, state: list[Any]) -> list[Any]:
    bounds, goes_on = loop.range, TRUE
    ends: list[tuple[Term, list[Any]]] = []
    for trip in range(open_trips(ctx)):
        with ctx.branch(goes_on), in_loop(ctx):
            if ctx.running is FALSE:
                break
            counter = bounds.at(trip)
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


def _all_trips(ctx: Context, loop: Loop, state: list[Any], trips: int) -> list[Any]:
    plan, start = ctx.scenario.loops, ctx.record.steps
    for trip in range(trips):
        if ctx.running is FALSE:
            break
        # A trip of a nest may run no op, and still takes time.
        spent = max(ctx.record.steps - start, trip)
        if trip and trips > _ALWAYS_UNROLLED and spent * (trips - trip) > steps_left(ctx) * trip:
            if plan.method == "long" and ctx.side != "after":
                return leap_loosely(ctx, loop, state, trip, trips)
            plan.counted_loop_was_cut = True
            cut(ctx, TRUE)
            break
        state = loop.body(ctx, loop.range.at(trip), state)
    return state


def _sampled_count(ctx: Context, count: Term) -> int | None:
    """Keeps to one count beyond those that are unrolled together, if the loop can have one."""
    most = open_trips(ctx)
    if count.maximum <= most or ctx.record.notes.get("loops"):
        return None
    pins = ctx.scenario.pins
    if count not in pins:
        possible = unless(ctx.premise & ctx.running & ~count.ule(most), any_of(ctx.undefined))
        if (trips := ctx.scenario.pick(count, possible, 0)) <= most:
            return None
        pins[count] = trips
    cut(ctx, count.ne(pins[count]))
    return pins[count] or None
