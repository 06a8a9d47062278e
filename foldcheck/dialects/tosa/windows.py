"""Pooling, and the windows that convolutions share with it."""

from collections.abc import Sequence
from typing import Any

from foldcheck.dialects import Context, Integers, Kind, attribute, operand
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.tosa import lanes
from foldcheck.dialects.tosa.base import (
    Data,
    Numbers,
    TosaOp,
    is_alike,
    is_number,
    is_real,
    nan_mode,
    only_lane,
)
from foldcheck.dialects.tosa.layout import padded
from foldcheck.dialects.tosa.reductions import combined, number
from foldcheck.ir import Type, TypeAttr
from foldcheck.terms import Int, Lane, Position, Shaped, Term
from foldcheck.terms.floats import Float
from foldcheck.terms.shaped import index, position

Accumulator: Kind[Type] = Kind(
    lambda given: given.value if isinstance(given, TypeAttr) and is_number(given.value) else None
)


class Windows:
    """Those that slide over an image, whose first and last dimensions are batch and channel."""

    def __init__(
        self, op: Any, ctx: Context, image: Shaped, kernel: Position, filler: Lane
    ) -> None:
        count, self.strides = len(kernel), op.stride
        self.dilations = getattr(op, "dilation", (1,) * count)
        lengths = len(image.shape), len(op.pad), len(self.strides), len(self.dilations)
        op.expect(lengths == (count + 2, 2 * count, count, count))
        op.expect(min(op.pad) >= 0 and min(*self.strides, *self.dilations) > 0)
        self.image = padded(ctx, image, (0, 0, *op.pad, 0, 0), filler)
        self.counts: list[Term] = []
        rows = zip(self.image.shape[1:-1], kernel, self.strides, self.dilations, strict=True)
        for extent, size, stride, dilation in rows:
            span = (size - 1) * dilation + 1
            op.insist(ctx, span.ule(extent))
            # Before version 1.0 of the specification, the last stride could leave a remainder.
            self.counts.append((extent - span) // stride + 1)

    def shape(self, channels: Term) -> Position:
        return (self.image.shape[0], *self.counts, channels)

    def lane(self, at: Position, within: Sequence[Term], channel: Term) -> Any:
        """The lane at `within` in the window of the result's position `at`."""
        rows = zip(at[1:-1], self.strides, within, self.dilations, strict=True)
        return self.image.at((at[0], *[i * s + k * d for i, s, k, d in rows], channel))


class Pool(TosaOp):
    reduces = True
    source = operand(Numbers)
    kernel, stride, pad = attribute(Integers), attribute(Integers), attribute(Integers)

    def is_valid(self) -> bool:
        """Each window holds some of the image."""
        if (len(self.kernel), len(self.pad)) != (2, 4):
            return False
        reaches = all(0 <= amount < self.kernel[n // 2] for n, amount in enumerate(self.pad))
        return reaches and is_alike(*self.operation.operands, self.out)


class MaxPool(Pool, name="tosa.max_pool2d"):
    nans = nan_mode()

    def tensor(self, ctx: Context, source: Shaped) -> Shaped:
        least = lanes.identity_of_extreme(self.element, largest=True, nan_mode=self.nans)
        kernel = position(self.kernel)
        windows = Windows(self, ctx, source, kernel, least)

        def lane(ctx: Context, at: Position) -> Any:
            def step(ctx: Context, within: Position, best: Lane) -> Any:
                a = windows.lane(at, within, at[-1])
                return lanes.extreme(ctx, best, a, largest=True, nan_mode=self.nans)

            best = combined(ctx, kernel, self.element, step, least)
            return lanes.from_either_end(ctx, best, largest=True)

        return tabulate(ctx, windows.shape(source.shape[-1]), lane)


class AvgPool(Pool, name="tosa.avg_pool2d"):
    input_zp, output_zp = operand(Data), operand(Data)
    accumulator = attribute(Accumulator, name="acc_type")

    def is_valid(self) -> bool:
        type: Any = self.accumulator
        fits = is_real(type) if is_real(self.element) else type.text == "i32"
        return fits and super().is_valid() and (is_real(type) or self.element.width <= 32)

    def tensor(self, ctx: Context, source: Shaped, *zero_points: Shaped) -> Shaped:
        kernel, type = position(self.kernel), self.accumulator
        windows = Windows(self, ctx, source, kernel, number(0, self.element))
        input_zp, output_zp = map(only_lane, zero_points)

        def lane(ctx: Context, at: Position) -> Any:
            def step(ctx: Context, within: Position, total: Lane) -> Lane:
                a = lanes.resized(ctx, windows.lane(at, within, at[-1]), type)
                return lanes.accumulated(ctx, total, a)

            total = combined(ctx, kernel, type, step, number(0, type))
            count = (self._count(source, at, 0) * self._count(source, at, 1)).trunc(32)
            if isinstance(total, Float):
                divisor = floats.from_integer(ctx, count, type, signed=True)  # type: ignore[arg-type]
                mean = lanes.resized(ctx, floats.div(ctx, total, divisor), self.element)
                return lanes.flushable(ctx, mean)
            mean = _divided(total - count * input_zp.sext(32), count, self.kernel)
            return lanes.clipped(lanes.add(ctx, mean, output_zp.sext(32)), self.element.width)

        return tabulate(ctx, windows.shape(source.shape[-1]), lane)

    def _count(self, source: Shaped, at: Position, axis: int) -> Int:
        """How much of a window is no padding, along one axis."""
        size, (before, after) = self.kernel[axis], self.pad[2 * axis : 2 * axis + 2]
        start, count = Int(at[axis + 1] * self.stride[axis] - before), Int(index(size))
        if before:
            count += start.smin(0)
        return count + (Int(source.shape[axis + 1]) - start - size).smin(0) if after else count


def _divided(total: Int, count: Int, kernel: Sequence[int]) -> Int:
    """By `reciprocal_scale` of the specification. `count` is at most the kernel's size."""
    bits = Int.of(0, 64)
    for place in range((kernel[0] * kernel[1] - 1).bit_length()):
        bits += count.ugt(1 << place).zext(64)
    multiplier, shift = (((1 << 30) + 1) << bits).udiv(count.zext(64)).trunc(32), bits.trunc(8) + 30
    mean = lanes.scaled(total, multiplier, shift, twice=False).trunc(32)
    return mean.poison_if(lanes.is_unscalable(total, multiplier, shift))
