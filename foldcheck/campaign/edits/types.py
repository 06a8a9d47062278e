"""Simpler types: scalars for shapes, lower ranks, smaller extents and narrower elements."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from foldcheck.campaign.edits.draft import SEGMENTS, Draft
from foldcheck.campaign.edits.numbers import converted
from foldcheck.campaign.traits import is_constant
from foldcheck.ir import (
    FLOAT_FORMATS,
    INDEX,
    ArrayAttr,
    Attribute,
    ComplexType,
    DenseAttr,
    Element,
    FloatAttr,
    FloatType,
    IntArrayAttr,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Operation,
    Program,
    ShapedType,
    SparseAttr,
    Type,
    Value,
    complex_type,
    dense_attr,
    float_type,
    integer_attr,
    integer_list,
    integer_type,
    integers_of,
    lane_count,
)

_INTEGERS = [integer_type(width) for width in (2, 4, 8, 16, 32, 64)]
_FLOATS = [float_type(name) for name in FLOAT_FORMATS]
_USUAL_FLOATS = 3
_MAX_LANES_TRIED = 8

Retype = Callable[[Type], Type]
Relist = Callable[[tuple[int, ...]], Sequence[int]]


def _values(function: Operation) -> Iterator[Value]:
    for block in function.blocks():
        yield from block.arguments
        for op in block.operations:
            yield from op.results


def _types(program: Program) -> list[Type]:
    return list(dict.fromkeys(value.type for value in _values(program.function)))


def _shaped_types(program: Program) -> list[ShapedType]:
    return [type for type in _types(program) if isinstance(type, ShapedType)]


def scalars(program: Program) -> Iterator[Program]:
    """One lane of a program on vectors or tensors."""
    shaped = [type for type in _shaped_types(program) if not isinstance(type, MemRefType)]
    lanes = max([lane_count(type) or 1 for type in shaped], default=0)
    for lane in range(min(lanes, _MAX_LANES_TRIED)):
        yield retyped(program, lambda type: type.element if type in shaped else type, lane=lane)


def smaller_shapes(program: Program) -> Iterator[Program]:
    """Each change comes twice: in the types alone, and also in the lists that may repeat it."""
    shaped = _shaped_types(program)
    for rank in sorted({type.rank for type in shaped}):
        for axis in range(rank):
            retype = partial(_without_axis, rank, axis)
            yield retyped(program, retype)
            yield retyped(program, retype, partial(_without_entry, rank, axis))
            yield retyped(program, retype, partial(_without_mention, axis))
    if not all(type.is_static for type in shaped):
        for extent in (2, 4):
            yield retyped(program, partial(_with_extent, None, extent))
    for old in sorted({extent for type in shaped for extent in type.shape if extent}, reverse=True):
        for new in sorted({n for n in (1, 2, old // 2, old - 1) if 0 < n < old}):
            yield retyped(program, partial(_with_extent, old, new))
            yield retyped(program, partial(_with_extent, old, new), partial(_with_entry, old, new))


def _without_entry(length: int, position: int, items: Sequence[int]) -> Sequence[int]:
    return [*items[:position], *items[position + 1 :]] if len(items) == length else items


def _without_mention(axis: int, axes: Sequence[int]) -> Sequence[int]:
    return [n - (n > axis) for n in axes if n != axis]


def _with_entry(old: int, new: int, items: Sequence[int]) -> Sequence[int]:
    return [new if item == old else item for item in items]


def _without_axis(rank: int, axis: int, type: Type) -> Type:
    if not isinstance(type, ShapedType) or type.rank != rank:
        return type
    kept = [n for n in range(rank) if n != axis]
    return type.with_shape([type.shape[n] for n in kept], [type.scalable[n] for n in kept])


def _with_extent(old: int | None, new: int, type: Type) -> Type:
    """An `old` of `None` makes the type static."""
    if not isinstance(type, ShapedType):
        return type
    shape = [new if extent == old else extent for extent in type.shape]
    return type.with_shape(shape, type.scalable if old else ())


def simpler_elements(program: Program) -> Iterator[Program]:
    present = list(dict.fromkeys(_scalar(type) for type in _types(program)))
    integers = [t for t in present if isinstance(t, IntegerType) and t is not INDEX]
    # Casts need their widths in order, so those move all at once.
    in_order = zip(sorted(integers, key=lambda type: type.width), _INTEGERS, strict=False)
    changes: list[dict[Type, Type]] = [dict(in_order)]
    changes += [{old: new} for old in present for new in _simpler_scalars(old)]
    for change in changes:
        for scaled in (False, True):
            yield retyped(program, partial(_with_scalars, change), scaled=scaled)


def _simpler_scalars(type: Type) -> Sequence[Type]:
    """`i1` and `index` are special cases in many folds, so they are left and never aimed for."""
    if isinstance(type, FloatType):
        return [integer_type(8), *_FLOATS[: min(_FLOATS.index(type), _USUAL_FLOATS)]]
    if not isinstance(type, IntegerType):
        return []
    if type.text in ("i1", "index") or type.sign:
        return [integer_type(width) for width in (2, 8, 64)]
    return [narrower for narrower in _INTEGERS if narrower.width < type.width]


def _scalar(type: Type) -> Type:
    return type.element.part if isinstance(type.element, ComplexType) else type.element


def _with_scalars(change: dict[Type, Type], type: Type) -> Type:
    new = change.get(_scalar(type))
    if new is None:
        return type
    return type.with_element(complex_type(new) if isinstance(type.element, ComplexType) else new)


def retyped(
    program: Program,
    retype: Retype,
    relist: Relist | None = None,
    lane: int = 0,
    scaled: bool = False,
) -> Program:
    draft = Draft(program)
    for value in _values(draft.function):
        value.type = retype(value.type)
    for op in draft.function.walk():
        if is_constant(op):
            change = partial(_constant, retype, lane, scaled)
        elif relist:
            change = partial(_relisted, relist)
        else:
            continue
        op.attributes = {k: v if k == SEGMENTS else change(v) for k, v in op.attributes.items()}
    return draft.finish()


def _relisted(relist: Relist, attribute: Attribute) -> Attribute:
    numbers = integers_of(attribute)
    if numbers and isinstance(attribute, IntArrayAttr):
        return replace(attribute, values=tuple(relist(numbers)))
    if numbers and isinstance(attribute, ArrayAttr):
        return integer_list(relist(numbers))
    return attribute


def _constant(retype: Retype, lane: int, scaled: bool, attribute: Attribute) -> Attribute:
    if isinstance(attribute, ArrayAttr):
        return ArrayAttr(tuple(_constant(retype, lane, scaled, item) for item in attribute.items))
    if not isinstance(attribute, IntegerAttr | FloatAttr | DenseAttr | SparseAttr):
        return attribute
    old, new = attribute.type, retype(attribute.type)
    if new is old:
        return attribute

    def convert(element: Element) -> Element:
        change = partial(converted, old=_scalar(old), new=_scalar(new), scaled=scaled)
        if _scalar(old) is _scalar(new):
            return element
        if isinstance(element, int):
            return change(element)
        return change(element[0]), change(element[1])

    if isinstance(attribute, SparseAttr) and isinstance(new, ShapedType):
        entries = {_wrapped(at, new): convert(element) for at, element in attribute.entries}
        return SparseAttr(tuple(entries.items()), new)
    if isinstance(attribute, SparseAttr):
        elements = [element for _, element in attribute.entries]
    else:
        elements = [*attribute.elements] if isinstance(attribute, DenseAttr) else [attribute.bits]
    elements = elements or [0]
    if isinstance(new, ShapedType):
        kept = elements[: lane_count(new) or 1]
        return dense_attr([convert(element) for element in kept], new)
    bits = convert(elements[lane % len(elements)])
    if isinstance(bits, int) and isinstance(new, IntegerType):
        return integer_attr(bits, new)
    if isinstance(bits, int) and isinstance(new, FloatType):
        return FloatAttr(bits, new)
    return attribute


def _wrapped(coordinates: tuple[int, ...], type: ShapedType) -> tuple[int, ...]:
    return tuple(n % (extent or 1) for n, extent in zip(coordinates, type.shape, strict=False))
