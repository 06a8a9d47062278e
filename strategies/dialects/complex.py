"""Generators for the `complex` dialect."""

from foldcheck.dialects import Builder
from foldcheck.dialects.complex import arithmetic
from foldcheck.dialects.complex.parts import ComplexFloat
from foldcheck.ir import Operation
from foldcheck.strategies.dialects.arith import FloatOp
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import definition


class Function(FloatOp, of=arithmetic.Function):
    weight = 2


class Constant(Generator, of="complex.constant"):
    def generate(self, builder: Builder) -> Operation:
        return definition(builder.constant(ComplexFloat.draw(builder)))
