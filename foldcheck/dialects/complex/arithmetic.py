"""Arithmetic and library functions on complex numbers."""

from foldcheck.dialects import Context, Op, Types, operand, result, same_type
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.arith.float_op import FloatOp
from foldcheck.dialects.complex import lanes
from foldcheck.dialects.complex.parts import ComplexFloat, part_of
from foldcheck.ir import I1
from foldcheck.semantics.constraints import is_fixed_integer
from foldcheck.terms import Int
from foldcheck.terms.complexes import Complex
from foldcheck.terms.floats import Float


class Unary(FloatOp):
    T = same_type(ComplexFloat)
    source = operand(T)
    out = result(T)


class Binary(FloatOp):
    T = same_type(ComplexFloat)
    lhs, rhs = operand(T), operand(T)
    out = result(T)


class Neg(Unary, name="complex.neg"):
    def meaning(self, ctx: Context, z: Complex) -> Complex:
        return Complex(*[floats.resigned(ctx, x, (), self.flags) for x in (-z.re, -z.im)])


class Conj(Unary, name="complex.conj"):
    def meaning(self, ctx: Context, z: Complex) -> Complex:
        return Complex(*[floats.resigned(ctx, x, (), self.flags) for x in (z.re, -z.im)])


class Add(Binary, name="complex.add"):
    def meaning(self, ctx: Context, a: Complex, b: Complex) -> Complex:
        return lanes.add(ctx, a, b, self.flags)


class Sub(Binary, name="complex.sub"):
    def meaning(self, ctx: Context, a: Complex, b: Complex) -> Complex:
        return lanes.sub(ctx, a, b, self.flags)


class Mul(Binary, name="complex.mul"):
    can_prove = False

    def meaning(self, ctx: Context, a: Complex, b: Complex) -> Complex:
        return lanes.mul(ctx, a, b, self.flags)


class Div(Binary, name="complex.div"):
    can_prove = False

    def meaning(self, ctx: Context, a: Complex, b: Complex) -> Complex:
        return lanes.div(ctx, a, b, self.flags)


class Comparison(Op):
    T = same_type(ComplexFloat)
    lhs, rhs = operand(T), operand(T)
    out = result(I1)


class Equal(Comparison, name="complex.eq"):
    def meaning(self, ctx: Context, a: Complex, b: Complex) -> Int:
        return lanes.equal(ctx, a, b)


class NotEqual(Comparison, name="complex.neq"):
    def meaning(self, ctx: Context, a: Complex, b: Complex) -> Int:
        return ~lanes.equal(ctx, a, b)


class Function(Unary):
    can_prove = False

    def meaning(self, ctx: Context, *operands: Complex) -> Complex | Float:
        return lanes.call(ctx, self.name.removeprefix("complex."), operands, self.flags)


class Cos(Function, name="complex.cos"): ...


class Exp(Function, name="complex.exp"): ...


class Expm1(Function, name="complex.expm1"): ...


class Log(Function, name="complex.log"): ...


class Log1p(Function, name="complex.log1p"): ...


class Rsqrt(Function, name="complex.rsqrt"): ...


class Sign(Function, name="complex.sign"): ...


class Sin(Function, name="complex.sin"): ...


class Sqrt(Function, name="complex.sqrt"): ...


class Tan(Function, name="complex.tan"): ...


class Tanh(Function, name="complex.tanh"): ...


class Pow(Function, name="complex.pow"):
    exponent = operand(Function.T)


class Atan2(Function, name="complex.atan2"):
    rhs = operand(Function.T)


class RealFunction(Function):
    out = result(part_of(Function.T))

    def meaning(self, ctx: Context, *operands: Complex) -> Float:
        value: Float = lanes.call(ctx, self.name.removeprefix("complex."), operands, self.flags).re
        return value


class Abs(RealFunction, name="complex.abs"): ...


class Angle(RealFunction, name="complex.angle"): ...


class PowI(Unary, name="complex.powi"):
    can_prove = False
    exponent = operand(Types(is_fixed_integer))

    def meaning(self, ctx: Context, z: Complex, n: Int) -> Complex:
        return lanes.call(ctx, "powi", (z,), self.flags, n)
