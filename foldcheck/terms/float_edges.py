"""The values of each format that faults gather at."""

import math
from fractions import Fraction
from functools import cache

from foldcheck.terms.float_layout import Layout

_PLAIN = (1.0, 0.0, -0.0, -1.0, 2.0, math.inf, math.nan, -math.inf, 0.5, 3.0, -2.0, 0.1)
_FURTHER = (1.5, -0.5, 2.5, -1.5, -2.5, 4.0, 5.0, -3.0, 7.0, 10.0, 0.3, 0.75, -0.1, 100.0, 1 / 3)


@cache
def edge_floats(layout: Layout) -> tuple[int, ...]:
    """Simplest first: short decimals and special values, the ends of each range, and ties."""
    format, places = layout.format, layout.places
    edges = [format.encode(value) for value in _PLAIN + _FURTHER]
    one, half = layout.packed(layout.one), layout.packed(format.encode(0.5))
    sizes = [layout.top, 1, 1 << places, (1 << places) - 1, one + 1, one - 1, half - 1]
    sizes.append(layout.top - (1 << places) + 1)
    # Where integers stop being exact, and where integer types end.
    for exponent in (places, places + 1, 7, 8, 31, 32, 63):
        power = layout.packed(format.encode(Fraction(1 << exponent)))
        sizes += [power, power - 1, power + 1] if exponent <= places + 1 else [power]
    sizes = [size for size in sizes if 0 <= size <= layout.top]
    edges += [layout.unpacked(False, size) for size in sizes]
    edges += [layout.unpacked(True, size) for size in sizes[:4] + sizes[6:9] + sizes[-3:]]
    if layout.nan is not None and layout.has_many_nans:
        edges.append(layout.nan | layout.sign_bit)
    if format.infinity is not None:
        edges.append(format.infinity | 1)
    return tuple(dict.fromkeys(edges))
