"""Ops that mix the lanes of two vectors, or part them again."""

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.vector.base import FixedVector, RankedVector
from foldcheck.dialects.vector.elements import POISON_POSITION
from foldcheck.dialects.vector.shapes import Dim, Vectors, dims_of, extents_of, vector_of
from foldcheck.dialects.vector.shuffles import doubled
from foldcheck.ir import IntArrayAttr, Operation
from foldcheck.strategies.dialects.vector.base import VectorOp
from foldcheck.strategies.dialects.vector.drawing import produced
from foldcheck.strategies.type_sets import since

_MAX_EXTENT = 8
_Point = Vectors(max_rank=0)


class Shuffle(VectorOp, of="vector.shuffle"):
    fed_by = "broadcast shuffle from_elements"
    on_constants = 0.25
    rank_zero_since = 16

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw = builder.draw
        is_point = since(builder, cls.rank_zero_since) and draw.chance(0.15)
        first = cls.draw_source(builder, _Point if is_point else FixedVector)
        dims, element = dims_of(first), first.type.element
        other = (Dim(builder.extent()), *dims[1:]) if dims and draw.chance(0.4) else dims
        second = produced(builder, vector_of(other, element), first)
        if draw.chance(0.3):
            first, second = second, first
        mask = cls._draw_mask(builder, *[(extents_of(v) or [1])[0] for v in (first, second)])
        type = vector_of((Dim(len(mask)), *dims[1:]), element)
        return cls.emit(builder, [first, second], [type], {"mask": IntArrayAttr(tuple(mask))})

    @classmethod
    def _draw_mask(cls, builder: Builder, left: int, right: int) -> list[int]:
        """Any rows, or a regular pattern of them, at times with one entry changed."""
        draw, count = builder.draw, left + right
        if not draw.chance(0.5):
            mask = [draw.below(count) for _ in range(builder.extent())]
        else:
            alternating = [n + side * left for n in range(min(left, right)) for side in (0, 1)]
            runs = [range(left), range(left, count), range(count), range(draw.below(count), count)]
            mask = list(draw.pick([*runs, alternating]))[:_MAX_EXTENT]
        if draw.chance(0.3):
            is_poison = since(builder, 22) and draw.chance(0.6)
            mask[draw.below(len(mask))] = POISON_POSITION if is_poison else draw.below(count)
        return mask


class Interleave(VectorOp, of="vector.interleave"):
    weight = 2
    fed_by = "deinterleave broadcast"

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        last = cls.draw_source(builder)
        dims = doubled(dims_of(last))
        if dims[-1].extent > _MAX_EXTENT:
            raise Discard
        pair = [produced(builder, last.type, last), last]
        return cls.emit(
            builder,
            pair[::-1] if builder.draw.chance(0.3) else pair,
            [vector_of(dims, last.type.element)],
        )


class Deinterleave(VectorOp, of="vector.deinterleave"):
    weight = 1
    fed_by = "interleave"

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        source = cls.draw_source(builder, RankedVector)
        *outer, last = dims_of(source)
        if last.extent % 2:
            raise Discard
        type = vector_of([*outer, last._replace(extent=last.extent // 2)], source.type.element)
        return cls.emit(builder, [source], [type, type])
