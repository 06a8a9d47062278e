"""A float as a person reads it."""

from decimal import Context
from fractions import Fraction
from itertools import count

from foldcheck.ir import FloatType
from foldcheck.ir.attributes import element_text

_MAX_WHOLE = 10**16
_FEW_DIGITS = 6
_NARROW = 8


def float_text(type: FloatType, bits: int) -> str:
    """The value, then the bits: `0.1 (0x3DCCCCCD)`."""
    return f"{_decimal(type, bits)} ({element_text(bits, type)})"


def _decimal(type: FloatType, bits: int) -> str:
    """The exact value if that is short, else the shortest decimal that rounds to it."""
    value = type.format.decode(bits)
    if isinstance(value, float):
        return repr(value)
    if value.denominator == 1 and abs(value) < _MAX_WHOLE:
        return f"{value}.0"
    decimal = Context(_FEW_DIGITS).divide(value.numerator, value.denominator)
    # In the narrowest formats, one digit would round to a value that is far from it.
    if decimal != value and type.width > _NARROW:
        tries = (Context(n).divide(value.numerator, value.denominator) for n in count(1))
        nearest = type.format.encode(value)
        decimal = next(d for d in tries if type.format.encode(Fraction(d)) == nearest)
    return f"{decimal:g}"
