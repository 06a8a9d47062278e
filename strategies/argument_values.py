"""Arguments for a function, written as `oracles.run` takes them."""

from collections.abc import Sequence
from typing import Any

from foldcheck.dialects import Draw
from foldcheck.ir import ShapedType, Type
from foldcheck.semantics.custom_dialects import may_be_poison
from foldcheck.strategies.constant_values import draw_element


def draw_arguments(draw: Draw, types: Sequence[Type], poison: bool) -> tuple[Any, ...]:
    """Ops mostly need their dynamic extents to agree, so one size serves them all."""
    is_dynamic = any(isinstance(type, ShapedType) and None in type.shape for type in types)
    size = draw.pick((2, 1, 3, 0)) if is_dynamic else 0

    def value(type: Type, shape: Sequence[int | None]) -> Any:
        if shape:
            return [value(type, shape[1:]) for _ in range(size if shape[0] is None else shape[0])]
        if isinstance(type, ShapedType):
            return value(type.element, type.shape)
        is_poison = poison and may_be_poison(type) and draw.chance(0.1)
        return None if is_poison else draw_element(draw, type, ())

    return tuple(value(type, ()) for type in types)
