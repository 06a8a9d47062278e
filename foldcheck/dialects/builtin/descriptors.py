"""A memref as the descriptor that LLVM holds it in."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from foldcheck.dialects import Context
from foldcheck.ir import MemRefType, Type, parse_type
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.lanes import static_shape
from foldcheck.semantics.memory.blocks import is_allocated, is_constant, is_global
from foldcheck.semantics.memory.layouts import layout_of
from foldcheck.semantics.memory.pointers import alignment_gap, moved, pointer_into
from foldcheck.semantics.memory.views import MemRef, row_major
from foldcheck.terms import FALSE, Datum, Int, Term, any_of
from foldcheck.terms.aggregates import Aggregate, leaves
from foldcheck.terms.shaped import index, same

_UNFREEABLE = Reason(
    Ground.UNMODELLED, "assumed that a descriptor's allocated pointer is the one that frees it"
)
_BELIED = Reason(Ground.UNMODELLED, "assumed that a descriptor holds what its memref's type states")


def descriptor_type(rank: int, width: int) -> Type:
    arrays = f", array<{rank} x i{width}>" * (2 if rank else 0)
    return parse_type(f"!llvm.struct<(ptr, ptr, i{width}{arrays})>")


def descriptor_of(ctx: Context, memref: MemRef, width: int) -> Aggregate:
    """The allocated pointer lies some way before the aligned one, which is for accesses."""

    def number(term: Term) -> Int:
        return Int(term.extract(0, width), memref.poison)

    aligned = pointer_into(memref.block, memref.base, memref.poison)
    aligned = replace(aligned, roams=True, forbidden=memref.forbidden, shift=memref.shift)
    if (is_lost := memref.hides_a_wrap) is not FALSE:
        is_lost &= ctx.doubted(Reading.PAST_THE_ARGUMENT, [memref.base, memref.offset])
        aligned = ctx.memory.forbid(ctx, aligned, is_lost)
    allocated = moved(aligned, -alignment_gap(ctx.memory, memref.block))
    rows = [Aggregate(map(number, row)) for row in (memref.shape, memref.strides) if row]
    return Aggregate([allocated, aligned, number(memref.offset), *rows])


def bare_pointer_of(ctx: Context, memref: MemRef) -> Any:
    ctx.memory.bare += (memref.block,)
    return descriptor_of(ctx, memref, 64).members[1]


def described_by(ctx: Context, type: MemRefType, descriptor: Aggregate) -> MemRef:
    """A memref keeps no allocated pointer, so a proof needs that to be the right one."""
    allocated, aligned, *numbers = descriptor.members
    block, view = aligned.block, memref_of(ctx, type, aligned, numbers)
    start = allocated.base + alignment_gap(ctx.memory, block)
    is_first = any_of(
        [x.block.eq(block) & x.base.eq(start) for x in (aligned, *ctx.memory.outside)]
    )
    is_first |= is_allocated(block) & allocated.base.eq(0)
    frees = ~allocated.poison & allocated.block.eq(block) & is_first
    is_never_freed = is_constant(block) | is_global(block) | ctx.memory.is_on_stack(block)
    is_lost = ~any_of([frees, is_never_freed, view.poison])
    ctx.approximate(Direction.FEWER_INPUTS, _UNFREEABLE, ctx.running & is_lost)
    ctx.approximate(Direction.FEWER_INPUTS, _BELIED, ctx.running & _belies(view, type))
    return view


def _belies(view: MemRef, type: MemRefType) -> Term:
    """Lowered code takes from the type what that states, and the rest from the descriptor."""
    layout, actual = layout_of(type), (*view.shape, view.offset, *view.strides)
    rows = zip(actual, (*type.shape, *layout.numbers), strict=True)
    is_false = any_of([x.ne(index(n)) for x, n in rows if n is not None])
    if layout.plain:
        is_false |= ~same(view.strides, row_major(view.shape))
    return is_false & ~view.poison


def memref_of(
    ctx: Context, type: MemRefType, aligned: MemRef, numbers: Sequence[Datum] = ()
) -> MemRef:
    """`numbers` are the offset, sizes and strides. With none, the type states them."""
    given: list[Int] = leaves(numbers)
    if given:
        offset, *rest = (number.bits.sext(64) for number in given)
        shape, strides = tuple(rest[: type.rank]), tuple(rest[type.rank :])
    else:
        offset, shape = index(0), static_shape(ctx, type)
        strides = row_major(shape)
    element = type.element.with_element(ctx.scalar_type(type.element))
    view = replace(aligned, element=element, offset=offset, shape=shape, strides=strides)
    return view.roaming().poison_if(any_of([number.poison for number in given]))
