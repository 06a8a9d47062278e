"""The library functions of `math`."""

from foldcheck.dialects import Context, operand, result, same_shape
from foldcheck.dialects.arith.floats import FloatBinary, FloatUnary
from foldcheck.dialects.math.library_lanes import call, power
from foldcheck.semantics.constraints import is_integer
from foldcheck.terms import Int
from foldcheck.terms.floats import Float


class Function(FloatUnary):
    can_prove = False

    def meaning(self, ctx: Context, a: Float) -> Float:
        return call(ctx, self.name.rpartition(".")[2], (a,), self.flags)


class Acos(Function, name="math.acos"): ...


class Acosh(Function, name="math.acosh"): ...


class Asin(Function, name="math.asin"): ...


class Asinh(Function, name="math.asinh"): ...


class Atan(Function, name="math.atan"): ...


class Atanh(Function, name="math.atanh"): ...


class Cbrt(Function, name="math.cbrt"): ...


class Cos(Function, name="math.cos"): ...


class Cosh(Function, name="math.cosh"): ...


class Erf(Function, name="math.erf"): ...


class Erfc(Function, name="math.erfc"): ...


class Exp(Function, name="math.exp"): ...


class Exp2(Function, name="math.exp2"): ...


class Expm1(Function, name="math.expm1"): ...


class Log(Function, name="math.log"): ...


class Log10(Function, name="math.log10"): ...


class Log1p(Function, name="math.log1p"): ...


class Log2(Function, name="math.log2"): ...


class Rsqrt(Function, name="math.rsqrt"): ...


class Sin(Function, name="math.sin"): ...


class Sinh(Function, name="math.sinh"): ...


class Tan(Function, name="math.tan"): ...


class Tanh(Function, name="math.tanh"): ...


class SinCos(FloatUnary, name="math.sincos"):
    can_prove = False
    cosine = result(FloatUnary.T)

    def meaning(self, ctx: Context, a: Float) -> tuple[Float, Float]:
        return call(ctx, "sin", (a,), self.flags), call(ctx, "cos", (a,), self.flags)


class Atan2(FloatBinary, name="math.atan2"):
    can_prove = False

    def meaning(self, ctx: Context, y: Float, x: Float) -> Float:
        return call(ctx, "atan2", (y, x), self.flags)


class PowF(FloatBinary, name="math.powf"):
    can_prove = False

    def meaning(self, ctx: Context, a: Float, b: Float) -> Float:
        return call(ctx, "pow", (a, b), self.flags)


class FPowI(FloatUnary, name="math.fpowi"):
    can_prove = False
    exponent = operand(same_shape(FloatUnary.T, lambda old, new: is_integer(new)))

    def meaning(self, ctx: Context, a: Float, n: Int) -> Float:
        return power(ctx, a, n, self.flags)
