"""The values of constants: edges, splats, and values related to each other and to the widths."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from foldcheck.ir import (
    INDEX,
    POISON,
    ArrayAttr,
    Attribute,
    ComplexType,
    DenseAttr,
    Element,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Operation,
    ShapedType,
    SparseAttr,
    TensorType,
    Type,
    VectorType,
    dense_attr,
    lane_count,
)
from foldcheck.ir.aggregates import is_compound
from foldcheck.ir.declarations import stored
from foldcheck.semantics.building import Discard, Draw
from foldcheck.semantics.custom_dialects import constant_class, own_constant
from foldcheck.semantics.custom_types import declared
from foldcheck.strategies.float_constants import draw_complex, draw_float
from foldcheck.terms.data import lane_class
from foldcheck.terms.integers import edge_integers

_MAX_LISTED_LANES = 64


def has_constants(type: Type) -> bool:
    if isinstance(type, ShapedType) and not isinstance(type, VectorType | TensorType):
        return False
    if isinstance(type, ShapedType) and None in type.shape:
        return False
    element = type.element
    if declared(element):
        return stored(type) is not type and constant_class(type) is not None
    if isinstance(element, ComplexType):
        return isinstance(element.part, FloatType)
    return isinstance(element, FloatType) or (isinstance(element, IntegerType) and not element.sign)


def draw_integer(draw: Draw, type: IntegerType, earlier: Sequence[Attribute]) -> int:
    width, edges = type.width, edge_integers(type.width)
    kind = draw.below(16)
    if kind < 5:
        return draw.pick(edges[:3])
    if kind < 9:
        return draw.pick(edges)
    if kind < 11 or (kind == 11 and type is INDEX):
        value = draw.integer(2, 9)
    elif kind < 12:
        # Few set bits make ties, carries and exact quotients.
        value = sum(1 << draw.below(width) for _ in range(2)) + draw.pick((0, 0, 1, -1))
    elif kind < 14 and (others := _integers_among(earlier)):
        other, top = draw.pick(others), 1 << (width - 1)
        value = draw.pick((other, -other, other + 1, other - 1, ~other, width - other, top - other))
    else:
        value = draw.below(1 << width)
    return value % (1 << width)


def _integers_among(attributes: Sequence[Attribute]) -> list[int]:
    found = []
    for attribute in attributes:
        if isinstance(attribute, IntegerAttr):
            found.append(attribute.value)
        elif isinstance(attribute, DenseAttr) and isinstance(attribute.type.element, IntegerType):
            found += [bits for bits in attribute.elements[:1] if isinstance(bits, int)]
    return found


def draw_element(draw: Draw, type: Type, earlier: Sequence[Attribute]) -> Element:
    if (own := declared(type)) and own.storage:
        if draw.chance(0.3):
            return draw.pick(own.edges)
        return own.made_valid(cast(int, draw_element(draw, own.storage, earlier)))
    if isinstance(type, IntegerType):
        return draw_integer(draw, type, earlier)
    if isinstance(type, FloatType):
        return draw_float(draw, type, earlier)
    if isinstance(type, ComplexType) and isinstance(type.part, FloatType):
        return draw_complex(draw, type.part, earlier)
    raise Discard


def splat(type: Type, element: Element) -> Attribute:
    """The constant with `element` in every lane. Integers wrap to the type."""
    if stored(type) is not type:
        return valid_for(type, splat(stored(type), element))
    if isinstance(element, int) and isinstance(type.element, IntegerType):
        element %= 1 << type.element.width
    if isinstance(type, ShapedType):
        return DenseAttr((element,), type)
    if isinstance(type, ComplexType):
        parts = element if isinstance(element, tuple) else (element, element)
        return ArrayAttr(tuple(splat(type.part, part) for part in parts))
    if isinstance(element, int) and isinstance(type, IntegerType):
        return IntegerAttr(element, type)
    if isinstance(element, int) and isinstance(type, FloatType):
        return FloatAttr(element, type)
    raise Discard


def valid_for(type: Type, number: Attribute) -> Attribute:
    """A constant of the type's storage, with a valid value for each that the type rules out."""
    own = declared(type.element)
    if own is None or not own.is_restricted:
        return number
    if isinstance(number, IntegerAttr | FloatAttr):
        return replace(number, bits=own.made_valid(number.bits))
    if isinstance(number, DenseAttr):
        return dense_attr([own.made_valid(cast(int, x)) for x in number.elements], number.type)
    return number


def edge_constants(type: Type) -> list[Attribute]:
    """Splats of the values that faults gather at, simplest first."""
    element, own = stored(type).element, declared(type.element)
    if has_constants(type) and isinstance(element, ComplexType):
        parts = [x.bits for x in edge_constants(element.part)[:4] if isinstance(x, FloatAttr)]
        imaginaries = (*parts[1:3], parts[0])
        return [splat(type, (real, imaginary)) for imaginary in imaginaries for real in parts]
    if not has_constants(type) or not isinstance(element, IntegerType | FloatType):
        return []
    return [splat(type, x) for x in (own.edges if own else lane_class(element).edges(element))]


def _is_of_llvm(type: Type) -> bool:
    from foldcheck.dialects.llvm.base import Numbers

    return Numbers.accepts(type) or is_compound(type)


def constant_op(value: Attribute, type: Type, near: Iterable[str] = ()) -> Operation:
    """The dialects `near` come first with a constant op of their own."""
    if (near := list(near)) == ["llvm"] and _is_of_llvm(type):
        name, stated = ("poison", {}) if value is POISON else ("constant", {"value": value})
        return Operation(f"llvm.mlir.{name}", (), (type,), stated)
    if value is POISON:
        return Operation("ub.poison", (), (type,), {"value": value})
    name = "complex.constant" if isinstance(type, ComplexType) else "arith.constant"
    own = None if isinstance(value, SparseAttr) else own_constant(value, type, near)
    return own or Operation(name, (), (type,), {"value": value})


def draw_constant(draw: Draw, type: Type, earlier: Sequence[Attribute] = ()) -> Attribute:
    """For a declared type, it is of the storage."""
    if (plain := stored(type)) is not type and isinstance(plain, ShapedType):
        count = lane_count(plain) if plain.is_static and draw.chance(0.5) else 1
        count = count if 1 < count <= _MAX_LISTED_LANES else 1
        lanes = [draw_element(draw, type.element, earlier) for _ in range(count)]
        return dense_attr(lanes, plain)
    first = draw_element(draw, type.element, earlier)
    if not isinstance(type, ShapedType) or not type.is_static or not draw.chance(0.5):
        return splat(type, first)
    count = lane_count(type)
    if not 1 < count <= _MAX_LISTED_LANES:
        return splat(type, first)
    kind = draw.below(8)
    if kind < 3 and isinstance(type.element, IntegerType) and type.element.width > 2:
        return dense_attr([(n + 1) % (1 << type.element.width) for n in range(count)], type)
    if kind < 5:
        # Nearly a splat: a fold that looks at one lane gets it wrong.
        elements = [first] * count
        elements[draw.below(count)] = draw_element(draw, type.element, earlier)
        return dense_attr(elements, type)
    if kind < 7 or not isinstance(first, int):
        others = [draw_element(draw, type.element, earlier) for _ in range(count - 1)]
        return dense_attr([first, *others], type)
    return SparseAttr(((tuple(draw.below(n or 1) for n in type.shape), first or 1),), type)
