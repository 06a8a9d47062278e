"""Integer quotients and remainders."""

from foldcheck.dialects import Context
from foldcheck.dialects.arith.integers import Binary, MayBeExact
from foldcheck.terms import FALSE, Int, Term

SPECULATED, EVERY_DIVISION = "C1", "C1-every-division"
"""The readings under which a bad division is poison: for ops that MLIR hoists, and for the rest."""


def divisible(ctx: Context, b: Int, reading: str = EVERY_DIVISION) -> None:
    ctx.undefined_if(b.poison, or_poison="C3")
    ctx.undefined_if(~b.poison & b.bits.eq(0), or_poison=reading)


def overflows(ctx: Context, a: Int, b: Int) -> Term:
    """When the division is of the least value by -1. A poison dividend may be that value."""
    by_minus_one = b.bits.eq(-1)
    if by_minus_one is FALSE:
        return FALSE
    ctx.undefined_if(a.poison & by_minus_one, or_poison="C3")
    return by_minus_one & a.bits.eq(1 << (a.width - 1)) & ~(a.poison | b.poison)


def signed_quotient(ctx: Context, a: Int, b: Int, reading: str = EVERY_DIVISION) -> Int:
    divisible(ctx, b, reading)
    ctx.undefined_if(overflows(ctx, a, b), or_poison=reading)
    return a.sdiv(b)


def unsigned_quotient(ctx: Context, a: Int, b: Int) -> Int:
    divisible(ctx, b)
    return a.udiv(b)


def unsigned_ceiling(ctx: Context, a: Int, b: Int) -> Int:
    return unsigned_quotient(ctx, a, b) + a.urem(b).ne(0).zext(a.width)


def signed_ceiling(ctx: Context, a: Int, b: Int) -> Int:
    rounded_down = a.srem(b).ne(0) & a.slt(0).eq(b.slt(0))
    return signed_quotient(ctx, a, b) + rounded_down.zext(a.width)


def signed_floor(ctx: Context, a: Int, b: Int, reading: str = EVERY_DIVISION) -> Int:
    rounded_up = a.srem(b).ne(0) & a.slt(0).ne(b.slt(0))
    return signed_quotient(ctx, a, b, reading) - rounded_up.zext(a.width)


def unsigned_remainder(ctx: Context, a: Int, b: Int, reading: str = EVERY_DIVISION) -> Int:
    divisible(ctx, b, reading)
    return a.urem(b)


def signed_remainder(ctx: Context, a: Int, b: Int, reading: str = EVERY_DIVISION) -> Int:
    divisible(ctx, b, reading)
    if (overflow := overflows(ctx, a, b)) is not FALSE:
        ctx.undefined_if(overflow & ~ctx.contested("C2"))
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
        return signed_floor(ctx, a, b, SPECULATED)


class RemUI(Binary, name="arith.remui"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return unsigned_remainder(ctx, a, b, SPECULATED)


class RemSI(Binary, name="arith.remsi"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return signed_remainder(ctx, a, b, SPECULATED)
