"""The integer ops of IREE's `util`, in `util.func`. Check them with `--engine iree-opt`."""

from functools import reduce

from foldcheck import (
    AnyInteger,
    Dialect,
    FunctionOp,
    Int,
    Op,
    operand,
    operands,
    result,
    same_type,
)
from foldcheck.ir import I1, INDEX


class Util(Dialect, name="util"):
    poison = False


class Function(FunctionOp, name="util.func"):
    terminator = "util.return"


class Range(Op):
    """IREE takes the operands as unsigned: it expands these ops to `arith.minui` and `maxui`."""

    T = same_type(AnyInteger)
    values, out = operands(T), result(T)

    def is_valid(self):
        return bool(self.values)


class RangeMin(Range, name="util.range.min"):
    def meaning(self, ctx, values):
        return reduce(Int.umin, values)


class RangeMax(Range, name="util.range.max"):
    def meaning(self, ctx, values):
        return reduce(Int.umax, values)


class Align(Op, name="util.align"):
    T = same_type(AnyInteger)
    value, alignment, out = operand(T), operand(T), result(T)

    def meaning(self, ctx, value, alignment):
        mask = alignment - 1
        ctx.undefined_if(alignment.sle(0) | (alignment & mask).ne(0))
        # IREE does not say what happens past the largest value, so no fold is held to that.
        ctx.undefined_if(value.slt(0) | (value + mask).slt(0))
        return (value + mask) & ~mask


class Switch(Op, name="util.switch"):
    T = same_type(AnyInteger)
    index, default, cases, out = operand(INDEX), operand(T), operands(T), result(T)

    def meaning(self, ctx, index, default, cases):
        for number, case in enumerate(cases):
            default = index.eq(number).select(case, default)
        return default


class Comparison(Op):
    T = same_type(AnyInteger)
    lhs, rhs, out = operand(T), operand(T), result(I1)


class Equal(Comparison, name="util.cmp.eq"):
    def meaning(self, ctx, lhs, rhs):
        return lhs == rhs


class Unequal(Comparison, name="util.cmp.ne"):
    def meaning(self, ctx, lhs, rhs):
        return lhs != rhs


class Extents(Op, name="util.range.extents"):
    """The offsets of some ranges, and then their lengths. It gives the first and the last place."""

    T = same_type(AnyInteger)
    ranges, first, last = operands(T), result(T), result(T)

    def is_valid(self):
        return bool(self.ranges) and len(self.ranges) % 2 == 0

    def meaning(self, ctx, ranges):
        offsets, lengths = ranges[: len(ranges) // 2], ranges[len(ranges) // 2 :]
        ends = [offset + length - 1 for offset, length in zip(offsets, lengths, strict=True)]
        for offset, length, end in zip(offsets, lengths, ends, strict=True):
            ctx.undefined_if(length.eq(0) | end.ult(offset))
        return reduce(Int.umin, offsets), reduce(Int.umax, ends)
