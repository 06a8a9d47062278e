"""What the ops that read and write memrefs and tensors share."""

from collections.abc import Sequence

from foldcheck.dialects import Builder, Types
from foldcheck.dialects.vector.shapes import Dim, is_element
from foldcheck.ir import MemRefType, ShapedType, Type, Value, memref_type, tensor_type
from foldcheck.semantics import registry
from foldcheck.semantics.memory.layouts import Layout, plain_layout
from foldcheck.strategies.dialects.vector.drawing import index_below, leaf
from foldcheck.strategies.type_sets import since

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
    if not shape or not since(builder, 16) or not draw.chance(0.3):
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
    if isinstance(type, MemRefType) and since(builder, 16) and draw.chance(0.4):
        return memref_type(shape, type.element, str(Layout((None,) * type.rank, None)))
    return type.with_shape(shape)


def old_base(builder: Builder, wanted: Types, element: Type | None, min_rank: int) -> Value | None:
    """A memref or tensor that the program has, or that an op of their own dialects makes."""
    if builder.draw.chance(0.06):
        names = [
            ("tensor.extract_slice", "memref.subview")[kind == "memref"]
            for kind in wanted.containers
        ]
        ops = [op for op in map(registry.lookup, names) if op and builder.knows(op.name)]
        if ops:
            builder.grow(1, ops)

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
