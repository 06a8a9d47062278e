"""The scalar types that programs are made of."""

from collections.abc import Callable, Collection, Sequence

from foldcheck.ir import (
    FLOAT_FORMATS,
    FloatType,
    Type,
    parse_type,
)
from foldcheck.semantics.building import Draw
from foldcheck.semantics.custom_types import declared_types
from foldcheck.semantics.registry import dialect_names

# A type stands as often as it should be drawn. Narrow types are judged fastest.
_INTEGERS = "i8 i8 i8 i8 i8 i32 i32 i32 index index index i1 i1 i16 i16 i64 i64 i4 i2 i7 i33 i128"
_FLOATS = "f32 " * 7 + "f16 " * 5 + "bf16 bf16 f64 f64 f64 " + " ".join(FLOAT_FORMATS)
_COMPLEX = "complex<f32> complex<f32> complex<f32> complex<f64> complex<f16> complex<i32>"
_FAMILIES = ((_INTEGERS, 16), (_FLOATS, 4), (_COMPLEX, 1))
_DECLARED_WEIGHT = 16
_MAX_KEPT_FILTERS = 2048


class ElementTypes:
    """The builtin ones, and those that `dialects` declare.

    A user's op gets other declared types where nothing else fits.
    """

    def __init__(self, allowed: Callable[[Type], bool], dialects: Collection[str] = ()) -> None:
        self.families = [
            (
                [type for type in map(parse_type, names.split()) if allowed(type)],
                weight,
            )
            for names, weight in _FAMILIES
        ]
        self.families += [
            (list(filter(allowed, own.examples())), _DECLARED_WEIGHT)
            for own in declared_types()
            if own.name.partition(".")[0] in dialects
        ]
        self.is_built_in = bool(dialects) and set(dialects) <= set(dialect_names())
        self.allowed = allowed
        self.tiny_floats = [type for type in self.families[1][0] if _is_tiny_float(type)]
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
            for own in () if families or self.is_built_in else declared_types():
                if fitting := list(filter(self.allowed, filter(accepts, own.examples()))):
                    families.append(fitting)
        return draw.pick(draw.pick(families))

    def related(self, earlier: Sequence[Type]) -> list[Type]:
        """There are many tiny floats, and two of them would seldom meet by chance."""
        return self.tiny_floats if any(map(_is_tiny_float, earlier)) else []


def _is_tiny_float(type: Type) -> bool:
    return isinstance(type, FloatType) and type.width <= 8
