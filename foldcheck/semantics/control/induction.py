"""Proves two loops alike, for any number of trips, from one trip of each.

Entering the loop and ending a trip are taken as events. So both sides must have as many trips,
start from the same state, and keep it the same through a trip that starts from any state.
"""

from collections.abc import Sequence
from typing import Any

from foldcheck.dialects.runtime.values import input_value
from foldcheck.ir import integer_type
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.ranges import Loop, Rehearsal, fresh_name
from foldcheck.semantics.control.unrolling import in_loop
from foldcheck.semantics.uninterpreted import own_memrefs
from foldcheck.terms import Int, Symbol, unknown
from foldcheck.terms.comparisons import clamped


def by_induction(ctx: Context, loop: Loop, initial: Sequence[Any]) -> list[Any] | None:
    """The results of a loop that is entered, or `None` if one trip cannot stand for the rest."""
    rehearsal = Rehearsal(ctx, loop, initial, any_memory=True)
    if rehearsal.moves_memory:
        return None
    ctx.scenario.loops.summarised = loop.op.name
    needed = loop.needed() if loop.needed else rehearsal.varying
    kept = [place for place in rehearsal.varying if place in needed]
    types = [loop.types[place] for place in kept]
    count = loop.range.trips
    memrefs = own_memrefs(ctx, loop.op) if rehearsal.writes else {}
    if rehearsal.writes:
        ctx.memory.hand_out(ctx, [*initial, *memrefs], ctx.events.count)

    def agreed(label: str, state: Sequence[Any]) -> list[Any]:
        known = {}
        if kept or rehearsal.has_effects:
            operands = [Int(count), *(state[place] for place in kept)]
            operand_types = [integer_type(count.width), *types]
            results = ctx.events.emit(
                ctx,
                label,
                operands,
                operand_types,
                types,
                details=rehearsal.hands_out_new,
                touches_memory=rehearsal.writes,
            )
            known = dict(zip(kept, results, strict=True))
        for place in rehearsal.varying:
            if place not in known:
                known[place] = input_value(ctx, loop.types[place], fresh_name(ctx))
        return [known.get(place, datum) for place, datum in enumerate(initial)]

    depth = ctx.record.notes.get("loops", 0)
    trip = unknown(Symbol(("trip", depth), count.width), [ctx.events.count])
    counter = loop.range.at(clamped(trip, count))
    start = agreed("the start of a loop", initial)
    with in_loop(ctx), ctx.standing_for_many(trip):
        end = loop.body(ctx, counter, start)
    loop.range.check_increment(ctx, counter)
    return agreed("the end of a trip", end)
