"""Simpler types: scalars for shapes, lower ranks, smaller extents and narrower elements."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from foldcheck.findings.features import computing_ops, is_lanewise
from foldcheck.ir import (
    FLOAT_FORMATS,
    I1,
    INDEX,
    ArrayAttr,
    Attribute,
    DenseAttr,
    FloatType,
    IntArrayAttr,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Operation,
    Program,
    ShapedType,
    Type,
    defined_values,
    dense_attr,
    float_type,
    integer_attr,
    integer_list,
    integer_type,
    integers_of,
    is_constant,
    lane_count,
    memref_type,
)
from foldcheck.ir.declarations import stored
from foldcheck.ir.retyping import (
    Retype,
    change_types,
    convert,
    converted_constant,
    with_elements,
    with_extents,
)
from foldcheck.ir.types import scalar_of
from foldcheck.reduce.edits.draft import Draft, Edit
from foldcheck.semantics.custom_types import declared
from foldcheck.semantics.fields import SEGMENTS

RANK = "rank"
"""Starts the slot of an edit that drops an axis."""

_INTEGERS = [integer_type(width) for width in (8, 32, 16, 64, 2, 4)]
"""Those that a test would use come first."""
_LADDERS = [(8, 32), (8, 16), (8, 16, 32), (8, 32, 64), (8, 16, 32, 64)]
_MAX_SHIFTED = 4
_FLOATS = [float_type(name) for name in FLOAT_FORMATS]
_USUAL_FLOATS = 3
_MAX_LANES = 8
_MAX_DECLARED = 6
_SMALL_EXTENT = 4
_STRIDES = re.compile(r"strided<\[([^]]*)(.*)")

_Item = TypeVar("_Item")
Relist = Callable[[tuple[int, ...]], Sequence[int]]


def _types(program: Program) -> list[Type]:
    return list(dict.fromkeys(value.type for value in defined_values(program.function)))


def _shaped_types(program: Program) -> list[ShapedType]:
    return [type for type in _types(program) if isinstance(type, ShapedType)]


def _edit(slot: Hashable, retype: Retype, **options: Any) -> Edit:
    return Edit(partial(_change, retype, **options), slot)


def scalars(program: Program) -> Iterator[Edit]:
    """One lane of a program that works lane by lane on vectors or tensors."""
    shaped = [type for type in _shaped_types(program) if not isinstance(type, MemRefType)]
    ops = [op for op in computing_ops(program) if not op.regions]
    if all(is_lanewise(op) or set(shaped).isdisjoint(v.type for v in op.results) for op in ops):
        for lane in range(min(max([lane_count(t) or 1 for t in shaped], default=0), _MAX_LANES)):
            yield _edit("scalars", _as_scalar, lane=lane)


def _as_scalar(type: Type) -> Type:
    is_value = isinstance(type, ShapedType) and not isinstance(type, MemRefType)
    return type.element if is_value else type


def static_shapes(program: Program) -> Iterator[Edit]:
    shaped = _shaped_types(program)
    if any(any(type.scalable) for type in shaped):
        yield _edit("scalable", _fixed)
    if any(None in type.shape for type in shaped):
        for extent in (2, 4, 1):
            yield _edit(("static", *shaped), partial(with_extents, {None: extent}))


def _fixed(type: Type) -> Type:
    return type.with_shape(type.shape) if isinstance(type, ShapedType) else type


def plainer_layouts(program: Program) -> Iterator[Edit]:
    if any(type.extras for type in _shaped_types(program)):
        yield _edit("layouts", _without_layout)


def _without_layout(type: Type) -> Type:
    return memref_type(type.shape, type.element) if isinstance(type, MemRefType) else type


def smaller_shapes(program: Program) -> Iterator[Edit]:
    """Each change comes twice: in the types alone, and also in the lists that may repeat it."""
    shaped = _shaped_types(program)
    for rank in sorted({type.rank for type in shaped}, reverse=True):
        for axis in range(rank):
            retype = partial(without_axis, rank, axis)
            entry, mention = partial(_without_entry, rank, axis), partial(_without_mention, axis)
            for relist in (None, entry, mention):
                yield _edit((RANK, *shaped), retype, relist=relist)
    extents = sorted({extent for type in shaped for extent in type.shape if extent}, reverse=True)
    if extents and extents[0] > _SMALL_EXTENT:
        # Extents that must fit each other, as a tile does a length, can only shrink together.
        changes = [{old: place + 1 for place, old in enumerate(reversed(extents))}]
        changes += [{old: -(-old // part) for old in extents if old > part} for part in (8, 4, 2)]
        for change in changes:
            yield _extent_edit(("extents", *extents), change, in_lists=True)
    for old in extents:
        for new in sorted({n for n in (1, 2, old // 2, old - 1) if 0 < n < old}):
            for in_lists in (False, True):
                yield _extent_edit(("extent", old, *extents), {old: new}, in_lists)


def _extent_edit(slot: Hashable, change: dict[int, int], in_lists: bool) -> Edit:
    relist = partial(_with_entries, change) if in_lists else None
    return _edit(slot, partial(with_extents, change), relist=relist)


def _without_entry(length: int, position: int, items: Sequence[_Item]) -> Sequence[_Item]:
    return [*items[:position], *items[position + 1 :]] if len(items) == length else items


def _without_mention(axis: int, axes: Sequence[int]) -> Sequence[int]:
    return [n - (n > axis) for n in axes if n != axis]


def _with_entries(change: dict[int, int], items: Sequence[int]) -> Sequence[int]:
    return [change.get(item, item) for item in items]


def without_axis(rank: int, axis: int, type: Type) -> Type:
    if not isinstance(type, ShapedType) or type.rank != rank:
        return type
    kept = [n for n in range(rank) if n != axis]
    shape = [type.shape[n] for n in kept]
    if isinstance(type, MemRefType) and (strided := _STRIDES.match("".join(type.extras[:1]))):
        strides = ", ".join(_without_entry(rank, axis, strided[1].split(", ")))
        return memref_type(shape, type.element, f"strided<[{strides}{strided[2]}", *type.extras[1:])
    return type.with_shape(shape, [type.scalable[n] for n in kept])


def plainer_elements(program: Program) -> Iterator[Edit]:
    """`i1` and `index` are special cases in many folds, so they are left and never aimed for."""
    for old in _elements(program):
        if isinstance(old, FloatType):
            options = [integer_type(8), *_FLOATS[: min(_FLOATS.index(old), _USUAL_FLOATS)]]
        elif isinstance(old, IntegerType) and (old.text in ("i1", "index") or old.sign):
            options = [integer_type(width) for width in (8, 64, 2)]
        else:
            options = [*_INTEGERS] if isinstance(old, IntegerType) and old.width > 64 else []
        for new in options:
            yield from _element_edits(old, {old: new})


def plainer_declared_types(program: Program) -> Iterator[Edit]:
    """With an earlier example of a declared type, and its constants in the new storage."""
    for old in dict.fromkeys(type.element for type in _types(program)):
        if own := declared(old):
            examples = own.examples()
            earlier = examples[: examples.index(old)] if old in examples else examples
            for new in earlier[:_MAX_DECLARED]:
                yield Edit(partial(_change_declared, old, new), ("declared", old))
                # A builtin type may follow from the storage, as that of a cast does.
                yield _edit(("declared", old), partial(_with_declared, old, new))


def _change_declared(old: Type, new: Type, draft: Draft) -> None:
    for op in filter(is_constant, draft.function.walk()):
        if any(value.type.element is old for value in op.results):
            recode = partial(_with_declared, old, new)
            op.attributes = {
                key: converted_constant(each, recode, scaled=False)
                for key, each in op.attributes.items()
            }
    change_types(draft.function, partial(with_elements, {old: new}))


def _with_declared(old: Type, new: Type, type: Type) -> Type:
    return with_elements({stored(old): stored(new), old: new}, type)


def usual_widths(program: Program) -> Iterator[Edit]:
    integers = [t for t in _elements(program) if isinstance(t, IntegerType) and t is not INDEX]
    integers = sorted((type for type in integers if type is not I1), key=lambda type: type.width)
    # Casts need their widths in order, so those move all at once.
    for ladder in (ladder for ladder in _LADDERS if len(ladder) == len(integers)):
        rungs = [*map(integer_type, ladder)]
        if sum(map(_oddness, rungs)) < sum(map(_oddness, integers)):
            change = dict(zip(integers, rungs, strict=True))
            yield from _width_edits(program, tuple(integers), change)
    for old in integers:
        for new in _INTEGERS:
            if _oddness(new) < _oddness(old):
                yield from _width_edits(program, old, {old: new})


def _oddness(type: IntegerType) -> int:
    return _INTEGERS.index(type) if type in _INTEGERS else len(_INTEGERS) + type.width


def _width_edits(
    program: Program, slot: Hashable, change: Mapping[IntegerType, IntegerType]
) -> Iterator[Edit]:
    """An overflow survives in a wider type if all its constants, or one, move to the top bits."""
    yield from _element_edits(slot, change)
    gains: dict[Type, int] = {old: new.width - old.width for old, new in change.items()}
    shifts = {
        op: gains[op.result.type.element]
        for op in filter(is_constant, program.function.walk())
        if len(op.results) == 1 and gains.get(op.result.type.element, 0) > 0
    }
    singles = [{op: shift} for op, shift in shifts.items() if 1 < len(shifts) <= _MAX_SHIFTED]
    for moved in [shifts, *singles] if shifts else ():
        yield Edit(partial(_widen, partial(with_elements, change), moved), ("element", slot))


def _widen(retype: Retype, shifts: Mapping[Operation, int], draft: Draft) -> None:
    convert(draft.function, retype)
    for op, shift in shifts.items():
        attributes = draft[op].attributes
        draft[op].attributes = {key: _shifted(each, shift) for key, each in attributes.items()}


def _shifted(attribute: Attribute, shift: int) -> Attribute:
    if isinstance(attribute, IntegerAttr):
        return integer_attr(attribute.bits << shift, attribute.type)
    if isinstance(attribute, DenseAttr) and isinstance(
        element := attribute.type.element, IntegerType
    ):
        lanes = [(n << shift) % 2**element.width for n in attribute.elements if isinstance(n, int)]
        return dense_attr(lanes, attribute.type)
    return attribute


def _elements(program: Program) -> list[Type]:
    return list(dict.fromkeys(scalar_of(type) for type in _types(program)))


def _element_edits(slot: Hashable, change: Mapping[Any, Type]) -> Iterator[Edit]:
    for scaled in (False, True):
        yield _edit(("element", slot), partial(with_elements, change), scaled=scaled)


def _change(retype: Retype, draft: Draft, relist: Relist | None = None, **options: Any) -> None:
    convert(draft.function, retype, **options)
    for op in draft.function.walk():
        if relist and not is_constant(op):
            lists = {k: _relisted(relist, v) for k, v in op.attributes.items() if k != SEGMENTS}
            op.attributes = {**op.attributes, **lists}


def _relisted(relist: Relist, attribute: Attribute) -> Attribute:
    numbers = integers_of(attribute)
    if numbers and isinstance(attribute, IntArrayAttr):
        return replace(attribute, values=tuple(relist(numbers)))
    if numbers and isinstance(attribute, ArrayAttr):
        return integer_list(relist(numbers))
    return attribute
