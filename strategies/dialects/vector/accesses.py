"""Loads and stores: plain, masked, packed and indexed."""

from collections.abc import Sequence
from math import prod
from typing import Any

from foldcheck.dialects import Builder, Types
from foldcheck.dialects.vector import accesses
from foldcheck.dialects.vector.base import RankedVector, Vector
from foldcheck.dialects.vector.shapes import (
    Dim,
    Vectors,
    dims_of,
    extents_of,
    is_element,
    is_scalable,
    vector_of,
)
from foldcheck.dialects.vector.storage import Bases, MemRefs, has_unit_stride, type_of
from foldcheck.ir import (
    I32,
    INDEX,
    MemRefType,
    Operation,
    ShapedType,
    TensorType,
    Type,
    Value,
    dense_attr,
    memref_type,
    tensor_type,
)
from foldcheck.protocol.forms import OpForm
from foldcheck.semantics.constraints import is_integer, width_of
from foldcheck.semantics.memory.layouts import Layout, plain_layout
from foldcheck.strategies.dialects.vector.base import VectorOp, mask_of, produced
from foldcheck.strategies.dialects.vector.masks import Draft, Maskable, Step
from foldcheck.strategies.operands.parts import grow_one_of
from foldcheck.strategies.operands.values import index_below, leaf

_UNKNOWN_EXTENT = 4
"""What a generator takes a dynamic extent to be."""


def draw_base(
    builder: Builder, sizes: Sequence[Dim], element: Type, tensors: float, any_stride: bool = True
) -> Value:
    """A new memref, or by the chance `tensors` a tensor, that mostly has room for `sizes`."""
    draw = builder.draw
    shape: list[int | None] = [
        draw.pick((n, n, n, n, 2 * n, 2 * n, n + 1, n + 2, n + 3, None, None)) for n, _ in sizes
    ]
    if any(size.scalable for size in sizes) and draw.chance(0.3):
        shape = [None if size.scalable else n for n, size in zip(shape, sizes, strict=True)]
    is_tensor = draw.chance(tensors)
    type: ShapedType = tensor_type(shape, element)
    if not is_tensor:
        type = memref_type(shape, element, *_draw_layout(builder, shape, any_stride))
    cast = f"{type.keyword}.cast"
    if not shape or not draw.chance(0.15 if any_stride else 0.6) or not builder.knows(cast):
        return leaf(builder, type) if is_tensor and draw.chance(0.2) else builder.argument(type)
    return builder.emit(cast, [builder.argument(_cast_from(builder, type))], [type]).result


def _draw_layout(builder: Builder, shape: Sequence[int | None], any_stride: bool) -> list[str]:
    draw = builder.draw
    if (
        not shape
        or not builder.accepts("memref.cast", OpForm.STRIDED_LAYOUT)
        or not draw.chance(0.3)
    ):
        return []
    last = draw.pick((1, 2, 2, None)) if any_stride else 1
    gap = draw.below(2)
    strides = plain_layout([n and n + gap for n in shape] + [last]).strides[:-1]
    return [str(Layout(strides, draw.pick((0, 0, 1, None))))]


def _cast_from(builder: Builder, type: ShapedType) -> ShapedType:
    """A type that says more than `type`, or less."""
    draw = builder.draw
    shape = [
        n if not draw.chance(0.6) else None if n else draw.pick((_UNKNOWN_EXTENT, 2, 8))
        for n in type.shape
    ]
    if (
        isinstance(type, MemRefType)
        and builder.accepts("memref.cast", OpForm.STRIDED_LAYOUT)
        and draw.chance(0.4)
    ):
        return memref_type(shape, type.element, str(Layout((None,) * type.rank, None)))
    return type.with_shape(shape)


def old_base(builder: Builder, wanted: Types, element: Type | None, min_rank: int) -> Value | None:
    """A memref or tensor that the program has, or that an op of their own dialects makes."""
    if builder.draw.chance(0.06):
        slices = {"tensor": "tensor.extract_slice", "memref": "memref.subview"}
        grow_one_of(builder, [slices[kind] for kind in wanted.containers])

    def fits(value: Value) -> bool:
        type = value.type
        return (
            isinstance(type, ShapedType)
            and wanted.accepts(type)
            and is_element(type.element)
            and element in (None, type.element)
            and type.rank >= min_rank
            and 0 not in type.shape
        )

    return builder.existing(fits)


def draw_start(builder: Builder, extent: int | None, size: int, odd: float) -> Value:
    """An index from which `size` elements mostly lie inside."""
    return index_below(builder, (extent or max(_UNKNOWN_EXTENT, size)) - size + 1, odd)


def room_in(builder: Builder, extent: int | None) -> Dim:
    """A vector's dimension that fits in this extent."""
    if extent is None:
        return Dim(builder.extent())
    return Dim(
        builder.draw.integer(1, min(extent, 4))
        if builder.draw.chance(0.5) or extent > 4
        else extent
    )


class Access(VectorOp):
    def draw_site(
        self, builder: Builder, type: Type, sizes: Sequence[Dim], tensors: float = 0.0
    ) -> list[Value | Sequence[Value]]:
        """A base with room for `sizes`, and indices into it."""
        draw, any_stride = builder.draw, not issubclass(self.op, accesses.Plain)
        any_stride &= builder.accepts(self.name, OpForm.ANY_STRIDE)
        base = old_base(builder, Bases if tensors else MemRefs, type.element, len(sizes))
        if base is None or draw.chance(0.2) or not _has_room(type_of(base), sizes, any_stride):
            outer = [Dim(builder.extent()) for _ in range(draw.pick((0, 0, 1)))]
            base = draw_base(builder, [*outer, *sizes], type.element, tensors, any_stride)
        shape = type_of(base).shape
        extents = [1] * (len(shape) - len(sizes)) + [size.extent for size in sizes]
        return [
            base,
            [draw_start(builder, *pair, odd=0.01) for pair in zip(shape, extents, strict=True)],
        ]

    def draw_vector(self, builder: Builder, wanted: Vectors) -> Value:
        is_row = not builder.accepts(self.name, OpForm.ANY_RANK) or not builder.draw.chance(0.3)
        return self.draw_source(
            builder, Vectors(min_rank=1, max_rank=1, static=wanted.static) if is_row else wanted
        )


def _has_room(type: ShapedType, sizes: Sequence[Dim], any_stride: bool) -> bool:
    pairs = zip(reversed(type.shape), reversed(sizes), strict=False)
    return all(n is None or n >= size.extent for n, size in pairs) and (
        any_stride or has_unit_stride(type)
    )


class Load(Access, of="vector.load"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        type = (Vector if builder.accepts(self.name, OpForm.RANK_ZERO) else RankedVector).draw(
            builder
        )
        return self.emit(builder, self.draw_site(builder, type, dims_of(type)), [type])


class Store(Access, of="vector.store"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        vector = self.draw_source(builder)
        return self.emit(
            builder, [vector, *self.draw_site(builder, vector.type, dims_of(vector))], []
        )


class Masked(Access):
    op: type[accesses.Masked]

    def generate(self, builder: Builder) -> Operation:
        vector = self.draw_vector(builder, self.op.vectors)
        site = self.draw_site(builder, vector.type, dims_of(vector))
        types = [vector.type] * len(self.op.result_fields)
        return self.emit(builder, [*site, mask_of(builder, dims_of(vector)), vector], types)


class MaskedLoad(Masked, of="vector.maskedload"):
    weight = 2


class MaskedStore(Masked, of="vector.maskedstore"):
    weight = 2


class ExpandLoad(Masked, of="vector.expandload"):
    weight = 2


class CompressStore(Masked, of="vector.compressstore"):
    weight = 2


class Indexed(Access):
    def instance(self, builder: Builder, *parts: Any, **named: Any) -> Operation:
        op = super().instance(builder, *parts, **named)
        on_tensor = isinstance(op.operands[0].type, TensorType)
        if on_tensor and not builder.accepts(self.name, OpForm.ALIGNED_TENSOR):
            op.attributes = {key: x for key, x in op.attributes.items() if key != "alignment"}
        return op

    def draw_operands(self, builder: Builder) -> tuple[list[Value | Sequence[Value]], Value, Value]:
        """All the operands, then the base and the vector among them."""
        vector = self.draw_vector(builder, RankedVector)
        dims, count = dims_of(vector), prod(extents_of(vector))
        tensors = 0.25 if builder.accepts(self.name, OpForm.TENSOR_BASE) else 0.0
        base, indices = self.draw_site(builder, vector.type, [Dim(count)], tensors)
        assert isinstance(base, Value)
        offsets = self._draw_offsets(builder, vector, count)
        return [base, indices, offsets, mask_of(builder, dims), vector], base, vector

    def _draw_offsets(self, builder: Builder, vector: Value, count: int) -> Value:
        draw, dims = builder.draw, dims_of(vector)
        element = builder.element(is_integer) if draw.chance(0.25) else draw.pick((I32, INDEX))
        kind, type = draw.below(8), vector_of(dims, element)
        if kind == 7 and len(dims) == 1 and builder.knows(Step.name):
            return Step().emit(builder, [], [vector_of(dims, INDEX)]).result
        if kind >= 5 or is_scalable(dims):
            return produced(builder, type) if draw.chance(0.2) else builder.argument(type)
        start = draw.pick((0, 0, 0, 1, -1))
        order = draw.permutation(count) if kind >= 3 else range(start, start + count)
        return builder.constant(type, dense_attr([n % 2 ** width_of(element) for n in order], type))


class Gather(Indexed, Maskable, of="vector.gather"):
    weight = 2

    def draft(self, builder: Builder, masked: bool) -> Draft:
        given, _, vector = self.draw_operands(builder)
        return Draft(given, [vector.type], {}, dims_of(vector))


class Scatter(Indexed, of="vector.scatter"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        given, base, _ = self.draw_operands(builder)
        return self.emit(builder, given, [base.type] * isinstance(base.type, TensorType))
