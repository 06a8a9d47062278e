"""Casts to and from floats, and `bitcast`."""

from typing import Any

from foldcheck.dialects import (
    Context,
    FixedIntLike,
    FloatLike,
    Op,
    Types,
    attribute,
    operand,
    result,
    same_shape,
    same_type,
)
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.arith.casts import FromUnsigned
from foldcheck.dialects.arith.float_op import FloatOp, RoundingMode
from foldcheck.ir import FLOAT_FORMATS, Type, parse_type
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.constraints import LANEWISE, is_fixed_integer, is_float, width_of
from foldcheck.semantics.rounding import NO_FLAGS
from foldcheck.terms import FALSE, Int, Lane, Term, float_terms
from foldcheck.terms.data import lane_class
from foldcheck.terms.float_layout import layout_of
from foldcheck.terms.floats import Float, with_true_integer_bit

_SCALE: Any = parse_type("f8E8M0FNU")


def _is_wider(old: Type, new: Type) -> bool:
    return is_float(new) and width_of(new) > width_of(old)


def is_narrower(old: Type, new: Type) -> bool:
    return is_float(new) and width_of(new) < width_of(old)


def _has_bits(type: Type) -> bool:
    return is_float(type) or is_fixed_integer(type)


def _is_as_wide(old: Type, new: Type) -> bool:
    return _has_bits(new) and width_of(new) == width_of(old)


def is_as_wide_but_other(old: Type, new: Type) -> bool:
    return is_float(new) and new is not old and width_of(new) == width_of(old)


class Cast(Op):
    @property
    def target(self) -> Any:
        return self.operation.result.type.element


class Resize(Cast, FloatOp):
    T = same_type(FloatLike)
    source = operand(T)


class ExtF(Resize, name="arith.extf"):
    out = result(same_shape(Resize.T, _is_wider))

    def meaning(self, ctx: Context, a: Float) -> Float:
        return floats.convert(ctx, a, self.target, self.flags)


class TruncF(Resize, name="arith.truncf"):
    out = result(same_shape(Resize.T, is_narrower))
    mode = attribute(RoundingMode, name="roundingmode", default="even")

    def meaning(self, ctx: Context, a: Float) -> Float:
        return floats.convert(ctx, a, self.target, self.flags, self.mode)


class ConvertF(TruncF, name="arith.convertf"):
    is_upcoming = True
    out = result(same_shape(Resize.T, is_as_wide_but_other))


class Scaling(Resize):
    scale = operand(same_shape(Resize.T, lambda old, new: is_float(new)))

    def or_rounded_once(
        self, ctx: Context, steps: Float, name: str, a: Float, scale: Float, mode: str = "even"
    ) -> Float:
        """The documented steps can overflow where the exact result does not (C11)."""
        once = ctx.contested(Reading.SCALING)
        if once is not FALSE:
            work = layout_of(FLOAT_FORMATS["f128"])
            exact = float_terms.operate(name, work, *[floats.widened(x, work) for x in (a, scale)])
            whole = Float(work, exact, a.poison | scale.poison)
            steps = floats.convert(ctx, whole, self.target, self.flags, mode).merge(once, steps)
        return steps


class ScalingExtF(Scaling, name="arith.scaling_extf"):
    out = result(same_shape(Resize.T, _is_wider))

    def meaning(self, ctx: Context, a: Float, scale: Float) -> Float:
        power = floats.convert(ctx, scale, _SCALE, self.flags)
        factors = [floats.convert(ctx, x, self.target, self.flags) for x in (a, power)]
        product = floats.mul(ctx, factors[0], factors[1], self.flags)
        return self.or_rounded_once(ctx, product, "mul", a, power)


class ScalingTruncF(Scaling, name="arith.scaling_truncf"):
    out = result(same_shape(Resize.T, is_narrower))
    mode = attribute(RoundingMode, name="roundingmode", default="even")

    def meaning(self, ctx: Context, a: Float, scale: Float) -> Float:
        own: Any = self.source.type.element
        power = floats.convert(ctx, scale, _SCALE, self.flags)
        quotient = floats.div(ctx, a, floats.convert(ctx, power, own, NO_FLAGS), self.flags)
        narrow = floats.convert(ctx, quotient, self.target, self.flags, self.mode)
        return self.or_rounded_once(ctx, narrow, "div", a, power, self.mode)


class FromInteger(Cast):
    T = same_type(FixedIntLike)
    source = operand(T)
    out = result(same_shape(T, lambda old, new: is_float(new)))


class SIToFP(FromInteger, name="arith.sitofp"):
    def meaning(self, ctx: Context, a: Int) -> Float:
        return floats.from_integer(ctx, a, self.target, signed=True)


class UIToFP(FromInteger, FromUnsigned, name="arith.uitofp"):
    def meaning(self, ctx: Context, a: Int) -> Float:
        return floats.from_integer(ctx, self.promised(a), self.target, signed=False)


class ToInteger(Cast):
    T = same_type(FloatLike)
    source = operand(T)
    out = result(same_shape(T, lambda old, new: is_fixed_integer(new)))


class FPToSI(ToInteger, name="arith.fptosi"):
    def meaning(self, ctx: Context, a: Float) -> Int:
        return floats.to_integer(ctx, a, self.target.width, signed=True)


class FPToUI(ToInteger, name="arith.fptoui"):
    def meaning(self, ctx: Context, a: Float) -> Int:
        return floats.to_integer(ctx, a, self.target.width, signed=False)


def reinterpreted(ctx: Context, bits: Term, poison: Term, type: Type) -> Lane:
    """The integer or float of this type that has these bits."""
    lane = lane_class(type).build(type, lambda *_: (bits, poison))
    if isinstance(lane, Float) and lane.layout.format.stores_integer_bit:
        is_number = with_true_integer_bit(lane.layout, lane.value).eq(lane.value)
        ctx.assume(
            is_number | poison,
            Reason(Ground.UNMODELLED, f"bits that are no value of {type} were left out"),
        )
    return lane


class Bitcast(Cast, name="arith.bitcast"):
    T = same_type(Types(_has_bits, *LANEWISE))
    source = operand(T)
    out = result(same_shape(T, _is_as_wide))

    def meaning(self, ctx: Context, a: Int | Float) -> Lane:
        return reinterpreted(ctx, a.bits, a.poison, self.target)
