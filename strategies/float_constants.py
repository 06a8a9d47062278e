"""The bits of float constants."""

from collections.abc import Sequence

from foldcheck.dialects.building import Draw
from foldcheck.ir import Attribute, FloatType
from foldcheck.terms.data import lane_class


def draw_float(draw: Draw, type: FloatType, earlier: Sequence[Attribute]) -> int:
    """`earlier` are the constants that the program has so far, of any type."""
    return draw.pick(lane_class(type).edges(type))
