"""Reshapes of memrefs. Each gives a view of the same elements, in the same row-major order."""

from collections.abc import Sequence
from dataclasses import replace

from foldcheck.dialects import Builder, Context, Discard, operand, operands, result
from foldcheck.dialects.memref.views import stated_layout
from foldcheck.dialects.tensor.drawing import Drawing, view_type
from foldcheck.dialects.tensor.extents import as_view, stated_shape
from foldcheck.dialects.tensor.regrouping import (
    CollapseOp,
    ExpandOp,
    ReshapeOp,
    drawn_collapse,
    drawn_expansion,
    drawn_factors,
)
from foldcheck.dialects.tensor.signatures import Groups, MaybeUnrankedMemRefs, MemRefs, type_of
from foldcheck.ir import I32, INDEX, MemRefType, Operation, Shape, ShapedType, Value, memref_type
from foldcheck.semantics.memory.layouts import Layout, plain_layout, times
from foldcheck.semantics.memory.state import MemRef
from foldcheck.semantics.memory.views import row_major
from foldcheck.terms import Int, all_of
from foldcheck.terms.shaped import index

_PRODUCERS = ("memref.expand_shape", "memref.collapse_shape", "memref.cast")


class CollapseShape(CollapseOp, name="memref.collapse_shape"):
    producers = _PRODUCERS
    source = operand(MemRefs)
    out = result(MemRefs)

    def meaning(self, ctx: Context, source: MemRef) -> MemRef:
        shape = self.collapsed(source.shape)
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
            strides.append(step)
        ctx.require(source.poison | source.is_empty | all_of(contiguous))
        return as_view(ctx, replace(source, shape=shape, strides=tuple(strides)), self.out.type)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing, 1)
        drawn = drawn_collapse(drawing, source)
        old, layout = drawing.shape(source), drawing.layout(source)
        if not all(_is_contiguous(old, layout.strides, group) for group in drawn.groups):
            raise Discard
        stated = _collapsed(_inferred_from(source), type_of(source).shape, drawn.groups)
        op = cls.emit(
            builder, [source], [_exact_type(source, drawn.shape, stated)], drawn.attributes
        )
        return drawing.planned(op, drawn.extents, _collapsed(layout, old, drawn.groups))


def _inferred_from(source: Value) -> Layout:
    layout = stated_layout(source)
    return layout._replace(plain=True) if layout.strides and not layout.written else layout


def _exact_type(source: Value, shape: Shape, layout: Layout) -> MemRefType:
    """The verifier of a reshape wants even the plainest strides spelt out."""
    plain = view_type(source.type, shape, plain_layout(shape))
    return plain if layout.plain else memref_type(shape, plain.element, str(layout), *plain.extras)


def _is_contiguous(shape: Shape, strides: Shape, group: Sequence[int]) -> bool:
    return all(strides[n] == times(strides[n + 1], shape[n + 1]) for n in group[:-1])


def _collapsed(layout: Layout, shape: Shape, groups: Groups) -> Layout:
    """The layout that MLIR infers: a group has the stride of its last extent that is not 1."""
    strides = []
    for group in groups:
        last = max([axis for axis in group if shape[axis] != 1], default=group[0])
        strides.append(
            layout.strides[last] if shape[last] is not None or last == group[0] else None
        )
    return layout._replace(strides=tuple(strides))


def _expanded(layout: Layout, shape: Shape, groups: Groups) -> Layout:
    strides: list[int | None] = []
    for stride, group in zip(layout.strides, groups, strict=True):
        strides += [times(stride, n) for n in plain_layout([shape[n] for n in group]).strides]
    return layout._replace(strides=tuple(strides) or (1,) * len(shape))


class ExpandShape(ExpandOp, name="memref.expand_shape"):
    producers = _PRODUCERS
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

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing)
        drawn = drawn_expansion(drawing, source, cls.name)
        stated = _expanded(_inferred_from(source), drawn.shape, drawn.groups)
        type = _exact_type(source, drawn.shape, stated)
        op = cls.emit(builder, [source, drawn.sizes], [type], drawn.attributes)
        actual = _expanded(drawing.layout(source), drawn.extents, drawn.groups)
        return drawing.planned(op, drawn.extents, actual)


class Reshape(ReshapeOp, name="memref.reshape"):
    weight = 2
    source, shape = operand(MaybeUnrankedMemRefs), operand(MemRefs)
    out = result(MaybeUnrankedMemRefs)

    def meaning(self, ctx: Context, source: MemRef, listed: MemRef) -> MemRef:
        ctx.memory.check_whole(ctx, listed)
        shape = self.listed_shape(ctx, ctx.memory.contents(ctx, listed), source.shape)
        if isinstance(self.out.type, ShapedType):
            shape = stated_shape(ctx, shape, self.out.type)
        ctx.require(source.same_places(replace(source, strides=row_major(source.shape))))
        return replace(source, shape=shape, strides=row_major(shape))

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing)
        if not stated_layout(source).plain:
            raise Discard
        shape = drawn_factors(drawing, drawing.shape(source))
        listed = builder.argument(memref_type([len(shape)], builder.draw.pick((INDEX, INDEX, I32))))
        type = view_type(source.type, drawing.blurred(shape), plain_layout(shape))
        return drawing.planned(cls.emit(builder, [source, listed], [type]), shape)
