"""An atomic update of one element."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from foldcheck.semantics.context import Context
from foldcheck.semantics.memory.state import element_view
from foldcheck.semantics.memory.views import MemRef, byte_size
from foldcheck.semantics.threads import Use
from foldcheck.semantics.trace import Label
from foldcheck.terms import TRUE, Int, Position, any_of


def update_atomically(
    ctx: Context,
    memref: MemRef,
    indices: Sequence[Int],
    update: Callable[[Any], Any],
    commutes_with: Hashable = None,
) -> Any:
    """Gives the old value. Two updates with the same `commutes_with` end alike in either order."""
    at = ctx.memory.checked(ctx, memref, indices, Use.ATOMIC)
    if ctx.stance.is_witness:
        return _alone(ctx, memref, at, update, commutes_with)
    # Other threads may write before and after it, so both moments are events that touch memory.
    shared = (
        TRUE
        if ctx.is_in_parallel_loop or ctx.is_foreign
        else ctx.memory.exports.has_escaped(memref.block)
    )
    cell = element_view(memref, at)
    cell = MemRef(cell.element, cell.block, cell.origin, cell.base.lift(0), (), (), cell.poison)
    with ctx.branch(shared):
        ctx.emit(
            Label("an atomic update", (memref.element,), touches_memory=True, resumes=True), [cell]
        )
    old = ctx.memory.read(ctx, memref, at)
    ctx.memory.write(ctx, memref, at, update(old))
    with ctx.branch(shared):
        ctx.emit(Label("the end of an atomic update", touches_memory=True, resumes=True))
    return old


def _alone(
    ctx: Context, memref: MemRef, at: Position, update: Callable[[Any], Any], kind: Hashable
) -> Any:
    """No thread runs but the function's own. The source is allowed each order of those."""
    old = ctx.memory.read(ctx, memref, at)
    new = update(old)
    ctx.record.has_parallel_effects |= bool(ctx.threads)
    if ctx.threads and ctx.stance.is_excusing:
        updates, address = ctx.threads[0].fork.updates, memref.address(at)
        size = byte_size(memref.element)
        clashes = [
            guard & block.eq(memref.block) & (place - address + (width - 1)).ult(size + width - 1)
            for other, guard, block, place, width in updates
            if kind is None or (other, width) != (kind, size)
        ]
        updates.append((kind, ctx.running, memref.block, address, size))
        ctx.spend(len(updates) // 8)
        old, new = old.poison_if(TRUE), new.poison_if(any_of(clashes))
    ctx.memory.write(ctx, memref, at, new)
    return old
