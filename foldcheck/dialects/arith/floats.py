"""Float arithmetic, minima and maxima, and comparison."""

from foldcheck.dialects import (
    Context,
    FloatLike,
    attribute,
    numbered,
    operand,
    result,
    same_shape,
    same_type,
)
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.arith.float_op import FloatOp, RoundingMode
from foldcheck.ir import I1
from foldcheck.semantics.fields import upcoming
from foldcheck.terms import FALSE, Int
from foldcheck.terms.floats import Float


class FloatUnary(FloatOp):
    T = same_type(FloatLike)
    source = operand(T)
    out = result(T)


class FloatBinary(FloatOp):
    T = same_type(FloatLike)
    lhs, rhs = operand(T), operand(T)
    out = result(T)


class Arithmetic(FloatBinary):
    mode = upcoming(attribute(RoundingMode, name="roundingmode", default="even"))


class NegF(FloatUnary, name="arith.negf"):
    def meaning(self, ctx: Context, a: Float) -> Float:
        return floats.resigned(ctx, -a, (), self.flags)


class FlushDenormals(FloatUnary, name="arith.flush_denormals"):
    is_upcoming = True

    def meaning(self, ctx: Context, a: Float) -> Float:
        is_denormal = a.is_finite & ~a.is_normal
        if is_denormal is not FALSE:
            zero = a.like(0.0).poison_if(a.poison)
            a = (-zero).merge(a.is_negative, zero).merge(is_denormal, a)
        return floats.resigned(ctx, a, (), self.flags)


class AddF(Arithmetic, name="arith.addf"):
    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        return floats.add(ctx, a, b, self.flags, self.mode)


class SubF(Arithmetic, name="arith.subf"):
    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        return floats.sub(ctx, a, b, self.flags, self.mode)


class MulF(Arithmetic, name="arith.mulf"):
    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        return floats.mul(ctx, a, b, self.flags, self.mode)


class DivF(Arithmetic, name="arith.divf"):
    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        return floats.div(ctx, a, b, self.flags, self.mode)


class RemF(FloatBinary, name="arith.remf"):
    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        return floats.operate(ctx, "rem", (a, b), self.flags)


class MaximumF(FloatBinary, name="arith.maximumf"):
    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        return floats.maximum(ctx, a, b, self.flags)


class MinimumF(FloatBinary, name="arith.minimumf"):
    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        return floats.minimum(ctx, a, b, self.flags)


class MaxNumF(FloatBinary, name="arith.maxnumf"):
    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        return floats.maxnum(ctx, a, b, self.flags)


class MinNumF(FloatBinary, name="arith.minnumf"):
    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        return floats.minnum(ctx, a, b, self.flags)


class MaximumNumF(FloatBinary, name="arith.maximumnumf"):
    is_upcoming = True

    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        return floats.maximum_number(ctx, a, b, self.flags)


class MinimumNumF(FloatBinary, name="arith.minimumnumf"):
    is_upcoming = True

    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        return floats.minimum_number(ctx, a, b, self.flags)


class CmpF(FloatOp, name="arith.cmpf"):
    T = same_type(FloatLike)
    lhs, rhs = operand(T), operand(T)
    out = result(same_shape(T, I1))
    predicate = attribute(numbered(*floats.PREDICATES))

    def meaning(self, ctx: Context, a: Float, b: Float) -> Int:
        return floats.compare(ctx, self.predicate, a, b, self.flags)
