"""Ops that mix the lanes of two vectors, or part them again."""

from foldcheck.dialects import Context, Integers, attribute, operand, result, same_type
from foldcheck.dialects.vector.base import FixedVector, RankedVector, Vector, VectorOp
from foldcheck.dialects.vector.elements import POISON_POSITION
from foldcheck.dialects.vector.shapes import UNIT, Dim, Dims, dims_of, either, run_shape
from foldcheck.ir import Value
from foldcheck.terms import FALSE, TRUE, Int, Lane, Position, Shaped
from foldcheck.terms.shaped import index, pick


class Mix(VectorOp):
    """An op whose lanes come from, or go to, two vectors."""


def _rows(vector: Value) -> int:
    return (dims_of(vector) or (UNIT,))[0].extent


class Shuffle(Mix, name="vector.shuffle"):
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


def doubled(dims: Dims) -> Dims:
    *outer, last = dims or (UNIT,)
    return (*outer, last._replace(extent=2 * last.extent))


class Interleave(Mix, name="vector.interleave"):
    T = same_type(Vector)
    even, odd = operand(T), operand(T)
    out = result(RankedVector)

    def is_valid(self) -> bool:
        return dims_of(self.out) == doubled(dims_of(self.even)) and self.has_one_element_type()

    def meaning(self, ctx: Context, even: Shaped, odd: Shaped) -> Shaped:
        def lane(at: Position) -> Lane:
            half = (*at[:-1], at[-1] // 2)[: len(even.shape)]
            return either((at[-1] % 2).eq(0), lambda: even.at(half), lambda: odd.at(half))

        return Shaped(run_shape(ctx, self.out), lane)


class Deinterleave(Mix, name="vector.deinterleave"):
    T = same_type(RankedVector)
    source = operand(RankedVector)
    even, odd = result(T), result(T)

    def is_valid(self) -> bool:
        return dims_of(self.source) == doubled(dims_of(self.even)) and self.has_one_element_type()

    def meaning(self, ctx: Context, source: Shaped) -> tuple[Shaped, Shaped]:
        def half(start: int) -> Shaped:
            shape = run_shape(ctx, self.even)
            return Shaped(shape, lambda at: source.at((*at[:-1], at[-1] * 2 + start)))

        return half(0), half(1)
