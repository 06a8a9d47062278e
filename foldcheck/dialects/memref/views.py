"""Ops that give another view of the same buffer."""

import math
from collections.abc import Sequence
from dataclasses import replace

from foldcheck.dialects import (
    Builder,
    Context,
    attribute,
    instance_of,
    operand,
    operands,
    result,
)
from foldcheck.dialects.memref.accesses import VIEWS
from foldcheck.dialects.memref.descriptors import ExtractStridedMetadata
from foldcheck.dialects.tensor.drawing import (
    Drawing,
    Entry,
    Operands,
    made_by,
    static_part,
    view_type,
)
from foldcheck.dialects.tensor.extents import as_view, extents, numbers
from foldcheck.dialects.tensor.forms import OfContainer
from foldcheck.dialects.tensor.signatures import (
    MaybeUnrankedMemRefs,
    MemRefs,
    fills,
    is_permutation,
    type_of,
)
from foldcheck.dialects.tensor.slicing import Cut, SliceOp, drawn_cut
from foldcheck.ir import (
    DYNAMIC,
    I8,
    INDEX,
    AffineMap,
    AffineVariable,
    MemRefType,
    Operation,
    Shape,
    Value,
    memref_type,
)
from foldcheck.semantics.memory.layouts import Layout, layout_of, plain_layout, plus, times
from foldcheck.semantics.memory.state import MemRef
from foldcheck.semantics.memory.views import byte_size, cell_shape, row_major
from foldcheck.terms import Int
from foldcheck.terms.shaped import index

_KEPT = "which unit dimension a subview keeps"


def stated_layout(value: Value) -> Layout:
    assert isinstance(value.type, MemRefType)
    return layout_of(value.type)


def _sliced(layout: Layout, offsets: Shape, steps: Shape, kept: Sequence[int]) -> Layout:
    offset = layout.offset
    for start, stride in zip(offsets, layout.strides, strict=True):
        offset = plus(offset, times(start, stride))
    return Layout(tuple([times(layout.strides[axis], steps[axis]) for axis in kept]), offset)


class SubView(SliceOp, name="memref.subview"):
    weight = 8
    producers = ("memref.subview", "memref.cast")
    source = operand(MemRefs)
    offsets, sizes, strides = operands(INDEX), operands(INDEX), operands(INDEX)
    out = result(MemRefs)

    def fits(self) -> bool:
        old, new = type_of(self.source), type_of(self.out)
        return old.element is new.element and self.cuts(old.rank, new.shape)

    def kept(self) -> list[list[int]]:
        """Where several unit dimensions could have gone, the result's strides may tell which."""
        steps = tuple([None if n == DYNAMIC else n for n in self.static_strides])
        source, wanted = stated_layout(self.source), stated_layout(self.out).strides
        options = list(self.kept_axes(type_of(self.out).shape))
        fitting = [
            kept for kept in options if _sliced(source, steps, steps, kept).strides == wanted
        ]
        return fitting or options

    def meaning(self, ctx: Context, source: MemRef, *lists: list[Int]) -> MemRef:
        window = self.window(ctx, *lists)
        ctx.require(source.poison | window.lies_in(source.shape))
        whole, (first, *others) = source.window(*window), self.kept()
        view = whole.axes(first)
        # These differ only in the strides of unit dimensions, which a query of them can see.
        for kept in others if ctx.lenient else ():
            view = whole.axes(kept).merge(ctx.contested(_KEPT) & ctx.choice(1, _KEPT), view)
        return as_view(ctx, view, self.out.type)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing)
        earlier = made_by(source, cls.name)
        cut = drawn_cut(drawing, drawing.shape(source), cls(earlier) if earlier else None)
        stated = _sliced(
            stated_layout(source), static_part(cut.offsets), static_part(cut.strides), cut.kept
        )
        actual = _sliced(
            drawing.layout(source),
            drawing.numbers(cut.offsets),
            drawing.numbers(cut.strides),
            cut.kept,
        )
        if None in stated_layout(source).strides and not builder.accepts(
            cls.name, "static_zero_offset"
        ):
            stated = stated._replace(offset=None)
        type = view_type(source.type, cut.shape, stated)
        op = cls.emit(builder, [source, *cut.operands], [type], cut.attributes)
        return drawing.planned(op, cut.extents(drawing), actual)


class ReinterpretCast(SliceOp, name="memref.reinterpret_cast"):
    weight = 6
    producers = VIEWS
    source = operand(MaybeUnrankedMemRefs)
    offsets, sizes, strides = operands(INDEX), operands(INDEX), operands(INDEX)
    out = result(MemRefs)

    def fits(self) -> bool:
        rank = type_of(self.out).rank
        rows = zip(self.lists(), (1, rank, rank), strict=True)
        alike = self.source.type.element is self.out.type.element
        return alike and all(fills(*pair, length) for pair, length in rows)

    def meaning(self, ctx: Context, source: MemRef, *lists: list[Int]) -> MemRef:
        (offset,), shape, strides = self.window(ctx, *lists)
        view = replace(source, offset=offset, shape=shape, strides=strides, roams=True)
        return as_view(ctx, view, self.out.type)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        source = cls.drawn_source(drawing)
        shape, layout, rank = drawing.shape(source), drawing.layout(source), type_of(source).rank
        old = [layout.offset or 0, *shape, *(n or 0 for n in layout.strides)]
        kind = draw.below(4)
        if kind == 0:
            # The descriptor is taken apart and put together again, perhaps with one change.
            metadata = ExtractStridedMetadata.of(drawing, source).results
            source = draw.pick((metadata[0], source))
            entries: list[Entry] = [
                n if draw.chance(0.4) else value for value, n in zip(metadata[1:], old, strict=True)
            ]
        elif kind == 1:
            stated = stated_layout(source)
            known = (stated.offset, *type_of(source).shape, *stated.strides)
            entries = [
                drawing.index(n) if s is None else n for s, n in zip(known, old, strict=True)
            ]
        else:
            shape = tuple([draw.integer(1, max(extent, 1)) for extent in shape if draw.chance(0.8)])
            rank, strides = len(shape), [n or 0 for n in plain_layout(shape).strides]
            entries = drawing.entries([draw.pick((0, old[0])), *shape, *strides])
        if kind < 2 and draw.chance(0.3):
            place = draw.below(len(entries))
            entries[place] = drawing.entry(max(drawing.number(entries[place]) - 1, int(place > 0)))
        cut = Cut(entries[:1], entries[1 : 1 + rank], entries[1 + rank :], range(rank))
        stated = Layout(static_part(cut.strides), static_part(cut.offsets)[0])
        if stated[:2] == plain_layout(cut.shape)[:2] and None not in stated.strides:
            stated = plain_layout(cut.shape)
        op = cls.emit(
            builder,
            [source, *cut.operands],
            [view_type(source.type, cut.shape, stated)],
            cut.attributes,
        )
        actual = Layout(drawing.numbers(cut.strides), drawing.number(entries[0]))
        return drawing.planned(op, cut.extents(drawing), actual)


class Transpose(OfContainer, name="memref.transpose"):
    producers = ("memref.transpose", "memref.cast")
    source = operand(MemRefs)
    out = result(MemRefs)
    permutation = attribute(instance_of(AffineMap))

    @property
    def order(self) -> list[int]:
        return [
            e.position if isinstance(e, AffineVariable) else -1 for e in self.permutation.results
        ]

    def fits(self) -> bool:
        old, new = type_of(self.source), type_of(self.out)
        return (old.rank, old.element) == (new.rank, new.element) and is_permutation(
            self.order, old.rank
        )

    def meaning(self, ctx: Context, source: MemRef) -> MemRef:
        return as_view(ctx, source.axes(self.order), self.out.type)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing, 2)
        old = type_of(source)
        order = builder.draw.permutation(old.rank)
        stated, actual = (
            Layout(tuple([layout.strides[axis] for axis in order]), layout.offset)
            for layout in (stated_layout(source), drawing.layout(source))
        )
        type = view_type(old, [old.shape[axis] for axis in order], stated)
        map = AffineMap(old.rank, 0, tuple([AffineVariable("d", axis) for axis in order]))
        op = cls.emit(builder, [source], [type], {"permutation": map})
        return drawing.planned(op, [drawing.shape(source)[axis] for axis in order], actual)


class View(OfContainer, name="memref.view"):
    weight = 2
    source, shift, sizes = operand(MemRefs), operand(INDEX), operands(INDEX)
    out = result(MemRefs)

    def fits(self) -> bool:
        old, new = type_of(self.source), type_of(self.out)
        return (old.rank, old.element) == (1, I8) and new.shape.count(None) == len(self.sizes)

    def meaning(self, ctx: Context, source: MemRef, shift: Int, sizes: list[Int]) -> MemRef:
        type = type_of(self.out)
        cell_shape(type.element)
        shape, base = extents(ctx, type.shape, sizes), source.origin + numbers(ctx, [shift])[0]
        if type.element.element is not I8:
            ctx.sampled("bytes that are viewed as another type were kept apart from it")
            ctx.memory.puns |= {I8, type.element.element}
        if low_bits := byte_size(type.element.element).bit_length() - 1:
            # A rotation, so that views which are out of step never share an address.
            base = base >> low_bits | base << (64 - low_bits)
        strides = row_major(shape)
        return MemRef(
            type.element, source.buffer, base, index(0), shape, strides, source.poison, True
        )

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        type, shape = drawing.new_type("memref")
        if draw.chance(0.5):
            type = type.with_element(I8)
        size = byte_size(type.element)
        shift = size * draw.pick((0, 0, 1))
        count = (shift + size * (math.prod(shape) + draw.pick((0, 0, 1))),)
        source = builder.argument(memref_type(drawing.blurred(count), I8))
        drawing.plan.shapes[source] = count
        if draw.chance(0.3):
            source = drawing.emit("memref.cast", [source], memref_type([None], I8)).result
        given: Operands = [source, drawing.index(shift), drawing.sizes_of(type.shape, shape)]
        return drawing.planned(cls.emit(builder, given, [type]), shape)
