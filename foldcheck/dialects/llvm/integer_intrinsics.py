"""Intrinsics on integers: extremes, counts of bits, and arithmetic that looks at overflow."""

from collections.abc import Callable
from functools import reduce
from typing import ClassVar

from foldcheck.dialects import Context, attribute, operand, result, same_shape, same_type
from foldcheck.dialects.arith import integers as arith
from foldcheck.dialects.llvm.base import Flag, Instruction, Ints, paired
from foldcheck.dialects.llvm.integers import Binary, Unary
from foldcheck.dialects.math import integers as math
from foldcheck.ir import I1
from foldcheck.ir.aggregates import member_types
from foldcheck.semantics.constraints import is_fixed_integer, width_of
from foldcheck.terms import FALSE, Datum, Int
from foldcheck.terms.aggregates import Aggregate


class SMax(Binary, arith.MaxSI, name="llvm.intr.smax"): ...


class SMin(Binary, arith.MinSI, name="llvm.intr.smin"): ...


class UMax(Binary, arith.MaxUI, name="llvm.intr.umax"): ...


class UMin(Binary, arith.MinUI, name="llvm.intr.umin"): ...


class CountOnes(Unary, math.CountOnes, name="llvm.intr.ctpop"): ...


class Abs(Unary, math.AbsI, name="llvm.intr.abs"):
    strict = attribute(Flag, name="is_int_min_poison")

    def meaning(self, ctx: Context, a: Int) -> Int:
        return super().meaning(ctx, a).poison_if(a.eq(1 << a.width - 1) if self.strict else FALSE)


class CountZeros(Unary):
    strict = attribute(Flag, name="is_zero_poison")

    def meaning(self, ctx: Context, a: Int) -> Int:
        count: Int = super().meaning(ctx, a)  # type: ignore[misc]
        return count.poison_if(a.eq(0) if self.strict else FALSE)


class CountLeadingZeros(CountZeros, math.CountLeadingZeros, name="llvm.intr.ctlz"): ...


class CountTrailingZeros(CountZeros, math.CountTrailingZeros, name="llvm.intr.cttz"): ...


class Reversal(Unary):
    unit: ClassVar[int]

    def meaning(self, ctx: Context, a: Int) -> Int:
        parts = [a.bits.extract(place, self.unit) for place in range(0, a.width, self.unit)]
        return Int(reduce(lambda high, low: high.above(low), parts), a.poison)


class BitReverse(Reversal, name="llvm.intr.bitreverse"):
    unit = 1


class ByteSwap(Reversal, name="llvm.intr.bswap"):
    unit = 8

    def is_valid(self) -> bool:
        return width_of(self.out.type.element) % 16 == 0


class FunnelShift(Binary):
    amount = operand(Binary.T)


class FunnelLeft(FunnelShift, name="llvm.intr.fshl"):
    def meaning(self, ctx: Context, high: Int, low: Int, amount: Int) -> Int:
        places = amount.urem(high.width)
        return high << places | low >> (high.width - places)


class FunnelRight(FunnelShift, name="llvm.intr.fshr"):
    def meaning(self, ctx: Context, high: Int, low: Int, amount: Int) -> Int:
        places = amount.urem(high.width)
        return high << (high.width - places) | low >> places


class ThreeWay(Instruction):
    T = same_type(Ints)
    lhs, rhs = operand(T), operand(T)
    out = result(same_shape(T, lambda old, new: is_fixed_integer(new) and new is not I1))
    less: ClassVar[Callable[[Int, Int], Int]]

    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        less, width = type(self).less, ctx.width(self.out)
        return less(b, a).zext(width) - less(a, b).zext(width)


class SCmp(ThreeWay, name="llvm.intr.scmp"):
    less = Int.slt


class UCmp(ThreeWay, name="llvm.intr.ucmp"):
    less = Int.ult


def _checked(name: str, a: Int, b: Int) -> tuple[Int, Int]:
    """The wrapped result of `sadd`, `umul` or the like, and whether it has overflowed."""
    signed, operation = name[0] == "s", name[1:]
    if operation == "add":
        return a + b, arith.sum_wraps(a, b) if signed else arith.carries(a, b)
    if operation == "sub":
        return a - b, arith.difference_wraps(a, b) if signed else a.ult(b)
    if operation == "mul":
        return a * b, arith.product_wraps(a, b, signed=signed)
    shifted = (a << b).poison_if(~b.bits.ult(b.width))
    return shifted, (shifted.ashr(b) if signed else shifted.lshr(b)).ne(a)


class WithOverflow(Instruction):
    lanewise = False
    T = same_type(Ints)
    lhs, rhs = operand(T), operand(T)
    out = result()

    def is_valid(self) -> bool:
        return member_types(self.out.type) == (self.lhs.type, self.lhs.type.with_element(I1))

    def meaning(self, ctx: Context, a: Datum, b: Datum) -> Aggregate:
        return paired(ctx, lambda _, x, y: _checked(self.name.split(".")[2], x, y), a, b)


class SAddWithOverflow(WithOverflow, name="llvm.intr.sadd.with.overflow"): ...


class UAddWithOverflow(WithOverflow, name="llvm.intr.uadd.with.overflow"): ...


class SSubWithOverflow(WithOverflow, name="llvm.intr.ssub.with.overflow"): ...


class USubWithOverflow(WithOverflow, name="llvm.intr.usub.with.overflow"): ...


class SMulWithOverflow(WithOverflow, name="llvm.intr.smul.with.overflow"): ...


class UMulWithOverflow(WithOverflow, name="llvm.intr.umul.with.overflow"): ...


class Saturating(Binary):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        name = self.name.split(".")[2]
        wrapped, overflows = _checked(name, a, b)
        if name[0] == "s":
            # A signed result can only overflow on the side of its first operand.
            limit = a.ashr(a.width - 1) ^ ((1 << a.width - 1) - 1)
        else:
            limit = Int.of(0 if name == "usub" else -1, a.width)
        return overflows.select(limit, wrapped)


class SAddSat(Saturating, name="llvm.intr.sadd.sat"): ...


class UAddSat(Saturating, name="llvm.intr.uadd.sat"): ...


class SSubSat(Saturating, name="llvm.intr.ssub.sat"): ...


class USubSat(Saturating, name="llvm.intr.usub.sat"): ...


class SShlSat(Saturating, name="llvm.intr.sshl.sat"): ...


class UShlSat(Saturating, name="llvm.intr.ushl.sat"): ...
