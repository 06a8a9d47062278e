"""Ops that make a vector out of positions alone: masks of a prefix, `step`, and `vscale`."""

from collections.abc import Sequence

from foldcheck.dialects import Builder, Context, Integers, attribute, operands, result
from foldcheck.dialects.vector.base import VectorOp
from foldcheck.dialects.vector.drawing import Vectors, index_below, produced, since
from foldcheck.dialects.vector.shapes import UNIT, Dim, dims_of, is_scalable, run_shape
from foldcheck.ir import I1, INDEX, IntArrayAttr, Operation, Type, Value, integer_attr
from foldcheck.terms import Int, Position, Shaped, all_of, any_of
from foldcheck.terms.shaped import index

Masks = Vectors(lambda type: type is I1)
_Indices = Vectors(lambda type: type is INDEX, min_rank=1, max_rank=1)
_PREDICATES = 10


class PrefixMask(VectorOp):
    """A mask of rank 0 has one bound, as if it had one lane."""

    out = result(Masks)

    @property
    def dims(self) -> Sequence[Dim]:
        return dims_of(self.out) or (UNIT,)

    def below(self, ctx: Context, bounds: Sequence[Int]) -> Shaped:
        poison = any_of([bound.poison for bound in bounds])

        def lane(at: Position) -> Int:
            pairs = zip(at or (index(0),), bounds, strict=True)
            return Int(all_of([i.slt(bound.bits.sext(64)) for i, bound in pairs]), poison)

        return Shaped(run_shape(ctx, self.out), lane)

    @classmethod
    def add(cls, builder: Builder, type: Type) -> Operation:
        raise NotImplementedError

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        return cls.add(builder, Masks.draw(builder))

    @classmethod
    def make(cls, builder: Builder, type: Type) -> Value:
        return cls.add(builder, type).result


class CreateMask(PrefixMask, name="vector.create_mask"):
    weight = 3
    bounds = operands(INDEX)

    def is_valid(self) -> bool:
        return len(self.bounds) == len(self.dims)

    def meaning(self, ctx: Context, bounds: list[Int]) -> Shaped:
        return self.below(ctx, bounds)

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


class ConstantMask(PrefixMask, name="vector.constant_mask"):
    weight = 2
    sizes = attribute(Integers, name="mask_dim_sizes")

    def is_valid(self) -> bool:
        pairs = zip(self.sizes, self.dims, strict=False)
        return len(self.sizes) == len(self.dims) and all(0 <= n <= d.extent for n, d in pairs)

    def meaning(self, ctx: Context) -> Shaped:
        pairs = zip(self.sizes, self.dims, strict=True)
        return self.below(
            ctx, [Int(index(d._replace(extent=n).at_run_time(ctx))) for n, d in pairs]
        )

    @classmethod
    def add(cls, builder: Builder, type: Type) -> Operation:
        draw, dims = builder.draw, dims_of(type) or (UNIT,)
        sizes = [
            d.extent if d.scalable or draw.chance(0.3) else draw.integer(1, d.extent) for d in dims
        ]
        if draw.chance(0.15) or (is_scalable(dims) and not since(builder, 19)):
            sizes = [0] * len(dims)
        return cls.emit(builder, [], [type], {"mask_dim_sizes": IntArrayAttr(tuple(sizes))})


class Step(VectorOp, name="vector.step"):
    weight = 2
    out = result(_Indices)

    def meaning(self, ctx: Context) -> Shaped:
        width = ctx.width(self.out)
        return Shaped(run_shape(ctx, self.out), lambda at: Int(at[0].zext(width)))

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        """It is mostly there to be compared with a bound, which makes a mask."""
        draw, type = builder.draw, _Indices.draw(builder)
        op = cls.emit(builder, [], [type])
        if draw.chance(0.7) and builder.knows("arith.cmpi"):
            bound = builder.constant(type, draw.integer(-1, dims_of(type)[0].extent + 1))
            pair = [op.result, produced(builder, type) if draw.chance(0.2) else bound]
            predicate = {"predicate": integer_attr(draw.below(_PREDICATES))}
            pair = pair[::-1] if draw.chance(0.3) else pair
            builder.emit("arith.cmpi", pair, [type.with_element(I1)], predicate)
        return op


class VScale(VectorOp, name="vector.vscale"):
    generated = False
    out = result(INDEX)

    def meaning(self, ctx: Context) -> Int:
        return Int.of(ctx.vscale, ctx.width(self.out))
