"""Generators for the `complex` dialect."""

from foldcheck.dialects import Builder
from foldcheck.dialects.complex import arithmetic
from foldcheck.dialects.complex.parts import ComplexFloat
from foldcheck.ir import Operation, Type, parse_type
from foldcheck.strategies.dialects.arith import FloatOp
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import definition


class Function(FloatOp, of=arithmetic.Function):
    weight = 2


class Bitcast(Generator, of="complex.bitcast"):
    def generate(self, builder: Builder) -> Operation:
        """Few types are as wide as a complex one, so the pair is drawn first."""
        whole = parse_type(builder.draw.pick(_WHOLES))
        source = builder.existing(lambda value: value.type.text in _PARTNERS)
        source = source or builder.value(builder.draw.pick([whole, *_partners(whole)]))
        return self.emit(builder, [source], [builder.draw.pick(_partners(source.type))])


_WHOLES = ("complex<f32>", "complex<i32>", "complex<f16>")
_WIDTHS = ((_WHOLES[:2], ("i64", "f64")), (_WHOLES[2:], ("i32", "f32")))
_PARTNERS = {name: b for pair in _WIDTHS for a, b in (pair, pair[::-1]) for name in a}


def _partners(type: Type) -> list[Type]:
    return [*map(parse_type, _PARTNERS[type.text])]


class Constant(Generator, of="complex.constant"):
    def generate(self, builder: Builder) -> Operation:
        return definition(builder.constant(ComplexFloat.draw(builder)))
