"""Proves two `scf.while` loops alike, for any number of iterations, from one iteration of each.

The sides agree on entering, and go on from the same unknown state. From there, either both leave
the loop, or both come round to its start and agree again. That path ends there: the unknown state
stands for the one that it has reached.
"""

from collections.abc import Callable, Sequence
from typing import Any

from foldcheck.ir import Operation, integer_type, types_of
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.invariants import Invariant
from foldcheck.semantics.control.ranges import Footprint, Loop, Range, Rehearsal
from foldcheck.semantics.control.unrolling import FEW_ITERATIONS, in_loop
from foldcheck.semantics.loop_plans import Method
from foldcheck.semantics.memory.blocks import FIRST_ESCAPING, MOST_REACHED
from foldcheck.semantics.run import EVENT_BITS
from foldcheck.semantics.trace import Label
from foldcheck.terms import FALSE, Int, Term
from foldcheck.terms.shaped import index

Iteration = Callable[[Context, list[Any]], tuple[Int, list[Any], list[Any]]]
"""Gives the condition, the values that go with it, and the next state where it holds."""


def by_induction(
    ctx: Context, op: Operation, iteration: Iteration, initial: Sequence[Any]
) -> tuple[Int, list[Any]] | None:
    """The last condition and its values, or `None` if one iteration cannot stand for all."""
    plan = ctx.scenario.loops
    # Should the loop be cut short, induction is worth a try.
    plan.counted_loop_was_cut |= plan.method is Method.SHORT
    if plan.method is not Method.INDUCTION or ctx.stance.is_lenient:
        return None
    if ctx.is_in_parallel_loop or ctx.probe_depth or ctx.is_late:
        return None
    types, uncounted = types_of(op.operands), Range(index(0), index(0), index(1))
    conditions = []

    def rehearsed(ctx: Context, _: Term, state: list[Any]) -> list[Any]:
        condition, _passed, state = iteration(ctx, state)
        conditions.append(condition.bits)
        return state

    rehearsal = Rehearsal(ctx, Loop(op, uncounted, types, rehearsed), initial, any_memory=True)
    if rehearsal.moves_memory or len(rehearsal.escaping) > MOST_REACHED or conditions == [FALSE]:
        return None
    plan.was_summarised = True
    reason = Reason(Ground.LOOP, f"a difference may lie in a long {op.name}", op.name)
    ctx.approximate(Direction.UNINTERPRETED, reason)
    escaping = enumerate(rehearsal.escaping, FIRST_ESCAPING)
    ctx.memory.export(ctx, escaping, ctx.trace.count, escapes=True)
    invariant = Invariant(rehearsal, types, initial, _needed_places(ctx, op))
    kept, entry = invariant.kept, Int(ctx.trace.count)
    carried = tuple([types[place] for place in kept])

    def agreed(title: str, state: Sequence[Any]) -> list[Any]:
        label = Label(
            title,
            (integer_type(EVENT_BITS), *carried),
            carried,
            touches_memory=rehearsal.writes,
            is_checkpoint=not rehearsal.has_events,
            resumes=True,
        )
        operands = [entry, *(state[place] for place in kept)]
        return ctx.emit(label, operands, rehearsal.changed)

    start = invariant.state(ctx, agreed("the start of a while loop", initial))
    old, events = ctx.memory.copy(), len(ctx.trace.events)
    with in_loop(ctx), ctx.standing_for_many((op.name, entry.bits), is_uneven=True):
        # Its values leave the loop with no checkpoint, so a later loop may use one of its choices.
        ctx.record.origins.repeating.add(ctx.origin.rounds)
        condition, passed, end = iteration(ctx, start)
    ctx.memory.must_start_alike(ctx, old)
    if not (invariant.holds_in(end) and rehearsal.covers(Footprint(ctx, old, events))):
        ctx.approximate(Direction.FEWER_INPUTS, FEW_ITERATIONS)
    with ctx.branch(goes_on := condition.bits & ~condition.poison):
        agreed("the end of an iteration of a while loop", end)
    ctx.stop_if(goes_on)
    return condition, passed


def _needed_places(ctx: Context, op: Operation) -> set[int]:
    """The carried values that seem to matter. The others are left unknown, which is safe."""
    before, after = (region[0] for region in op.regions)
    ends = (before.operations[-1], after.operations[-1])
    users = [user for user in ctx.program.walk() if user not in ends]
    used = {value for user in users for value in user.operands}
    condition, *passed = ends[0].operands
    rows = zip(passed, after.arguments, op.results, strict=False)
    used |= {condition, *ends[1].operands}
    used |= {value for value, inner, outer in rows if inner in used or outer in used}
    return {place for place, value in enumerate(before.arguments) if value in used}
