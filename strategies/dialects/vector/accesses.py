"""Loads and stores: plain, masked and packed."""

from collections.abc import Sequence
from typing import ClassVar

from foldcheck.dialects import Builder
from foldcheck.dialects.vector import accesses
from foldcheck.dialects.vector.base import RankedVector, Vector
from foldcheck.dialects.vector.shapes import Dim, Vectors, dims_of
from foldcheck.dialects.vector.storage import Bases, MemRefs, has_unit_stride, type_of
from foldcheck.ir import Operation, ShapedType, Type, Value
from foldcheck.strategies.dialects.vector.base import VectorOp
from foldcheck.strategies.dialects.vector.drawing import mask_of
from foldcheck.strategies.dialects.vector.storage import draw_base, draw_start, old_base
from foldcheck.strategies.type_sets import since


class Access(VectorOp):
    @classmethod
    def draw_site(
        cls, builder: Builder, type: Type, sizes: Sequence[Dim], tensors: float = 0.0
    ) -> list[Value | Sequence[Value]]:
        """A base with room for `sizes`, and indices into it."""
        draw, any_stride = builder.draw, not issubclass(cls.op, accesses.Plain)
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

    @classmethod
    def draw_vector(cls, builder: Builder, wanted: Vectors) -> Value:
        """Only the newest release takes any rank on all of these ops."""
        is_row = not since(builder, 22) or not builder.draw.chance(0.3)
        return cls.draw_source(
            builder, Vectors(min_rank=1, max_rank=1, static=wanted.static) if is_row else wanted
        )


def _has_room(type: ShapedType, sizes: Sequence[Dim], any_stride: bool) -> bool:
    pairs = zip(reversed(type.shape), reversed(sizes), strict=False)
    return all(n is None or n >= size.extent for n, size in pairs) and (
        any_stride or has_unit_stride(type)
    )


class Load(Access, of="vector.load"):
    weight = 2

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        type = (Vector if since(builder, 19) else RankedVector).draw(builder)
        return cls.emit(builder, cls.draw_site(builder, type, dims_of(type)), [type])


class Store(Access, of="vector.store"):
    weight = 2
    rank_zero_since = 19

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        vector = cls.draw_source(builder)
        return cls.emit(
            builder, [vector, *cls.draw_site(builder, vector.type, dims_of(vector))], []
        )


class Masked(Access):
    op: ClassVar[type[accesses.Masked]]

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        vector = cls.draw_vector(builder, cls.op.vectors)
        site = cls.draw_site(builder, vector.type, dims_of(vector))
        types = [vector.type] * len(cls.op.result_fields)
        return cls.emit(builder, [*site, mask_of(builder, dims_of(vector)), vector], types)


class MaskedLoad(Masked, of="vector.maskedload"):
    weight = 2


class MaskedStore(Masked, of="vector.maskedstore"):
    weight = 2


class ExpandLoad(Masked, of="vector.expandload"):
    weight = 2


class CompressStore(Masked, of="vector.compressstore"):
    weight = 2
