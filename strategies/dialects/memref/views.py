"""Ops that give another view of the same buffer."""

import math

from foldcheck.dialects import Builder
from foldcheck.dialects.memref import views
from foldcheck.dialects.memref.views import sliced, stated_layout
from foldcheck.dialects.tensor.signatures import type_of
from foldcheck.ir import I8, AffineMap, AffineVariable, Operation, memref_type
from foldcheck.semantics.memory.layouts import Layout, plain_layout
from foldcheck.semantics.memory.views import byte_size
from foldcheck.strategies.dialects.memref.accesses import VIEWS
from foldcheck.strategies.dialects.memref.descriptors import ExtractStridedMetadata
from foldcheck.strategies.dialects.tensor.drawing import (
    Drawing,
    Entry,
    Operands,
    made_by,
    static_part,
    view_type,
)
from foldcheck.strategies.dialects.tensor.forms import OfContainer
from foldcheck.strategies.dialects.tensor.slicing import Cut, drawn_cut


class SubView(OfContainer, of="memref.subview"):
    weight = 8
    producers = ("memref.subview", "memref.cast")

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing)
        earlier = made_by(source, cls.name)
        cut = drawn_cut(drawing, drawing.shape(source), views.SubView(earlier) if earlier else None)
        stated = sliced(
            stated_layout(source), static_part(cut.offsets), static_part(cut.strides), cut.kept
        )
        actual = sliced(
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


class ReinterpretCast(OfContainer, of="memref.reinterpret_cast"):
    weight = 6
    producers = VIEWS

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


class Transpose(OfContainer, of="memref.transpose"):
    producers = ("memref.transpose", "memref.cast")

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


class View(OfContainer, of="memref.view"):
    weight = 2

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
