"""The integer ops of IREE's `util`, in `util.func`. Check them with `--engine iree-opt`."""

from functools import reduce

from foldcheck import (
    AnyInteger,
    Dialect,
    FunctionOp,
    Int,
    Op,
    operands,
    result,
    same_type,
)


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
