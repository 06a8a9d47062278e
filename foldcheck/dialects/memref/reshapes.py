"""Reshapes of memrefs. Each gives a view of the same elements, in the same row-major order."""

from dataclasses import replace

from foldcheck.dialects import Context, operand, operands, result
from foldcheck.dialects.memref.views import doubt_restating
from foldcheck.dialects.tensor.extents import as_view, stated_shape
from foldcheck.dialects.tensor.regrouping import CollapseOp, ExpandOp, ReshapeOp
from foldcheck.dialects.tensor.signatures import MaybeUnrankedMemRefs, MemRefs, type_of
from foldcheck.ir import INDEX, ShapedType
from foldcheck.reasons import Reading
from foldcheck.semantics.memory.views import MemRef, row_major
from foldcheck.semantics.threads import Use
from foldcheck.terms import FALSE, Int, all_of
from foldcheck.terms.shaped import index


class CollapseShape(CollapseOp, name="memref.collapse_shape"):
    source = operand(MemRefs)
    out = result(MemRefs)

    def meaning(self, ctx: Context, source: MemRef) -> MemRef:
        shape = self.collapsed(ctx, source.shape)
        if source.strides == row_major(source.shape):
            return as_view(
                ctx, replace(source, shape=shape, strides=row_major(shape)), self.out.type
            )
        strides, contiguous = [], []
        for group in self.groups:
            step, count = source.strides[group[-1]], index(1)
            for axis in reversed(group):
                extent, stride = source.shape[axis], source.strides[axis]
                step = (count.eq(1) & extent.ne(1)).select(stride, step)
                contiguous.append(extent.eq(1) | count.eq(1) | stride.eq(step * count))
                count *= extent
            stated = [n for n in group if type_of(self.source).shape[n] != 1] or group
            if (is_open := count.eq(1) & source.strides[stated[-1]].ne(step)) is not FALSE:
                # Any stride serves one element. MLIR takes that of the last dynamic dimension.
                is_open &= ctx.unsettled(Reading.KEPT_UNIT_DIMENSION)
            strides.append(is_open.select(source.strides[stated[-1]], step))
        ctx.require(source.poison | source.is_empty | all_of(contiguous))
        return as_view(ctx, replace(source, shape=shape, strides=tuple(strides)), self.out.type)


class ExpandShape(ExpandOp, name="memref.expand_shape"):
    source, sizes = operand(MemRefs), operands(INDEX)
    out = result(MemRefs)

    def meaning(self, ctx: Context, source: MemRef, sizes: list[Int]) -> MemRef:
        shape = self.expanded(ctx, source.shape, sizes)
        strides = [
            stride * step
            for stride, group in zip(source.strides, self.groups, strict=True)
            for step in row_major([shape[axis] for axis in group])
        ]
        is_plain = source.strides == row_major(source.shape)
        view = replace(
            source, shape=shape, strides=row_major(shape) if is_plain else tuple(strides)
        )
        return as_view(ctx, view, self.out.type)


class Reshape(ReshapeOp, name="memref.reshape"):
    source, shape = operand(MaybeUnrankedMemRefs), operand(MemRefs)
    out = result(MaybeUnrankedMemRefs)

    def meaning(self, ctx: Context, source: MemRef, listed: MemRef) -> MemRef:
        ctx.memory.access_all(ctx, listed, Use.READ)
        shape = self.listed_shape(ctx, ctx.memory.contents(ctx, listed), source.shape)
        if isinstance(self.out.type, ShapedType):
            shape = stated_shape(ctx, shape, self.out.type)
        if open := ctx.open_shapes.behind(ctx, source.shape):
            ctx.require(open.is_dense)
        # Only an unranked source can have another layout than the plain one.
        plain = replace(source, offset=index(0), strides=row_major(source.shape))
        ctx.require(source.same_places(plain))
        doubt_restating(ctx, source, plain)
        return replace(plain, shape=shape, strides=row_major(shape))
