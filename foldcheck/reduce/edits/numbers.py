"""Simpler numbers: small integers and short decimals."""

import math
from collections.abc import Sequence
from fractions import Fraction

from foldcheck.ir import Element, FloatType, IntegerType, Type, signed
from foldcheck.ir.types import scalar_of

_SMALL = (0, 1, -1, 2, -2, 3, 4, 5, 6, 7, 8, 9, -3, -4)
_ROUND = (0.0, 1.0, 2.0, -1.0, 3.0, 5.0, 0.5, -0.0, 1.5, 10.0, 0.1, math.inf, -math.inf, math.nan)
_MAX_DIGITS = 8


def simpler_integers(value: int, width: int = 64) -> list[int]:
    """Signed values that read more easily than `value`, the easiest first."""
    top = 1 << (width - 1)
    sign, length = (-1 if value < 0 else 1), abs(value).bit_length()
    options = {*_SMALL, top - 1, -top, value - sign, sign << length, sign << max(0, length - 1)}
    options.update(sign * (abs(value) >> shift) for shift in (1, 2, 4, 8, 16, 32))

    def rank(number: int) -> tuple[int, int, bool]:
        size = abs(number)
        kind = 0 if size <= 16 else 1 if size >= top - 1 else 2 if size.bit_count() == 1 else 3
        return kind, size, number < 0

    return sorted((n for n in options if -top <= n < top and rank(n) < rank(value)), key=rank)


def _simpler_floats(bits: int, type: FloatType) -> list[int]:
    format = type.format
    options = [format.encode(number) for number in _ROUND]
    value = format.decode(bits)
    if isinstance(value, Fraction) and 1e-300 < abs(value) < 1e300:
        for digits in range(_MAX_DIGITS):
            options.append(format.encode(Fraction(f"{float(value):.{digits}e}")))
    return list(dict.fromkeys(options[: options.index(bits)] if bits in options else options))


def simpler_elements(element: Element, type: Type) -> Sequence[Element]:
    if isinstance(element, tuple):
        real, imaginary = element
        part = scalar_of(type)
        return [(simpler, imaginary) for simpler in _simpler_bits(real, part)] + [
            (real, simpler) for simpler in _simpler_bits(imaginary, part)
        ]
    return _simpler_bits(element, type)


def _simpler_bits(bits: int, type: Type) -> list[int]:
    if isinstance(type, FloatType):
        return _simpler_floats(bits, type)
    if isinstance(type, IntegerType) and type.width:
        return [n % 2**type.width for n in simpler_integers(signed(bits, type.width), type.width)]
    return []
