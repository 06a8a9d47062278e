"""Reading and writing a slice of a tensor."""

from foldcheck.dialects import Builder
from foldcheck.dialects.tensor import slices
from foldcheck.dialects.tensor.signatures import type_of
from foldcheck.dialects.tensor.slicing import SliceOp
from foldcheck.ir import Operation, Value, tensor_type
from foldcheck.strategies.dialects.tensor.drawing import Drawing, made_by
from foldcheck.strategies.dialects.tensor.forms import OfContainer
from foldcheck.strategies.dialects.tensor.slicing import Cut, drawn_cut


def _earlier_slice(value: Value) -> SliceOp | None:
    if op := made_by(value, InsertSlice.name):
        return slices.InsertSlice(op)
    return slices.ExtractSlice(op) if (op := made_by(value, ExtractSlice.name)) else None


class ExtractSlice(OfContainer, of="tensor.extract_slice"):
    weight = 6
    producers = ("tensor.insert_slice", "tensor.extract_slice", "tensor.pad")

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing)
        return cls.of(
            drawing, source, drawn_cut(drawing, drawing.shape(source), _earlier_slice(source))
        )

    @classmethod
    def of(cls, drawing: Drawing, source: Value, cut: Cut) -> Operation:
        type = tensor_type(cut.shape, source.type.element)
        op = cls.emit(drawing.builder, [source, *cut.operands], [type], cut.attributes)
        return drawing.planned(op, cut.extents(drawing))


class InsertSlice(OfContainer, of="tensor.insert_slice"):
    weight = 8
    producers = ("tensor.insert_slice",)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        value = cls.drawn_source(drawing)
        if builder.draw.chance(0.35):
            source, (dest, cut) = value, _room_for(drawing, value)
        else:
            dest, cut = value, drawn_cut(drawing, drawing.shape(value), _earlier_slice(value))
            source = _part_for(drawing, dest, cut)
        op = cls.emit(builder, [source, dest, *cut.operands], [dest.type], cut.attributes)
        return drawing.planned(op, drawing.shape(dest))


def _part_for(drawing: Drawing, dest: Value, cut: Cut) -> Value:
    """A source for this slice: at times a slice itself, of `dest` or of one like it."""
    extents = cut.extents(drawing)
    if drawing.draw.chance(0.25):
        whole = drawing.like(dest, drawing.shape(dest)) if drawing.draw.chance(0.3) else dest
        if drawing.draw.chance(0.3):
            cut = cut._replace(offsets=[0] * len(cut.sizes), strides=[1] * len(cut.sizes))
        return ExtractSlice.of(drawing, whole, cut).result
    return drawing.shaped("tensor", cut.shape, extents, dest.type.element)


def _room_for(drawing: Drawing, source: Value) -> tuple[Value, Cut]:
    """A destination, and a slice of it that `source` fills."""
    draw = drawing.draw
    pairs = zip(type_of(source).shape, drawing.shape(source), strict=True)
    sizes = [(drawing.index(n) if stated is None else n, True) for stated, n in pairs]
    while draw.chance(0.25):
        sizes.insert(draw.below(len(sizes) + 1), (1, False))
    offsets = [draw.pick((0, 0, 1, 2)) for _ in sizes]
    strides = [draw.pick((1, 1, 1, 2)) for _ in sizes]
    rows = zip(offsets, sizes, strides, strict=True)
    shape = [o + max(drawing.number(n) - 1, 0) * s + draw.integer(1, 2) for o, (n, _), s in rows]
    kept = [axis for axis, (_, is_kept) in enumerate(sizes) if is_kept]
    cut = Cut(drawing.entries(offsets), [n for n, _ in sizes], drawing.entries(strides), kept)
    return drawing.like(source, tuple(shape)), cut
