"""Sums of products: `matmul` and the convolutions."""

from collections.abc import Callable
from typing import Any

from foldcheck.dialects import Context, Integers, Kind, attribute, operand, result
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.tosa import lanes
from foldcheck.dialects.tosa.base import Data, Numbers, TosaOp, is_alike, is_signed, only_lane
from foldcheck.dialects.tosa.elementwise import Boolean
from foldcheck.dialects.tosa.reductions import combined, number
from foldcheck.dialects.tosa.windows import Accumulator, Windows
from foldcheck.ir import FloatType, Type
from foldcheck.semantics.constraints import width_of
from foldcheck.terms import Int, Lane, Position, Shaped, Term, all_of
from foldcheck.terms.shaped import index, inside, unflatten

Factors = Callable[[Position, Position], tuple[Lane, Lane]]
"""The two lanes to multiply, for a position of the result and one step of its sum."""


class Product(TosaOp):
    """Its first two operands are multiplied, and its last two are their zero points."""

    reduces = True
    lhs, rhs = operand(Data), operand(Data)
    out = result(Numbers)

    @property
    def sum_type(self) -> Any:
        return self.element

    def is_valid(self) -> bool:
        *_, lhs_zp, rhs_zp = given = self.operation.operands
        types: list[Type] = [self.sum_type, self.element, *[x.type.element for x in given]]
        is_uniform = all(map(is_signed, types)) or all(isinstance(x, FloatType) for x in types)
        fits = all(width_of(x.type.element) <= self.sum_type.width for x in (self.lhs, self.rhs))
        return is_uniform and fits and is_alike(self.lhs, lhs_zp) and is_alike(self.rhs, rhs_zp)

    def zero(self, zero_point: Shaped) -> Any:
        """The lane of the first operand that stands for 0. A float has no other zero point."""
        type = self.lhs.type.element
        return only_lane(zero_point) if is_signed(type) else number(0, type)

    def sums(
        self,
        ctx: Context,
        shapes: tuple[Position, Position],
        factors: Factors,
        zero_points: tuple[Shaped, ...],
        bias: Shaped | None = None,
    ) -> Shaped:
        """`shapes` are those of the result, and of the steps of each sum."""
        (shape, steps), type = shapes, self.sum_type
        zeros = [only_lane(x) for x in zero_points]
        if bias is not None:
            self.expect(len(bias.shape) == 1)
            self.insist(ctx, bias.shape[0].eq(shape[-1]) | bias.shape[0].eq(1))

        starts_with_bias = bias is not None and self.element.width <= type.width and ctx.regroups()

        def centred(ctx: Context, x: Lane, zero: Lane) -> Any:
            wide = lanes.resized(ctx, x, type)
            return wide - zero.sext(type.width) if isinstance(zero, Int) else wide

        def lane(ctx: Context, at: Position) -> Any:
            def step(ctx: Context, within: Position, total: Lane) -> Lane:
                a, b = (
                    centred(ctx, *pair) for pair in zip(factors(at, within), zeros, strict=True)
                )
                return lanes.accumulated(ctx, total, lanes.multiplied(ctx, a, b))

            addend = bias and bias.at((bias.shape[0].eq(1).select(index(0), at[-1]),))
            first = lanes.resized(ctx, addend, type) if starts_with_bias else number(0, type)
            total = lanes.resized(ctx, combined(ctx, steps, type, step, first), self.element)
            if bias and not starts_with_bias:
                total = lanes.accumulated(ctx, total, lanes.resized(ctx, addend, self.element))
            return lanes.flushable(ctx, total)

        return tabulate(ctx, shape, lane)


class MatMul(Product, name="tosa.matmul"):
    lhs_zp, rhs_zp = operand(Data), operand(Data)

    def tensor(self, ctx: Context, a: Shaped, b: Shaped, *zero_points: Shaped) -> Shaped:
        self.expect(len(a.shape) == len(b.shape) == 3)
        self.match(ctx, a.shape[::2], b.shape[:2])

        def factors(at: Position, within: Position) -> tuple[Lane, Lane]:
            return a.at((*at[:2], *within)), b.at((at[0], *within, at[2]))

        return self.sums(ctx, ((*a.shape[:2], b.shape[2]), a.shape[2:]), factors, zero_points)


class Biased(Product):
    bias, lhs_zp, rhs_zp = operand(Numbers), operand(Data), operand(Data)


class FullyConnected(Biased, name="tosa.fully_connected"):
    """Of releases before 21. It is given zero points as the other products are."""

    def tensor(self, ctx: Context, a: Shaped, b: Shaped, bias: Shaped, *zeros: Shaped) -> Shaped:
        self.expect(len(a.shape) == len(b.shape) == 2)
        self.match(ctx, a.shape[1:], b.shape[1:])

        def factors(at: Position, within: Position) -> tuple[Lane, Lane]:
            return a.at((at[0], *within)), b.at((at[1], *within))

        return self.sums(ctx, ((a.shape[0], b.shape[0]), a.shape[1:]), factors, zeros, bias)


class Convolution(Biased):
    stride = attribute(Integers)
    accumulator = attribute(Accumulator, name="acc_type")
    # It only narrows the tolerance.
    local_bound = attribute(Kind(Boolean.read), default=False)

    @property
    def sum_type(self) -> Any:
        return self.accumulator


class Sliding(Convolution):
    """Padding is multiplied like any other zero, as the specification allows."""

    pad, dilation = attribute(Integers), attribute(Integers)


class Conv(Sliding):
    def tensor(
        self, ctx: Context, image: Shaped, weights: Shaped, bias: Shaped, *zeros: Shaped
    ) -> Shaped:
        self.expect(len(weights.shape) == (4 if self.name == "tosa.conv2d" else 5))
        windows = Windows(self, ctx, image, weights.shape[1:-1], self.zero(zeros[0]))
        self.match(ctx, image.shape[-1:], weights.shape[-1:])

        def factors(at: Position, within: Position) -> tuple[Lane, Lane]:
            return windows.lane(at, within[:-1], within[-1]), weights.at((at[-1], *within))

        shapes = windows.shape(weights.shape[0]), weights.shape[1:]
        return self.sums(ctx, shapes, factors, zeros, bias)


class Conv2D(Conv, name="tosa.conv2d"): ...


class Conv3D(Conv, name="tosa.conv3d"): ...


class DepthwiseConv2D(Sliding, name="tosa.depthwise_conv2d"):
    def tensor(
        self, ctx: Context, image: Shaped, weights: Shaped, bias: Shaped, *zeros: Shaped
    ) -> Shaped:
        self.expect(len(weights.shape) == 4)
        kernel, channels = weights.shape[:2], weights.shape[2:]
        windows = Windows(self, ctx, image, kernel, self.zero(zeros[0]))
        self.match(ctx, image.shape[-1:], channels[:1])

        def factors(at: Position, within: Position) -> tuple[Lane, Lane]:
            channel, copy = unflatten(at[-1], channels)
            return windows.lane(at, within, channel), weights.at((*within, channel, copy))

        shapes = windows.shape(channels[0] * channels[1]), kernel
        return self.sums(ctx, shapes, factors, zeros, bias)


class TransposeConv2D(Convolution, name="tosa.transpose_conv2d"):
    out_pad = attribute(Integers)

    def tensor(
        self, ctx: Context, image: Shaped, weights: Shaped, bias: Shaped, *zeros: Shaped
    ) -> Shaped:
        strides, pad, zero = self.stride, self.out_pad, self.zero(zeros[0])
        self.expect([*map(len, (image.shape, weights.shape, strides, pad))] == [4, 4, 2, 4])
        self.expect(min(strides) > 0)
        self.match(ctx, image.shape[-1:], weights.shape[-1:])
        extents: list[Term] = []
        for n, stride in enumerate(strides):
            size, (before, after) = weights.shape[n + 1], pad[2 * n : 2 * n + 2]
            extents.append((image.shape[n + 1] - 1) * stride + size + before + after)
            self.insist(ctx, index(0).slt(size + min(before, after)) & index(0).slt(extents[-1]))

        def factors(at: Position, within: Position) -> tuple[Lane, Lane]:
            spread = [at[n + 1] - pad[2 * n] - within[n] for n in (0, 1)]
            where = [i // stride for i, stride in zip(spread, strides, strict=True)]
            is_hit = all_of([(i % n).eq(0) for i, n in zip(spread, strides, strict=True)])
            is_hit &= inside(where, image.shape[1:3])
            a = image.at((at[0], *where, within[2])).merge(is_hit, zero)
            return a, weights.at((at[-1], *within))

        shapes = (image.shape[0], *extents, weights.shape[0]), weights.shape[1:]
        return self.sums(ctx, shapes, factors, zeros, bias)
