"""Gets to the end of a loop whose iterations are too many to run."""

from collections.abc import Sequence
from typing import Any

from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.ranges import Loop, Rehearsal
from foldcheck.semantics.control.unrolling import cut, in_loop
from foldcheck.semantics.hidden_operands import hidden_in, symbols_in
from foldcheck.terms import FALSE, TRUE, Int, Shaped, Term, any_of
from foldcheck.terms.bits import EXTRACT
from foldcheck.terms.comparisons import clamped
from foldcheck.terms.term import ordered, rebuilt

Step = dict[Term, Term]
"""For each variable that can be followed, its value some iterations later."""

_MAX_GROWTH = 24


def accelerated(
    ctx: Context, loop: Loop, state: Sequence[Any], iterations: int
) -> list[Any] | None:
    """The exact results, where the body only computes, and in a way that doubling can follow."""
    rehearsal = Rehearsal(ctx, loop, state)
    if not _is_function(ctx, rehearsal, state):
        return None
    ctx.spend(iterations.bit_length() * (1 + len(state)))
    results = _advanced(ctx, rehearsal, loop, state, 0, iterations)
    if any(result is None for result in results):
        return None
    ctx.undefined_if(any_of(rehearsal.scratch.undefined))
    for reading, condition, _ in rehearsal.scratch.hazards:
        ctx.perhaps_undefined_if(condition, reading)
    return results


def _is_function(ctx: Context, rehearsal: Rehearsal, state: Sequence[Any]) -> bool:
    """Whether an iteration gives one result, does nothing else, and is undefined if any is."""
    if rehearsal.chooses or rehearsal.has_effects or rehearsal.may_stop:
        return False
    # Code around the loop must be told of each access, and a rehearsal has only the first memrefs.
    if rehearsal.has_accesses or rehearsal.moves_memory:
        return False
    # A rehearsal starts from extents that are no poison, so it stands only for such iterations.
    if any(isinstance(x, Shaped) and x.shape_poison is not FALSE for x in (*state, *rehearsal.end)):
        return False
    scratch = rehearsal.scratch
    conditions = [*scratch.undefined, *(hazard.when for hazard in scratch.hazards)]
    ends = [term for x in rehearsal.end if isinstance(x, Int) for term in (x.bits, x.poison)]
    is_fresh, given, checked = ctx.scenario.is_fresh, symbols_in(ends), symbols_in(conditions)
    if any(is_fresh(each.name, rehearsal.first_name) for each in given):
        return False
    # Doubling would take for a constant an unknown whose name holds the iteration.
    return not any(is_fresh(each.name) for each in checked | hidden_in(given | checked))


def skip_to_last(
    ctx: Context, loop: Loop, state: Sequence[Any], done: int, iterations: int
) -> list[Any]:
    """Runs only the last iteration. What the skipped ones may change becomes poison."""
    ctx.approximate(
        Direction.MORE_BEHAVIOURS, Reason(Ground.LOOP, f"a long {loop.op.name} was skipped")
    )
    rehearsal = Rehearsal(ctx, loop, state)
    if rehearsal.writes:
        rehearsal = Rehearsal(ctx, loop, state, any_memory=True)
    if rehearsal.may_stop or rehearsal.moves_memory:
        cut(ctx, TRUE)
        return list(state)
    if rehearsal.has_events:
        ctx.trace.skipped |= ctx.running
    forgotten = [
        ctx.poison(loop.types[place]) if place in rehearsal.varying else datum
        for place, datum in enumerate(state)
    ]
    known = forgotten
    if _is_function(ctx, rehearsal, state):
        found = _advanced(ctx, rehearsal, loop, state, done, iterations - 1)
        known = [lost if datum is None else datum for datum, lost in zip(found, known, strict=True)]
    counter = loop.range.lower
    # Undefined behaviour counts in any iteration that the run picks, and a race needs two.
    picked = [
        (clamped(ctx.choice(counter.width, "iteration"), counter.lift(iterations)), forgotten)
        for _ in range(2 if loop.is_parallel else 1)
    ]
    for iteration, start in (*picked, (counter.lift(iterations - 1), known)):
        if rehearsal.writes:
            ctx.memory.poison(ctx, TRUE)
        with in_loop(ctx):
            results = loop.body(ctx, loop.range.at(iteration), start)
    return results


def _advanced(
    ctx: Context, rehearsal: Rehearsal, loop: Loop, state: Sequence[Any], first: int, stop: int
) -> list[Any]:
    """The state at iteration `stop`, from that at `first`, with `None` for what is unknown."""
    counter, bounds = rehearsal.counter, loop.range
    step, values = {counter: counter + bounds.step}, {counter: bounds.at(first)}
    rows = list(zip(rehearsal.start, rehearsal.end, state, strict=True))
    if not all(isinstance(datum, Int) for datum in state):
        # What existed before the rehearsal cannot depend on the iteration.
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
            new[term] = rebuilt(term, new)
    return {variable: new[term] for variable, term in second.items() if term in new}
