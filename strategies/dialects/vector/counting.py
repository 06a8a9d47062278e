"""Ops that make a vector out of positions alone: masks of a prefix, `step`, and `vscale`."""

from foldcheck.dialects import Builder
from foldcheck.dialects.vector.counting import Indices, Masks
from foldcheck.dialects.vector.shapes import UNIT, Dim, dims_of, is_scalable
from foldcheck.ir import I1, INDEX, IntArrayAttr, Operation, Type, Value, integer_attr
from foldcheck.strategies.dialects.vector.base import VectorOp
from foldcheck.strategies.dialects.vector.drawing import index_below, produced
from foldcheck.strategies.type_sets import since

_PREDICATES = 10


class PrefixMask(VectorOp):
    @classmethod
    def add(cls, builder: Builder, type: Type) -> Operation:
        raise NotImplementedError

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        return cls.add(builder, Masks.draw(builder))

    @classmethod
    def make(cls, builder: Builder, type: Type) -> Value:
        return cls.add(builder, type).result


class CreateMask(PrefixMask, of="vector.create_mask"):
    weight = 3

    @classmethod
    def add(cls, builder: Builder, type: Type) -> Operation:
        return cls.emit(
            builder, [[cls._bound(builder, d) for d in dims_of(type) or (UNIT,)]], [type]
        )

    @classmethod
    def _bound(cls, builder: Builder, dim: Dim) -> Value:
        draw = builder.draw
        if draw.chance(0.4):
            return builder.argument(INDEX)
        if not draw.chance(0.5 if dim.scalable else 0.03) or not builder.knows("arith.muli"):
            return index_below(builder, dim.extent + 1)
        factors = [
            VScale.generate(builder).result,
            builder.constant(INDEX, draw.integer(-1, dim.extent + 1)),
        ]
        return builder.emit("arith.muli", factors, [INDEX]).result


class ConstantMask(PrefixMask, of="vector.constant_mask"):
    weight = 2

    @classmethod
    def add(cls, builder: Builder, type: Type) -> Operation:
        draw, dims = builder.draw, dims_of(type) or (UNIT,)
        sizes = [
            d.extent if d.scalable or draw.chance(0.3) else draw.integer(1, d.extent) for d in dims
        ]
        if draw.chance(0.15) or (is_scalable(dims) and not since(builder, 19)):
            sizes = [0] * len(dims)
        return cls.emit(builder, [], [type], {"mask_dim_sizes": IntArrayAttr(tuple(sizes))})


class Step(VectorOp, of="vector.step"):
    weight = 2

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        """It is mostly there to be compared with a bound, which makes a mask."""
        draw, type = builder.draw, Indices.draw(builder)
        op = cls.emit(builder, [], [type])
        if draw.chance(0.7) and builder.knows("arith.cmpi"):
            bound = builder.constant(type, draw.integer(-1, dims_of(type)[0].extent + 1))
            pair = [op.result, produced(builder, type) if draw.chance(0.2) else bound]
            predicate = {"predicate": integer_attr(draw.below(_PREDICATES))}
            pair = pair[::-1] if draw.chance(0.3) else pair
            builder.emit("arith.cmpi", pair, [type.with_element(I1)], predicate)
        return op


class VScale(VectorOp, of="vector.vscale"):
    generated = False
