"""Ops that give the lanes of one value another shape, order or grouping."""

from collections.abc import Callable
from math import gcd, prod

from foldcheck.dialects import (
    Context,
    Integers,
    attribute,
    element_of,
    operand,
    result,
    same_type,
)
from foldcheck.dialects.runtime.lanes import reshaped
from foldcheck.dialects.vector.base import ScalarOrVector, Vector, VectorOp
from foldcheck.dialects.vector.shapes import (
    UNIT,
    Dims,
    dims_of,
    is_scalable,
    lane_at,
    run_shape,
)
from foldcheck.errors import Unsupported
from foldcheck.ir import Type
from foldcheck.semantics.constraints import width_of
from foldcheck.terms import Datum, Int, Lane, Position, Shaped, any_of
from foldcheck.terms.data import lane_class
from foldcheck.terms.shaped import index, pick


class Move(VectorOp):
    """An op that only rearranges the lanes of one value."""


def broadcasts_to(source: Dims, target: Dims) -> bool:
    pairs = zip(reversed(source), reversed(target), strict=False)
    return len(source) <= len(target) and all(a in (b, UNIT) for a, b in pairs)


class Broadcast(Move, name="vector.broadcast"):
    source, out = operand(ScalarOrVector), result(Vector)

    def is_valid(self) -> bool:
        fits = broadcasts_to(dims_of(self.source), dims_of(self.out))
        return fits and self.has_one_element_type()

    def meaning(self, ctx: Context, source: Datum) -> Shaped:
        dims = dims_of(self.source)

        def lane(at: Position) -> Lane:
            pairs = zip(at[len(at) - len(dims) :], dims, strict=True)
            found: Lane = lane_at(source, [index(0) if dim == UNIT else i for i, dim in pairs])
            return found

        return Shaped(run_shape(ctx, self.out), lane)


class Splat(Move, name="vector.splat"):
    T = same_type(Vector)
    source, out = operand(element_of(T)), result(T)

    def meaning(self, ctx: Context, source: Lane) -> Shaped:
        return Shaped.of(run_shape(ctx, self.out), [source])


class Transpose(Move, name="vector.transpose"):
    source, out = operand(Vector), result(Vector)
    permutation = attribute(Integers)

    def is_valid(self) -> bool:
        dims, order = dims_of(self.source), self.permutation
        return (
            sorted(order) == list(range(len(dims)))
            and dims_of(self.out) == tuple(dims[axis] for axis in order)
            and self.has_one_element_type()
        )

    def meaning(self, ctx: Context, source: Shaped) -> Shaped:
        order = self.permutation
        back = [order.index(axis) for axis in range(len(order))]
        shape = [source.shape[axis] for axis in order]
        return Shaped(shape, lambda at: source.at(tuple([at[axis] for axis in back])))


def lane_count(dims: Dims) -> tuple[int, int]:
    """A factor, and the power of `vscale` that it multiplies."""
    return prod(dim.extent for dim in dims), sum(dim.scalable for dim in dims)


class ShapeCast(Move, name="vector.shape_cast"):
    source, out = operand(Vector), result(Vector)

    def is_valid(self) -> bool:
        counts = [lane_count(dims_of(value)) for value in (self.source, self.out)]
        return counts[0] == counts[1] and self.has_one_element_type()

    def meaning(self, ctx: Context, source: Shaped) -> Shaped:
        shape = run_shape(ctx, self.out)
        ctx.must_fit(shape)
        return reshaped(source, shape)


class BitCast(VectorOp, name="vector.bitcast"):
    source, out = operand(Vector), result(Vector)

    def is_valid(self) -> bool:
        rows = []
        for value in (self.source, self.out):
            *outer, last = dims_of(value) or (UNIT,)
            bits = last.extent * width_of(value.type.element)
            rows.append((len(dims_of(value)), outer, bits))
        scales = [is_scalable(dims_of(value)[-1:]) for value in (self.source, self.out)]
        return rows[0] == rows[1] and scales[0] == scales[1]

    def meaning(self, ctx: Context, source: Shaped) -> Shaped:
        old, new = ctx.width(self.source), ctx.width(self.out)
        if old * width_of(self.out.type.element) != new * width_of(self.source.type.element):
            raise Unsupported("the types of vector.bitcast do not fit this width of index")
        if old != new and ctx.is_big_endian:
            raise Unsupported(
                "the order of the lanes of vector.bitcast is for little-endian targets"
            )
        lane = regrouped(source, old, ctx.scalar_type(self.out.type))
        return Shaped(run_shape(ctx, self.out), lane)


def regrouped(source: Shaped, old: int, element: Type) -> Callable[[Position], Lane]:
    """The bits of each row of `old`-bit lanes, lowest first, as lanes of another type."""
    new = width_of(element)
    width = gcd(old, new)
    taken, held = new // width, old // width

    def piece(at: Position, number: int) -> Int:
        offset = (at[-1] if at else index(0)) * taken + number
        ((bits, poison),) = source.at((*at[:-1], offset // held)[: len(at)]).parts()
        pieces = [Int(bits.extract(n * width, width), poison) for n in range(held)]
        found: Int = pick(offset % held, pieces)  # type: ignore[assignment]
        return found

    def lane(at: Position) -> Lane:
        pieces = [piece(at, number) for number in range(taken)]
        bits = pieces[0].bits
        for higher in pieces[1:]:
            bits = higher.bits.above(bits)
        poison = any_of([piece.poison for piece in pieces])
        return lane_class(element).build(element, lambda _, part: (bits, poison))

    return lane
