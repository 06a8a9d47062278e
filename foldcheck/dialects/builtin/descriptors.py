"""A memref as the descriptor that LLVM holds it in."""

from collections.abc import Sequence
from dataclasses import replace

from foldcheck.dialects import Context
from foldcheck.ir import MemRefType, Type, parse_type
from foldcheck.semantics.lanes import static_shape
from foldcheck.semantics.memory.pointers import moved, pointer_into
from foldcheck.semantics.memory.views import MemRef, natural_alignment, row_major
from foldcheck.terms import Datum, Int, Symbol, Term, any_of, unknown
from foldcheck.terms.aggregates import Aggregate, leaves
from foldcheck.terms.shaped import index


def descriptor_type(rank: int, width: int) -> Type:
    arrays = f", array<{rank} x i{width}>" * (2 if rank else 0)
    return parse_type(f"!llvm.struct<(ptr, ptr, i{width}{arrays})>")


def descriptor_of(ctx: Context, memref: MemRef, width: int) -> Aggregate:
    """The allocated pointer lies some way before the aligned one, which is for accesses."""

    def number(term: Term) -> Int:
        return Int(term.extract(0, width), memref.poison)

    aligned = pointer_into(memref.block, memref.base, memref.poison)
    aligned = replace(aligned, roams=True, forbidden=memref.forbidden)
    gap = unknown(Symbol("alignment gap", 4, "address"), [memref.block]).zext(64)
    allocated = moved(aligned, -gap * natural_alignment(memref.element))
    rows = [Aggregate(map(number, row)) for row in (memref.shape, memref.strides) if row]
    return Aggregate([allocated, aligned, number(memref.offset), *rows])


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
    view = replace(
        aligned, element=element, offset=offset, shape=shape, strides=strides, roams=True
    )
    return view.poison_if(any_of([number.poison for number in given]))
