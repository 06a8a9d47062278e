"""Ops that read or write at a position."""

from collections.abc import Sequence

from foldcheck.dialects import (
    AnyInteger,
    Context,
    Integers,
    attribute,
    element_of,
    operand,
    operands,
    optional_operand,
    result,
    same_type,
)
from foldcheck.dialects.vector.base import FlatVector, ScalarOrVector, Vector, VectorOp
from foldcheck.dialects.vector.shapes import (
    dims_of,
    either,
    extents_of,
    lane_at,
    with_lanes,
)
from foldcheck.ir import (
    DYNAMIC,
    INDEX,
    Value,
)
from foldcheck.reasons import Reading
from foldcheck.terms import FALSE, Datum, Int, Lane, Position, Shaped, Term, any_of
from foldcheck.terms.comparisons import clamped
from foldcheck.terms.shaped import index, inside, same

POISON_POSITION = -1


class Positioned(VectorOp):
    def extracted(self, ctx: Context, source: Shaped, place: Sequence[Int]) -> Datum:
        at, lost = _located(place, source.shape)
        rank, out = len(source.shape), self.operation.result
        part = with_lanes(ctx, out, lambda rest: source.at((*at, *rest)[:rank]))
        return self._lost_if(ctx, part, lost)

    def inserted(self, ctx: Context, part: Datum, dest: Shaped, place: Sequence[Int]) -> Datum:
        at, lost = _located(place, dest.shape)

        def lane(where: Position) -> Lane:
            hit = same(where[: len(at)], at)
            return either(hit, lambda: lane_at(part, where[len(at) :]), lambda: dest.at(where))

        return self._lost_if(ctx, Shaped(dest.shape, lane), lost)

    def _lost_if(self, ctx: Context, value: Datum, lost: Term) -> Datum:
        if lost is not FALSE and (any_value := ctx.contested(Reading.OUT_OF_RANGE)) is not FALSE:
            free: Datum = ctx.any_value(self.operation.result.type)
            return free.merge(lost & any_value, value.poison_if(lost))
        return value.poison_if(lost)


def _located(place: Sequence[Int], shape: Position) -> tuple[Position, Term]:
    """A position inside `shape`, and when `place` is not it."""
    at = [i.bits.sext(max(i.width, 64)) for i in place]
    extents = [extent.zext(i.width) for i, extent in zip(at, shape, strict=False)]
    lost = any_of([~inside(at, extents), *(i.poison for i in place)])
    return tuple(clamped(i, n).zext(64) for i, n in zip(at, extents, strict=True)), lost


class ByList(Positioned):
    """The position has an entry for each leading dimension: a number, or an operand."""

    static_position = attribute(Integers)

    def fits(self, part: Value, whole: Value, dynamic: Sequence[Value]) -> bool:
        place, dims = self.static_position, dims_of(whole)
        # Releases before 22 let a vector of one lane stand for a scalar.
        is_one_lane = len(place) == len(dims) and extents_of(part) == [1]
        return (
            len(place) <= len(dims)
            and (dims_of(part) == dims[len(place) :] or is_one_lane)
            and place.count(DYNAMIC) == len(dynamic)
            and all(
                n == DYNAMIC or POISON_POSITION <= n < dim.extent
                for n, dim in zip(place, dims, strict=False)
            )
            and self.has_one_element_type(part, whole)
        )

    def place(self, dynamic: Sequence[Int]) -> list[Int]:
        given = iter(dynamic)
        return [next(given) if n == DYNAMIC else Int(index(n)) for n in self.static_position]


class Extract(ByList, name="vector.extract"):
    source, dynamic_position = operand(Vector), operands(INDEX)
    out = result(ScalarOrVector)

    def is_valid(self) -> bool:
        return self.fits(self.out, self.source, self.dynamic_position)

    def meaning(self, ctx: Context, source: Shaped, dynamic: list[Int]) -> Datum:
        return self.extracted(ctx, source, self.place(dynamic))


class Insert(ByList, name="vector.insert"):
    T = same_type(Vector)
    part, dest, dynamic_position = operand(ScalarOrVector), operand(T), operands(INDEX)
    out = result(T)

    def is_valid(self) -> bool:
        return self.fits(self.part, self.dest, self.dynamic_position)

    def meaning(self, ctx: Context, part: Datum, dest: Shaped, dynamic: list[Int]) -> Datum:
        if len(self.static_position) == len(dest.shape) and dims_of(self.part):
            part = lane_at(part, [index(0)])
        return self.inserted(ctx, part, dest, self.place(dynamic))


class ByOperand(Positioned):
    """The position is one integer of any width, and a vector of rank 0 has none."""

    T = same_type(FlatVector)


class ExtractElement(ByOperand, name="vector.extractelement"):
    source, position = operand(ByOperand.T), optional_operand(AnyInteger)
    out = result(element_of(ByOperand.T))

    def is_valid(self) -> bool:
        return len(dims_of(self.source)) == (self.position is not None)

    def meaning(self, ctx: Context, source: Shaped, position: Int | None) -> Datum:
        return self.extracted(ctx, source, [] if position is None else [position])


class InsertElement(ByOperand, name="vector.insertelement"):
    part, dest = operand(element_of(ByOperand.T)), operand(ByOperand.T)
    position = optional_operand(AnyInteger)
    out = result(ByOperand.T)

    def is_valid(self) -> bool:
        return len(dims_of(self.dest)) == (self.position is not None)

    def meaning(self, ctx: Context, part: Lane, dest: Shaped, position: Int | None) -> Datum:
        return self.inserted(ctx, part, dest, [] if position is None else [position])
