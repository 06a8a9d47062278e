"""Integer arithmetic, bitwise ops, shifts, minima and maxima."""

from collections.abc import Callable

from foldcheck.dialects import (
    Context,
    IntLike,
    Op,
    Unit,
    attribute,
    flags,
    operand,
    result,
    same_shape,
    same_type,
)
from foldcheck.ir import I1
from foldcheck.reasons import Reading
from foldcheck.terms import FALSE, Int, Term

OverflowFlags = flags("arith.overflow", "nsw", "nuw")


class Binary(Op):
    T = same_type(IntLike)
    lhs, rhs = operand(T), operand(T)
    out = result(T)


class MayOverflow(Binary):
    overflow = attribute(OverflowFlags, name="overflowFlags", default=frozenset[str]())

    def checked(self, value: Int, nsw: Callable[[], Term], nuw: Callable[[], Term]) -> Int:
        """`value`, and poison where a flag is set whose kind of overflow happens."""
        for flag in sorted(self.overflow):
            value = value.poison_if(nsw() if flag == "nsw" else nuw())
        return value


class MayBeExact(Binary):
    exact = attribute(Unit, name="isExact", default=False)


class AddI(MayOverflow, name="arith.addi"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return self.checked(a + b, lambda: sum_wraps(a, b).bits, lambda: carries(a, b).bits)


class SubI(MayOverflow, name="arith.subi"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return self.checked(a - b, lambda: difference_wraps(a, b).bits, lambda: a.ult(b).bits)


class MulI(MayOverflow, name="arith.muli"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return self.checked(
            a * b,
            lambda: product_wraps(a, b, signed=True).bits,
            lambda: product_wraps(a, b, signed=False).bits,
        )


def sum_wraps(a: Int, b: Int) -> Int:
    """Of signed values, as is `difference_wraps`."""
    sum = a + b
    return Int(((a ^ sum) & (b ^ sum)).bits.negative, sum.poison)


def difference_wraps(a: Int, b: Int) -> Int:
    difference = a - b
    return Int(((a ^ b) & (a ^ difference)).bits.negative, difference.poison)


def product_wraps(a: Int, b: Int, *, signed: bool) -> Int:
    if signed:
        return high_half(a, b, Int.sext).ne((a * b).ashr(a.width - 1))
    return high_half(a, b, Int.zext).ne(0)


def carries(a: Int, b: Int) -> Int:
    first, second = sorted((a, b), key=lambda x: (x.bits.known is not None, x.bits.serial))
    return (~second).ult(first)


def high_half(a: Int, b: Int, extend: Callable[[Int, int], Int]) -> Int:
    product = extend(a, 2 * a.width) * extend(b, 2 * a.width)
    return Int(product.bits.extract(a.width, a.width), product.poison)


class AddUIExtended(Binary, name="arith.addui_extended"):
    carry = result(same_shape(Binary.T, I1))

    def meaning(self, ctx: Context, a: Int, b: Int) -> tuple[Int, Int]:
        return a + b, carries(a, b)


class SubUIExtended(Binary, name="arith.subui_extended"):
    is_upcoming = True
    borrow = result(same_shape(Binary.T, I1))

    def meaning(self, ctx: Context, a: Int, b: Int) -> tuple[Int, Int]:
        return a - b, a.ult(b)


class MulSIExtended(Binary, name="arith.mulsi_extended"):
    high = result(Binary.T)

    def meaning(self, ctx: Context, a: Int, b: Int) -> tuple[Int, Int]:
        return a * b, high_half(a, b, Int.sext)


class MulUIExtended(Binary, name="arith.mului_extended"):
    high = result(Binary.T)

    def meaning(self, ctx: Context, a: Int, b: Int) -> tuple[Int, Int]:
        return a * b, high_half(a, b, Int.zext)


def shifted(ctx: Context, value: Int, amount: Int) -> Int:
    """`value`, and poison where `amount` is the width or more."""
    oversized = ctx.because("a shift by the width or more", ~amount.bits.ult(amount.width))
    if oversized is not FALSE and (any_value := ctx.contested(Reading.NO_POISON)) is not FALSE:
        free = Int(ctx.choice(value.width, "shift", value.bits), value.poison)
        return free.merge(oversized & any_value, value.poison_if(oversized))
    return value.poison_if(oversized)


class ShLI(MayOverflow, name="arith.shli"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        value = a << b
        return self.checked(
            shifted(ctx, value, b),
            lambda: value.ashr(b).ne(a).bits,
            lambda: value.lshr(b).ne(a).bits,
        )


class RightShift(MayBeExact):
    def checked(self, ctx: Context, value: Int, a: Int, b: Int) -> Int:
        return shifted(ctx, value, b).poison_if((value << b).ne(a) if self.exact else FALSE)


class ShRUI(RightShift, name="arith.shrui"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return self.checked(ctx, a.lshr(b), a, b)


class ShRSI(RightShift, name="arith.shrsi"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return self.checked(ctx, a.ashr(b), a, b)


class AndI(Binary, name="arith.andi"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a & b


class OrI(Binary, name="arith.ori"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a | b


class XOrI(Binary, name="arith.xori"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a ^ b


class MaxSI(Binary, name="arith.maxsi"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a.smax(b)


class MinSI(Binary, name="arith.minsi"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a.smin(b)


class MaxUI(Binary, name="arith.maxui"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a.umax(b)


class MinUI(Binary, name="arith.minui"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a.umin(b)
