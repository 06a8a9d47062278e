"""Ops that move lanes, and compute none."""

import math
from typing import Any

from foldcheck.dialects import Context, Integers, attribute, integer, operand, operands
from foldcheck.dialects.runtime.lanes import reshaped, tabulate
from foldcheck.dialects.tensor.extents import product, with_entry
from foldcheck.dialects.tensor.joins import concatenated
from foldcheck.dialects.tensor.signatures import is_permutation
from foldcheck.dialects.tosa import lanes
from foldcheck.dialects.tosa.base import (
    Data,
    Shapes,
    Signed,
    TosaOp,
    is_alike,
    listed,
    only_lane,
)
from foldcheck.dialects.tosa.reductions import combined
from foldcheck.semantics.lanes import for_each
from foldcheck.terms import FALSE, Int, Lane, Position, Shaped, Term, all_of
from foldcheck.terms.shaped import coordinate, index, inside, position


class Move(TosaOp):
    def is_valid(self) -> bool:
        given = self.operation.operands
        has_constant_shapes = all(listed(x) is not None for x in given if Shapes.accepts(x.type))
        return bool(given) and has_constant_shapes and is_alike(given[0], self.out)

    def numbers(self, place: int, count: int | None = None) -> tuple[int, ...]:
        """Those of the shape that is this operand."""
        values = listed(self.operation.operands[place]) or ()
        self.expect(count in (None, len(values)))
        return values


class Identity(Move, name="tosa.identity"):
    source = operand(Data)

    def tensor(self, ctx: Context, source: Shaped) -> Shaped:
        return source


class Reshape(Move, name="tosa.reshape"):
    source, shape = operand(Data), operand(Shapes)

    def tensor(self, ctx: Context, source: Shaped, _: Lane) -> Shaped:
        """An extent of -1 is what the others leave."""
        stated, count = self.numbers(1), product(source.shape)
        self.expect(stated.count(-1) <= 1 and all(n > 0 or n == -1 for n in stated))
        rest = abs(math.prod(stated))
        self.insist(ctx, (count % rest).eq(0) if -1 in stated else count.eq(rest))
        return reshaped(source, position([count // rest if n == -1 else n for n in stated]))


class Transpose(Move, name="tosa.transpose"):
    source = operand(Data)
    perms = attribute(Integers)

    def tensor(self, ctx: Context, source: Shaped) -> Shaped:
        perms = self.perms
        self.expect(is_permutation(perms, len(source.shape)))
        order = [perms.index(axis) for axis in range(len(perms))]
        shape = [source.shape[axis] for axis in perms]
        return Shaped(shape, lambda at: source.at(tuple([at[n] for n in order])))


class Reverse(Move, name="tosa.reverse"):
    source = operand(Data)
    axis = attribute(integer())

    def tensor(self, ctx: Context, source: Shaped) -> Shaped:
        axis = self.axis
        self.expect(0 <= axis < len(source.shape))
        last = source.shape[axis] - 1
        return Shaped(source.shape, lambda at: source.at(with_entry(at, axis, last - at[axis])))


class Slice(Move, name="tosa.slice"):
    source, start, size = operand(Data), operand(Shapes), operand(Shapes)

    def tensor(self, ctx: Context, source: Shaped, *_: Lane) -> Shaped:
        """A size of -1 takes the rest."""
        starts, sizes = (self.numbers(place, len(source.shape)) for place in (1, 2))
        self.expect(min(starts, default=0) >= 0 and all(n > 0 or n == -1 for n in sizes))
        rows = list(zip(starts, sizes, source.shape, strict=True))
        self.insist(ctx, all_of([index(start + abs(n)).ule(extent) for start, n, extent in rows]))
        return Shaped(
            [extent - start if n == -1 else n for start, n, extent in rows],
            lambda at: source.at(tuple([i + n for i, n in zip(at, starts, strict=True)])),
        )


class Tile(Move, name="tosa.tile"):
    source, multiples = operand(Data), operand(Shapes)

    def tensor(self, ctx: Context, source: Shaped, _: Lane) -> Shaped:
        rows = list(zip(source.shape, self.numbers(1, len(source.shape)), strict=True))
        self.expect(all(0 < times < 1 << 32 for _, times in rows))
        ctx.must_fit(position([term for row in rows for term in row]))

        def lane(at: Position) -> Any:
            pairs = zip(at, rows, strict=True)
            return source.at(tuple([i % n if times > 1 else i for i, (n, times) in pairs]))

        return Shaped([extent * times for extent, times in rows], lane)


def padded(ctx: Context, source: Shaped, amounts: tuple[int, ...], filler: Lane) -> Shaped:
    """`amounts` has the padding before and after each dimension."""
    if not any(amounts):
        return source
    rows = list(zip(amounts[::2], source.shape, amounts[1::2], strict=True))

    def lane(at: Position) -> Lane:
        where = tuple([i - before for i, (before, _, _) in zip(at, rows, strict=True)])
        is_old = inside(where, source.shape)
        return filler if is_old is FALSE else filler.merge(~is_old, source.at(where))

    return Shaped([ctx.extent_sum(*position(row)) for row in rows], lane)


class Pad(Move, name="tosa.pad"):
    source, padding, filler = operand(Data), operand(Shapes), operand(Data)

    def is_valid(self) -> bool:
        return super().is_valid() and is_alike(self.source, self.filler)

    def tensor(self, ctx: Context, source: Shaped, _: Lane, filler: Shaped) -> Shaped:
        amounts = self.numbers(1, 2 * len(source.shape))
        self.expect(min(amounts, default=0) >= 0)
        return padded(ctx, source, amounts, only_lane(filler))


class Concat(Move, name="tosa.concat"):
    inputs = operands(Data)
    axis = attribute(integer())

    def is_valid(self) -> bool:
        return super().is_valid() and is_alike(*self.inputs)

    def tensor(self, ctx: Context, inputs: list[Shaped]) -> Shaped:
        axis = self.axis
        for part in inputs:
            self.expect(0 <= axis < len(part.shape))
            self.match(ctx, with_entry(part.shape, axis, 1), with_entry(inputs[0].shape, axis, 1))
        return concatenated(ctx, inputs, axis)


def _row(ctx: Context, number: Int, count: Term) -> Term:
    """An index into `count` rows."""
    row = coordinate(number.bits)
    ctx.require(~number.poison & row.ult(count))
    return row


class Gather(Move, name="tosa.gather"):
    source, indices = operand(Data), operand(Signed)

    def tensor(self, ctx: Context, source: Shaped, indices: Shaped) -> Shaped:
        self.expect((len(source.shape), len(indices.shape)) == (3, 2))
        self.match(ctx, source.shape[:1], indices.shape[:1])

        def lane(ctx: Context, at: Position) -> Any:
            return source.at(with_entry(at, 1, _row(ctx, indices.at(at[:2]), source.shape[1])))

        shape = with_entry(source.shape, 1, indices.shape[1])
        return tabulate(ctx, shape, lambda ctx, at: lanes.alone(ctx, lane, at))


class Scatter(Move, name="tosa.scatter"):
    dest, indices, source = operand(Data), operand(Signed), operand(Data)

    def is_valid(self) -> bool:
        return is_alike(self.dest, self.source, self.out)

    def tensor(self, ctx: Context, dest: Shaped, indices: Shaped, source: Shaped) -> Shaped:
        self.expect((len(dest.shape), len(indices.shape)) == (3, 2))
        self.match(ctx, source.shape, (*indices.shape, dest.shape[2]))
        self.match(ctx, dest.shape[:1], indices.shape[:1])

        def check(ctx: Context, at: Position) -> None:
            """No row is written twice."""
            own, other = indices.at(at[:2]), indices.at(at[::2])
            is_outside = own.poison | ~coordinate(own.bits).ult(dest.shape[1])
            ctx.undefined_if(is_outside | (at[1].ne(at[2]) & own.bits.eq(other.bits)))

        def lane(ctx: Context, at: Position) -> Any:
            def step(ctx: Context, within: Position, found: Lane) -> Any:
                lands = coordinate(indices.at((at[0], *within)).bits).eq(at[1])
                return source.at(with_entry(at, 1, *within)).merge(lands, found)

            return combined(ctx, indices.shape[1:], self.element, step, dest.at(at))

        for_each(ctx, (*indices.shape, indices.shape[1]), check)
        return tabulate(ctx, dest.shape, lane)
