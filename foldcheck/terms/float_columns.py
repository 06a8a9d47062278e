"""Float operations on numpy columns, through `float64` wherever that gives the exact answer."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from foldcheck.terms.float_layout import Layout

Column = Any
_NATIVE = {"f32": (np.uint32, np.float32), "f64": (np.uint64, np.float64)}
_TWICE_ROUNDS_RIGHT = 24
"""With fewer fraction bits than this, rounding a basic operation to `float64` first is harmless."""
_LIBRARY_ERROR = 2.0**-44


def row_by_row(compute: Callable[..., int], *columns: Column) -> Column:
    rows = list(zip(*[column.tolist() for column in np.broadcast_arrays(*columns)], strict=True))
    results = {row: compute(*row) for row in set(rows)}
    return np.array([results[row] for row in rows], dtype=object)


@cache
def _table(layout: Layout) -> Column:
    bits = np.arange(1 << layout.width)
    packed, bias = layout.packed(bits), layout.format.bias
    exponent = np.maximum((packed >> layout.places) - bias, layout.lowest_exponent)
    size = np.ldexp(packed - ((exponent + bias - 1) << layout.places), exponent - layout.places)
    size = np.where(packed > layout.top, np.inf, size)
    return np.where(layout.is_nan(bits), np.nan, np.where(bits & layout.sign_bit, -size, size))


def decode(layout: Layout, bits: Column) -> Column:
    if layout.format.name not in _NATIVE:
        return _table(layout)[bits.view(np.int64)]
    integer, native = _NATIVE[layout.format.name]
    return bits.astype(integer, copy=False).view(native).astype(np.float64, copy=False)


def encode(layout: Layout, values: Column, mode: str = "even") -> Column:
    if mode == "even" and layout.format.name in _NATIVE:
        integer, native = _NATIVE[layout.format.name]
        bits = values.astype(native).view(integer)
    else:
        bits = _rounded(layout, values, mode)
    return np.where(np.isnan(values), np.uint64(layout.nan or 0), bits)


def _rounded(layout: Layout, values: Column, mode: str) -> Column:
    negative, size = np.signbit(values), np.abs(values)
    exponent = np.maximum((size.view(np.int64) >> 52) - 1023, layout.lowest_exponent)
    steps = np.ldexp(size, (layout.places - exponent).astype(np.int32))
    inward: Any = False
    if mode == "even":
        kept = np.rint(steps)
    elif mode == "away":
        kept = _round_away(steps)
    else:
        inward = (mode == "zero") | (negative == (mode == "up"))
        kept = np.where(inward, np.floor(steps), np.maximum(np.ceil(steps), size > 0))
    packed = ((exponent + layout.format.bias - 1) << layout.places) + kept.astype(np.int64)
    packed = np.clip(packed, 0, layout.top + 1 - inward)
    packed = np.where(np.isinf(size), layout.top + 1, packed).astype(np.uint64)
    if not layout.has_negative_zero:
        signed = packed | (negative & (packed > 0)) * np.uint64(layout.sign_bit)
        return np.where(packed > layout.top, np.uint64(layout.nan or 0), signed)
    if layout.nan is None:
        packed = np.minimum(packed, layout.top)
    return packed | negative * np.uint64(layout.sign_bit)


def _round_away(values: Column) -> Column:
    whole = np.trunc(values)
    return np.copysign(np.abs(whole) + (np.abs(values - whole) >= 0.5), values)


def _fma(a: Column, b: Column, c: Column) -> Column:
    """The product is exact. The sum is rounded to odd, which a second rounding can follow."""
    product = a * b
    total = product + c
    part = total - product
    error = (product - (total - part)) + (c - part)
    moves = np.isfinite(total) & (error != 0) & (total.view(np.int64) & 1 == 0)
    return np.where(moves, np.nextafter(total, np.copysign(np.inf, error)), total)


def _maximum(a: Column, b: Column) -> Column:
    return np.where((a == 0) & (b == 0), a + b, np.maximum(a, b))


_EXACT: dict[str, Callable[..., Column]] = {
    "add": np.add,
    "mul": np.multiply,
    "div": np.divide,
    "rem": np.fmod,
    "sqrt": np.sqrt,
    "fma": _fma,
    "max": _maximum,
    "min": lambda a, b: -_maximum(-a, -b),
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "round": _round_away,
    "roundeven": np.rint,
}
_LIBRARY: dict[str, Callable[..., Column]] = {
    "erf": np.vectorize(math.erf, otypes=[np.float64]),
    "erfc": np.vectorize(math.erfc, otypes=[np.float64]),
    "rsqrt": lambda a: 1 / np.sqrt(a),
}
"""numpy has the others, under C's names."""


def native(name: str) -> Callable[..., Column] | None:
    """The operation on `float32` or `float64` themselves, where numpy's is exact."""
    return None if name in ("fma", "round") else _EXACT.get(name)


def operate(name: str, layout: Layout, exact: Callable[..., int], *columns: Column) -> Column:
    """`exact` computes one row, for those that `float64` does not settle."""
    is_narrow = layout.places < _TWICE_ROUNDS_RIGHT
    if not (is_narrow or (name in _EXACT and name != "fma")):
        return row_by_row(exact, *columns)
    function = _EXACT.get(name) or _LIBRARY.get(name) or getattr(np, name)
    values = function(*[decode(layout, column) for column in columns])
    if name in _EXACT:
        return encode(layout, values)
    bits = encode(layout, values * (1 - _LIBRARY_ERROR))
    unsure = bits != encode(layout, values * (1 + _LIBRARY_ERROR))
    if name == "pow":
        # numpy answers some powers by shortcuts that differ from C's at zeros, NaN and infinities.
        unsure |= ~np.isfinite(values) | (values == 0)
    if unsure.any():
        bits[unsure] = row_by_row(exact, *[c[unsure] for c in np.broadcast_arrays(*columns)])
    return bits


def compare(name: str, layout: Layout, a: Column, b: Column) -> Column:
    x, y = decode(layout, a), decode(layout, b)
    return x < y if name == "less" else x <= y


def convert(source: Layout, target: Layout, mode: str, bits: Column) -> Column:
    return encode(target, decode(source, bits), mode)


def from_integer(layout: Layout, exact: Callable[..., int], values: Column) -> Column:
    bits = encode(layout, values.astype(np.float64))
    if (unsure := values >> 53 != 0).any():
        bits[unsure] = row_by_row(exact, values[unsure])
    return bits


def to_integer(layout: Layout, width: int, bits: Column) -> Column:
    size = np.abs(decode(layout, bits))
    return np.where(size < 2.0**width, size, 0).astype(np.uint64)


def quietly(function: Callable[..., Column], *arguments: Any) -> Column:
    with np.errstate(all="ignore"):
        return function(*arguments)
