"""Bitwise ops, shifts, bit fields and counts."""

from functools import reduce

from foldcheck.dialects import Context, operand, result, same_shape, same_type
from foldcheck.dialects.math.integers import CountLeadingZeros, CountOnes, CountTrailingZeros
from foldcheck.dialects.spirv.integers import MayWrap
from foldcheck.dialects.spirv.signatures import (
    Components,
    Instruction,
    Ints,
    ScalarInt,
    declare,
    is_integer,
    taking,
)
from foldcheck.dialects.spirv.undefined import or_undefined
from foldcheck.semantics.constraints import width_of
from foldcheck.terms import Int, Term


def _reversed(ctx: Context, a: Int) -> Int:
    return Int(reduce(Term.above, [a.bits.extract(n, 1) for n in range(a.width)]), a.poison)


declare(taking(1, Ints), {"Not": lambda ctx, a: ~a, "BitReverse": _reversed})
declare(
    taking(2, Ints),
    {
        "BitwiseAnd": lambda ctx, a, b: a & b,
        "BitwiseOr": lambda ctx, a, b: a | b,
        "BitwiseXor": lambda ctx, a, b: a ^ b,
    },
)


class Shift(Instruction):
    T = same_type(Ints)
    base = operand(T)
    shift = operand(same_shape(T, lambda old, new: is_integer(new)))
    out = result(T)

    def shifted(self, ctx: Context, base: Int, amount: Int) -> Int:
        raise NotImplementedError

    def meaning(self, ctx: Context, base: Int, amount: Int) -> Int:
        fits = amount.bits.ult(base.width)
        with ctx.branch(fits):
            value = self.shifted(ctx, base, amount.zext(base.width))
        return or_undefined(ctx, value, ~fits)


class ShiftLeftLogical(Shift, MayWrap, name="spirv.ShiftLeftLogical"):
    def shifted(self, ctx: Context, base: Int, amount: Int) -> Int:
        return self.checked(ctx, Int.__lshift__, base, amount)


class ShiftRightLogical(Shift, name="spirv.ShiftRightLogical"):
    def shifted(self, ctx: Context, base: Int, amount: Int) -> Int:
        return base.lshr(amount)


class ShiftRightArithmetic(Shift, name="spirv.ShiftRightArithmetic"):
    def shifted(self, ctx: Context, base: Int, amount: Int) -> Int:
        return base.ashr(amount)


def _field(width: int, offset: Int, count: Int) -> tuple[Int, Int, Term]:
    """The offset and the count at this width, and when they reach past it."""
    is_outside = (offset.zext(65) + count.zext(65)).ugt(width).bits
    return offset.zext(width), count.zext(width), is_outside


class BitFieldInsert(Instruction, name="spirv.BitFieldInsert"):
    T = same_type(Ints)
    base, insert, offset, count = operand(T), operand(T), operand(ScalarInt), operand(ScalarInt)
    out = result(T)

    def meaning(self, ctx: Context, base: Int, insert: Int, offset: Int, count: Int) -> Int:
        offset, count, is_outside = _field(base.width, offset, count)
        mask = ~(-1 << count) << offset
        return or_undefined(ctx, base & ~mask | (insert << offset) & mask, is_outside)


class BitFieldExtract(Instruction):
    T = same_type(Ints)
    base, offset, count = operand(T), operand(ScalarInt), operand(ScalarInt)
    out = result(T)

    def meaning(self, ctx: Context, base: Int, offset: Int, count: Int) -> Int:
        offset, count, is_outside = _field(base.width, offset, count)
        return or_undefined(
            ctx, self.extended((base >> offset) & ~(-1 << count), count), is_outside
        )

    def extended(self, field: Int, count: Int) -> Int:
        return field


class BitFieldUExtract(BitFieldExtract, name="spirv.BitFieldUExtract"): ...


class BitFieldSExtract(BitFieldExtract, name="spirv.BitFieldSExtract"):
    def extended(self, field: Int, count: Int) -> Int:
        return (field << (field.width - count)).ashr(field.width - count)


class Count(Instruction):
    T = same_type(Ints)
    source, out = operand(T), result(T)


class BitCount(Count, CountOnes, name="spirv.BitCount"): ...


class FindILsb(Count, CountTrailingZeros, name="spirv.GL.FindILsb"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return super().meaning(ctx, a) | a.eq(0).sext(a.width)


class FindUMsb(Instruction, CountLeadingZeros, name="spirv.GL.FindUMsb"):
    T = same_type(Components(lambda type: is_integer(type) and width_of(type) == 32))
    source, out = operand(T), result(T)

    def meaning(self, ctx: Context, a: Int) -> Int:
        return a.width - 1 - super().meaning(ctx, a)


class FindSMsb(FindUMsb, name="spirv.GL.FindSMsb"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return super().meaning(ctx, a ^ a.ashr(a.width - 1))
