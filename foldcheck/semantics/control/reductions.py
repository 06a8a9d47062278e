"""Combines a step for each position of a shape into running totals.

A long reduction is not unrolled for a proof. Its result is an unknown that is named by the terms of
one step, at an unknown position and on unknown totals. Two reductions with one name take the same
steps, so from equal totals and over equal shapes they end alike.
"""

import math
from collections.abc import Sequence
from typing import Any

from foldcheck.errors import TooLarge
from foldcheck.ir import Type
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.concrete import Concrete, Step
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.unrolling import merged, steps_left
from foldcheck.semantics.lanes import some_position
from foldcheck.semantics.loop_plans import Method
from foldcheck.semantics.unknowns import input_lane, lane_terms
from foldcheck.terms import Position, all_of
from foldcheck.terms.shaped import positions, static
from foldcheck.terms.term import ordered

_FEW_STEPS = 64
_OPS_PER_STEP = 4
_SUMMARISED = Reason(Ground.LOOP, "a difference may lie in a long reduction")


def accumulate(
    ctx: Context, shape: Position, types: Sequence[Type], step: Step, totals: list[Any]
) -> list[Any]:
    """`step(ctx, at, totals)` gives the next totals, which are lanes, and has no effects."""
    extents, plan = static(shape), ctx.scenario.loops
    if isinstance(ctx, Concrete):
        if (found := ctx.accumulate_all(shape, step, totals)) is not None:
            return found
    elif extents is None or math.prod(extents) > _FEW_STEPS:
        is_proof = plan.method is Method.INDUCTION and not ctx.stance.is_lenient
        if is_proof and (found := _summarised(ctx, shape, types, step, totals)) is not None:
            return found
        plan.was_cut = plan.counted_loop_was_cut = True
        if extents and math.prod(extents) * _OPS_PER_STEP > steps_left(ctx):
            raise TooLarge(plan.steps, "steps")
    counts = [ctx.concrete(extent) for extent in shape]
    ctx.spend(math.prod(counts))
    for at in positions(counts):
        totals = step(ctx, at, totals)
    return totals


def _summarised(
    ctx: Context, shape: Position, types: Sequence[Type], step: Step, initial: list[Any]
) -> list[Any] | None:
    record, has_steps = ctx.record, all_of([extent.ne(0) for extent in shape])
    # A step may read a lane of another reduction, whose unknowns must not be taken for these.
    bound = ("reduction", record.reductions, ctx.rehearsal_depth)
    at = some_position(shape, bound, "lane")
    totals = [input_lane(ctx, type, (bound, n)) for n, type in enumerate(types)]
    undefined, hazards = len(ctx.undefined), len(ctx.hazards)
    record.reductions += 1
    try:
        with ctx.branch(has_steps), ctx.standing_for_many(bound):
            results = step(ctx, at, list(totals))
    finally:
        record.reductions -= 1
    # The two sides need not reach the same totals, so only the position may make a step undefined.
    conditions = [*ctx.undefined[undefined:], *(hazard.when for hazard in ctx.hazards[hazards:])]
    own = {term for total in totals for part in total.parts() for term in ordered(part)}
    if any(term.known is None for term in own.intersection(ordered(conditions))):
        del ctx.undefined[undefined:], ctx.hazards[hazards:]
        return None
    ctx.scenario.loops.was_summarised = True
    ctx.approximate(Direction.UNINTERPRETED, _SUMMARISED)
    name = (bound, *at, tuple(types), *map(lane_terms, results))
    given = [*shape, *(term for lane in initial for term in lane_terms(lane))]
    ends = [input_lane(ctx, type, (name, n), given) for n, type in enumerate(types)]
    return merged(has_steps, ends, initial)
