"""Generators for the `complex` dialect."""

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.complex import arithmetic
from foldcheck.dialects.complex.parts import ComplexFloat
from foldcheck.ir import Operation
from foldcheck.strategies.dialects.arith import FloatOp
from foldcheck.strategies.generator import Generator


class Function(FloatOp, of=arithmetic.Function):
    weight = 2


class Constant(Generator, of="complex.constant"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        op = builder.constant(ComplexFloat.draw(builder)).owner
        if op is None:
            raise Discard
        return op
