"""What all ops with fastmath flags share: the flags, and operands of the kinds that folds seek."""

from foldcheck.dialects import Op, numbered
from foldcheck.dialects.arith.float_lanes import fastmath
from foldcheck.ir import I32

RoundingMode = numbered("even", "down", "up", "zero", "away", type=I32)


class FloatOp(Op):
    flags = fastmath()
