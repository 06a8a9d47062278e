"""The scalar types that programs are made of."""

from collections.abc import Callable

from foldcheck.dialects.building import Draw
from foldcheck.ir import FLOAT_FORMATS, Type, parse_type

# A type stands as often as it should be drawn. Narrow types are judged fastest.
_INTEGERS = "i8 i8 i8 i8 i8 i32 i32 i32 index index index i1 i1 i16 i16 i64 i64 i4 i2 i7 i33 i128"
_FLOATS = "f32 " * 7 + "f16 " * 5 + "bf16 bf16 f64 f64 f64 " + " ".join(FLOAT_FORMATS)
_COMPLEX = "complex<f32> complex<f32> complex<f32> complex<f64> complex<f16> complex<i32>"
_FAMILIES = ((_INTEGERS, 16), (_FLOATS, 4), (_COMPLEX, 1))
_MAX_KEPT_FILTERS = 2048


class ElementTypes:
    def __init__(self, allowed: Callable[[Type], bool]) -> None:
        self.families = [
            (
                [type for type in map(parse_type, names.split()) if allowed(type)],
                weight,
            )
            for names, weight in _FAMILIES
        ]
        self.filtered: dict[Callable[[Type], bool], list[list[Type]]] = {}

    def draw(self, draw: Draw, accepts: Callable[[Type], bool]) -> Type:
        families = self.filtered.get(accepts)
        if families is None:
            if len(self.filtered) > _MAX_KEPT_FILTERS:
                self.filtered.clear()
            families = self.filtered[accepts] = []
            for family, weight in self.families:
                if fitting := list(filter(accepts, family)):
                    families += [fitting] * weight
        return draw.pick(draw.pick(families))
