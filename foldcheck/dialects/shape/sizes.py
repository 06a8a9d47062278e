"""Ops that give one size."""

import math
from typing import Any

from foldcheck.dialects import Context, attribute, integer, operand, result
from foldcheck.dialects.arith.divisions import signed_floor
from foldcheck.dialects.shape.base import ShapeOp, Shapes, Sizes, listed
from foldcheck.dialects.shape.shapes import Shapely
from foldcheck.dialects.tensor.extents import as_index, extents_of
from foldcheck.ir import INDEX
from foldcheck.ir.types import SIZE
from foldcheck.reasons import Reading
from foldcheck.terms import Int, Shaped, any_of
from foldcheck.terms.shaped import coordinate, pick


class ConstSize(ShapeOp, name="shape.const_size"):
    out = result(SIZE)
    value = attribute(integer(0, 1, 2, 7, type=INDEX))

    def meaning(self, ctx: Context) -> Int:
        return Int.of(self.value, ctx.index_width)


class Binary(ShapeOp):
    lhs, rhs = operand(Sizes), operand(Sizes)
    out = result(Sizes)

    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return self.combine(ctx, self.size(ctx, 0, a), self.size(ctx, 1, b))

    def combine(self, ctx: Context, a: Int, b: Int) -> Int:
        raise NotImplementedError


class Add(Binary, name="shape.add"):
    def combine(self, ctx: Context, a: Int, b: Int) -> Int:
        return a + b


class Mul(Binary, name="shape.mul"):
    def combine(self, ctx: Context, a: Int, b: Int) -> Int:
        return a * b


class Div(Binary, name="shape.div"):
    def combine(self, ctx: Context, a: Int, b: Int) -> Int:
        if self.out.type is not SIZE:
            return signed_floor(ctx, a, b)
        # An error is handed on, even from the divisor.
        is_error = any_of([x.poison for x, v in ((a, self.lhs), (b, self.rhs)) if v.type is SIZE])
        with ctx.branch(~is_error | ~ctx.unsettled(Reading.POISON_DIVISOR)):
            ctx.require(~any_of([x.bits.negative & ~x.poison for x in (a, b)]))
            return signed_floor(ctx, a, b)


class IndexToSize(ShapeOp, name="shape.index_to_size"):
    source = operand(INDEX)
    out = result(SIZE)

    def meaning(self, ctx: Context, number: Int) -> Int:
        ctx.require(number.poison | ~number.bits.negative)
        return number


class SizeToIndex(ShapeOp, name="shape.size_to_index"):
    source = operand(Sizes)
    out = result(INDEX)

    def meaning(self, ctx: Context, number: Int) -> Int:
        number = self.size(ctx, 0, number)
        self.unwrapped(ctx, number.poison)
        return number


class Rank(ShapeOp, name="shape.rank"):
    source = operand(Shapes)
    out = result(Sizes)

    def meaning(self, ctx: Context, shape: Shaped) -> Int:
        return as_index(ctx, shape.shape[0], shape.shape_poison)


class NumElements(ShapeOp, name="shape.num_elements"):
    source = operand(Shapes)
    out = result(Sizes)

    def meaning(self, ctx: Context, shape: Shaped) -> Int:
        one = Int.of(1, ctx.index_width).poison_if(shape.shape_poison)
        return math.prod(listed(ctx, shape), start=one)


class GetExtent(ShapeOp, name="shape.get_extent"):
    source, axis = operand(Shapes), operand(Sizes)
    out = result(Sizes)

    def meaning(self, ctx: Context, shape: Shaped, axis: Int) -> Any:
        at = coordinate(axis.bits)
        extent = shape.at((at,)).poison_if(axis.poison | shape.shape_poison)
        return self.failing(ctx, extent, axis.poison | ~at.ult(shape.shape[0]))


class Dim(ShapeOp, name="shape.dim"):
    source, axis = operand(Shapely), operand(Sizes)
    out = result(Sizes)

    def meaning(self, ctx: Context, value: Any, axis: Int) -> Any:
        extents, at = extents_of(ctx, value, self.source.type), coordinate(axis.bits)
        extent = pick(at, extents or [Int.of(0, ctx.index_width)])
        return self.failing(ctx, extent, axis.poison | ~at.ult(len(extents)))
