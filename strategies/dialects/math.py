"""Generators for the `math` dialect."""

from foldcheck.dialects.math import exact, library
from foldcheck.strategies.dialects.arith import FloatOp


class RoundedOnce(FloatOp, of=exact.RoundedOnce):
    weight = 2


class Classification(FloatOp, of=exact.Classification):
    weight = 2


class Function(FloatOp, of=library.Function):
    weight = 1
