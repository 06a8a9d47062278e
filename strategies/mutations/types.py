"""Mutations of element types, extents, ranks and scalable dimensions."""

from collections.abc import Callable
from functools import cache, partial

from foldcheck.dialects import Discard
from foldcheck.ir import (
    I1,
    INDEX,
    FloatType,
    IntegerType,
    MemRefType,
    Program,
    ShapedType,
    TensorType,
    Type,
    VectorType,
    defined_values,
    memref_type,
)
from foldcheck.ir.retyping import Retype, convert, with_elements
from foldcheck.protocol.constants import constant_of
from foldcheck.semantics.constraints import width_of
from foldcheck.semantics.memory.layouts import Layout, memory_space, plain_layout
from foldcheck.strategies.mutations.mutant import Mutant

_Dim = tuple[int | None, bool]
"""An extent, and whether it is scalable."""
_ON_FLOATS = {f"arith.{name}i": f"arith.{name}f" for name in ("add", "sub", "mul")}


def types_in(program: Program) -> list[Type]:
    return [value.type for value in defined_values(program.function)]


def extents_in(program: Program) -> list[int | None]:
    return [n for type in types_in(program) if isinstance(type, ShapedType) for n in type.shape]


def other_element(mutant: Mutant, accepts: Callable[[Type], bool] | None = None) -> None:
    """One element type becomes another of its kind, or an integer one that `accepts` allows."""
    draw, types = mutant.draw, types_in(mutant.program)
    # A scalar `index` or `i1` mostly has a part that no other type can play.
    old = draw.pick([
        t.element
        for t in types
        if isinstance(t.element, IntegerType if accepts else IntegerType | FloatType)
        if t.element not in (I1, INDEX) or len(set(types)) == 1 or draw.chance(0.1)
    ])  # fmt: skip
    new = mutant.grammar.elements.draw(draw, accepts or _others_like(old))
    _convert(mutant, partial(with_elements, {old: new}), scaled=draw.chance(0.5))


@cache
def _others_like(old: Type) -> Callable[[Type], bool]:
    """Always the same function, since the types that each accepts are remembered."""
    return lambda new: type(new) is type(old) and new is not old


def all_floats(mutant: Mutant, accepts: Callable[[Type], bool]) -> None:
    """Each float type becomes one that `accepts` allows, and none wider than a wider one does."""
    elements = dict.fromkeys(type.element for type in types_in(mutant.program))
    olds = sorted([x for x in elements if isinstance(x, FloatType)], key=width_of)
    if not olds:
        raise Discard
    news = sorted([mutant.grammar.elements.draw(mutant.draw, accepts) for _ in olds], key=width_of)
    _convert(mutant, partial(with_elements, dict(zip(olds, news, strict=True))))


def on_floats(mutant: Mutant) -> None:
    """The same sums and products on floats, where few of their laws hold."""
    ops = [op for op in mutant.program.function.walk() if op.name in _ON_FLOATS]
    old = mutant.draw.pick(ops).result.type.element
    if old in (I1, INDEX):
        raise Discard
    for op in ops:
        if op.result.type.element is old:
            op.name, op.attributes = _ON_FLOATS[op.name], {}
    new = mutant.grammar.elements.draw(mutant.draw, _is_common_float)
    _convert(mutant, partial(with_elements, {old: new}))


def _is_common_float(type: Type) -> bool:
    return isinstance(type, FloatType) and 16 <= type.width <= 32


def lifted(mutant: Mutant, container: Type) -> None:
    """A function of scalars works on the lanes of such containers."""
    program = mutant.program
    if program.symbols or any(op.regions or op.successors for op in program.entry.operations):
        raise Discard
    if not all(isinstance(type, IntegerType | FloatType) for type in types_in(program)):
        raise Discard
    _require_constants(mutant, container.with_element)
    _convert(mutant, container.with_element)


def to_strided(mutant: Mutant) -> None:
    """An argument that is a memref gets gaps between its elements, or unknown strides."""
    draw, program = mutant.draw, mutant.program
    value = draw.pick([v for v in program.entry.arguments if isinstance(v.type, MemRefType)])
    old = value.type
    assert isinstance(old, MemRefType)
    step = draw.pick((None, 2))
    strides = tuple([step and n and step * n for n in plain_layout(old.shape).strides])
    layout = Layout(strides, draw.pick((0, None, 1)))
    new = memref_type(old.shape, old.element, *layout.written, *memory_space(old))
    _convert(mutant, lambda type: new if type is old else type)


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
        is_splat = getattr(known.attribute, "is_splat", value.type is value.type.element)
        if None in new.shape or not is_splat:
            raise Discard


def _any_shaped(mutant: Mutant) -> ShapedType:
    return mutant.draw.pick([t for t in types_in(mutant.program) if isinstance(t, ShapedType)])


def other_extent(mutant: Mutant) -> None:
    draw, chosen = mutant.draw, _any_shaped(mutant)
    axis = draw.integer(0, chosen.rank - 1)
    extent, scales = _dims(chosen)[axis]
    new: _Dim
    if isinstance(chosen, VectorType) and draw.chance(0.4):
        new = extent, not scales
    else:
        options = (1, 1, 2, 3, 4, None, None, 0, *extents_in(mutant.program)[-3:])
        new = draw.pick([n for n in options if n != extent]), scales
    _set_dim(mutant, chosen, axis, new)


def to_extent(mutant: Mutant, extent: int | None) -> None:
    types = types_in(mutant.program)
    chosen, axis = mutant.draw.pick([
        (type, axis)
        for type in types
        if isinstance(type, ShapedType) and (extent or not isinstance(type, VectorType))
        for axis, old in enumerate(type.shape)
        if old != extent
    ])  # fmt: skip
    _set_dim(mutant, chosen, axis, (extent, chosen.scalable[axis]))


def to_squares(mutant: Mutant) -> None:
    """Where all extents are equal, no type tells that a tensor was transposed."""

    def retype(type: Type) -> Type:
        return type.with_shape([2] * type.rank) if isinstance(type, TensorType) else type

    if not all(op.dialect in ("arith", "func", "linalg") or not op.operands for op in mutant.ops):
        raise Discard
    _require_constants(mutant, retype)
    _convert(mutant, retype)


def to_scalable(mutant: Mutant) -> None:
    """Mostly the last dimension, as many ops ask, or one that then only looks like a unit."""
    draw, types = mutant.draw, types_in(mutant.program)
    chosen = draw.pick([t for t in types if isinstance(t, VectorType) and t.rank and t.is_static])
    units = [axis for axis, extent in enumerate(chosen.shape) if extent == 1]
    axis = draw.pick([*range(chosen.rank), *[chosen.rank - 1, *units] * 2])
    _set_dim(mutant, chosen, axis, (chosen.shape[axis], True))


def to_rank_zero(mutant: Mutant) -> None:
    types = [value.type for value in mutant.leaves]
    chosen = mutant.draw.pick([t for t in types if isinstance(t, ShapedType) and t.rank == 1])
    _reshape(mutant, chosen, lambda dims: [])


def _set_dim(mutant: Mutant, chosen: ShapedType, axis: int, new: _Dim) -> None:
    old = _dims(chosen)[axis]
    # The ops of a chain mostly agree on an axis counted from the end, or else only on its extent.
    back = mutant.draw.pick((chosen.rank - axis, None))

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
