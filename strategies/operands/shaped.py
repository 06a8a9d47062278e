"""Draws the operands of ops on tensors and memrefs.

Every dynamic extent, stride and index has a planned value. Ops are drawn to be valid at those
values, so each program is defined on at least one input.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from foldcheck.dialects import Builder, Constraint, Discard
from foldcheck.dialects.tensor.signatures import Containers, type_of
from foldcheck.ir import (
    INDEX,
    MemRefType,
    Operation,
    Shape,
    ShapedType,
    Type,
    UnrankedType,
    Value,
    memref_type,
    tensor_type,
)
from foldcheck.semantics.constraints import is_scalar
from foldcheck.semantics.memory.layouts import Layout, layout_of, memory_space, plain_layout
from foldcheck.strategies.generator import declaration
from foldcheck.strategies.operands.parts import Entry, add, grow_one_of, made_by
from foldcheck.strategies.type_sets import with_drawn_layout

Extents = tuple[int, ...]
Operands = list[Value | Sequence[Value] | None]
"""An entry for each operand field of an op."""

CONSTANT_PREFIX = "constant_"
"""Starts the name of each drawn global that may not be written."""
_MAX_LANES = 96
_MAX_RANK = 5


class _Plan(NamedTuple):
    shapes: dict[Value, Extents]
    layouts: dict[Value, Layout]
    numbers: dict[Value, int]
    places: dict[Extents, list[Value]]
    """The latest position used in a memref of these extents."""


_plans: WeakKeyDictionary[Builder, _Plan] = WeakKeyDictionary()


def container(keyword: str, shape: Sequence[int | None], element: Type) -> ShapedType:
    return (tensor_type if keyword == "tensor" else memref_type)(shape, element)


def view_type(source: Type, shape: Sequence[int | None], layout: Layout) -> MemRefType:
    """A memref type with the element and the memory space of `source`."""
    assert isinstance(source, MemRefType | UnrankedType)
    return memref_type(shape, source.element, *layout.written, *memory_space(source))


class Drawing:
    """The draws for one op. `dynamism` is the chance that each of its numbers is an operand."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.draw = builder.draw
        self.plan = _plans.get(builder) or _plans.setdefault(builder, _Plan({}, {}, {}, {}))
        self.dynamism = self.draw.pick((0, 0, 0, 0.3, 0.3, 0.6))

    def shape(self, value: Value) -> Extents:
        """The planned extents."""
        if value not in self.plan.shapes:
            stated = value.type.shape if isinstance(value.type, ShapedType) else (None,)
            self.plan.shapes[value] = self.extents(stated)
        return self.plan.shapes[value]

    def extents(self, shape: Shape) -> Extents:
        return tuple([self.builder.extent() if n is None else n for n in shape])

    def layout(self, value: Value) -> Layout:
        """The planned strides and offset."""
        return self.plan.layouts.get(value) or self.layout_for(value.type, self.shape(value))

    def layout_for(self, type: Type, extents: Extents) -> Layout:
        """What the type states, and row-major strides for the rest."""
        layout = plain_layout(extents)
        if not isinstance(type, MemRefType) or (stated := layout_of(type)).plain:
            return layout
        pairs = zip(stated.strides, layout.strides, strict=True)
        return Layout(tuple([b if a is None else a for a, b in pairs]), stated.offset or 0)

    def numbers(self, entries: Sequence[Entry]) -> Extents:
        return tuple(map(self.number, entries))

    def is_visible(self, value: Value) -> bool:
        return self.builder.existing(lambda other: other is value) is not None

    def number(self, entry: Entry) -> int:
        """The planned value."""
        if isinstance(entry, Value) and entry not in self.plan.numbers:
            raise Discard
        return self.plan.numbers[entry] if isinstance(entry, Value) else entry

    def planned(
        self, op: Operation, shape: Sequence[int], layout: Layout | None = None
    ) -> Operation:
        """Notes the run-time form of an op's first result."""
        if math.prod(shape) > _MAX_LANES or len(shape) > _MAX_RANK:
            raise Discard
        self.plan.shapes[op.results[0]] = tuple(shape)
        if layout:
            self.plan.layouts[op.results[0]] = layout
        return op

    def index(self, number: int, *, constant: float = 0.6) -> Value:
        """An index that is planned to be `number`: a constant, an extent, or an argument."""
        builder, numbers = self.builder, self.plan.numbers
        if not self.draw.chance(1 - constant):
            value = builder.constant(INDEX, number)
        elif self.draw.chance(0.5) and (
            old := builder.existing(lambda v: numbers.get(v) == number)
        ):
            value = old
        else:
            value = (self.draw.chance(0.4) and self._extent_equal_to(number)) or builder.argument(
                INDEX
            )
        numbers[value] = number
        return value

    def _extent_equal_to(self, number: int) -> Value | None:
        shapes = self.plan.shapes
        source = self.builder.existing(lambda v: number in shapes.get(v, ()))
        if source is None:
            return None
        axis = self.draw.pick([n for n, extent in enumerate(shapes[source]) if extent == number])
        return self.dim(source, axis)

    def dim(self, source: Value, axis: int) -> Value:
        name = f"{getattr(source.type, 'keyword', '')}.dim"
        value = add(self.builder, name, [source, self.builder.constant(INDEX, axis)], INDEX).result
        self.plan.numbers[value] = self.shape(source)[axis]
        return value

    def entry(self, number: int) -> Entry:
        return self.index(number) if self.draw.chance(self.dynamism) else number

    def entries(self, numbers: Sequence[int]) -> list[Entry]:
        return [self.entry(number) for number in numbers]

    def coordinates(self, value: Value) -> list[Value]:
        """A position inside `value`."""
        return [self.index(self.draw.integer(0, extent - 1)) for extent in self.shape(value)]

    def blurred(self, extents: Sequence[int | None]) -> Shape:
        """The extents, with some left dynamic."""
        return tuple([None if self.draw.chance(self.dynamism) else n for n in extents])

    def sizes_of(self, shape: Shape, extents: Shape) -> list[Value]:
        """An operand for each dynamic extent."""
        return [
            self.index(n or 0) for stated, n in zip(shape, extents, strict=True) if stated is None
        ]

    def source(self, wanted: Constraint, *producers: str) -> Value:
        """The operand that carries the chain of ops on. `producers` are worth putting before it."""
        builder, draw = self.builder, self.draw
        if producers and draw.chance(0.35):
            grow_one_of(builder, [draw.pick(producers)])
        value = builder.value(wanted)
        if not is_scalar(value.type.element):
            raise Discard
        if draw.chance(0.12) and isinstance(value.type, ShapedType):
            value = self.cast(value)
        self.interfere()
        return value

    def interfere(self) -> None:
        """At times stores to a memref, between the ops so far and the one to come."""
        target = self.draw.chance(0.25) and self.builder.existing(_is_writable)
        if target and 0 not in self.shape(target):
            scalar = self.builder.value(target.type.element)
            add(self.builder, "memref.store", [scalar, target, *self.coordinates(target)])

    def writable(self, memref: Value) -> Value:
        if not _is_writable(memref):
            raise Discard
        return memref

    def read_back(self, memref: Value) -> None:
        """At times loads from a memref that was just written: always, if nobody else could."""
        is_local = made_by(root(memref), "memref.alloc", "memref.alloca")
        if self.draw.chance(0.8 if is_local else 0.15) and 0 not in self.shape(memref):
            add(
                self.builder,
                "memref.load",
                [memref, *self.coordinates(memref)],
                memref.type.element,
            )

    def cast(self, value: Value, shape: Shape | None = None) -> Value:
        """The same value under a type that says more, or less."""
        type, extents = value.type, self.shape(value)
        if shape is None:
            shape = tuple([None if self.draw.chance(0.5) else n for n in extents])
        if getattr(type, "keyword", "") == "memref":
            actual = self.layout(value)
            stated = layout_of(type) if isinstance(type, MemRefType) else actual
            new: Type = view_type(type, shape, self._layout_for_cast(stated, actual))
            return self.planned(
                add(self.builder, "memref.cast", [value], new), extents, actual
            ).result
        new = tensor_type(shape, type.element)
        return self.planned(add(self.builder, "tensor.cast", [value], new), extents).result

    def _layout_for_cast(self, stated: Layout, actual: Layout) -> Layout:
        if stated.plain and not self.draw.chance(0.4):
            return stated
        offset, *strides = (
            None if self.draw.chance(0.5) else n for n in (actual.offset, *actual.strides)
        )
        return Layout(tuple(strides), offset)

    def shaped(self, keyword: str, shape: Shape, extents: Extents, element: Type) -> Value:
        """An operand whose type has this shape, and that is planned to have these extents."""
        builder, draw = self.builder, self.draw
        type = container(keyword, shape, element)

        def fits(value: Value) -> bool:
            other = value.type
            alike = isinstance(other, type.__class__) and other.element is element
            return alike and getattr(other, "shape", ()) == shape and self.shape(value) == extents

        kind = draw.below(10)
        if kind >= 7 and (old := builder.existing(fits)):
            return old
        if kind == 6:
            inner = tuple([None if draw.chance(0.3) else n for n in extents])
            return self.cast(self.shaped(keyword, inner, extents, element), shape)
        if kind == 5:
            return self.blank(type, extents)
        if isinstance(type, MemRefType):
            value = builder.argument(with_drawn_layout(builder, type))
        elif kind in (3, 4) and None not in shape:
            value = builder.constant(type)
        else:
            value = builder.argument(type)
        self.plan.shapes[value] = extents
        return value

    def like(self, value: Value, extents: Extents, element: Type | None = None) -> Value:
        """An operand of the same kind as `value`, with these extents."""
        type = type_of(value)
        return self.shaped(type.keyword, self.blurred(extents), extents, element or type.element)

    def blank(self, type: ShapedType, extents: Extents) -> Value:
        """A tensor or a buffer that holds nothing yet."""
        sizes = self.sizes_of(type.shape, extents)
        if not isinstance(type, MemRefType):
            return self.planned(add(self.builder, "tensor.empty", sizes, type), extents).result
        alloc = declaration("memref.alloc")
        return self.planned(alloc.emit(self.builder, [sizes, ()], [type]), extents).result

    def new_type(self, keyword: str) -> tuple[ShapedType, Extents]:
        """A type for an op that has no shaped operand, and the extents planned for it."""
        type = Containers(keyword).draw(self.builder)
        assert isinstance(type, ShapedType)
        extents = self.extents(type.shape)
        return container(keyword, self.blurred(extents), type.element), extents


def root(view: Value) -> Value:
    """The memref that a chain of views starts from."""
    while (
        view.owner and view.owner.operands and view.owner.operands[0].type.text.startswith("memref")
    ):
        view = view.owner.operands[0]
    return view


def _is_writable(value: Value) -> bool:
    if not isinstance(value.type, MemRefType) or not is_scalar(value.type.element):
        return False
    fetch = made_by(root(value), "memref.get_global")
    return not (fetch and str(fetch.attributes["name"]).startswith(f"@{CONSTANT_PREFIX}"))
