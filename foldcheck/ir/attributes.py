"""Attributes: immutable, compared by value, and printed by `str`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from foldcheck.ir.syntax import bare_or_quoted, quote
from foldcheck.ir.types import I1, I64, INDEX, FloatType, IntegerType, ShapedType, Type, scalar_of

DYNAMIC = -(2**63)
"""In a static list of offsets, sizes or positions: this entry is an operand."""

Element = int | tuple[int, int]
"""The bits of one element of a constant, unsigned; a pair for a complex number."""


class Attribute:
    __slots__ = ()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """For Hypothesis, which would list the fields."""
        printer.text(str(self))


def signed(bits: int, width: int) -> int:
    return bits - ((bits << 1) & (1 << width))


def element_text(element: Element, type: Type) -> str:
    """A literal for `element`. Floats are bit patterns, since MLIR rounds a decimal twice."""
    if isinstance(element, tuple):
        part = scalar_of(type)
        return f"({element_text(element[0], part)},{element_text(element[1], part)})"
    if type is I1:
        return "true" if element else "false"
    if isinstance(type, FloatType):
        return f"0x{element:0{-(-type.width // 4)}X}"
    if isinstance(type, IntegerType) and type.sign != "u":
        return str(signed(element, type.width))
    return str(element)


@dataclass(frozen=True, slots=True)
class IntegerAttr(Attribute):
    """`bits` is unsigned and fits the type: `integer_attr` builds one from any number."""

    bits: int
    type: IntegerType

    @property
    def value(self) -> int:
        """The signed value, but for `ui` types. `true` is -1."""
        return self.bits if self.type.sign == "u" else signed(self.bits, self.type.width)

    def __str__(self) -> str:
        text = element_text(self.bits, self.type)
        return text if self.type is I1 else f"{text} : {self.type.text}"


@dataclass(frozen=True, slots=True)
class FloatAttr(Attribute):
    bits: int
    type: FloatType

    def __str__(self) -> str:
        return f"{element_text(self.bits, self.type)} : {self.type.text}"


@dataclass(frozen=True, slots=True)
class DenseAttr(Attribute):
    """A shaped constant. `elements` is in row-major order, and has one entry for a splat."""

    elements: tuple[Element, ...]
    type: ShapedType

    @property
    def is_splat(self) -> bool:
        return len(self.elements) == 1

    def __str__(self) -> str:
        rows = [element_text(element, self.type.element) for element in self.elements]
        if len(rows) > 1:
            for extent in reversed(self.type.shape):
                step = extent or 1
                rows = [f"[{', '.join(rows[n : n + step])}]" for n in range(0, len(rows), step)]
        return f"dense<{', '.join(rows)}> : {self.type}"


@dataclass(frozen=True, slots=True)
class SparseAttr(Attribute):
    """A shaped constant that is zero but at the listed coordinates."""

    entries: tuple[tuple[tuple[int, ...], Element], ...]
    type: ShapedType

    def __str__(self) -> str:
        coordinates = [list(coordinate) for coordinate, _ in self.entries]
        values = ", ".join(element_text(value, self.type.element) for _, value in self.entries)
        return f"sparse<{f'{coordinates}, [{values}]' if self.entries else ''}> : {self.type}"


@dataclass(frozen=True, slots=True)
class StringAttr(Attribute):
    value: str

    def __str__(self) -> str:
        return quote(self.value)


@dataclass(frozen=True, slots=True)
class SymbolAttr(Attribute):
    """A flat reference, `@name`. A nested one is an `OpaqueAttr`."""

    name: str

    def __str__(self) -> str:
        return f"@{bare_or_quoted(self.name)}"


@dataclass(frozen=True, slots=True)
class TypeAttr(Attribute):
    value: Type

    def __str__(self) -> str:
        return self.value.text


@dataclass(frozen=True, slots=True)
class ArrayAttr(Attribute):
    items: tuple[Attribute, ...]

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self.items))}]"


@dataclass(frozen=True, slots=True)
class IntArrayAttr(Attribute):
    """`array<i64: 1, 2>`. Values are signed, but 0 and 1 for `i1`."""

    values: tuple[int, ...]
    element: IntegerType = I64

    def __str__(self) -> str:
        values = ", ".join(
            element_text(v % 2**self.element.width, self.element) for v in self.values
        )
        return f"array<{self.element}{': ' if values else ''}{values}>"


@dataclass(frozen=True, slots=True)
class DictAttr(Attribute):
    entries: tuple[tuple[str, Attribute], ...]

    def __str__(self) -> str:
        return dictionary_text(dict(self.entries))


@dataclass(frozen=True, slots=True)
class OpaqueAttr(Attribute):
    """Any other attribute, such as `#arith.overflow<nsw>`, as its text."""

    text: str

    @property
    def body(self) -> str:
        """What stands between the outer angle brackets."""
        return self.text.partition("<")[2].rpartition(">")[0].strip()

    def __str__(self) -> str:
        return self.text


UNIT = OpaqueAttr("unit")
POISON = OpaqueAttr("#ub.poison")


def dictionary_text(attributes: Mapping[str, Attribute]) -> str:
    entries = [
        bare_or_quoted(key) if value is UNIT else f"{bare_or_quoted(key)} = {value}"
        for key, value in attributes.items()
    ]
    return f"{{{', '.join(entries)}}}"


def integer_attr(value: int, type: IntegerType = I64) -> IntegerAttr:
    """`value`, wrapped to the type."""
    return IntegerAttr(value & ((1 << type.width) - 1), type)


def index_attr(value: int) -> IntegerAttr:
    return integer_attr(value, INDEX)


def integer_list(values: Iterable[int]) -> ArrayAttr:
    """`[1, 2]`, as opposed to `array<i64: 1, 2>`."""
    return ArrayAttr(tuple(map(integer_attr, values)))


def dense_attr(elements: Sequence[Element], type: ShapedType) -> DenseAttr:
    """As in MLIR, equal elements make a splat."""
    return DenseAttr(tuple(elements[:1] if len(set(elements)) == 1 else elements), type)


def lane_count(type: ShapedType) -> int:
    """The lanes of a static shape; for a scalable one, at a `vscale` of 1."""
    return math.prod(extent or 0 for extent in type.shape)


def integers_of(attribute: Attribute) -> tuple[int, ...] | None:
    """The numbers of an integer list in any of its three spellings; `None` for anything else."""
    if isinstance(attribute, IntArrayAttr):
        return attribute.values
    if isinstance(attribute, ArrayAttr):
        items = [item for item in attribute.items if isinstance(item, IntegerAttr)]
        values = tuple(item.bits if item.type is I1 else item.value for item in items)
        return values if len(items) == len(attribute.items) else None
    if isinstance(attribute, DenseAttr) and isinstance(attribute.type.element, IntegerType):
        width = attribute.type.element.width
        values = tuple(signed(bits, width) for bits in attribute.elements if isinstance(bits, int))
        return values * lane_count(attribute.type) if attribute.is_splat else values
    return None
