"""Proves two loops alike, for any number of iterations, from one iteration of each.

Entering the loop and ending an iteration are checkpoints, at which the two sides must agree: on the
number of iterations, on what they carry, and on the memory that they change. After each, both go on
from the same unknown values. So the sides agree at the start, and an iteration with any number,
from any state in which they agree, ends in such a state. The real run is only one case of those
unknowns, which is why this may prove and may not refute.

A rehearsal guesses what an iteration changes. The iteration that counts is held to that guess.
"""

from collections.abc import Sequence
from typing import Any

from foldcheck.ir import MemRefType, Operation, Value, integer_type
from foldcheck.ir.operations import captured_by
from foldcheck.ir.symbols import references
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.invariants import Invariant
from foldcheck.semantics.control.ranges import Footprint, Loop, Rehearsal
from foldcheck.semantics.control.unrolling import FEW_ITERATIONS, in_loop
from foldcheck.semantics.memory.blocks import FIRST_ESCAPING, MOST_REACHED
from foldcheck.semantics.memory.state import ESCAPES_IN_MEMORY
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.memory.writes import Overwrite
from foldcheck.semantics.trace import Label
from foldcheck.terms import FALSE, Int, Symbol, Term, any_of, unknown
from foldcheck.terms.comparisons import clamped


def by_induction(ctx: Context, loop: Loop, initial: Sequence[Any]) -> list[Any] | None:
    """The results of a loop that is entered, or `None` if one iteration cannot stand for all."""
    rehearsal = Rehearsal(ctx, loop, initial, any_memory=True)
    if rehearsal.moves_memory or len(rehearsal.escaping) > MOST_REACHED or ctx.is_late:
        return None
    ctx.scenario.loops.was_summarised = True
    name = loop.op.name
    reason = Reason(Ground.LOOP, f"a difference may lie in a long {name}", name)
    ctx.approximate(Direction.UNINTERPRETED, reason)
    invariant = Invariant(rehearsal, loop.types, initial, _needed_places(ctx, loop))
    kept = invariant.kept
    types, count = tuple([loop.types[place] for place in kept]), loop.range.iterations
    is_scratch = _writes_only_scratch(ctx, loop, rehearsal)
    # A block that some iteration hands out has, for the later ones, been handed out already.
    escaping = enumerate(rehearsal.escaping, FIRST_ESCAPING)
    ctx.memory.export(ctx, escaping, ctx.trace.count, escapes=True)

    # Each checkpoint gives the next loop an iteration of its own, which a race needs.
    may_race = ctx.is_in_parallel_loop and rehearsal.has_accesses

    def agreed(title: str, state: Sequence[Any]) -> list[Any]:
        known = []
        if kept or may_race or (rehearsal.has_effects and not is_scratch):
            label = Label(
                title,
                (integer_type(count.width), *types),
                types,
                touches_memory=rehearsal.writes and not is_scratch,
                # Undefined behaviour after the loop excuses no difference that an event may show.
                is_checkpoint=not rehearsal.has_events,
                resumes=True,
            )
            operands = [Int(count), *(state[place] for place in kept)]
            known = ctx.emit(label, operands, rehearsal.changed)
        if is_scratch:
            # An unknown pointer points into none of the run's own blocks.
            ctx.assume(~ctx.memory.holds_own_pointer, ESCAPES_IN_MEMORY)
            ctx.memory.scramble(ctx, lambda block: any_of(map(block.eq, rehearsal.changed)))
        return invariant.state(ctx, known)

    iteration = unknown(Symbol(("iteration", ctx.loop_depth), count.width), [ctx.trace.count])
    counter = loop.range.at(clamped(iteration, count))
    start = agreed("the start of a loop", initial)
    old, events = ctx.memory.copy(), len(ctx.trace.events)
    with in_loop(ctx), ctx.standing_for_many(iteration, is_uneven=count.known is None):
        end = loop.body(ctx, counter, start)
    ctx.memory.must_start_alike(ctx, old)
    if not (invariant.holds_in(end) and rehearsal.covers(Footprint(ctx, old, events))):
        ctx.approximate(Direction.FEWER_INPUTS, FEW_ITERATIONS)
    loop.range.check_increment(ctx, counter)
    return agreed("the end of an iteration", end)


def _needed_places(ctx: Context, loop: Loop) -> set[int]:
    """The carried values that seem to matter. The others are left unknown, which is safe."""
    if not (loop.carries_in_region or loop.serves):
        return set(range(len(loop.types)))
    op, users = loop.op, list(ctx.program.walk())
    if loop.serves:
        read = {v for user in users if user.name != "tensor.dim" for v in user.operands}
        return {place for place, value in enumerate(loop.serves) if value in read}
    used = {value for user in users for value in user.operands}
    block = op.regions[0][0]
    *body, terminator = block.operations
    places = {place for place, value in enumerate(op.results) if value in used}
    while True:
        needed = {terminator.operands[place] for place in places}
        for inner in reversed(body):
            if not needed.isdisjoint(inner.results) or not _only_computes(ctx, inner):
                needed.update(v for user in (inner, *inner.walk()) for v in user.operands)
        more = {place for place, value in enumerate(block.arguments[1:]) if value in needed}
        if more <= places:
            return places
        places |= more


def _only_computes(ctx: Context, op: Operation) -> bool:
    on_memory = any(isinstance(value.type, MemRefType) for value in op.operands)
    is_plain = op.results and not (op.regions or on_memory or any(references(op)))
    return bool(is_plain) and ctx.has_meaning(op)


def _writes_only_scratch(ctx: Context, loop: Loop, rehearsal: Rehearsal) -> bool:
    """Whether its only effect is on private blocks that nothing seems to read.

    Those then hold anything, and the other side may drop the loop. A wrong guess costs a proof.
    """
    scratch, old = rehearsal.scratch, ctx.memory
    writes = scratch.memory.writes[len(old.writes) + 1 :]
    is_parallel = loop.is_parallel or ctx.is_in_parallel_loop
    if not writes or is_parallel or len(scratch.trace.events) != len(ctx.trace.events):
        return False
    unread: set[Term] = {
        datum.block
        for value in captured_by(loop.op)
        if isinstance(datum := ctx.data.get(value), MemRef) and _is_only_written(ctx, value)
    }
    return all(
        not isinstance(write, Overwrite)
        and write.view.block in unread
        and old.exports.is_public(write.view.block) is FALSE
        for write in writes
    )


def _is_only_written(ctx: Context, memref: Value) -> bool:
    """What is read from it may at most be put back."""
    ops = list(ctx.program.function.walk())
    users = [op for op in ops if memref in op.operands]
    read = {value for op in users for value in op.results}
    is_spread = any(not read.isdisjoint(op.operands) for op in ops if memref not in op.operands)
    return not is_spread and all(
        ctx.has_meaning(op) and not (op.regions or any(references(op))) for op in users
    )
