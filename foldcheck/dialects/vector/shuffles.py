"""Ops that mix the lanes of two vectors, or part them again."""

from foldcheck.dialects import (
    Builder,
    Context,
    Discard,
    Integers,
    attribute,
    operand,
    result,
    same_type,
)
from foldcheck.dialects.vector.base import FixedVector, RankedVector, Vector, VectorOp
from foldcheck.dialects.vector.drawing import Vectors, produced, since
from foldcheck.dialects.vector.elements import POISON_POSITION
from foldcheck.dialects.vector.shapes import (
    UNIT,
    Dim,
    Dims,
    dims_of,
    either,
    run_shape,
    vector_of,
)
from foldcheck.ir import IntArrayAttr, Operation, Value
from foldcheck.terms import FALSE, TRUE, Int, Lane, Position, Shaped
from foldcheck.terms.shaped import index, pick

_MAX_EXTENT = 8
_Point = Vectors(max_rank=0)


class Mix(VectorOp):
    """An op whose lanes come from, or go to, two vectors."""


def _rows(vector: Value) -> int:
    return (dims_of(vector) or (UNIT,))[0].extent


class Shuffle(Mix, name="vector.shuffle"):
    fed_by = "broadcast shuffle from_elements"
    on_constants = 0.25
    rank_zero_since = 16
    first, second = operand(FixedVector), operand(FixedVector)
    out = result(RankedVector)
    mask = attribute(Integers)

    def is_valid(self) -> bool:
        first, second = dims_of(self.first), dims_of(self.second)
        count = _rows(self.first) + _rows(self.second)
        return (
            len(first) == len(second)
            and dims_of(self.out) == (Dim(len(self.mask)), *first[1:])
            and first[1:] == second[1:]
            and all(POISON_POSITION <= n < count for n in self.mask)
            and self.has_one_element_type()
        )

    def meaning(self, ctx: Context, first: Shaped, second: Shaped) -> Shaped:
        table = [Int(index(max(n, 0)), TRUE if n < 0 else FALSE) for n in self.mask]
        count, rank = _rows(self.first), len(first.shape)

        def lane(at: Position) -> Lane:
            ((row, poison),) = pick(at[0], table).parts()
            return either(
                row.ult(count),
                lambda: first.at((row, *at[1:])[:rank]),
                lambda: second.at((row - count, *at[1:])[:rank]),
            ).poison_if(poison)

        return Shaped(run_shape(ctx, self.out), lane)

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
        mask = cls._draw_mask(builder, _rows(first), _rows(second))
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


def _doubled(dims: Dims) -> Dims:
    *outer, last = dims or (UNIT,)
    return (*outer, last._replace(extent=2 * last.extent))


class Interleave(Mix, name="vector.interleave"):
    weight = 2
    fed_by = "deinterleave broadcast"
    T = same_type(Vector)
    even, odd = operand(T), operand(T)
    out = result(RankedVector)

    def is_valid(self) -> bool:
        return dims_of(self.out) == _doubled(dims_of(self.even)) and self.has_one_element_type()

    def meaning(self, ctx: Context, even: Shaped, odd: Shaped) -> Shaped:
        def lane(at: Position) -> Lane:
            half = (*at[:-1], at[-1] // 2)[: len(even.shape)]
            return either((at[-1] % 2).eq(0), lambda: even.at(half), lambda: odd.at(half))

        return Shaped(run_shape(ctx, self.out), lane)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        last = cls.draw_source(builder)
        dims = _doubled(dims_of(last))
        if dims[-1].extent > _MAX_EXTENT:
            raise Discard
        pair = [produced(builder, last.type, last), last]
        return cls.emit(
            builder,
            pair[::-1] if builder.draw.chance(0.3) else pair,
            [vector_of(dims, last.type.element)],
        )


class Deinterleave(Mix, name="vector.deinterleave"):
    weight = 1
    fed_by = "interleave"
    T = same_type(RankedVector)
    source = operand(RankedVector)
    even, odd = result(T), result(T)

    def is_valid(self) -> bool:
        return dims_of(self.source) == _doubled(dims_of(self.even)) and self.has_one_element_type()

    def meaning(self, ctx: Context, source: Shaped) -> tuple[Shaped, Shaped]:
        def half(start: int) -> Shaped:
            shape = run_shape(ctx, self.even)
            return Shaped(shape, lambda at: source.at((*at[:-1], at[-1] * 2 + start)))

        return half(0), half(1)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        source = cls.draw_source(builder, RankedVector)
        *outer, last = dims_of(source)
        if last.extent % 2:
            raise Discard
        type = vector_of([*outer, last._replace(extent=last.extent // 2)], source.type.element)
        return cls.emit(builder, [source], [type, type])
