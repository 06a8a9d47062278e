"""Integer quotients and remainders."""

from foldcheck.dialects import Context
from foldcheck.dialects.arith.integers import Binary, MayBeExact
from foldcheck.reasons import Reading
from foldcheck.terms import FALSE, Int, Term


def divisible(ctx: Context, b: Int) -> None:
    ctx.undefined_if(b.poison, or_poison=Reading.POISON_DIVISOR)
    ctx.undefined_if(ctx.because("division by zero", ~b.poison & b.bits.eq(0)))


def overflows(ctx: Context, a: Int, b: Int) -> Term:
    """When the division is of the least value by -1. A poison dividend may be that value."""
    by_minus_one = b.bits.eq(-1)
    if by_minus_one is FALSE:
        return FALSE
    ctx.undefined_if(a.poison & by_minus_one, or_poison=Reading.POISON_DIVISOR)
    wraps = by_minus_one & a.bits.eq(1 << (a.width - 1)) & ~(a.poison | b.poison)
    return ctx.because("division of the least value by -1", wraps)


def signed_quotient(ctx: Context, a: Int, b: Int) -> Int:
    divisible(ctx, b)
    ctx.undefined_if(overflows(ctx, a, b))
    return a.sdiv(b)


def unsigned_quotient(ctx: Context, a: Int, b: Int) -> Int:
    divisible(ctx, b)
    return a.udiv(b)


def unsigned_ceiling(ctx: Context, a: Int, b: Int) -> Int:
    return unsigned_quotient(ctx, a, b) + a.urem(b).ne(0).zext(a.width)


def signed_ceiling(ctx: Context, a: Int, b: Int) -> Int:
    rounded_down = a.srem(b).ne(0) & a.slt(0).eq(b.slt(0))
    return signed_quotient(ctx, a, b) + rounded_down.zext(a.width)


def signed_floor(ctx: Context, a: Int, b: Int) -> Int:
    rounded_up = a.srem(b).ne(0) & a.slt(0).ne(b.slt(0))
    return signed_quotient(ctx, a, b) - rounded_up.zext(a.width)


def unsigned_remainder(ctx: Context, a: Int, b: Int) -> Int:
    divisible(ctx, b)
    return a.urem(b)


def signed_remainder(ctx: Context, a: Int, b: Int) -> Int:
    divisible(ctx, b)
    if (overflow := overflows(ctx, a, b)) is not FALSE:
        ctx.undefined_if(overflow & ~ctx.contested(Reading.REMAINDER_OVERFLOW))
    return a.srem(b)


class DivUI(MayBeExact, name="arith.divui"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return unsigned_quotient(ctx, a, b).poison_if(a.urem(b).ne(0) if self.exact else FALSE)


class DivSI(MayBeExact, name="arith.divsi"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return signed_quotient(ctx, a, b).poison_if(a.srem(b).ne(0) if self.exact else FALSE)


class CeilDivUI(Binary, name="arith.ceildivui"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return unsigned_ceiling(ctx, a, b)


class CeilDivSI(Binary, name="arith.ceildivsi"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return signed_ceiling(ctx, a, b)


class FloorDivSI(Binary, name="arith.floordivsi"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return signed_floor(ctx, a, b)


class RemUI(Binary, name="arith.remui"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return unsigned_remainder(ctx, a, b)


class RemSI(Binary, name="arith.remsi"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return signed_remainder(ctx, a, b)
