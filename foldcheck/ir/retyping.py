"""The one rewriter of types, with the changes that its users share."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from itertools import cycle, islice
from typing import Any

from foldcheck.ir.attributes import (
    ArrayAttr,
    Attribute,
    DenseAttr,
    Element,
    FloatAttr,
    IntegerAttr,
    SparseAttr,
    TypeAttr,
    dense_attr,
    integer_attr,
    lane_count,
    signed,
)
from foldcheck.ir.operations import Operation, defined_values, is_constant
from foldcheck.ir.program import Program
from foldcheck.ir.types import (
    FloatType,
    FunctionType,
    IntegerType,
    ShapedType,
    Type,
    complex_type,
    function_type,
    scalar_of,
)

Retype = Callable[[Type], Type]


def change_types(root: Operation, retype: Retype) -> None:
    """Changes, in place, the type of each value in `root`, and each type that is an attribute.

    No number changes, so this alone suits a type that is only spelt or carried another way.
    """

    def changed(type: Type) -> Type:
        if not isinstance(type, FunctionType):
            return retype(type)
        return function_type(tuple(map(changed, type.inputs)), tuple(map(changed, type.results)))

    for value in (*root.results, *defined_values(root)):
        value.type = changed(value.type)
    for op in (root, *root.walk()):
        for key, attribute in op.attributes.items():
            if isinstance(attribute, TypeAttr):
                op.attributes = {**op.attributes, key: TypeAttr(changed(attribute.value))}


def convert(root: Operation, retype: Retype, lane: int = 0, scaled: bool = False) -> None:
    """As `change_types`, and each constant becomes the nearest one of its new type.

    One that loses its shape keeps `lane`. If `scaled`, extremes and widths move with the type.
    """
    change_types(root, retype)
    for op in filter(is_constant, root.walk()):
        op.attributes = {k: _constant(v, retype, lane, scaled) for k, v in op.attributes.items()}


def converted(program: Program, retype: Retype) -> Program:
    copy = program.clone()
    convert(copy.function, retype)
    return copy


def converted_constant(attribute: Attribute, retype: Retype, scaled: bool) -> Attribute:
    return _constant(attribute, retype, 0, scaled)


def with_elements(change: Mapping[Any, Type], type: Type) -> Type:
    """`change` may name an element type, or the part of a complex one."""
    if type.element in change:
        return type.with_element(change[type.element])
    part = change.get(scalar_of(type))
    return type.with_element(complex_type(part)) if part else type


def with_extents(change: Mapping[Any, int | None], type: Type) -> Type:
    if not isinstance(type, ShapedType):
        return type
    return type.with_shape([change.get(extent, extent) for extent in type.shape], type.scalable)


def _constant(attribute: Attribute, retype: Retype, lane: int, scaled: bool) -> Attribute:
    if isinstance(attribute, ArrayAttr):
        return ArrayAttr(tuple(_constant(item, retype, lane, scaled) for item in attribute.items))
    if not isinstance(attribute, IntegerAttr | FloatAttr | DenseAttr | SparseAttr):
        return attribute
    if (new := retype(attribute.type)) is attribute.type:
        return attribute
    number = partial(_number, scalar_of(attribute.type), scalar_of(new), scaled)

    def recoded(element: Element) -> Element:
        if isinstance(element, int):
            return number(element)
        return number(element[0]), number(element[1])

    # MLIR prints a sparse constant of rank 0 without its value.
    if isinstance(attribute, SparseAttr) and isinstance(new, ShapedType) and new.rank:
        entries = {_wrapped(at, new): recoded(element) for at, element in attribute.entries}
        return SparseAttr(tuple(entries.items()), new)
    if isinstance(attribute, SparseAttr):
        elements = [element for _, element in attribute.entries] + [0] * lane
    else:
        elements = [*attribute.elements] if isinstance(attribute, DenseAttr) else [attribute.bits]
    elements = elements or [0]
    if isinstance(new, ShapedType):
        count = lane_count(new) if len(elements) > 1 else 1
        return dense_attr([*islice(cycle(map(recoded, elements)), count or 1)], new)
    bits = recoded(elements[lane % len(elements)])
    if isinstance(bits, int) and isinstance(new, IntegerType):
        return integer_attr(bits, new)
    if isinstance(bits, int) and isinstance(new, FloatType):
        return FloatAttr(bits, new)
    return attribute


def _wrapped(coordinates: tuple[int, ...], type: ShapedType) -> tuple[int, ...]:
    return tuple(n % (extent or 1) for n, extent in zip(coordinates, type.shape, strict=False))


def _number(old: Type, new: Type, scaled: bool, bits: int) -> int:
    """The bits of `new` for the same number or, if `scaled`, for one that plays the same part."""
    if old is new or not isinstance(old, IntegerType | FloatType):
        return bits
    if isinstance(old, FloatType):
        value = old.format.decode(bits)
        if isinstance(new, FloatType):
            extreme = scaled and bits & ~old.format.sign_bit == old.format.largest
            sign = new.format.sign_bit if bits & old.format.sign_bit else 0
            return sign | new.format.largest if extreme else new.format.encode(value)
        number = int(value) if isinstance(value, Fraction) else 1
    else:
        number = signed(bits, old.width)
    if not isinstance(new, IntegerType):
        return new.format.encode(Fraction(number)) if isinstance(new, FloatType) else bits
    top = 1 << (new.width - 1)
    if scaled and number > 2 and old.width - 1 <= number <= old.width + 1:
        number += new.width - old.width
    elif scaled and old.width > 1 and abs(number + (number >= 0)) == 2 ** (old.width - 1):
        number = top - 1 if number > 0 else -top
    elif scaled:
        number = max(-top, min(number, top - 1))
    return number % (2 * top)
