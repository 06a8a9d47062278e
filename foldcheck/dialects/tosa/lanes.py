"""The helper functions of the specification, on lanes. A failed `REQUIRE` gives poison."""

from collections.abc import Callable, Sequence
from typing import Any

from foldcheck.dialects import Context
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.ir import FloatType, IntegerType
from foldcheck.reasons import Reading
from foldcheck.semantics import rounding
from foldcheck.terms import FALSE, Int, Lane, Term
from foldcheck.terms.floats import Float
from foldcheck.terms.signed import sum_overflows


def alone(ctx: Context, compute: Callable[..., Lane], *operands: Any) -> Lane:
    """`compute(ctx, *operands)`. Where a reading makes its result poison, no other lane is."""
    outer, ctx.result_poison = ctx.result_poison, FALSE
    lane = compute(ctx, *operands)
    poison, ctx.result_poison = ctx.result_poison, outer
    return lane.poison_if(poison)


def flushable(ctx: Context, x: Any) -> Any:
    """Accuracy is stated on values: a subnormal may become zero, and a zero may have any sign."""
    if not isinstance(x, Float):
        return x
    return rounding.within(ctx, x, 1 << x.layout.places, when=x.is_finite & ~x.is_normal)


def accurate_to(ctx: Context, x: Float, ulps: int, scales: Sequence[Term] = ()) -> Float:
    return rounding.within(ctx, x, ulps, scales, when=x.is_finite)


def bounds(width: int, *, signed: bool = True) -> tuple[int, int]:
    return (-1 << width - 1, (1 << width - 1) - 1) if signed else (0, (1 << width) - 1)


def clipped(a: Int, width: int, *, signed: bool = True) -> Int:
    """The nearest value of a narrower type."""
    least, most = bounds(width, signed=signed)
    return a.smax(least).smin(most).trunc(width)


def fitted(a: Int, width: int) -> Int:
    """The same value in a narrower type, which must have it."""
    return a.trunc(width).poison_if(a.trunc(width).sext(a.width).ne(a))


def add(ctx: Context, a: Any, b: Any) -> Any:
    if isinstance(a, Float):
        return floats.add(ctx, a, b)
    total: Int = a + b
    return total.poison_if(sum_overflows(a.bits, b.bits))


def accumulated(ctx: Context, total: Any, term: Any) -> Lane:
    """One step of a sum whose order is free. So is whether a partial sum overflows."""
    if isinstance(total, Float):
        return floats.add(ctx, total, term, rounding.ANY_ORDER)
    new: Int = total + term
    is_strict = ctx.permitted(Reading.ACCUMULATOR_OVERFLOW)
    if is_strict is FALSE:
        return new
    return new.poison_if(is_strict & sum_overflows(total.bits, term.bits))


def multiplied(ctx: Context, a: Any, b: Any) -> Any:
    """Within such a sum, or a product."""
    return floats.mul(ctx, a, b, rounding.ANY_ORDER) if isinstance(a, Float) else a * b


def extreme(ctx: Context, a: Any, b: Any, *, largest: bool, nan_mode: str) -> Any:
    if not isinstance(a, Float):
        return a.smax(b) if largest else a.smin(b)
    found = (floats.maximum if largest else floats.minimum)(ctx, a, b)
    if nan_mode == "PROPAGATE":
        return found
    other = b.merge(a.is_nan, a).poison_if(found.poison)
    return other.merge(a.is_nan ^ b.is_nan, found)


def identity_of_extreme(type: IntegerType | FloatType, *, largest: bool, nan_mode: str) -> Lane:
    if isinstance(type, IntegerType):
        return Int.of(bounds(type.width)[not largest], type.width)
    return Float.of(float("nan" if nan_mode == "IGNORE" else "-inf" if largest else "inf"), type)


def finite_end(x: Float, *, largest: bool) -> Float:
    """What MLIR's lowering starts a maximum or a minimum from, in the place of an infinity."""
    return Float(x.layout, x.value.lift(x.layout.unpacked(largest, x.layout.top)), x.poison)


def from_either_end(ctx: Context, x: Any, *, largest: bool) -> Any:
    """The result of a reduction by `extreme`, which may have started from `finite_end`."""
    if not isinstance(x, Float):
        return x
    is_identity = x.is_infinite & (x.is_negative if largest else ~x.is_negative)
    is_finite = ctx.permitted(Reading.FINITE_IDENTITY)
    return flushable(ctx, finite_end(x, largest=largest).merge(is_finite & is_identity, x))


def resized(ctx: Context, x: Any, type: Any) -> Any:
    """In another type of its own kind, such as an accumulator's."""
    if not isinstance(x, Float):
        return x.sext(type.width)
    return x if x.layout.format is type.format else floats.convert(ctx, x, type)


def scaled(value: Int, multiplier: Int, shift: Int, *, twice: bool) -> Int:
    """The product, shifted right and rounded, in 64 bits. `twice` is TOSA's double rounding."""
    amount = shift.zext(64)
    total = value.sext(64) * multiplier.sext(64) + ((1 << amount) >> 1)
    if twice:
        nudge = value.sge(0).select(Int.of(1 << 30, 64), Int.of(-1 << 30, 64))
        total = shift.zext(32).sgt(31).select(total + nudge, total)
    return total.ashr(amount).poison_if(amount.ugt(63))


def is_unscalable(value: Int, multiplier: Int, shift: Int) -> Term:
    """When `apply_scale_32` or `apply_scale_16`, by the multiplier's width, is unpredictable."""
    broken = multiplier.slt(0) | shift.slt(2) | shift.sgt(62)
    if multiplier.width > 16:
        half, wide = (1 << shift.zext(64)) >> 1, value.sext(64)
        return (broken | wide.slt(-half) | wide.sge(half)).bits
    result = scaled(value, multiplier, shift, twice=False)
    return (broken | result.trunc(32).sext(64).ne(result)).bits
