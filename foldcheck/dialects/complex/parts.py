"""Ops that make complex numbers and take them apart."""

from typing import Any

from foldcheck.dialects import (
    Constraint,
    Context,
    Derived,
    Op,
    Types,
    attribute,
    instance_of,
    operand,
    result,
    same_type,
)
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.arith.float_casts import reinterpreted
from foldcheck.dialects.arith.float_op import FloatOp
from foldcheck.dialects.runtime.values import constant_value
from foldcheck.errors import Unsupported
from foldcheck.ir import INDEX, ArrayAttr, ComplexType, Type, parse_type
from foldcheck.reasons import Reading
from foldcheck.semantics.constraints import is_float, is_scalar, width_of
from foldcheck.terms import Lane
from foldcheck.terms.complexes import Complex
from foldcheck.terms.floats import Float

ComplexFloat = Types(lambda type: isinstance(type, ComplexType) and is_float(type.part))


def part_of(source: Constraint) -> Constraint:
    return Derived(source, lambda type: getattr(type, "part", type))


class Constant(Op, name="complex.constant"):
    out = result(Types(lambda type: isinstance(type, ComplexType)))
    value = attribute(instance_of(ArrayAttr))

    def meaning(self, ctx: Context) -> Complex:
        type: Any = self.out.type
        if [getattr(part, "type", None) for part in self.value.items] != [type.part] * 2:
            raise Unsupported(f"complex.constant has a value that is no {type}")
        return Complex(*[constant_value(ctx, part) for part in self.value.items])


class Create(Op, name="complex.create"):
    T = same_type(Types(is_float))
    real, imaginary = operand(T), operand(T)
    out = result(Derived(T, lambda type: parse_type(f"complex<{type}>")))

    def meaning(self, ctx: Context, re: Float, im: Float) -> Complex:
        return Complex(re, im)


class Part(FloatOp):
    T = same_type(ComplexFloat)
    source = operand(T)
    out = result(part_of(T))


class Re(Part, name="complex.re"):
    def meaning(self, ctx: Context, z: Complex) -> Float:
        return floats.resigned(ctx, z.re, (), self.flags)


class Im(Part, name="complex.im"):
    def meaning(self, ctx: Context, z: Complex) -> Float:
        return floats.resigned(ctx, z.im, (), self.flags)


def _total_width(type: Type) -> int:
    return 2 * width_of(type.part) if isinstance(type, ComplexType) else width_of(type)


def _cast_targets(old: Type) -> Constraint:
    """One of the two types is complex, unless they are the same."""

    def fits(new: Type) -> bool:
        crosses = isinstance(new, ComplexType) != isinstance(old, ComplexType)
        return new is old or (crosses and _has_bits(new) and _total_width(new) == _total_width(old))

    return Types(fits)


def _has_bits(type: Type) -> bool:
    return is_scalar(type) and type is not INDEX


class Bitcast(Op, name="complex.bitcast"):
    T = same_type(Types(_has_bits))
    source = operand(T)
    out = result(Derived(T, _cast_targets))

    def meaning(self, ctx: Context, a: Any) -> Lane:
        type = self.out.type
        if type is self.source.type:
            return a  # type: ignore[no-any-return]
        swapped = ctx.unsettled(Reading.COMPLEX_PARTS)
        if not isinstance(type, ComplexType):
            bits = swapped.select(a.re.bits.above(a.im.bits), a.im.bits.above(a.re.bits))
            return reinterpreted(ctx, bits, a.re.poison | a.im.poison, type)
        half = width_of(type.part)
        low, high = a.bits.extract(0, half), a.bits.extract(half, half)
        parts = swapped.select(high, low), swapped.select(low, high)
        return Complex(*[reinterpreted(ctx, bits, a.poison, type.part) for bits in parts])
