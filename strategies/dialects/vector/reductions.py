"""Ops that combine the lanes of one vector."""

from foldcheck.dialects import Builder
from foldcheck.dialects.vector.base import FlatVector, RankedVector
from foldcheck.dialects.vector.shapes import UNIT, dims_of, vector_of
from foldcheck.ir import IntArrayAttr, Operation, integer_attr
from foldcheck.strategies.dialects.vector.base import VectorOp
from foldcheck.strategies.dialects.vector.combining import draw_kind
from foldcheck.strategies.dialects.vector.drawing import produced
from foldcheck.strategies.dialects.vector.masking import Draft, Maskable
from foldcheck.strategies.dialects.vector.shapes import vector_or_scalar


class Reducing(Maskable):
    fed_by = "broadcast transpose"


class Reduction(Reducing, of="vector.reduction"):
    weight = 3
    rank_zero_since = 16

    @classmethod
    def draft(cls, builder: Builder, masked: bool) -> Draft:
        source = cls.draw_source(builder, FlatVector)
        element = source.type.element
        acc = produced(builder, element) if builder.draw.chance(0.5) else None
        return Draft([source, acc], [element], draw_kind(builder, element), dims_of(source))


class MultiReduction(Reducing, of="vector.multi_reduction"):
    weight = 6
    scalable_since = 19

    @classmethod
    def draft(cls, builder: Builder, masked: bool) -> Draft:
        source = cls.draw_source(builder, RankedVector)
        dims, element = dims_of(source), source.type.element
        unit, other = builder.draw.pick(((0.7, 0.7), (0.7, 0.7), (0.9, 0.1)))
        axes = [n for n, d in enumerate(dims) if builder.draw.chance(unit if d == UNIT else other)]
        type = vector_or_scalar([dim for n, dim in enumerate(dims) if n not in axes], element)
        order = axes[::-1] if builder.draw.chance(0.1) else axes
        attributes = draw_kind(builder, element) | {"reduction_dims": IntArrayAttr(tuple(order))}
        return Draft([source, produced(builder, type)], [type], attributes, dims)


class Scan(VectorOp, of="vector.scan"):
    weight = 1
    scalable_since = 22

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        source = cls.draw_source(builder, RankedVector)
        dims, element = dims_of(source), source.type.element
        axis = builder.draw.below(len(dims))
        type = vector_of(dims[:axis] + dims[axis + 1 :], element)
        attributes = draw_kind(builder, element) | {"reduction_dim": integer_attr(axis)}
        return cls.emit(builder, [source, produced(builder, type)], [source.type, type], attributes)
