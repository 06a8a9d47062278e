"""Float operations on one value at a time: MPFR computes, and the result is rounded once."""

from functools import lru_cache
from typing import Any

import gmpy2

from foldcheck.terms.float_layout import Layout

Number = Any
"""An MPFR number."""

# Cutting off far below any format's precision, and noting that it did, loses no rounding.
CONTEXT = gmpy2.context(precision=128, round=gmpy2.RoundToZero)
_DOWNWARD = gmpy2.context(precision=128, round=gmpy2.RoundDown)
_SPELLINGS = {
    "rem": "fmod",
    "floor": "rint_floor",
    "ceil": "rint_ceil",
    "trunc": "rint_trunc",
    "round": "rint_round",
}
_INFINITY, _NAN = gmpy2.inf(), gmpy2.nan()


def _whole(value: int) -> Number:
    return gmpy2.mpfr(value, max(2, value.bit_length()))


def scaled(significand: int, exponent: int) -> Number:
    """`significand * 2**exponent`, exactly."""
    scale = CONTEXT.mul_2exp if exponent >= 0 else CONTEXT.div_2exp
    return scale(_whole(significand), abs(exponent))


@lru_cache(maxsize=1 << 14)
def decode(layout: Layout, bits: int) -> Number:
    packed, places = layout.packed(bits), layout.places
    if layout.is_nan(bits):
        return _NAN
    if packed > layout.top:
        size = _INFINITY
    else:
        exponent = max((packed >> places) - layout.format.bias, layout.lowest_exponent)
        size = scaled(packed - ((exponent + layout.format.bias - 1) << places), exponent - places)
    return CONTEXT.minus(size) if bits & layout.sign_bit else size


def encode(layout: Layout, value: Number, mode: str = "even", inexact: bool = False) -> int:
    """`inexact` says that the true value lies a little farther from zero."""
    if gmpy2.is_nan(value):
        return layout.nan or 0
    negative = gmpy2.is_signed(value)
    inward = mode in ("zero", "up" if negative else "down")
    if gmpy2.is_infinite(value):
        return layout.unpacked(negative, layout.top + 1)
    if not value:
        return layout.unpacked(negative, 0)
    significand, low = map(int, value.as_mantissa_exp())
    significand, low = abs(significand) << 128 | inexact, low - 128
    exponent = max(significand.bit_length() - 1 + low, layout.lowest_exponent)
    dropped = min(exponent - layout.places - low, significand.bit_length() + 1)
    kept, rest = divmod(significand, 1 << dropped)
    half = 1 << (dropped - 1)
    if mode in ("even", "away"):
        kept += rest > half or (rest == half and (mode == "away" or kept & 1))
    elif not inward:
        kept += rest > 0
    packed = max(0, ((exponent + layout.format.bias - 1) << layout.places) + kept)
    return layout.unpacked(negative, min(packed, layout.top) if inward else packed)


def _extremum(name: str, a: Number, b: Number) -> Number:
    if gmpy2.is_nan(a) or gmpy2.is_nan(b):
        return _NAN
    return (max if name == "max" else min)(a, b, key=lambda x: (x, not gmpy2.is_signed(x)))


def _rsqrt(a: Number) -> Number:
    # MPFR drops the sign of a zero here.
    return CONTEXT.rec_sqrt(a) if a else CONTEXT.div(1, a)


_OWN = {
    "max": lambda a, b: _extremum("max", a, b),
    "min": lambda a, b: _extremum("min", a, b),
    # The number that C's `%g` writes.
    "printed": lambda a: gmpy2.mpfr(float(f"{float(a):g}"), 53),
    "roundeven": gmpy2.context(precision=128).rint,
    "rsqrt": _rsqrt,
}


def operate(name: str, layout: Layout, *operands: int) -> int:
    function = _OWN.get(name) or getattr(CONTEXT, _SPELLINGS.get(name, name))
    value = function(*[decode(layout, bits) for bits in operands])
    return encode(layout, value, inexact=name != "roundeven" and value.rc != 0)


def in_mode(name: str, layout: Layout, mode: str, *operands: int) -> int:
    values = [decode(layout, bits) for bits in operands]
    value = getattr(CONTEXT, name)(*values)
    if mode == "down" and not value:
        # Terms that cancel then give -0.
        value = getattr(_DOWNWARD, name)(*values)
    return encode(layout, value, mode, inexact=value.rc != 0)


def compare(name: str, layout: Layout, a: int, b: int) -> bool:
    x, y = decode(layout, a), decode(layout, b)
    # Comparing a NaN would set a flag in the caller's gmpy2 context.
    return not gmpy2.is_unordered(x, y) and bool(x < y if name == "less" else x <= y)


def convert(source: Layout, target: Layout, mode: str, bits: int) -> int:
    return encode(target, decode(source, bits), mode)


def from_integer(layout: Layout, value: int) -> int:
    return encode(layout, _whole(value))


def to_integer(layout: Layout, width: int, bits: int) -> int:
    """The whole part of the magnitude, and 0 where that does not fit."""
    size = CONTEXT.abs(decode(layout, bits))
    return int(CONTEXT.rint_trunc(size)) if gmpy2.is_finite(size) and size < 1 << width else 0


def power(layout: Layout, bits: int, exponent: int) -> int:
    value = CONTEXT.pow(decode(layout, bits), _whole(exponent))
    return encode(layout, value, inexact=value.rc != 0)
