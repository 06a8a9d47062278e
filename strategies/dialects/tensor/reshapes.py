"""Reshapes of tensors. Each keeps the row-major order of the lanes."""

from foldcheck.dialects import Builder
from foldcheck.dialects.tensor.signatures import type_of
from foldcheck.ir import I32, INDEX, Operation, Value, dense_attr, tensor_type
from foldcheck.strategies.dialects.tensor.drawing import Drawing, Extents
from foldcheck.strategies.dialects.tensor.forms import OfContainer
from foldcheck.strategies.dialects.tensor.regrouping import (
    RegroupOp,
    drawn_collapse,
    drawn_expansion,
    drawn_factors,
)

_PRODUCERS = ("tensor.expand_shape", "tensor.collapse_shape")


class CollapseShape(RegroupOp, of="tensor.collapse_shape"):
    producers = (*_PRODUCERS, "tensor.expand_shape")

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing, 1)
        drawn = drawn_collapse(drawing, source)
        type = tensor_type(drawn.shape, source.type.element)
        return drawing.planned(cls.emit(builder, [source], [type], drawn.attributes), drawn.extents)


class ExpandShape(RegroupOp, of="tensor.expand_shape"):
    producers = (*_PRODUCERS, "tensor.collapse_shape")

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing)
        drawn = drawn_expansion(drawing, source, cls.name)
        type = tensor_type(drawn.shape, source.type.element)
        op = cls.emit(builder, [source, drawn.sizes], [type], drawn.attributes)
        return drawing.planned(op, drawn.extents)


class Reshape(OfContainer, of="tensor.reshape"):
    producers = ("tensor.reshape",)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing)
        old = drawing.shape(source)
        if builder.draw.chance(0.3) and old:
            # Its own extents, in their order or in another.
            order = builder.draw.permutation(len(old))
            shape = tuple([old[axis] for axis in order])
            sizes = [drawing.dim(source, axis) for axis in order]
            listed = drawing.emit(
                "tensor.from_elements", sizes, tensor_type([len(old)], INDEX)
            ).result
        else:
            shape = drawn_factors(drawing, old)
            listed = _listed(drawing, shape)
        stated = type_of(source).shape if shape == old else drawing.blurred(shape)
        if len(stated) == len(old) and builder.draw.chance(0.3):
            stated = (None,) * len(old)
        op = cls.emit(builder, [source, listed], [tensor_type(stated, source.type.element)])
        return drawing.planned(op, shape)


def _listed(drawing: Drawing, shape: Extents) -> Value:
    kind = drawing.draw.pick((0, 0, 1, 2, 2, 2))
    type = tensor_type([len(shape)], drawing.draw.pick((INDEX, I32)) if kind < 2 else INDEX)
    if kind == 0:
        return drawing.builder.constant(type, dense_attr(shape, type))
    if kind == 1:
        return drawing.builder.argument(type)
    return drawing.emit("tensor.from_elements", [drawing.index(n) for n in shape], type).result
