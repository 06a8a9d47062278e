"""Float ops of `math` that have one right answer."""

from typing import ClassVar

from foldcheck.dialects import Context, FloatLike, operand, result, same_shape, same_type
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.arith.float_op import FloatOp
from foldcheck.dialects.arith.floats import Arithmetic, FloatBinary, FloatUnary
from foldcheck.ir import I1
from foldcheck.semantics import rounding
from foldcheck.terms import Int, float_terms
from foldcheck.terms.floats import Float


class AbsF(FloatUnary, name="math.absf"):
    def meaning(self, ctx: Context, a: Float) -> Float:
        return floats.resigned(ctx, abs(a), (), self.flags)


class CopySign(FloatBinary, name="math.copysign"):
    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        sign = rounding.either_zero(ctx, b) if "nsz" in self.flags else b
        negative = float_terms.is_negative(b.layout, sign.bits)
        signed = (-abs(a)).merge(negative, abs(a)).poison_if(b.poison)
        return floats.resigned(ctx, signed, (b,), self.flags)


class RoundedOnce(FloatUnary):
    def meaning(self, ctx: Context, a: Float) -> Float:
        return floats.operate(ctx, self.name.rpartition(".")[2], (a,), self.flags)


class Ceil(RoundedOnce, name="math.ceil"): ...


class Floor(RoundedOnce, name="math.floor"): ...


class Trunc(RoundedOnce, name="math.trunc"): ...


class Round(RoundedOnce, name="math.round"): ...


class RoundEven(RoundedOnce, name="math.roundeven"): ...


class Sqrt(RoundedOnce, name="math.sqrt"): ...


class Fma(Arithmetic, name="math.fma"):
    addend = operand(FloatBinary.T)

    def meaning(self, ctx: Context, a: Float, b: Float, c: Float) -> Float:
        return floats.fma(ctx, a, b, c, self.flags, self.mode)


class ClampF(FloatBinary, name="math.clampf"):
    upper = operand(FloatBinary.T)

    def meaning(self, ctx: Context, a: Float, lower: Float, upper: Float) -> Float:
        clamped = floats.maximum(ctx, floats.minimum(ctx, a, upper, self.flags), lower, self.flags)
        return clamped.poison_if(floats.compare(ctx, "ogt", lower, upper))


class Classification(FloatOp):
    T = same_type(FloatLike)
    source = operand(T)
    out = result(same_shape(T, I1))
    test: ClassVar[str]

    def meaning(self, ctx: Context, a: Float) -> Int:
        return Int(getattr(a, self.test), a.poison | rounding.forbidden(self.flags, (a,)))


class IsNaN(Classification, name="math.isnan"):
    test = "is_nan"


class IsInf(Classification, name="math.isinf"):
    test = "is_infinite"


class IsFinite(Classification, name="math.isfinite"):
    test = "is_finite"


class IsNormal(Classification, name="math.isnormal"):
    test = "is_normal"
