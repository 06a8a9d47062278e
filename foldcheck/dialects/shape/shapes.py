"""Ops that give a shape."""

from typing import Any

from foldcheck.dialects import (
    AnyAttribute,
    Constraint,
    Context,
    Integers,
    Op,
    attribute,
    operand,
    operands,
    region,
    result,
    results,
)
from foldcheck.dialects.shape.base import (
    ShapeOp,
    Shapes,
    Sizes,
    any_invalid,
    are_equal,
    broadcast,
    listed,
)
from foldcheck.dialects.tensor.extents import as_tensor, extents_of
from foldcheck.ir import ShapedType, Type, UnrankedType
from foldcheck.ir.types import SHAPE
from foldcheck.semantics.lanes import for_each
from foldcheck.semantics.memory.views import MemRef
from foldcheck.terms import FALSE, TRUE, Datum, Int, Shaped, any_of


class _Shapely(Constraint):
    def accepts(self, type: Type) -> bool:
        return isinstance(type, ShapedType | UnrankedType) and type is not SHAPE


Shapely = _Shapely()


class ConstShape(ShapeOp, name="shape.const_shape"):
    out = result(Shapes)
    extents = attribute(Integers, name="shape")

    def meaning(self, ctx: Context) -> Any:
        return self.shape(ctx, [Int.of(n, ctx.index_width) for n in self.extents], FALSE)


class ShapeOf(ShapeOp, name="shape.shape_of"):
    source = operand(Shapely)
    out = result(Shapes)

    def meaning(self, ctx: Context, value: Shaped | MemRef) -> Any:
        return self.shape(ctx, extents_of(ctx, value, self.source.type), FALSE)


class FromExtents(ShapeOp, name="shape.from_extents"):
    extents = operands(Sizes)
    out = result(SHAPE)

    def meaning(self, ctx: Context, extents: list[Int]) -> Any:
        return self.shape(ctx, [self.size(ctx, *row) for row in enumerate(extents)], FALSE)


class Conversion(ShapeOp):
    source = operand(Shapes)
    out = result(Shapes)

    def meaning(self, ctx: Context, shape: Shaped) -> Shaped:
        return as_tensor(ctx, shape, self.out.type)


class FromExtentTensor(Conversion, name="shape.from_extent_tensor"):
    pass


class ToExtentTensor(Conversion, name="shape.to_extent_tensor"):
    def meaning(self, ctx: Context, shape: Shaped) -> Shaped:
        self.unwrapped(ctx, shape.shape_poison)
        for_each(ctx, shape.shape, lambda ctx, at: self.unwrapped(ctx, shape.at(at).poison))
        return super().meaning(ctx, shape)


class OfShapes(ShapeOp):
    shapes = operands(Shapes)
    out = result(Shapes)

    def is_valid(self) -> bool:
        return bool(self.shapes)


class Broadcast(OfShapes, name="shape.broadcast"):
    error = attribute(AnyAttribute, default=None)

    def meaning(self, ctx: Context, shapes: list[Shaped]) -> Any:
        extents, fits = broadcast(ctx, shapes)
        return self.shape(ctx, extents, ~fits.bits | fits.poison)


class AnyOf(OfShapes, name="shape.any"):
    def meaning(self, ctx: Context, shapes: list[Shaped]) -> Shaped:
        alike = are_equal(ctx, shapes)
        return as_tensor(ctx, shapes[0], self.out.type).poison_if(~alike.bits | alike.poison)


class Concat(ShapeOp, name="shape.concat"):
    lhs, rhs = operand(Shapes), operand(Shapes)
    out = result(Shapes)

    def meaning(self, ctx: Context, a: Shaped, b: Shaped) -> Any:
        is_error = self.out.type is SHAPE
        invalid = any_invalid(ctx, [a, b]) if is_error else a.shape_poison | b.shape_poison
        return self.shape(ctx, listed(ctx, a) + listed(ctx, b), invalid)


class SplitAt(ShapeOp, name="shape.split_at"):
    source, place = operand(Shapes), operand(Sizes)
    head, tail = result(Shapes), result(Shapes)

    def meaning(self, ctx: Context, shape: Shaped, place: Int) -> list[Any]:
        extents, at = listed(ctx, shape), ctx.concrete(place.bits)
        invalid = TRUE if abs(at) > len(extents) else shape.shape_poison | place.poison
        parts = extents[:at], extents[at:]
        return [self.shape(ctx, part, invalid, n) for n, part in enumerate(parts)]


class Pairwise(ShapeOp):
    """Of two sizes, or of two shapes of one rank."""

    lhs, rhs = operand(), operand()
    out = result()

    def is_valid(self) -> bool:
        types = [self.lhs.type, self.rhs.type, self.out.type]
        return all(map(Shapes.accepts, types)) or all(map(Sizes.accepts, types))

    def meaning(self, ctx: Context, a: Any, b: Any) -> Any:
        if isinstance(a, Int):
            number = self.combine(self.size(ctx, 0, a), self.size(ctx, 1, b))
            return self.failing(ctx, number, number.poison)
        rows = listed(ctx, a), listed(ctx, b)
        extents = list(map(self.combine, *rows))
        invalid = any_of([any_invalid(ctx, [a, b]), *(x.poison for x in extents)])
        return self.shape(ctx, extents, invalid if len(rows[0]) == len(rows[1]) else TRUE)

    def combine(self, a: Int, b: Int) -> Int:
        raise NotImplementedError


class Max(Pairwise, name="shape.max"):
    def combine(self, a: Int, b: Int) -> Int:
        return a.smax(b)


class Min(Pairwise, name="shape.min"):
    def combine(self, a: Int, b: Int) -> Int:
        return a.smin(b)


class Meet(Pairwise, name="shape.meet"):
    error = attribute(AnyAttribute, default=None)

    def combine(self, a: Int, b: Int) -> Int:
        return a.poison_if(a != b).poison_if(b.poison)


class Yield(Op, name="shape.yield"):
    terminator = True
    values = operands()


class Reduce(ShapeOp, name="shape.reduce"):
    source, initial = operand(Shapes), operands()
    outs = results()
    body = region()

    def meaning(self, ctx: Context, shape: Shaped, totals: list[Datum]) -> list[Datum]:
        for axis, extent in enumerate(listed(ctx, shape)):
            totals = ctx.run(self.body, [Int.of(axis, ctx.index_width), extent, *totals])
        return [total.poison_if(shape.shape_poison) for total in totals]
