"""Ops that give another view of a buffer, or read its descriptor."""

import math
from collections.abc import Sequence

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.linalg.structured import projection
from foldcheck.dialects.memref import views
from foldcheck.dialects.memref.views import sliced, stated_layout
from foldcheck.dialects.tensor.signatures import Groups, type_of
from foldcheck.ir import (
    I8,
    I32,
    INDEX,
    MemRefType,
    Operation,
    Shape,
    Value,
    memref_type,
)
from foldcheck.protocol.forms import OpForm
from foldcheck.semantics.memory.layouts import Layout, layout_text, plain_layout, times
from foldcheck.semantics.memory.views import byte_size
from foldcheck.strategies.dialects.memref.buffers import VIEWS
from foldcheck.strategies.dialects.tensor.shared import (
    CastOp,
    Cut,
    DimOp,
    OfContainer,
    RegroupOp,
    drawn_collapse,
    drawn_cut,
    drawn_expansion,
    drawn_factors,
)
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import Entry, add, made_by, static_part
from foldcheck.strategies.operands.shaped import Drawing, Operands, view_type

_RESHAPES = ("memref.expand_shape", "memref.collapse_shape", "memref.reshape")
_PRODUCERS = ("memref.expand_shape", "memref.collapse_shape", "memref.cast")


class Dim(DimOp, of="memref.dim"):
    producers = (*VIEWS, *_RESHAPES, "memref.alloc", "memref.view")


class Cast(CastOp, of="memref.cast"):
    producers = VIEWS


class MemorySpaceCast(CastOp, of="memref.memory_space_cast"):
    weight = 1
    producers = ("memref.memory_space_cast",)
    takes_unranked = False

    def on(self, drawing: Drawing, source: Value) -> Operation:
        old = source.type
        assert isinstance(old, MemRefType)
        extras = filter(None, [layout_text(old), drawing.draw.pick(("1", "", "2"))])
        op = self.emit(drawing.builder, [source], [memref_type(old.shape, old.element, *extras)])
        return drawing.planned(op, drawing.shape(source), drawing.layout(source))


class AssumeAlignment(OfContainer, of="memref.assume_alignment"):
    weight = 1
    producers = ("memref.assume_alignment",)

    def on(self, drawing: Drawing, source: Value) -> Operation:
        op = self.emit(drawing.builder, [source], [source.type])
        return drawing.planned(op, drawing.shape(source), drawing.layout(source))


class ExtractStridedMetadata(OfContainer, of="memref.extract_strided_metadata"):
    producers = (*VIEWS, *_RESHAPES)

    def on(self, drawing: Drawing, source: Value) -> Operation:
        shape, layout = drawing.shape(source), drawing.layout(source)
        planned = (layout.offset, *shape, *layout.strides)
        types = [view_type(source.type, (), Layout((), 0, plain=True)), *[INDEX] * len(planned)]
        op = self.emit(drawing.builder, [source], types)
        drawing.plan.numbers.update(zip(op.results[1:], [n or 0 for n in planned], strict=True))
        return op


class Addresses(
    Generator, of=["memref.distinct_objects", "memref.extract_aligned_pointer_as_index"]
):
    generated = False


class CollapseShape(RegroupOp, of="memref.collapse_shape"):
    producers = _PRODUCERS
    min_rank = 1

    def on(self, drawing: Drawing, source: Value) -> Operation:
        drawn = drawn_collapse(drawing, source)
        old, layout = drawing.shape(source), drawing.layout(source)
        if not all(_is_contiguous(old, layout.strides, group) for group in drawn.groups):
            raise Discard
        stated = _collapsed(_inferred_from(source), type_of(source).shape, drawn.groups)
        op = self.emit(
            drawing.builder, [source], [_exact_type(source, drawn.shape, stated)], drawn.attributes
        )
        return drawing.planned(op, drawn.extents, _collapsed(layout, old, drawn.groups))


def _inferred_from(source: Value) -> Layout:
    layout = stated_layout(source)
    return layout._replace(plain=True) if layout.strides and not layout.written else layout


def _exact_type(source: Value, shape: Shape, layout: Layout) -> MemRefType:
    """The verifier of a reshape wants even the plainest strides spelt out."""
    plain = view_type(source.type, shape, plain_layout(shape))
    return plain if layout.plain else memref_type(shape, plain.element, str(layout), *plain.extras)


def _is_contiguous(shape: Shape, strides: Shape, group: Sequence[int]) -> bool:
    return all(strides[n] == times(strides[n + 1], shape[n + 1]) for n in group[:-1])


def _collapsed(layout: Layout, shape: Shape, groups: Groups) -> Layout:
    """The layout that MLIR infers: a group has the stride of its last extent that is not 1."""
    strides = []
    for group in groups:
        last = max([axis for axis in group if shape[axis] != 1], default=group[0])
        strides.append(
            layout.strides[last] if shape[last] is not None or last == group[0] else None
        )
    return layout._replace(strides=tuple(strides))


def _expanded(layout: Layout, shape: Shape, groups: Groups) -> Layout:
    strides: list[int | None] = []
    for stride, group in zip(layout.strides, groups, strict=True):
        strides += [times(stride, n) for n in plain_layout([shape[n] for n in group]).strides]
    return layout._replace(strides=tuple(strides) or (1,) * len(shape))


class ExpandShape(RegroupOp, of="memref.expand_shape"):
    producers = _PRODUCERS

    def on(self, drawing: Drawing, source: Value) -> Operation:
        drawn = drawn_expansion(drawing, source, self.name)
        stated = _expanded(_inferred_from(source), drawn.shape, drawn.groups)
        type = _exact_type(source, drawn.shape, stated)
        op = self.emit(drawing.builder, [source, drawn.sizes], [type], drawn.attributes)
        actual = _expanded(drawing.layout(source), drawn.extents, drawn.groups)
        return drawing.planned(op, drawn.extents, actual)


class Reshape(OfContainer, of="memref.reshape"):
    weight = 2

    def on(self, drawing: Drawing, source: Value) -> Operation:
        if not stated_layout(source).plain:
            raise Discard
        shape = drawn_factors(drawing, drawing.shape(source))
        listed = drawing.builder.argument(
            memref_type([len(shape)], drawing.draw.pick((INDEX, INDEX, I32)))
        )
        type = view_type(source.type, drawing.blurred(shape), plain_layout(shape))
        return drawing.planned(self.emit(drawing.builder, [source, listed], [type]), shape)


class SubView(OfContainer, of="memref.subview"):
    weight = 8
    producers = ("memref.subview", "memref.cast")

    def on(self, drawing: Drawing, source: Value) -> Operation:
        earlier = made_by(source, self.name)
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
        if None in stated_layout(source).strides and not drawing.builder.accepts(
            self.name, OpForm.ZERO_OFFSET
        ):
            stated = stated._replace(offset=None)
        type = view_type(source.type, cut.shape, stated)
        op = self.emit(drawing.builder, [source, *cut.operands], [type], cut.attributes)
        return drawing.planned(op, cut.extents(drawing), actual)


class ReinterpretCast(OfContainer, of="memref.reinterpret_cast"):
    weight = 6
    producers = VIEWS

    def on(self, drawing: Drawing, source: Value) -> Operation:
        draw = drawing.draw
        shape, layout, rank = drawing.shape(source), drawing.layout(source), type_of(source).rank
        old = [layout.offset or 0, *shape, *(n or 0 for n in layout.strides)]
        kind = draw.below(4)
        if kind == 0:
            # The descriptor is taken apart and put together again, perhaps with one change.
            metadata = ExtractStridedMetadata().on(drawing, source).results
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
        op = self.emit(
            drawing.builder,
            [source, *cut.operands],
            [view_type(source.type, cut.shape, stated)],
            cut.attributes,
        )
        actual = Layout(drawing.numbers(cut.strides), drawing.number(entries[0]))
        return drawing.planned(op, cut.extents(drawing), actual)


class Transpose(OfContainer, of="memref.transpose"):
    producers = ("memref.transpose", "memref.cast")
    min_rank = 2

    def on(self, drawing: Drawing, source: Value) -> Operation:
        old = type_of(source)
        order = drawing.draw.permutation(old.rank)
        stated, actual = (
            Layout(tuple([layout.strides[axis] for axis in order]), layout.offset)
            for layout in (stated_layout(source), drawing.layout(source))
        )
        type = view_type(old, [old.shape[axis] for axis in order], stated)
        map = projection(old.rank, order)
        op = self.emit(drawing.builder, [source], [type], {"permutation": map})
        return drawing.planned(op, [drawing.shape(source)[axis] for axis in order], actual)


class View(Generator, of="memref.view"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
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
            source = add(drawing.builder, "memref.cast", [source], memref_type([None], I8)).result
        given: Operands = [source, drawing.index(shift), drawing.sizes_of(type.shape, shape)]
        return drawing.planned(self.emit(builder, given, [type]), shape)
