"""The ops that tensors and memrefs both have for reading and changing a type: dim, rank, cast."""

from dataclasses import replace
from typing import Any

from foldcheck.dialects import Context
from foldcheck.dialects.runtime.lanes import reshaped
from foldcheck.dialects.tensor.extents import (
    as_index,
    as_tensor,
    as_view,
    descriptor_poison,
    extents_of,
)
from foldcheck.dialects.tensor.signatures import ShapedOp, may_be_cast
from foldcheck.ir import ShapedType
from foldcheck.reasons import Reading
from foldcheck.semantics.memory.views import MemRef, byte_size, row_major
from foldcheck.semantics.ranks import OpenShape
from foldcheck.terms import FALSE, Int, Shaped
from foldcheck.terms.shaped import index, pick, position


class OfContainer(ShapedOp):
    """An op on a tensor or a memref that it is given."""


class DimOp(OfContainer):
    takes_any_rank = True

    def meaning(self, ctx: Context, source: Shaped | MemRef, axis: Int) -> Int:
        number = axis.bits.sext(64)
        if open := ctx.open_shapes.behind(ctx, source.shape):
            ctx.undefined_if(axis.poison | ~number.ult(open.rank))
            size = open.extent(number)
            return as_index(ctx, size.bits, descriptor_poison(source) | size.poison)
        ctx.undefined_if(axis.poison | ~number.ult(len(source.shape)))
        extents = extents_of(ctx, source, self.operation.operands[0].type)
        found = pick(number, extents or [as_index(ctx, index(0))])
        assert isinstance(found, Int)
        return found


class RankOp(OfContainer):
    takes_any_rank = True

    def meaning(self, ctx: Context, source: Shaped | MemRef) -> Int:
        is_ranked = isinstance(self.operation.operands[0].type, ShapedType)
        open = ctx.open_shapes.behind(ctx, source.shape)
        rank = open.rank if open else index(len(source.shape))
        return as_index(ctx, rank, FALSE if is_ranked else descriptor_poison(source))


def _at_rank(ctx: Context, flat: Shaped | MemRef, open: OpenShape, rank: int) -> Shaped | MemRef:
    ctx.require(open.rank.eq(rank))
    axes = position(range(rank))
    shape = tuple([ctx.extent(open.extent(axis)) for axis in axes])
    if isinstance(flat, MemRef):
        ctx.must_fit(shape, byte_size(flat.element))
        strides = tuple(map(open.stride, axes)) if open.stride else row_major(shape)
        return replace(flat, shape=shape, strides=strides)
    ctx.must_fit(shape)
    return Shaped(shape, reshaped(flat, shape).at, flat.shape_poison)


class CastOp(OfContainer):
    takes_any_rank = True

    def is_valid(self) -> bool:
        old, new = self.operation.operands[0].type, self.operation.result.type
        return old.element is new.element and may_be_cast(old, new)

    def meaning(self, ctx: Context, source: Shaped | MemRef) -> Any:
        type = self.operation.result.type
        if isinstance(type, ShapedType) and (open := ctx.open_shapes.behind(ctx, source.shape)):
            source = _at_rank(ctx, source, open, type.rank)
        if isinstance(type, ShapedType) and type.rank != len(source.shape):
            ctx.require(FALSE)
            return ctx.poison(type)
        if isinstance(source, MemRef):
            return as_view(ctx, source, type)
        stated = getattr(self.operation.operands[0].type, "shape", ())
        if source.shape_poison is not FALSE and any(n is not None for n in stated):
            poison = source.shape_poison & ~ctx.unsettled(Reading.POISON_EXTENTS)
            source = Shaped(source.shape, source.at, poison)
        return as_tensor(ctx, source, type)
