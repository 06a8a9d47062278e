"""Mutations of element types, extents, ranks and scalable dimensions."""

from collections.abc import Callable
from functools import partial

from foldcheck.dialects import Discard
from foldcheck.ir import (
    I1,
    INDEX,
    FloatType,
    IntegerType,
    Program,
    ShapedType,
    Type,
    VectorType,
    defined_values,
)
from foldcheck.ir.retyping import Retype, convert, with_elements
from foldcheck.protocol.constants import constant_of
from foldcheck.strategies.mutations.mutant import Mutant

_Dim = tuple[int | None, bool]
"""An extent, and whether it is scalable."""


def types_in(program: Program) -> list[Type]:
    return [value.type for value in defined_values(program.function)]


def extents_in(program: Program) -> list[int | None]:
    return [n for type in types_in(program) if isinstance(type, ShapedType) for n in type.shape]


def other_element(mutant: Mutant) -> None:
    draw, types = mutant.draw, types_in(mutant.program)
    # A scalar `index` or `i1` mostly has a part that no other type can play.
    old = draw.pick([
        t.element
        for t in types
        if isinstance(t.element, IntegerType | FloatType)
        if t.element not in (I1, INDEX) or len(set(types)) == 1 or draw.chance(0.1)
    ])  # fmt: skip
    new = mutant.grammar.elements.draw(draw, lambda x: type(x) is type(old) and x is not old)
    _convert(mutant, partial(with_elements, {old: new}), scaled=draw.chance(0.5))


def _dims(type: ShapedType) -> list[_Dim]:
    return list(zip(type.shape, type.scalable, strict=True))


def _reshape(
    mutant: Mutant, chosen: ShapedType, change: Callable[[list[_Dim]], list[_Dim]]
) -> None:
    """Changes `chosen` alone, or with it those of its shape, or all."""
    reach = mutant.draw.pick(("all", "all", "all", "shape", "shape", "type"))

    def retype(type: Type) -> Type:
        if not isinstance(type, ShapedType) or (reach == "type" and type is not chosen):
            return type
        if reach == "shape" and type.shape != chosen.shape:
            return type
        dims, is_vector = change(_dims(type)), isinstance(type, VectorType)
        shape = [n for n, _ in dims]
        if (is_vector and not all(shape)) or (type.extras and len(dims) != type.rank):
            raise Discard
        return type.with_shape(shape, [scales and is_vector for _, scales in dims])

    _require_constants(mutant, retype)
    _convert(mutant, retype)


def _convert(mutant: Mutant, retype: Retype, scaled: bool = False) -> None:
    """The signatures of callees and the types of globals change too."""
    program = mutant.program
    for top in program.tops:
        convert(top, retype, scaled=scaled)


def _require_constants(mutant: Mutant, retype: Retype) -> None:
    """Also makes sure that `retype` gives up before anything has changed."""
    for value in defined_values(mutant.program.function):
        new, known = retype(value.type), constant_of(value)
        if not known or known.is_poison or not isinstance(new, ShapedType) or new.is_static:
            continue
        if None in new.shape or not getattr(known.attribute, "is_splat", False):
            raise Discard


def _any_shaped(mutant: Mutant) -> ShapedType:
    return mutant.draw.pick([t for t in types_in(mutant.program) if isinstance(t, ShapedType)])


def other_extent(mutant: Mutant) -> None:
    draw, chosen = mutant.draw, _any_shaped(mutant)
    axis = draw.integer(0, chosen.rank - 1)
    extent, scales = old = _dims(chosen)[axis]
    new: _Dim
    if isinstance(chosen, VectorType) and draw.chance(0.4):
        new = extent, not scales
    else:
        options = (1, 1, 2, 3, 4, None, None, 0, *extents_in(mutant.program)[-3:])
        new = draw.pick([n for n in options if n != extent]), scales
    # The ops of a chain mostly agree on an axis counted from the end, or else only on its extent.
    back = draw.pick((chosen.rank - axis, None))

    def change(dims: list[_Dim]) -> list[_Dim]:
        return [
            new if d == old and back in (None, len(dims) - n) else d for n, d in enumerate(dims)
        ]

    _reshape(mutant, chosen, change)


def other_rank(mutant: Mutant) -> None:
    draw, chosen = mutant.draw, _any_shaped(mutant)
    back, added = draw.pick((0, None, draw.below(chosen.rank + 1))), draw.pick((1, 1, 1, 2))
    grows = not chosen.rank or (chosen.rank < 4 and draw.chance(0.6))

    def change(dims: list[_Dim]) -> list[_Dim]:
        at = 0 if back is None else max(0, len(dims) - back - (not grows))
        return [*dims[:at], (added, False), *dims[at:]] if grows else dims[:at] + dims[at + 1 :]

    _reshape(mutant, chosen, change)
