"""Ops that compute each lane from the same lane of their operands, which may be broadcast."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from foldcheck.dialects import AnyAttribute, Context, Kind, attribute, enum, operand, result
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.arith.divisions import signed_quotient
from foldcheck.dialects.arith.integers import difference_wraps
from foldcheck.dialects.math.integers import CountLeadingZeros
from foldcheck.dialects.math.library_lanes import call
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.tosa import lanes
from foldcheck.dialects.tosa.base import (
    Bits,
    Bools,
    Data,
    Numbers,
    Reals,
    Signed,
    TosaOp,
    is_alike,
    is_real,
    is_unsigned,
    nan_mode,
    only_lane,
)
from foldcheck.ir import I1, FloatAttr, IntegerAttr, integer_attr
from foldcheck.reasons import Reading
from foldcheck.terms import Int, Lane, Position, Shaped, Term, float_terms
from foldcheck.terms.floats import Float
from foldcheck.terms.shaped import index

Boolean: Kind[bool] = enum({integer_attr(0, I1): False, integer_attr(1, I1): True})


class Elementwise(TosaOp):
    """`lane(ctx, *lanes)` gives one lane. The last `parameters` operands have a single lane."""

    lane: Callable[..., Lane]
    parameters: ClassVar[int] = 0
    rounds: ClassVar[bool] = True
    """Whether it computes a float, and does not only pass one on."""

    def is_valid(self) -> bool:
        return is_alike(*self.operation.operands, self.out)

    def tensor(self, ctx: Context, *operands: Shaped) -> Shaped:
        count = len(operands) - self.parameters
        inputs, fixed = operands[:count], [only_lane(x) for x in operands[count:]]
        # Old releases take operands of a lower rank, and align the last dimensions.
        rank = max(len(x.shape) for x in inputs)
        shapes = [(index(1),) * (rank - len(x.shape)) + x.shape for x in inputs]
        shape = tuple([self._broadcast(ctx, extents) for extents in zip(*shapes, strict=True)])

        def lane(ctx: Context, at: Position) -> Lane:
            given = [x.at(_within(x.shape, shape, at)) for x in inputs]
            if not self.rounds:
                return lanes.alone(ctx, self.lane, *given, *fixed)
            given = [_or_flushed(ctx, x) for x in given]
            found: Lane = lanes.flushable(ctx, lanes.alone(ctx, self.lane, *given, *fixed))
            return found

        return tabulate(ctx, shape, lane)

    def _broadcast(self, ctx: Context, extents: Sequence[Term]) -> Term:
        whole, *others = sorted(extents, key=lambda n: (n.known == 1, n.known is None))
        for extent in others:
            self.insist(ctx, extent.eq(whole) | extent.eq(1) | whole.eq(1))
            if extent.known is None:
                ctx.undefined_for_a_witness_if(extent.ne(whole), Reading.STATIC_BROADCAST)
            whole = whole if extent.known == 1 else whole.eq(1).select(extent, whole)
        return whole


def _within(own: Position, shape: Position, at: Position) -> Position:
    rows = zip(own, shape[len(shape) - len(own) :], at[len(shape) - len(own) :], strict=True)
    return tuple([i if n is whole else n.eq(1).select(index(0), i) for n, whole, i in rows])


def _or_flushed(ctx: Context, x: Lane) -> Lane:
    """An operand's zero keeps its sign."""
    if not isinstance(x, Float):
        return x
    loose = lanes.flushable(ctx, x)
    return x if loose is x else x.merge(x.is_zero, loose)


class Binary(Elementwise):
    lhs, rhs = operand(Numbers), operand(Numbers)


class Add(Binary, name="tosa.add"):
    def lane(self, ctx: Context, a: Lane, b: Lane) -> Any:
        return lanes.add(ctx, a, b)


class Sub(Binary, name="tosa.sub"):
    def lane(self, ctx: Context, a: Any, b: Any) -> Lane:
        if isinstance(a, Float):
            return floats.sub(ctx, a, b)
        difference: Int = a - b
        return difference.poison_if(difference_wraps(a, b).bits)


class Mul(Binary, name="tosa.mul"):
    shift = operand(Signed)
    parameters = 1

    def is_valid(self) -> bool:
        old: Any = self.lhs.type.element
        widens = not (is_real(old) or is_real(self.element)) and old.width < self.element.width
        return is_alike(self.lhs, self.rhs) and (old is self.element or widens)

    def lane(self, ctx: Context, a: Any, b: Any, shift: Int) -> Lane:
        if isinstance(a, Float):
            return floats.mul(ctx, a, b).poison_if(shift.ne(0))
        product: Int = a.sext(self.element.width) * b.sext(self.element.width)
        if shift.bits.known == 0 or a.width != 32:
            return product.poison_if(shift.ne(0))
        rounded = lanes.fitted(lanes.scaled(a, b, shift, twice=False), 32)
        return shift.eq(0).select(product, rounded.sext(product.width))


class Extreme(Binary):
    nans = nan_mode()

    def lane(self, ctx: Context, a: Lane, b: Lane) -> Any:
        return lanes.extreme(ctx, a, b, largest=self.name == "tosa.maximum", nan_mode=self.nans)


class Maximum(Extreme, name="tosa.maximum"): ...


class Minimum(Extreme, name="tosa.minimum"): ...


class Pow(Elementwise, name="tosa.pow"):
    can_prove = False
    lhs, rhs = operand(Reals), operand(Reals)

    def lane(self, ctx: Context, a: Float, b: Float) -> Float:
        return call(ctx, "pow", (a, b))


class SignedBinary(Elementwise):
    lhs, rhs = operand(Signed), operand(Signed)


class IntDiv(SignedBinary, name="tosa.intdiv"):
    def lane(self, ctx: Context, a: Int, b: Int) -> Int:
        return signed_quotient(ctx, a, b)


class ArithmeticRightShift(SignedBinary, name="tosa.arithmetic_right_shift"):
    round = attribute(Boolean)

    def lane(self, ctx: Context, a: Int, b: Int) -> Int:
        result = a.ashr(b)
        if self.round:
            result += (b.ne(0) & a.ashr(b - 1).trunc(1)).zext(a.width)
        return result.poison_if(b.uge(a.width))


class LogicalLeftShift(SignedBinary, name="tosa.logical_left_shift"):
    def lane(self, ctx: Context, a: Int, b: Int) -> Int:
        return (a << b).poison_if(b.uge(a.width))


class LogicalRightShift(SignedBinary, name="tosa.logical_right_shift"):
    def lane(self, ctx: Context, a: Int, b: Int) -> Int:
        return (a >> b).poison_if(b.uge(a.width))


class Bitwise(Elementwise):
    lhs, rhs = operand(Bits), operand(Bits)

    def lane(self, ctx: Context, a: Int, b: Int) -> Int:
        return {"and": a & b, "or": a | b, "xor": a ^ b}[self.name.rpartition("_")[2]]


class BitwiseAnd(Bitwise, name="tosa.bitwise_and"): ...


class BitwiseOr(Bitwise, name="tosa.bitwise_or"): ...


class BitwiseXor(Bitwise, name="tosa.bitwise_xor"): ...


class Logical(Bitwise):
    lhs, rhs = operand(Bools), operand(Bools)


class LogicalAnd(Logical, name="tosa.logical_and"): ...


class LogicalOr(Logical, name="tosa.logical_or"): ...


class LogicalXor(Logical, name="tosa.logical_xor"): ...


class Comparison(Binary):
    out = result(Bools)
    predicates: ClassVar[tuple[str, str]]
    """For integers, and for floats."""

    def is_valid(self) -> bool:
        return is_alike(self.lhs, self.rhs)

    def lane(self, ctx: Context, a: Lane, b: Any) -> Any:
        if isinstance(a, Float):
            return floats.compare(ctx, self.predicates[1], a, b)
        return getattr(a, self.predicates[0])(b)


class Equal(Comparison, name="tosa.equal"):
    lhs, rhs = operand(Data), operand(Data)
    predicates = "eq", "oeq"


class Greater(Comparison, name="tosa.greater"):
    predicates = "sgt", "ogt"


class GreaterEqual(Comparison, name="tosa.greater_equal"):
    predicates = "sge", "oge"


class Select(Elementwise, name="tosa.select"):
    condition, chosen, other = operand(Bools), operand(Data), operand(Data)
    rounds = False

    def is_valid(self) -> bool:
        return is_alike(self.chosen, self.other, self.out)

    def lane(self, ctx: Context, condition: Int, a: Lane, b: Lane) -> Lane:
        return condition.select(a, b)


class Abs(Elementwise, name="tosa.abs"):
    source = operand(Numbers)

    def lane(self, ctx: Context, a: Int | Float) -> Lane:
        if isinstance(a, Float):
            return abs(a)
        return a.smax(-a).poison_if(a.eq(1 << a.width - 1))


class Negate(Elementwise, name="tosa.negate"):
    source, input_zp, output_zp = operand(Numbers), operand(Numbers), operand(Numbers)
    parameters = 2

    def lane(self, ctx: Context, a: Int | Float, input_zp: Any, output_zp: Any) -> Lane:
        if isinstance(a, Float):
            return -a
        width = a.width + 2
        value = input_zp.sext(width) + output_zp.sext(width) - a.sext(width)
        # It computes in 32 bits, so only a narrower type can saturate.
        return (lanes.clipped if a.width < 32 else lanes.fitted)(value, a.width)


class Not(Elementwise):
    def lane(self, ctx: Context, a: Int) -> Int:
        return ~a


class BitwiseNot(Not, name="tosa.bitwise_not"):
    source = operand(Bits)


class LogicalNot(Not, name="tosa.logical_not"):
    source = operand(Bools)


class Clz(Elementwise, name="tosa.clz"):
    source = operand(Signed)

    def lane(self, ctx: Context, a: Int) -> Int:
        return CountLeadingZeros(self.operation).meaning(ctx, a)


class Clamp(Elementwise, name="tosa.clamp"):
    source = operand(Data)
    least = attribute(AnyAttribute, name="min_val")
    most = attribute(AnyAttribute, name="max_val")
    nans = nan_mode()

    def is_valid(self) -> bool:
        ends = self.least, self.most
        is_typed = all(isinstance(x, IntegerAttr | FloatAttr) for x in ends)
        is_typed = is_typed and {getattr(x, "type", None) for x in ends} == {self.element}
        return is_typed and self.element is not I1 and super().is_valid()

    def lane(self, ctx: Context, a: Any) -> Any:
        least, most = ctx.constant(self.least), ctx.constant(self.most)
        if is_unsigned(self.element):
            return a.umin(most).umax(least).poison_if(least.ugt(most))
        if not isinstance(a, Float):
            return a.smax(least).smin(most).poison_if(least.sgt(most))
        value = floats.maximum(ctx, floats.minimum(ctx, a, most), least)
        if self.nans == "IGNORE":
            value = least.poison_if(a.poison).merge(a.is_nan, value)
        return value.poison_if(floats.compare(ctx, "ugt", least, most))


class RealUnary(Elementwise):
    source = operand(Reals)


class Rounding(RealUnary):
    def lane(self, ctx: Context, a: Float) -> Float:
        return floats.operate(ctx, self.name.removeprefix("tosa."), (a,))


class Ceil(Rounding, name="tosa.ceil"): ...


class Floor(Rounding, name="tosa.floor"): ...


class Reciprocal(RealUnary, name="tosa.reciprocal"):
    def lane(self, ctx: Context, a: Float) -> Float:
        return lanes.accurate_to(ctx, floats.div(ctx, a.like(1.0), a), 1)


class Function(RealUnary):
    """It has a library function's tolerance, and one more ulp of each of `scales`."""

    can_prove = False

    def scales(self, a: Float, value: Float) -> list[Term]:
        return [value.value]

    def lane(self, ctx: Context, a: Float) -> Float:
        value = call(ctx, self.name.removeprefix("tosa."), (a,))
        return lanes.accurate_to(ctx, value, 1, self.scales(a, value))


class Rsqrt(Function, name="tosa.rsqrt"): ...


class Erf(Function, name="tosa.erf"): ...


class Exp(Function, name="tosa.exp"):
    def scales(self, a: Float, value: Float) -> list[Term]:
        growth = float_terms.operate("mul", a.layout, value.value, a.value)
        return [value.value, a.is_finite.select(growth, value.value)]


class AbsolutelyAccurate(Function):
    def scales(self, a: Float, value: Float) -> list[Term]:
        return [value.value, a.like(4.0).value]


class Log(AbsolutelyAccurate, name="tosa.log"): ...


class Sin(AbsolutelyAccurate, name="tosa.sin"): ...


class Cos(AbsolutelyAccurate, name="tosa.cos"): ...


class Tanh(AbsolutelyAccurate, name="tosa.tanh"): ...


class Sigmoid(RealUnary, name="tosa.sigmoid"):
    can_prove = False

    def lane(self, ctx: Context, a: Float) -> Float:
        one = a.like(1.0)
        value = floats.div(ctx, one, floats.add(ctx, call(ctx, "exp", (-a,)), one))
        return lanes.accurate_to(ctx, value, 2)
