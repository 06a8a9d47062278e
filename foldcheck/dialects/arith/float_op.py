"""What all ops with fastmath flags share: the flags, and operands of the kinds that folds seek."""

from foldcheck.dialects import Op
from foldcheck.dialects.arith.float_lanes import fastmath


class FloatOp(Op):
    flags = fastmath()
