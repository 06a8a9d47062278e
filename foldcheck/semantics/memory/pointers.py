"""A raw pointer: the view of one byte, which may lie anywhere in its block or outside it.

The block of one that other code gave has unknown bounds, the same on both sides. One that was
taken from a memref `roams` instead, and may go wherever a view of that memref may.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

from foldcheck.errors import Unsupported
from foldcheck.ir import I8, IntegerType, Type, integer_type, memref_type
from foldcheck.ir.aggregates import STORED_POINTER
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.memory.blocks import FIRST_CONSTANT, is_allocated, is_global, is_outside
from foldcheck.semantics.memory.state import ESCAPES_IN_MEMORY, Memory
from foldcheck.semantics.memory.views import MemRef, row_major
from foldcheck.semantics.run import Run
from foldcheck.semantics.threads import Use
from foldcheck.semantics.unknowns import input_lane, symbol
from foldcheck.terms import FALSE, TRUE, Position, Symbol, Term, any_of, unknown
from foldcheck.terms.pointers import BLOCK_BITS, NULL_BLOCK, StoredPointer
from foldcheck.terms.shaped import index

_BYTE = memref_type((), I8)
_WITNESS_SIZE_BITS = 26
_GAP_UNIT = 16
_INTO_A_GLOBAL = Reason(Ground.UNMODELLED, "a pointer points into a global that was not named yet")
_LOSES_SHIFT = Reason(Ground.UNMODELLED, "a pointer that `memref.view` has moved is stored")
_FOUND_AGAIN = Reason(
    Ground.UNMODELLED, "assumed that no pointer in memory points into what was handed out"
)


def pointer_into(block: Term, address: Term, poison: Term = FALSE) -> MemRef:
    return MemRef(I8, block, address, index(0), (), (), poison)


def null_pointer() -> MemRef:
    return pointer_into(NULL_BLOCK, index(0))


def unknown_pointer(ctx: Run, memory: Memory, name: Hashable, at: Sequence[Term]) -> MemRef:
    """For a proof, one into the null block stands for an integer that was never an address."""
    view = memory.unknown_view(ctx, _BYTE, name, (), at)
    is_null = unknown(symbol(name, "null", 1, "address"), at)
    address = is_null.select(index(0), view.base) if ctx.stance.is_lenient else view.base
    poison = input_lane(ctx, I8, name, at).poison
    return pointer_into(is_null.select(NULL_BLOCK, view.block), address, poison)


def alignment_gap(memory: Memory, block: Term) -> Term:
    """How far the pointer that frees a memref lies before the one that accesses it."""
    gap = unknown(Symbol("alignment gap", 4, "address"), [block]).zext(64) * _GAP_UNIT
    return any_of([block.eq(other) for other in memory.bare]).select(index(0), gap)


def any_pointer(ctx: Run, draw: Callable[[IntegerType], Term]) -> MemRef:
    """Of drawn bits. Only as an excuse may it point into one of the run's own allocations."""
    if ctx.stance.is_concrete:
        return null_pointer().poison_if(TRUE if ctx.stance.is_source else FALSE)
    lane = StoredPointer(draw(whole := integer_type(64 + BLOCK_BITS)), FALSE)
    if not ctx.stance.is_excusing:
        lane = StoredPointer.build(whole, lambda *_: (lane.bits, FALSE))
    return pointer_into(lane.block, lane.address)


def is_null(pointer: MemRef) -> Term:
    return pointer.block.eq(NULL_BLOCK) & pointer.base.eq(0)


def moved(pointer: MemRef, distance: Term) -> MemRef:
    return replace(pointer, base=pointer.base + distance)


def view_at(pointer: MemRef, element: Type, shape: Position = ()) -> MemRef:
    return replace(pointer, element=element, shape=shape, strides=row_major(shape))


def has_room(ctx: Run, memory: Memory, pointer: MemRef, size: Term) -> Term:
    """When its block has so many bytes from there on. With 0, when the pointer is in bounds."""
    block, low, room = pointer.block, index(0), memory.size_of(pointer.block)
    if (outside := is_outside(block)) is not FALSE and not pointer.roams:
        width = _WITNESS_SIZE_BITS if ctx.stance.is_lenient else 63
        room = outside.select(
            unknown(Symbol("block size", width, "extent"), [block]).zext(64), room
        )
        if not ctx.stance.is_lenient:
            low = outside.select(unknown(Symbol("block start", 64, "address"), [block]), low)
        named = [x for x in memory.outside if is_global(x.block) is TRUE]
        for whole in named:
            here = block.eq(whole.block)
            low, room = here.select(whole.base, low), here.select(whole.end - whole.base, room)
        if ctx.stance.is_lenient:
            is_named = any_of([block.eq(whole.block) for whole in named])
            ctx.assume(~is_global(block) | is_named, _INTO_A_GLOBAL)
    place = pointer.base - low
    fits = place.ule(room) & size.ule(room - place)
    if not pointer.roams or outside is FALSE:
        return fits
    is_gap = ctx.doubted(Reading.PAST_THE_ARGUMENT, [block, pointer.base, size])
    return outside.select(~is_gap | memory.is_in_a_given_view(block, pointer.base, size), fits)


def accessed(ctx: Run, memory: Memory, view: MemRef, use: Use) -> MemRef:
    """Notes all that makes it undefined to use the whole of a dense view."""
    if not view.roams:
        size = view.is_empty.select(index(0), view.span)
        ctx.undefined_if(~view.is_empty & ~has_room(ctx, memory, view, size))
    if (is_dead := memory.is_dormant(view.block) & ~view.is_empty) is not FALSE:
        if use is not Use.READ or ctx.stance.is_excusing:
            ctx.undefined_if(is_dead)
        else:
            ctx.perhaps_undefined_if(is_dead, Reading.DEAD_LOAD)
    memory.note_use(ctx, view, use)
    if view.shape:
        memory.access_all(ctx, view, use)
    else:
        memory.access(ctx, view, (), use)
    return view


def _cell(ctx: Run, memory: Memory, place: MemRef, use: Use) -> MemRef:
    if ctx.stance.is_concrete:
        raise Unsupported("a real run keeps no pointer in memory")
    return accessed(ctx, memory, view_at(place, STORED_POINTER), use)


def load_pointer(ctx: Run, memory: Memory, place: MemRef) -> MemRef:
    lane: Any = memory.read(ctx, _cell(ctx, memory, place, Use.READ), ())
    if lane.block.known is None:
        has_escaped = any_of([export.guard for export in memory.exports if export.escapes])
        ctx.approximate(Direction.FEWER_INPUTS, _FOUND_AGAIN, has_escaped & ctx.running)
    found = pointer_into(lane.block, lane.address, lane.poison)
    return replace(found, roams=memory.holds_roaming_pointer)


def store_pointer(ctx: Run, memory: Memory, place: MemRef, pointer: MemRef) -> None:
    """Each side numbers its allocations itself, so such a number must stay in private memory."""
    memory.holds_roaming_pointer |= pointer.roams
    memory.note_leak(ctx, pointer)
    ctx.left_open(_LOSES_SHIFT, pointer.shift.ne(0))
    is_own = is_allocated(pointer.block) & ctx.running
    ctx.assume(~(is_own & memory.exports.is_public(place.block)), ESCAPES_IN_MEMORY)
    memory.holds_own_pointer |= is_own
    # Nothing compares what a pointer in memory points to, so a constant must stay as it is.
    for block, _ in memory.constants:
        if pointer.block.eq(block.number) is not FALSE:
            names = list(ctx.scenario.symbols)
            ctx.record.unread_symbols.add(names[block.number.value - FIRST_CONSTANT])
    lane = StoredPointer(pointer.block.above(pointer.base), pointer.is_unusable)
    memory.write(ctx, _cell(ctx, memory, place, Use.WRITE), (), lane)
