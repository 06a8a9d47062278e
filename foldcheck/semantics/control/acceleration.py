"""Gets to the end of a loop whose trips are too many to run."""

from collections.abc import Sequence
from typing import Any

from foldcheck.semantics.context import Context
from foldcheck.semantics.control.ranges import Loop, Rehearsal
from foldcheck.semantics.control.unrolling import cut, in_loop
from foldcheck.semantics.events import poison_memory
from foldcheck.terms import TRUE, Int, Term
from foldcheck.terms.bits import EXTRACT
from foldcheck.terms.comparisons import clamped
from foldcheck.terms.term import ordered

Step = dict[Term, Term]
"""For each variable that can be followed, its value some trips later."""

_MAX_GROWTH = 24


def leap(ctx: Context, loop: Loop, state: Sequence[Any], trips: int) -> list[Any] | None:
    """The exact results, where the body only computes, and in a way that doubling can follow."""
    rehearsal = Rehearsal(ctx, loop, state)
    is_exact = rehearsal.is_function and not (rehearsal.has_effects or rehearsal.may_stop)
    # A parallel loop around this one must be told each place that is read.
    if not is_exact or ctx.scenario.unknown_ops or (rehearsal.reads and ctx.memory.readers):
        return None
    ctx.spend(trips.bit_length() * (1 + len(state)))
    results = _advanced(ctx, rehearsal, loop, state, 0, trips)
    return None if any(result is None for result in results) else results


def leap_loosely(
    ctx: Context, loop: Loop, state: Sequence[Any], done: int, trips: int
) -> list[Any]:
    """Skips to the last trip, and runs that. What the skipped trips may change becomes poison.

    That allows the input more than it can do, so an output that still differs is wrong.
    """
    ctx.scenario.loops.only_refutes = True
    rehearsal = Rehearsal(ctx, loop, state)
    if rehearsal.writes:
        rehearsal = Rehearsal(ctx, loop, state, any_memory=True)
    if rehearsal.may_stop or rehearsal.moves_memory:
        cut(ctx, TRUE)
        return list(state)
    if rehearsal.has_events:
        ctx.events.skipped |= ctx.running
    forgotten = [
        ctx.poison(loop.types[place]) if place in rehearsal.varying else datum
        for place, datum in enumerate(state)
    ]
    known = forgotten
    if rehearsal.is_function and not rehearsal.has_effects:
        found = _advanced(ctx, rehearsal, loop, state, done, trips - 1)
        known = [lost if datum is None else datum for datum, lost in zip(found, known, strict=True)]
    counter = loop.range.lower
    # Undefined behaviour in a trip that the run chooses counts as much as in any.
    any_trip = clamped(ctx.choice(counter.width, "trip"), counter.lift(trips))
    for trip, start in ((any_trip, forgotten), (counter.lift(trips - 1), known)):
        if rehearsal.writes:
            poison_memory(ctx, TRUE)
        with in_loop(ctx):
            results = loop.body(ctx, loop.range.at(trip), start)
    return results


def _advanced(
    ctx: Context, rehearsal: Rehearsal, loop: Loop, state: Sequence[Any], first: int, stop: int
) -> list[Any]:
    """The state at trip `stop`, from that at `first`, with `None` for what cannot be followed."""
    counter, bounds = rehearsal.counter, loop.range
    step, values = {counter: counter + bounds.step}, {counter: bounds.at(first)}
    rows = list(zip(rehearsal.start, rehearsal.end, state, strict=True))
    if not all(isinstance(datum, Int) for datum in state):
        # What existed before the rehearsal cannot depend on the trip.
        outer = {id(datum) for datum in ctx.data.values()}
        return [
            now if n not in rehearsal.varying else end if id(end) in outer else None
            for n, (_, end, now) in enumerate(rows)
        ]
    for start, end, now in rows:
        step |= {start.bits: end.bits, start.poison: end.poison}
        values |= {start.bits: now.bits, start.poison: now.poison}
    for term in ordered(step.values()):
        # The low bits of the counter count too, which their own variable shows.
        if term.op is EXTRACT and term.args[0] is counter and term.value == 0:
            step[term] = term + bounds.step.zext(term.width)
            values[term] = values[counter].zext(term.width)
    variables = set(step)
    sizes = {variable: len(ordered([term])) + _MAX_GROWTH for variable, term in step.items()}
    total: Step = {variable: variable for variable in step}
    for bit in f"{stop - first:b}":
        total = _after(total, total, variables)
        total = _after(step, total, variables) if bit == "1" else total
        total = {v: term for v, term in total.items() if len(ordered([term])) <= sizes[v]}
    ends = _after(total, values, variables)
    return [
        type(now)(ends[start.bits], ends[start.poison])
        if start.bits in ends and start.poison in ends
        else None
        for start, _, now in rows
    ]


def _after(second: Step, first: Step, variables: set[Term]) -> Step:
    """`first`, then `second`. It leaves out what depends on a variable that `first` lacks."""
    new = dict(first)
    for term in ordered(second.values()):
        if term not in variables and all(arg in new for arg in term.args):
            args = tuple([new[arg] for arg in term.args])
            new[term] = term if args == term.args else term.op.rebuild(term, *args)
    return {variable: new[term] for variable, term in second.items() if term in new}
