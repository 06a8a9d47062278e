"""Conversions between numbers, `Bitcast`, and GLSL's packing."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from foldcheck.dialects import (
    Context,
    attribute,
    enum,
    operand,
    result,
    same_shape,
    same_type,
)
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.arith.float_casts import Cast, reinterpreted
from foldcheck.dialects.spirv.floats import clamp, div, maximum, mul, nearest
from foldcheck.dialects.spirv.signatures import (
    Components,
    Instruction,
    Ints,
    components,
    composed,
    is_any_float,
    is_integer,
    is_number,
    total_width,
)
from foldcheck.dialects.spirv.undefined import unless_trapping
from foldcheck.ir import I32, OpaqueAttr, Type, parse_type
from foldcheck.semantics import rounding
from foldcheck.semantics.constraints import width_of
from foldcheck.semantics.rounding import IMPRECISE, LOOSE, NO_FLAGS
from foldcheck.terms import Datum, Int, Term, any_of
from foldcheck.terms.floats import Float

_MODES = {"RTE": "even", "RTZ": "zero", "RTP": "up", "RTN": "down"}
RoundingMode = enum({OpaqueAttr(f"#spirv.fp_rounding_mode<{k}>"): x for k, x in _MODES.items()})
AnyFloats, Numbers = Components(is_any_float), Components(is_number)
_F16: Any = parse_type("f16")
_F32: Any = parse_type("f32")


def _is_resized(old: Type, new: Type) -> bool:
    return is_number(new) and is_integer(old) == is_integer(new) and width_of(old) != width_of(new)


class IntegerConversion(Instruction):
    T = same_type(Ints)
    source, out = operand(T), result(same_shape(T, _is_resized))


class SConvert(IntegerConversion, name="spirv.SConvert"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return a.sext(ctx.width(self.out))


class UConvert(IntegerConversion, name="spirv.UConvert"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return a.zext(ctx.width(self.out))


class FConvert(Instruction, Cast, name="spirv.FConvert"):
    T = same_type(AnyFloats)
    source, out = operand(T), result(same_shape(T, _is_resized))
    mode = attribute(RoundingMode, name="fp_rounding_mode", default=None)

    def meaning(self, ctx: Context, a: Float) -> Float:
        is_exact = self.mode or self.target.width > a.layout.width
        flags = NO_FLAGS if is_exact else IMPRECISE
        return floats.convert(ctx, a, self.target, flags, self.mode or "even")


class FromInteger(Instruction, Cast):
    T = same_type(Ints)
    source, out = operand(T), result(same_shape(T, lambda old, new: is_any_float(new)))

    def meaning(self, ctx: Context, a: Int) -> Float:
        value = floats.from_integer(ctx, a, self.target, signed=isinstance(self, ConvertSToF))
        # Where a narrow float is emulated, this result has more precision than was asked for.
        return rounding.rewritable(ctx, value, LOOSE)


class ConvertSToF(FromInteger, name="spirv.ConvertSToF"): ...


class ConvertUToF(FromInteger, name="spirv.ConvertUToF"): ...


def _truncated(ctx: Context, a: Float, width: int, *, signed: bool) -> Int:
    value, is_outside = floats.truncated(a, width, signed=signed)
    return unless_trapping(ctx, value, is_outside)


class ToInteger(Instruction):
    T = same_type(AnyFloats)
    source, out = operand(T), result(same_shape(T, lambda old, new: is_integer(new)))

    def meaning(self, ctx: Context, a: Float) -> Int:
        return _truncated(ctx, a, ctx.width(self.out), signed=isinstance(self, ConvertFToS))


class ConvertFToS(ToInteger, name="spirv.ConvertFToS"): ...


class ConvertFToU(ToInteger, name="spirv.ConvertFToU"): ...


def _regrouped(ctx: Context, lanes: Sequence[Any], element: Type) -> list[Any]:
    """The same bits as lanes of `element`. The first lane has the lowest."""
    whole: Term = reduce(Term.above, [lane.bits for lane in reversed(lanes)])
    old, new = whole.width // len(lanes), width_of(element)
    return [
        reinterpreted(
            ctx,
            whole.extract(low, new),
            any_of([lane.poison for lane in lanes[low // old : -(-(low + new) // old)]]),
            element,
        )
        for low in range(0, whole.width, new)
    ]


class Bitcast(Instruction, name="spirv.Bitcast"):
    lanewise = False
    source, out = operand(Numbers), result(Numbers)

    def is_valid(self) -> bool:
        return total_width(self.source.type) == total_width(self.out.type)

    def meaning(self, ctx: Context, source: Datum) -> Datum:
        return composed(_regrouped(ctx, components(source), self.out.type.element))


class Packing(Instruction):
    lanewise = False


_TWO_FLOATS, _FOUR_FLOATS = parse_type("vector<2xf32>"), parse_type("vector<4xf32>")
_LARGEST_BYTE = 127


class PackHalf(Packing, name="spirv.GL.PackHalf2x16"):
    source, out = operand(_TWO_FLOATS), result(I32)

    def meaning(self, ctx: Context, source: Datum) -> Any:
        halves = [floats.convert(ctx, x, _F16, IMPRECISE) for x in components(source)]
        return _regrouped(ctx, halves, I32)


class UnpackHalf(Packing, name="spirv.GL.UnpackHalf2x16"):
    source, out = operand(I32), result(_TWO_FLOATS)

    def meaning(self, ctx: Context, source: Int) -> Datum:
        return composed([floats.convert(ctx, x, _F32) for x in _regrouped(ctx, [source], _F16)])


class PackSnorm(Packing, name="spirv.GL.PackSnorm4x8"):
    source, out = operand(_FOUR_FLOATS), result(I32)

    def meaning(self, ctx: Context, source: Datum) -> Any:
        def byte(x: Float) -> Int:
            scaled = mul(ctx, clamp(ctx, x, x.like(-1), x.like(1)), x.like(_LARGEST_BYTE))
            return _truncated(ctx, nearest(ctx, scaled), 8, signed=True)

        return _regrouped(ctx, [*map(byte, components(source))], I32)


class UnpackSnorm(Packing, name="spirv.GL.UnpackSnorm4x8"):
    source, out = operand(I32), result(_FOUR_FLOATS)

    def meaning(self, ctx: Context, source: Int) -> Datum:
        def number(low: int) -> Float:
            x = floats.from_integer(ctx, (source >> low).trunc(8), _F32, signed=True)
            return maximum(ctx, div(ctx, x, x.like(_LARGEST_BYTE)), x.like(-1))

        return composed([*map(number, range(0, 32, 8))])
