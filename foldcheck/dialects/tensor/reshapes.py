"""Reshapes of tensors. Each keeps the row-major order of the lanes."""

from collections.abc import Sequence

from foldcheck.dialects import Builder, Context, operand, operands, result
from foldcheck.dialects.runtime.lanes import reshaped
from foldcheck.dialects.tensor.drawing import Drawing, Extents
from foldcheck.dialects.tensor.extents import as_tensor, stated_shape
from foldcheck.dialects.tensor.regrouping import (
    CollapseOp,
    ExpandOp,
    ReshapeOp,
    drawn_collapse,
    drawn_expansion,
    drawn_factors,
)
from foldcheck.dialects.tensor.signatures import MaybeUnrankedTensors, Tensors, type_of
from foldcheck.ir import I32, INDEX, Operation, ShapedType, Value, dense_attr, tensor_type
from foldcheck.terms import Int, Lane, Position, Shaped
from foldcheck.terms.shaped import flatten, index, unflatten

_PRODUCERS = ("tensor.expand_shape", "tensor.collapse_shape")


def _pick(terms: Position, group: Sequence[int]) -> Position:
    return tuple([terms[axis] for axis in group])


class CollapseShape(CollapseOp, name="tensor.collapse_shape"):
    producers = (*_PRODUCERS, "tensor.expand_shape")
    source = operand(Tensors)
    out = result(Tensors)

    def meaning(self, ctx: Context, source: Shaped) -> Shaped:
        groups = self.groups

        def lane(at: Position) -> Lane:
            pairs = zip(at, groups, strict=True)
            where = [i for n, group in pairs for i in unflatten(n, _pick(source.shape, group))]
            found: Lane = source.at(tuple(where) or (index(0),) * len(source.shape))
            return found

        return as_tensor(ctx, Shaped(self.collapsed(source.shape), lane), self.out.type)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing, 1)
        drawn = drawn_collapse(drawing, source)
        type = tensor_type(drawn.shape, source.type.element)
        return drawing.planned(cls.emit(builder, [source], [type], drawn.attributes), drawn.extents)


class ExpandShape(ExpandOp, name="tensor.expand_shape"):
    producers = (*_PRODUCERS, "tensor.collapse_shape")
    source, sizes = operand(Tensors), operands(INDEX)
    out = result(Tensors)

    def meaning(self, ctx: Context, source: Shaped, sizes: list[Int]) -> Shaped:
        shape, groups = self.expanded(ctx, source.shape, sizes), self.groups

        def lane(at: Position) -> Lane:
            found: Lane = source.at(tuple([flatten(_pick(at, g), _pick(shape, g)) for g in groups]))
            return found

        return as_tensor(ctx, Shaped(shape, lane), self.out.type)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing)
        drawn = drawn_expansion(drawing, source, cls.name)
        type = tensor_type(drawn.shape, source.type.element)
        op = cls.emit(builder, [source, drawn.sizes], [type], drawn.attributes)
        return drawing.planned(op, drawn.extents)


class Reshape(ReshapeOp, name="tensor.reshape"):
    producers = ("tensor.reshape",)
    source, shape = operand(MaybeUnrankedTensors), operand(Tensors)
    out = result(MaybeUnrankedTensors)

    def meaning(self, ctx: Context, source: Shaped, listed: Shaped) -> Shaped:
        shape, type = self.listed_shape(ctx, listed, source.shape), self.out.type
        if isinstance(type, ShapedType):
            shape = stated_shape(ctx, shape, type)
        return reshaped(source, shape)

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
