"""Ops that give a number another type or scale: `cast`, `rescale`, `apply_scale` and `table`."""

from typing import Any

from foldcheck.dialects import (
    Context,
    FixedIntLike,
    Op,
    attribute,
    operand,
    result,
    same_shape,
    same_type,
    spelled,
)
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.tosa import lanes
from foldcheck.dialects.tosa.base import (
    Bits,
    Data,
    Signed,
    TosaOp,
    is_alike,
    is_unsigned,
    only_lane,
)
from foldcheck.dialects.tosa.elementwise import Boolean, Elementwise
from foldcheck.ir import I1, I8, I32, FloatType, integer_type
from foldcheck.reasons import Reading
from foldcheck.semantics.constraints import is_fixed_integer, width_of
from foldcheck.terms import FALSE, Int, Lane, Position, Shaped, Term, float_terms
from foldcheck.terms.floats import Float
from foldcheck.terms.shaped import index, position

RoundingMode = spelled("#tosa.rounding_mode<{}>", "SINGLE_ROUND", "DOUBLE_ROUND")
_TABLES = {(I8, I8, I8): 256, (integer_type(16), integer_type(16), I32): 513}
"""The number of entries, by the types of the input, the table and the result."""


class Cast(Elementwise, name="tosa.cast"):
    source = operand(Data)

    def is_valid(self) -> bool:
        return True

    def lane(self, ctx: Context, a: Int | Float) -> Lane:
        old, new = self.source.type.element, self.element
        if isinstance(a, Float):
            return self._from_float(ctx, a)
        signed = old is not I1 and not is_unsigned(old)
        if isinstance(new, FloatType):
            return floats.from_integer(ctx, a, new, signed=signed)
        return a.ne(0) if new is I1 else a.sext(new.width) if signed else a.zext(new.width)

    def _from_float(self, ctx: Context, a: Float) -> Lane:
        new = self.element
        if new is I1:
            return Int(~a.is_zero, a.poison)
        if not isinstance(new, FloatType):
            whole = _saturated(a, new.width, signed=not is_unsigned(new))
            is_loose = ctx.permitted(Reading.INEXACT_CAST)
            return whole if is_loose is FALSE else whole.poison_if(is_loose & _is_borderline(a))
        value = floats.convert(ctx, a, new)
        # It may also round toward zero.
        return value if value.layout.holds(a.layout) else lanes.accurate_to(ctx, value, 1)


def _is_borderline(a: Float) -> Term:
    """Whether an error in the last place could change the nearest integer, or make a tie."""
    work = floats.working_layout(a.layout)
    size = abs(Float(work, floats.widened(a, work))).value
    below = float_terms.operate("roundeven", work, size - 1)
    above = float_terms.operate("round", work, size + 1)
    return ~a.is_finite | (~a.is_zero & below.ne(above))


def _saturated(a: Float, width: int, *, signed: bool) -> Int:
    """The nearest integer, with ties to even."""
    work = floats.working_layout(a.layout)
    x = Float(work, float_terms.operate("roundeven", work, floats.widened(a, work)))
    limit = min((width - signed + work.format.bias) << work.places, work.top + 1)
    least, most = (Int.of(end, width).bits for end in lanes.bounds(width, signed=signed))
    size, beyond = (
        float_terms.to_integer(work, x.value, width),
        float_terms.exceeds(work, x.value, limit - 1),
    )
    below = beyond.select(least, -size) if signed else least
    return Int(x.is_negative.select(below, beyond.select(most, size)), a.poison | a.is_nan)


class Rescale(TosaOp, name="tosa.rescale"):
    source, multiplier, shift = operand(Bits), operand(Signed), operand(Signed)
    input_zp, output_zp = operand(Bits), operand(Bits)
    out = result(Bits)
    scale32, per_channel = attribute(Boolean), attribute(Boolean)
    rounding_mode = attribute(RoundingMode)
    input_unsigned, output_unsigned = attribute(Boolean), attribute(Boolean)

    def is_valid(self) -> bool:
        old, multiplier, shift, *_ = [width_of(x.type.element) for x in self.operation.operands]
        fits = old <= (32 if self.scale32 else 48) and self.element.width <= 32
        fits &= (multiplier, shift) == (32 if self.scale32 else 16, 8)
        return fits and is_alike(self.source, self.input_zp) and is_alike(self.out, self.output_zp)

    def tensor(
        self,
        ctx: Context,
        source: Shaped,
        multipliers: Shaped,
        shifts: Shaped,
        *zero_points: Shaped,
    ) -> Shaped:
        for factors in (multipliers, shifts):
            self.match(ctx, factors.shape, source.shape[-1:] if self.per_channel else position([1]))
        input_zp, output_zp = map(only_lane, zero_points)
        from_signed = not (self.input_unsigned or is_unsigned(self.source.type.element))
        to_signed = not (self.output_unsigned or is_unsigned(self.element))
        twice = self.scale32 and self.rounding_mode == "DOUBLE_ROUND"

        def lane(ctx: Context, at: Position) -> Lane:
            channel = at[-1:] if self.per_channel else position([0])
            multiplier, shift, given = multipliers.at(channel), shifts.at(channel), source.at(at)
            extend, width = Int.sext if from_signed else Int.zext, 32 if given.width < 32 else 64
            value = extend(given, width) - extend(input_zp, width)
            if self.scale32 and width > 32:
                value = lanes.fitted(value, 32)
            scaled = lanes.scaled(value, multiplier, shift, twice=twice).trunc(32)
            scaled = scaled.poison_if(lanes.is_unscalable(value, multiplier, shift))
            total: Any = lanes.add(
                ctx, scaled, (Int.sext if to_signed else Int.zext)(output_zp, 32)
            )
            if not to_signed and output_zp.width == 32:
                total = total.sext(64)
            return lanes.clipped(total, output_zp.width, signed=to_signed)

        return tabulate(ctx, source.shape, lane)


class ApplyScale(Op, name="tosa.apply_scale"):
    """MLIR's own op. It lowers `mul` to it, on operands that the specification's function lacks."""

    T = same_type(FixedIntLike)
    value = operand(T)
    multiplier = operand(same_shape(T, lambda old, new: is_fixed_integer(new)))
    shift = operand(same_shape(T, I8))
    out = result(same_shape(T, I32))
    rounding_mode = attribute(RoundingMode)

    def is_valid(self) -> bool:
        return width_of(self.value.type.element) <= 64 >= width_of(self.multiplier.type.element)

    def meaning(self, ctx: Context, value: Int, multiplier: Int, shift: Int) -> Int:
        scaled = lanes.scaled(value, multiplier, shift, twice=self.rounding_mode == "DOUBLE_ROUND")
        is_strict = ctx.permitted(Reading.SCALE_RANGE)
        return scaled.trunc(32).poison_if(is_strict & lanes.is_unscalable(value, multiplier, shift))


class Table(TosaOp, name="tosa.table"):
    source, table = operand(Signed), operand(Signed)

    @property
    def length(self) -> int | None:
        return _TABLES.get((self.source.type.element, self.table.type.element, self.element))  # type: ignore[arg-type]

    def is_valid(self) -> bool:
        return self.length is not None

    def tensor(self, ctx: Context, source: Shaped, table: Shaped) -> Shaped:
        self.match(ctx, table.shape, [index(self.length or 0)])

        def lane(ctx: Context, a: Int) -> Any:
            ctx.require(~a.poison)
            if a.width == 8:
                return table.at((a.bits.sext(64) + 128,))
            place = (a.bits.sext(32) + 32768) >> 7
            base, after = (table.at(((place + n).sext(64),)).sext(32) for n in (0, 1))
            return (base << 7) + lanes.fitted(after - base, 16).sext(32) * (a.sext(32) & 127)

        return tabulate(ctx, source.shape, lambda ctx, at: lanes.alone(ctx, lane, source.at(at)))
