"""Ops that combine the lanes along one axis."""

from collections.abc import Callable
from typing import Any, ClassVar

from foldcheck.dialects import Context, attribute, integer, operand, result
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.tensor.extents import with_entry
from foldcheck.dialects.tosa import lanes
from foldcheck.dialects.tosa.base import (
    Bools,
    Numbers,
    Signed,
    TosaOp,
    is_alike,
    nan_mode,
)
from foldcheck.ir import FloatType, Type
from foldcheck.reasons import Reading
from foldcheck.semantics.control.reductions import accumulate
from foldcheck.terms import Int, Lane, Position, Shaped
from foldcheck.terms.floats import Float


def number(value: int, type: Any) -> Any:
    return Float.of(value, type) if isinstance(type, FloatType) else Int.of(value, type.width)


def combined(
    ctx: Context, shape: Position, type: Type, step: Callable[..., Lane], first: Lane
) -> Any:
    """`step(ctx, at, total)` at each position, from `first` on."""
    return accumulate(ctx, shape, [type], lambda ctx, at, x: [step(ctx, at, *x)], [first])[0]


class Reduce(TosaOp):
    reduces = True
    source = operand(Numbers)
    axis = attribute(integer())
    identity: ClassVar[int]
    combine: Callable[..., Lane]

    def is_valid(self) -> bool:
        return is_alike(self.source, self.out)

    def first(self) -> Any:
        return number(self.identity, self.element)

    def finished(self, ctx: Context, total: Lane) -> Any:
        return lanes.flushable(ctx, total)

    def tensor(self, ctx: Context, source: Shaped) -> Shaped:
        axis = self.axis
        self.expect(0 <= axis < len(source.shape))

        def lane(ctx: Context, at: Position) -> Any:
            def step(ctx: Context, within: Position, total: Lane) -> Lane:
                return self.combine(ctx, total, source.at(with_entry(at, axis, *within)))

            steps = (source.shape[axis],)
            return self.finished(ctx, combined(ctx, steps, self.element, step, self.first()))

        return tabulate(ctx, with_entry(source.shape, axis, 1), lane)


class ReduceSum(Reduce, name="tosa.reduce_sum"):
    identity = 0
    combine = staticmethod(lanes.accumulated)


class ReduceProduct(Reduce, name="tosa.reduce_product"):
    identity = 1
    combine = staticmethod(lanes.multiplied)


class ReduceAll(Reduce, name="tosa.reduce_all"):
    source = operand(Bools)
    identity = 1

    def combine(self, ctx: Context, a: Int, b: Int) -> Int:
        return a & b


class ReduceAny(Reduce, name="tosa.reduce_any"):
    source = operand(Bools)
    identity = 0

    def combine(self, ctx: Context, a: Int, b: Int) -> Int:
        return a | b


class ReduceExtreme(Reduce):
    nans = nan_mode()
    largest: ClassVar[bool]

    def first(self) -> Lane:
        return lanes.identity_of_extreme(self.element, largest=self.largest, nan_mode=self.nans)

    def combine(self, ctx: Context, a: Lane, b: Lane) -> Any:
        return lanes.extreme(ctx, b, a, largest=self.largest, nan_mode=self.nans)

    def finished(self, ctx: Context, total: Lane) -> Any:
        return lanes.from_either_end(ctx, total, largest=self.largest)


class ReduceMax(ReduceExtreme, name="tosa.reduce_max"):
    largest = True


class ReduceMin(ReduceExtreme, name="tosa.reduce_min"):
    largest = False


class ArgMax(TosaOp, name="tosa.argmax"):
    """The first place of the largest value."""

    reduces = True
    source = operand(Numbers)
    out = result(Signed)
    axis = attribute(integer())
    nans = nan_mode()

    def _exceeds(self, ctx: Context, a: Any, best: Any) -> Any:
        if not isinstance(a, Float):
            return a.sgt(best)
        number = a if self.nans == "IGNORE" else best
        return floats.compare(ctx, "ugt", a, best) & floats.compare(ctx, "ord", number, number)

    def tensor(self, ctx: Context, source: Shaped) -> Shaped:
        axis, width = self.axis, self.element.width
        self.expect(0 <= axis < len(source.shape))
        types: list[Any] = [self.element, self.source.type.element]
        least = lanes.identity_of_extreme(types[1], largest=True, nan_mode=self.nans)

        def lane(ctx: Context, at: Position) -> Any:
            def step(ctx: Context, within: Position, totals: list[Any]) -> list[Any]:
                (place, best), a = totals, source.at((*at[:axis], *within, *at[axis:]))
                wins = self._exceeds(ctx, a, best)
                return [wins.select(Int(within[0].zext(width)), place), wins.select(a, best)]

            steps = (source.shape[axis],)
            place, best = accumulate(ctx, steps, types, step, [Int.of(0, width), least])
            if isinstance(best, Float):
                is_least = floats.compare(ctx, "ole", best, lanes.finite_end(best, largest=True))
                place = place.poison_if(ctx.permitted(Reading.FINITE_IDENTITY) & is_least.bits)
            return place.poison_if(~steps[0].ule(1 << min(width - 1, 63)))

        return tabulate(ctx, source.shape[:axis] + source.shape[axis + 1 :], lane)
