"""What the generators of `tensor` and `memref` share: casts, slices and reshapes."""

import math
from collections.abc import Sequence
from itertools import starmap
from typing import ClassVar, NamedTuple

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.tensor import forms
from foldcheck.dialects.tensor.signatures import Containers, Groups, type_of
from foldcheck.dialects.tensor.slicing import SliceOp
from foldcheck.ir import (
    INDEX,
    ArrayAttr,
    Attribute,
    MemRefType,
    Operation,
    Shape,
    ShapedType,
    Value,
    integer_list,
    parse_type,
)
from foldcheck.semantics.memory.layouts import memory_space
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import (
    Entry,
    definition,
    factors,
    joined,
    made_by,
    split,
    static_part,
)
from foldcheck.strategies.operands.shaped import Drawing, Extents

_LISTS = ("static_offsets", "static_sizes", "static_strides")


class OfContainer(Generator):
    """An op that continues the chain from a tensor or memref, which `producers` may make."""

    producers: ClassVar[tuple[str, ...]] = ()
    min_rank: ClassVar[int] = 0
    takes_unranked: ClassVar[bool] = False

    def keyword(self) -> str:
        return self.name.partition(".")[0]

    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        wanted = Containers(self.keyword(), min_rank=self.min_rank, unranked=self.takes_unranked)
        return self.on(drawing, drawing.source(wanted, *self.producers))

    def on(self, drawing: Drawing, source: Value) -> Operation:
        raise NotImplementedError


class DimOp(OfContainer):
    min_rank = 1
    takes_unranked = True

    def on(self, drawing: Drawing, source: Value) -> Operation:
        shape = drawing.shape(source)
        axis = drawing.draw.integer(0, len(shape) - 1)
        number = drawing.index(axis, constant=0.75)
        op = self.emit(drawing.builder, [source, number], [INDEX])
        drawing.plan.numbers[op.result] = shape[axis]
        return op


class RankOp(OfContainer, of=forms.RankOp):
    weight = 1
    takes_unranked = True

    def on(self, drawing: Drawing, source: Value) -> Operation:
        return self.emit(drawing.builder, [source], [INDEX])


class CastOp(OfContainer):
    takes_unranked = True

    def on(self, drawing: Drawing, source: Value) -> Operation:
        if isinstance(source.type, ShapedType) and drawing.draw.chance(0.12):
            space = memory_space(source.type) if isinstance(source.type, MemRefType) else ()
            body = ", ".join([source.type.element.text, *space])
            op = self.emit(drawing.builder, [source], [parse_type(f"{self.keyword()}<*x{body}>")])
            layout = drawing.layout(source) if isinstance(source.type, MemRefType) else None
            return drawing.planned(op, drawing.shape(source), layout)
        return definition(drawing.cast(source))


class Cut(NamedTuple):
    """A drawn slice. `kept` are the dimensions that rank reduction leaves."""

    offsets: Sequence[Entry]
    sizes: Sequence[Entry]
    strides: Sequence[Entry]
    kept: Sequence[int]

    @property
    def shape(self) -> Shape:
        return static_part([self.sizes[axis] for axis in self.kept])

    def extents(self, drawing: Drawing) -> Extents:
        return tuple([drawing.number(self.sizes[axis]) for axis in self.kept])

    @property
    def operands(self) -> list[list[Value]]:
        return [split(entries)[1] for entries in self[:3]]

    @property
    def attributes(self) -> dict[str, Attribute]:
        return {name: split(entries)[0] for name, entries in zip(_LISTS, self, strict=False)}


def drawn_cut(drawing: Drawing, shape: Extents, earlier: SliceOp | None = None) -> Cut:
    """A slice of these extents. Often it is the `earlier` one, but for one dimension at most."""
    draw = drawing.draw
    if all(shape) and draw.chance(0.15):
        # The first tile, which is the slice that real programs take most.
        tile = drawing.entries([draw.integer(1, extent) for extent in shape])
        return Cut([0] * len(shape), tile, [1] * len(shape), range(len(shape)))
    rows = [_drawn_row(drawing, extent) for extent in shape]
    if earlier and len(earlier.static_sizes) == len(shape) and draw.chance(0.7):
        changed = draw.below(2 * len(shape) + 1)
        for axis, row in enumerate(zip(*starmap(joined, earlier.lists()), strict=True)):
            offset, size, stride = map(drawing.number, row)
            if axis != changed and max(offset, offset + (size - 1) * stride) < shape[axis]:
                rows[axis] = list(row)
    offsets, sizes, strides = ([row[n] for row in rows] for n in range(3))
    reduces = draw.chance(0.4)
    kept = [n for n, size in enumerate(sizes) if not (size == 1 and reduces and draw.chance(0.6))]
    return Cut(offsets, sizes, strides, kept)


def _drawn_row(drawing: Drawing, extent: int) -> list[Entry]:
    draw = drawing.draw
    if not extent:
        raise Discard
    if not draw.chance(0.65):
        return drawing.entries([0, extent, 1])
    size = draw.integer(1, extent)
    strides = [n for n in (1, 1, 1, 1, 2, 2, 3, -1) if (size - 1) * abs(n) < extent]
    stride = draw.pick(strides)
    span = (size - 1) * abs(stride)
    offset = draw.integer(0, extent - 1 - span) + (span if stride < 0 else 0)
    return drawing.entries([offset, size, stride])


class RegroupOp(OfContainer):
    weight = 6


class Regrouping(NamedTuple):
    """A drawn reshape: the result's shape as its type states it, and as it is planned."""

    groups: Groups
    shape: Shape
    extents: Extents
    sizes: Sequence[Value]
    attributes: dict[str, Attribute]


def _reassociation(groups: Groups) -> dict[str, Attribute]:
    return {"reassociation": ArrayAttr(tuple(map(integer_list, groups)))}


def drawn_collapse(drawing: Drawing, source: Value) -> Regrouping:
    draw, stated, old = drawing.draw, type_of(source).shape, drawing.shape(source)
    if set(stated) == {1} and (len(stated) == 1 or draw.chance(0.3)):
        return Regrouping((), (), (), (), _reassociation(()))
    if len(old) < 2:
        raise Discard
    merged = draw.integer(1, len(old) - 1)
    starts = [0, *(axis for axis in range(1, len(old)) if axis != merged and not draw.chance(0.3))]
    groups = tuple(tuple(range(a, b)) for a, b in zip(starts, [*starts[1:], len(old)], strict=True))
    planned = tuple([math.prod(old[axis] for axis in group) for group in groups])
    is_dynamic = [any(stated[axis] is None for axis in group) for group in groups]
    shape = tuple([None if dynamic else n for n, dynamic in zip(planned, is_dynamic, strict=True)])
    return Regrouping(groups, shape, planned, (), _reassociation(groups))


def drawn_expansion(drawing: Drawing, source: Value, name: str) -> Regrouping:
    draw, stated, old = drawing.draw, type_of(source).shape, drawing.shape(source)
    states_shape = drawing.builder.accepts(name, "static_output_shape")
    rows = [[extent] for extent in old]
    collapse = made_by(source, name.replace("expand", "collapse"))
    wanted = type_of(collapse.operands[0]).rank if collapse and draw.chance(0.7) else 0
    added = max(wanted - len(old), 0) or draw.pick((1, 1, 1, 2))
    for _ in range(added if old else 0):
        row = draw.pick(rows)
        place = draw.below(len(row))
        first = draw.divisor(row[place] or 1)
        row[place : place + 1] = first, row[place] // first
    shape: list[int | None] = []
    groups = []
    for row, extent in zip(rows, stated, strict=True):
        groups.append(tuple(range(len(shape), len(shape) + len(row))))
        dynamic = {draw.below(len(row)) for _ in range(1 + states_shape)} if extent is None else ()
        shape += [None if place in dynamic else n for place, n in enumerate(row)]
    planned = tuple([n for row in rows for n in row]) or (1,) * added
    shape = shape or list(planned)
    attributes, sizes = _reassociation(tuple(groups)), list[Value]()
    if states_shape or None not in shape:
        entries = [
            drawing.index(n) if s is None else n for s, n in zip(shape, planned, strict=True)
        ]
        attributes["static_output_shape"], sizes = split(entries)
    return Regrouping(tuple(groups), tuple(shape), planned, sizes, attributes)


def drawn_factors(drawing: Drawing, old: Extents) -> Extents:
    """Other extents with the same product."""
    return factors(drawing.draw, math.prod(old), drawing.draw.pick((2, 1, 2, 3, len(old))))
