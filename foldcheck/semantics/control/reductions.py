"""Combines a step for each position of a shape into running totals.

A long reduction is not unrolled for a proof. Its result is an unknown that is named by the terms of
one step, at an unknown position and on unknown totals. Two reductions with one name take the same
steps, so from equal totals and over equal shapes they end alike.

That step gives the name and nothing else, since two sides with one step need not reach the same
totals. When a step is undefined or endless, and what it reads, is told by a second one, on totals
that no other code has. A lane that is built late needs none: `for_each` has visited it.
"""

import math
from collections.abc import Hashable, Sequence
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
        if plan.method is Method.INDUCTION and not ctx.stance.is_lenient:
            return _summarised(ctx, shape, types, step, totals)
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
) -> list[Any]:
    record, has_steps = ctx.record, all_of([extent.ne(0) for extent in shape])
    # A step may read a lane of another reduction, whose unknowns must not be taken for these.
    bound = ("reduction", record.reductions, ctx.rehearsal_depth)
    at = some_position(shape, bound, "lane")

    def from_unknown_totals(ctx: Context, name: Hashable) -> list[Any]:
        totals = [input_lane(ctx, type, (name, n)) for n, type in enumerate(types)]
        record.reductions += 1
        try:
            with ctx.branch(has_steps), ctx.standing_for_many(bound):
                return step(ctx, at, totals)
        finally:
            record.reductions -= 1

    choices, results = record.choices, from_unknown_totals(ctx.later(), bound)
    if ctx.late_lane and not ctx.stance.is_source and record.choices != choices:
        record.has_choosing_reductions = True
        if ctx.stance.repeats_reductions:
            record.choices = choices
    if not ctx.late_lane:
        from_unknown_totals(ctx, ctx.scenario.fresh_name())
    ctx.scenario.loops.was_summarised = True
    ctx.approximate(Direction.UNINTERPRETED, _SUMMARISED)
    name = (bound, *at, tuple(types), *map(lane_terms, results))
    given = [*shape, *(term for lane in initial for term in lane_terms(lane))]
    ends = [input_lane(ctx, type, (name, n), given) for n, type in enumerate(types)]
    return merged(has_steps, ends, initial)
