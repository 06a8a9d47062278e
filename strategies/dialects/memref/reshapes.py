"""Reshapes of memrefs. Each gives a view of the same elements, in the same row-major order."""

from collections.abc import Sequence

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.memref.views import stated_layout
from foldcheck.dialects.tensor.signatures import Groups, type_of
from foldcheck.ir import I32, INDEX, MemRefType, Operation, Shape, Value, memref_type
from foldcheck.semantics.memory.layouts import Layout, plain_layout, times
from foldcheck.strategies.dialects.tensor.drawing import Drawing, view_type
from foldcheck.strategies.dialects.tensor.forms import OfContainer
from foldcheck.strategies.dialects.tensor.regrouping import (
    RegroupOp,
    drawn_collapse,
    drawn_expansion,
    drawn_factors,
)

_PRODUCERS = ("memref.expand_shape", "memref.collapse_shape", "memref.cast")


class CollapseShape(RegroupOp, of="memref.collapse_shape"):
    producers = _PRODUCERS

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


class ExpandShape(RegroupOp, of="memref.expand_shape"):
    producers = _PRODUCERS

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


class Reshape(OfContainer, of="memref.reshape"):
    weight = 2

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
