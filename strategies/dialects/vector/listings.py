"""Ops between a vector and the list of its lanes."""

from itertools import product
from math import prod

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.vector.base import FixedVector, Vector
from foldcheck.dialects.vector.shapes import dims_of, extents_of, is_scalable, vector_of
from foldcheck.ir import Operation, Type, Value
from foldcheck.strategies.dialects.vector.base import VectorOp
from foldcheck.strategies.dialects.vector.drawing import draw_factors, leaf
from foldcheck.strategies.dialects.vector.elements import Extract

_MAX_LISTED_LANES = 12


class ToElements(VectorOp, of="vector.to_elements"):
    weight = 3
    fed_by = "from_elements broadcast broadcast"

    @classmethod
    def add(cls, builder: Builder, source: Value) -> Operation:
        count = prod(extents_of(source))
        if count > _MAX_LISTED_LANES:
            raise Discard
        return cls.emit(builder, [source], [source.type.element] * count)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        return cls.add(builder, cls.draw_source(builder, FixedVector))


class FromElements(VectorOp, of="vector.from_elements"):
    weight = 6

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw = builder.draw
        if not draw.chance(0.45):
            return cls._of_scalars(builder, FixedVector.draw(builder))
        source = cls.draw_source(builder, Vector)
        lanes = cls._run_of_lanes(builder, source)
        if draw.chance(0.2):
            lanes = [lanes[n] for n in draw.permutation(len(lanes))]
        if draw.chance(0.1):
            lanes[draw.below(len(lanes))] = leaf(builder, source.type.element)
        type = vector_of(draw_factors(builder, len(lanes)), source.type.element)
        return cls.emit(builder, [lanes], [type])

    @classmethod
    def _run_of_lanes(cls, builder: Builder, source: Value) -> list[Value]:
        """Lanes of `source` that follow each other: all, a row's worth, or some."""
        draw, extents = builder.draw, extents_of(source)
        every = list(product(*map(range, extents)))
        count = draw.pick([len(every), *extents[-1:] * 2, draw.integer(1, len(every))])
        if count > _MAX_LISTED_LANES // 2:
            raise Discard
        start = draw.below(len(every) // count) * count
        if draw.chance(0.25):
            start = draw.integer(0, len(every) - count)
        if not is_scalable(dims_of(source)) and builder.knows(ToElements.name) and draw.chance(0.3):
            return ToElements.add(builder, source).results[start : start + count]
        run = every[start : start + count]
        return [Extract.add(builder, source, len(extents), at).result for at in run]

    @classmethod
    def _of_scalars(cls, builder: Builder, type: Type) -> Operation:
        count = prod(extents_of(type))
        if count > _MAX_LISTED_LANES or is_scalable(dims_of(type)):
            raise Discard
        lanes = [leaf(builder, type.element)]
        repeats = builder.draw.pick((0.1, 0.1, 0.9))
        for _ in range(count - 1):
            is_old = builder.draw.chance(repeats)
            lanes.append(lanes[-1] if is_old else leaf(builder, type.element, lanes[0]))
        return cls.emit(builder, [lanes], [type])

    @classmethod
    def make(cls, builder: Builder, type: Type) -> Value:
        return cls._of_scalars(builder, type).result
