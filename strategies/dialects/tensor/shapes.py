"""Casts, reshapes and slices of tensors."""

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.tensor import slices
from foldcheck.dialects.tensor.casts import bit_width
from foldcheck.dialects.tensor.signatures import Tensors, type_of
from foldcheck.dialects.tensor.slicing import SliceOp
from foldcheck.ir import I32, INDEX, Operation, Value, dense_attr, tensor_type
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
from foldcheck.strategies.operands.parts import add, as_wide_as, made_by
from foldcheck.strategies.operands.shaped import Drawing, Extents

_RESIZING = ("extract_slice", "expand_shape", "collapse_shape", "reshape", "pad", "generate")
_PRODUCERS = ("tensor.expand_shape", "tensor.collapse_shape")


class Dim(DimOp, of="tensor.dim"):
    producers = tuple(f"tensor.{name}" for name in (*_RESIZING, "concat", "empty"))


class Cast(CastOp, of="tensor.cast"):
    producers = ("tensor.cast", "tensor.extract_slice", "tensor.pad", "tensor.empty")


class Bitcast(Generator, of="tensor.bitcast"):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = drawing.source(Tensors, self.name)
        if not bit_width(source.type.element):
            raise Discard
        element = as_wide_as(builder, source.type.element, lambda new: bit_width(new) > 0)
        op = self.emit(builder, [source], [source.type.with_element(element)])
        return drawing.planned(op, drawing.shape(source))


class CollapseShape(RegroupOp, of="tensor.collapse_shape"):
    producers = (*_PRODUCERS, "tensor.expand_shape")
    min_rank = 1

    def on(self, drawing: Drawing, source: Value) -> Operation:
        drawn = drawn_collapse(drawing, source)
        type = tensor_type(drawn.shape, source.type.element)
        return drawing.planned(
            self.emit(drawing.builder, [source], [type], drawn.attributes), drawn.extents
        )


class ExpandShape(RegroupOp, of="tensor.expand_shape"):
    producers = (*_PRODUCERS, "tensor.collapse_shape")

    def on(self, drawing: Drawing, source: Value) -> Operation:
        drawn = drawn_expansion(drawing, source, self.name)
        type = tensor_type(drawn.shape, source.type.element)
        op = self.emit(drawing.builder, [source, drawn.sizes], [type], drawn.attributes)
        return drawing.planned(op, drawn.extents)


class Reshape(OfContainer, of="tensor.reshape"):
    producers = ("tensor.reshape",)

    def on(self, drawing: Drawing, source: Value) -> Operation:
        old = drawing.shape(source)
        if drawing.draw.chance(0.3) and old:
            # Its own extents, in their order or in another.
            order = drawing.draw.permutation(len(old))
            shape = tuple([old[axis] for axis in order])
            sizes = [drawing.dim(source, axis) for axis in order]
            listed = add(
                drawing.builder, "tensor.from_elements", sizes, tensor_type([len(old)], INDEX)
            ).result
        else:
            shape = drawn_factors(drawing, old)
            listed = _listed(drawing, shape)
        stated = type_of(source).shape if shape == old else drawing.blurred(shape)
        if len(stated) == len(old) and drawing.draw.chance(0.3):
            stated = (None,) * len(old)
        op = self.emit(
            drawing.builder, [source, listed], [tensor_type(stated, source.type.element)]
        )
        return drawing.planned(op, shape)


def _listed(drawing: Drawing, shape: Extents) -> Value:
    kind = drawing.draw.pick((0, 0, 1, 2, 2, 2))
    type = tensor_type([len(shape)], drawing.draw.pick((INDEX, I32)) if kind < 2 else INDEX)
    if kind == 0:
        return drawing.builder.constant(type, dense_attr(shape, type))
    if kind == 1:
        return drawing.builder.argument(type)
    return add(
        drawing.builder, "tensor.from_elements", [drawing.index(n) for n in shape], type
    ).result


def _earlier_slice(value: Value) -> SliceOp | None:
    if op := made_by(value, InsertSlice.name):
        return slices.InsertSlice(op)
    return slices.ExtractSlice(op) if (op := made_by(value, ExtractSlice.name)) else None


class ExtractSlice(OfContainer, of="tensor.extract_slice"):
    weight = 6
    producers = ("tensor.insert_slice", "tensor.extract_slice", "tensor.pad")

    def on(self, drawing: Drawing, source: Value) -> Operation:
        return self.of(
            drawing, source, drawn_cut(drawing, drawing.shape(source), _earlier_slice(source))
        )

    def of(self, drawing: Drawing, source: Value, cut: Cut) -> Operation:
        type = tensor_type(cut.shape, source.type.element)
        op = self.emit(drawing.builder, [source, *cut.operands], [type], cut.attributes)
        return drawing.planned(op, cut.extents(drawing))


class InsertSlice(OfContainer, of="tensor.insert_slice"):
    weight = 8
    producers = ("tensor.insert_slice",)

    def on(self, drawing: Drawing, source: Value) -> Operation:
        if drawing.draw.chance(0.35):
            source, (dest, cut) = source, _room_for(drawing, source)
        else:
            dest, cut = source, drawn_cut(drawing, drawing.shape(source), _earlier_slice(source))
            source = _part_for(drawing, dest, cut)
        op = self.emit(drawing.builder, [source, dest, *cut.operands], [dest.type], cut.attributes)
        return drawing.planned(op, drawing.shape(dest))


def _part_for(drawing: Drawing, dest: Value, cut: Cut) -> Value:
    """A source for this slice: at times a slice itself, of `dest` or of one like it."""
    extents = cut.extents(drawing)
    if drawing.draw.chance(0.25):
        whole = drawing.like(dest, drawing.shape(dest)) if drawing.draw.chance(0.3) else dest
        if drawing.draw.chance(0.3):
            cut = cut._replace(offsets=[0] * len(cut.sizes), strides=[1] * len(cut.sizes))
        return ExtractSlice().of(drawing, whole, cut).result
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
