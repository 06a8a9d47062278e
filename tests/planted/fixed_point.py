"""Signed fixed-point arithmetic, with rounding modes and saturation."""

import foldcheck
from foldcheck import (
    IN_PLACE,
    KEEP,
    FixedIntLike,
    FoldResults,
    Unit,
    attribute,
    constant_of,
    fold_lanes,
    integer,
    numbered,
    operand,
    result,
    same_shape,
    same_type,
)
from foldcheck.ir import I1, integer_attr, signed

Rounding = numbered("floor", "zero", "away", "even")


def width_of(value):
    return value.type.element.width


def clip(number, width):
    return max(-(1 << width - 1), min(number, (1 << width - 1) - 1))


def fits(number, width):
    return clip(number, width) == number


def rounded(number, shift, mode):
    """`number / 2**shift`."""
    whole, rest = divmod(number, 1 << shift)
    if mode == "floor" or not rest:
        return whole
    if mode == "zero":
        return whole + (number < 0)
    half = 1 << shift - 1
    if mode == "away":
        return whole + (rest + (number > 0) > half)
    return whole + (rest + (whole & 1) > half)


def splat_of(value):
    constant = constant_of(value)
    return constant.signed if constant else None


def made_by(value, cls):
    return cls(value.owner) if value.owner and value.owner.name == cls.name else None


def saturated(wide, width):
    return wide.smin((1 << width - 1) - 1).smax(-(1 << width - 1)).trunc(width)


def rounded_term(wide, shift, mode):
    if mode == "floor" or not shift:
        return wide.ashr(shift)
    negative, half = wide.slt(0).zext(wide.width), 1 << shift - 1
    bias = {
        "zero": negative * (2 * half - 1),
        "away": half - negative,
        "even": (wide.ashr(shift) & 1) + (half - 1),
    }
    return (wide + bias[mode]).ashr(shift)


class Add(foldcheck.Op, name="fx.add"):
    T = same_type(FixedIntLike)
    lhs, rhs, out = operand(T), operand(T), result(T)
    sat = attribute(Unit, default=False)

    def meaning(self, ctx, lhs, rhs):
        width = lhs.width
        return (
            saturated(lhs.sext(width + 1) + rhs.sext(width + 1), width) if self.sat else lhs + rhs
        )

    def fold(self, constants):
        width = width_of(self.out)
        if constants.rhs and constants.rhs.is_zero:
            return self.lhs
        if constants.lhs and not constants.rhs:
            self.lhs, self.rhs = self.rhs, self.lhs
            return IN_PLACE

        def add(a, b):
            total = signed(a, width) + signed(b, width)
            return clip(total, width) if self.sat else total

        return fold_lanes(self.out.type, add, *constants)

    def pattern_merge_constants(self, rewriter):
        inner, b = made_by(self.lhs, Add), splat_of(self.rhs)
        if not inner or b is None or inner.sat != self.sat:
            return None
        a = splat_of(inner.rhs)
        if a is None:
            return None
        if self.sat and (a * b < 0 or not fits(a + b, width_of(self.out))):
            return None
        total = rewriter.constant(a + b, self.out.type)
        attributes = self.operation.attributes
        return rewriter.create("fx.add", [inner.lhs, total], [self.out.type], attributes).result


class Mul(foldcheck.Op, name="fx.mul"):
    T = same_type(FixedIntLike)
    lhs, rhs, out = operand(T), operand(T), result(T)
    point = attribute(integer(0, 1, 2, 3, 7))
    mode = attribute(Rounding, default="floor")
    sat = attribute(Unit, default=False)

    def meaning(self, ctx, lhs, rhs):
        wide = 2 * lhs.width + self.point + 1
        product = rounded_term(lhs.sext(wide) * rhs.sext(wide), self.point, self.mode)
        return saturated(product, lhs.width) if self.sat else product.trunc(lhs.width)

    def fold(self, constants):
        width = width_of(self.out)
        if constants.rhs and constants.rhs.is_zero:
            return 0
        if constants.rhs and constants.rhs.signed == 1 << self.point:
            return self.lhs

        def multiply(a, b):
            product = rounded(signed(a, width) * signed(b, width), self.point, self.mode)
            return clip(product, width) if self.sat else product

        return fold_lanes(self.out.type, multiply, *constants)


class Shift(foldcheck.Op, name="fx.shift"):
    """Divides by a power of two."""

    T = same_type(FixedIntLike)
    source, out = operand(T), result(T)
    amount = attribute(integer(0, 1, 2, 3, 4, 5, 6))
    mode = attribute(Rounding)

    def meaning(self, ctx, source):
        wide = source.sext(source.width + self.amount + 1)
        return rounded_term(wide, self.amount, self.mode).trunc(source.width)

    def fold(self, constants):
        width = width_of(self.out)
        if self.amount == 0:
            return self.source
        if self.mode == "even" and self.amount >= width:
            return 0
        return fold_lanes(
            self.out.type, lambda a: rounded(signed(a, width), self.amount, self.mode), *constants
        )

    def pattern_two_shifts(self, rewriter):
        inner = made_by(self.source, Shift)
        if not inner or inner.mode != self.mode or self.mode not in ("floor", "zero"):
            return None
        both = {**self.operation.attributes, "amount": integer_attr(inner.amount + self.amount)}
        return rewriter.create("fx.shift", [inner.source], [self.out.type], both).result


class Clamp(foldcheck.Op, name="fx.clamp"):
    """Also says whether the value was above `high`."""

    T = same_type(FixedIntLike)
    source, low, high = operand(T), operand(T), operand(T)
    out, above = result(T), result(same_shape(T, I1))

    def meaning(self, ctx, source, low, high):
        return source.smax(low).smin(high), source.sgt(high)

    def fold(self, constants):
        low, high = splat_of(self.low), splat_of(self.high)
        if low is None or high is None:
            return None
        if low >= high:
            return FoldResults(self.high, KEEP)
        inner = made_by(self.source, Clamp)
        if not inner or self.source is not inner.out:
            return None
        least, most = splat_of(inner.low), splat_of(inner.high)
        if least is None or most is None or most > high:
            return None
        if low <= least and least <= most:
            return FoldResults(self.source, False)
        return FoldResults(KEEP, False)


class Negate(foldcheck.Op, name="fx.negate"):
    T = same_type(FixedIntLike)
    source, when = operand(T), operand(same_shape(T, I1))
    out = result(T)
    sat = attribute(Unit, default=False)

    def meaning(self, ctx, source, when):
        negated = saturated(-source.sext(source.width + 1), source.width) if self.sat else -source
        return when.select(negated, source)

    def fold(self, constants):
        if constants.when and constants.when.is_zero:
            return self.source
        inner = made_by(self.source, Negate)
        if inner and inner.when is self.when and not (inner.sat or self.sat):
            return inner.source
        return None
