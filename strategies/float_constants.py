"""The bits of float constants: edges, ties in rounding, and values related to earlier constants."""

import math
from collections.abc import Sequence
from fractions import Fraction

from foldcheck.ir import FLOAT_FORMATS, ArrayAttr, Attribute, DenseAttr, FloatAttr, FloatType
from foldcheck.ir.float_formats import FloatFormat
from foldcheck.semantics.building import Draw
from foldcheck.terms.float_edges import edge_floats
from foldcheck.terms.float_layout import layout_of

_IDENTITIES = (0.0, 1.0, -0.0, 0.0, 1.0, -1.0)
_EXTREMES = (math.inf, math.nan, -math.inf)


def draw_float(draw: Draw, type: FloatType, earlier: Sequence[Attribute]) -> int:
    """`earlier` are the program's constants so far. Lower draws give shorter decimals."""
    format, kind = type.format, draw.below(32)
    if kind < 12:
        return format.encode(draw.pick(_IDENTITIES))
    if kind < 16:
        return format.encode(_signed(draw, Fraction(draw.integer(2, 30), draw.pick((1, 1, 2, 10)))))
    if kind < 20:
        return format.encode(draw.pick(_EXTREMES))
    if kind < 25:
        return draw.pick(edge_floats(layout_of(format)))
    if kind < 28:
        return _near_tie(draw, format)
    if kind < 30 and (others := _numbers_among(earlier)):
        return format.encode(_related(draw, format, draw.pick(others)))
    layout = layout_of(format)
    return layout.unpacked(draw.chance(0.5), draw.below(layout.top + 1))


def draw_complex(draw: Draw, part: FloatType, earlier: Sequence[Attribute]) -> tuple[int, int]:
    """Half the time zero or one: drawing the parts apart would seldom give these."""
    if draw.chance(0.5):
        return draw_float(draw, part, earlier), draw_float(draw, part, earlier)
    real, zero = draw.pick(_IDENTITIES), draw.pick((0.0, 0.0, -0.0))
    return part.format.encode(real), part.format.encode(zero)


def _signed(draw: Draw, size: Fraction) -> Fraction:
    return -size if draw.chance(0.3) else size


def _near_tie(draw: Draw, format: FloatFormat) -> int:
    """Halfway between two integers, or two values of a narrower format; or one step off that."""
    narrower = [f for f in FLOAT_FORMATS.values() if 0 < f.fraction_bits < format.fraction_bits]
    if narrower and draw.chance(0.8):
        coarse = layout_of(draw.pick(narrower[:3] if draw.chance(0.7) else narrower))
        one = coarse.packed(coarse.one)
        packed = draw.pick((one, one + 1, one + 2, 0, 1, coarse.top))
        value = Fraction(coarse.format.decode(coarse.unpacked(False, packed)))
        exponent = max((packed >> coarse.places) - coarse.format.bias, coarse.lowest_exponent)
        tie = value + Fraction(2) ** (exponent - coarse.places - 1)
    else:
        tie = draw.below(4) + Fraction(1, 2)
    layout = layout_of(format)
    packed = layout.packed(format.encode(tie)) + draw.pick((0, 1, -1))
    return layout.unpacked(draw.chance(0.3), min(max(packed, 0), layout.top))


def _related(draw: Draw, format: FloatFormat, other: Fraction) -> Fraction:
    """A value that cancels `other`, or that makes a sum with it a tie."""
    exponent = other.numerator.bit_length() - other.denominator.bit_length()
    half_ulp = Fraction(2) ** (exponent - format.fraction_bits - 1)
    return draw.pick((other, -other, 1 / other, half_ulp, other + 2 * half_ulp, half_ulp / 2))


def _numbers_among(attributes: Sequence[Attribute]) -> list[Fraction]:
    """The finite floats other than zero."""
    values: list[Fraction | float] = []
    for attribute in attributes:
        if isinstance(attribute, FloatAttr):
            values.append(attribute.type.format.decode(attribute.bits))
        elif isinstance(attribute, ArrayAttr):
            values += _numbers_among(attribute.items)
        elif isinstance(attribute, DenseAttr) and isinstance(attribute.type.element, FloatType):
            decode = attribute.type.element.format.decode
            values += [decode(bits) for bits in attribute.elements[:1] if isinstance(bits, int)]
    return [value for value in values if isinstance(value, Fraction) and value]
