"""Returning from a function."""

from foldcheck.dialects import Op, operands


class Return(Op, name="func.return"):
    terminator = True
    values = operands()
