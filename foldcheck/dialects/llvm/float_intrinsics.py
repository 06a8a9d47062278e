"""Intrinsics on floats. Most are ops of `math`, under other names."""

from typing import ClassVar

from foldcheck.dialects import Context, attribute, integer, operand, result, same_shape, same_type
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.llvm.base import Floats, Instruction, ScalarInt, fastmath, paired
from foldcheck.dialects.llvm.floats import FloatBinary, FloatUnary
from foldcheck.dialects.math import exact, library
from foldcheck.dialects.math.library_lanes import call
from foldcheck.ir import I1, I32
from foldcheck.ir.aggregates import member_types
from foldcheck.semantics import rounding
from foldcheck.semantics.constraints import is_fixed_integer
from foldcheck.terms import Datum, Int
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.floats import Float


class FAbs(FloatUnary, exact.AbsF, name="llvm.intr.fabs"): ...


class CopySign(FloatBinary, exact.CopySign, name="llvm.intr.copysign"): ...


class Ceil(FloatUnary, exact.RoundedOnce, name="llvm.intr.ceil"): ...


class Floor(FloatUnary, exact.RoundedOnce, name="llvm.intr.floor"): ...


class Trunc(FloatUnary, exact.RoundedOnce, name="llvm.intr.trunc"): ...


class Round(FloatUnary, exact.RoundedOnce, name="llvm.intr.round"): ...


class RoundEven(FloatUnary, exact.RoundedOnce, name="llvm.intr.roundeven"): ...


class Sqrt(FloatUnary, exact.RoundedOnce, name="llvm.intr.sqrt"): ...


class Rint(FloatUnary, name="llvm.intr.rint"):
    """In the default environment, which rounds to even."""

    def meaning(self, ctx: Context, a: Float) -> Float:
        return floats.operate(ctx, "roundeven", (a,), self.flags)


class NearbyInt(Rint, name="llvm.intr.nearbyint"): ...


class ToNearest(Instruction):
    """A value that does not fit gives any value, and no poison."""

    T = same_type(Floats)
    source = operand(T)
    out = result(same_shape(T, lambda old, new: is_fixed_integer(new)))
    rounds: ClassVar[str]

    def meaning(self, ctx: Context, a: Float) -> Int:
        whole, width = floats.operate(ctx, self.rounds, (a,)), ctx.width(self.out)
        number, outside = floats.truncated(whole, width, signed=True)
        return Int(ctx.choice(width, "out of range", whole.value), a.poison).merge(outside, number)


class LRound(ToNearest, name="llvm.intr.lround"):
    rounds = "round"


class LLRound(LRound, name="llvm.intr.llround"):
    def is_valid(self) -> bool:
        return self.out.type.element is self.out.type


class LRint(ToNearest, name="llvm.intr.lrint"):
    rounds = "roundeven"


class LLRint(LRint, name="llvm.intr.llrint"): ...


class FloatTernary(FloatBinary):
    addend = operand(FloatBinary.T)


class Fma(FloatTernary, exact.Fma, name="llvm.intr.fma"): ...


class FMulAdd(FloatTernary, name="llvm.intr.fmuladd"):
    def meaning(self, ctx: Context, a: Float, b: Float, c: Float) -> Float:
        fused = floats.fma(ctx, a, b, c, self.flags)
        apart = floats.add(ctx, c, floats.mul(ctx, a, b, self.flags), self.flags)
        return apart.merge(rounding.choose(ctx, 1, "unfused", fused.value), fused)


class IsFPClass(Instruction, name="llvm.intr.is.fpclass"):
    T = same_type(Floats)
    source = operand(T)
    out = result(same_shape(T, I1))
    classes = attribute(integer(3, 516, 504, 264, 96, 1, 2, 60, 144, 0, 1023, type=I32), name="bit")

    def meaning(self, ctx: Context, a: Float) -> Int:
        return Int(a.is_of_class(self.classes), a.poison)


class Acos(FloatUnary, library.Function, name="llvm.intr.acos"): ...


class Asin(FloatUnary, library.Function, name="llvm.intr.asin"): ...


class Atan(FloatUnary, library.Function, name="llvm.intr.atan"): ...


class Cos(FloatUnary, library.Function, name="llvm.intr.cos"): ...


class Cosh(FloatUnary, library.Function, name="llvm.intr.cosh"): ...


class Exp(FloatUnary, library.Function, name="llvm.intr.exp"): ...


class Exp2(FloatUnary, library.Function, name="llvm.intr.exp2"): ...


class Log(FloatUnary, library.Function, name="llvm.intr.log"): ...


class Log10(FloatUnary, library.Function, name="llvm.intr.log10"): ...


class Log2(FloatUnary, library.Function, name="llvm.intr.log2"): ...


class Sin(FloatUnary, library.Function, name="llvm.intr.sin"): ...


class Sinh(FloatUnary, library.Function, name="llvm.intr.sinh"): ...


class Tan(FloatUnary, library.Function, name="llvm.intr.tan"): ...


class Tanh(FloatUnary, library.Function, name="llvm.intr.tanh"): ...


class Atan2(FloatBinary, library.Atan2, name="llvm.intr.atan2"): ...


class Pow(FloatBinary, library.PowF, name="llvm.intr.pow"): ...


class PowI(FloatUnary, library.FPowI, name="llvm.intr.powi"):
    exponent = operand(ScalarInt)


class SinCos(Instruction, name="llvm.intr.sincos"):
    lanewise = can_prove = False
    source = operand(Floats)
    out = result()
    flags = fastmath()

    def is_valid(self) -> bool:
        return member_types(self.out.type) == (self.source.type,) * 2

    def meaning(self, ctx: Context, a: Datum) -> Aggregate:
        def both(ctx: Context, x: Float) -> list[Float]:
            return [call(ctx, name, (x,), self.flags) for name in ("sin", "cos")]

        return paired(ctx, both, a)
