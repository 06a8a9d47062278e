"""StableHLO's elementwise ops on signed integers and booleans, by its specification."""

from foldcheck.dialects import (
    AnyAttribute,
    Builder,
    Context,
    Op,
    Types,
    attribute,
    operand,
    result,
    same_shape,
    same_type,
    spelled,
)
from foldcheck.dialects.runtime.values import constant_value
from foldcheck.ir import I1, Operation, integer_type
from foldcheck.terms import Datum, Int

NUMBERS = [integer_type(width) for width in (8, 16, 32, 64)]
Numbers = Types(lambda element: element in NUMBERS, "tensor", static=True)
NumbersOrBooleans = Types(lambda element: element in (I1, *NUMBERS), "tensor", static=True)


class Constant(Op, name="stablehlo.constant"):
    lanewise = False
    out = result()
    value = attribute(AnyAttribute)

    def meaning(self, ctx: Context) -> Datum:
        return constant_value(ctx, self.value)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawn = builder.constant(NumbersOrBooleans.draw(builder)).owner
        assert drawn
        return cls.emit(builder, [], [drawn.result.type], drawn.attributes)


class Logical(Op):
    T = same_type(NumbersOrBooleans)
    lhs, rhs, out = operand(T), operand(T), result(T)


class Arithmetic(Op):
    T = same_type(Numbers)
    lhs, rhs, out = operand(T), operand(T), result(T)


class Add(Logical, name="stablehlo.add"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a | b if a.width == 1 else a + b


class Multiply(Logical, name="stablehlo.multiply"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a * b


class Maximum(Logical, name="stablehlo.maximum"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a | b if a.width == 1 else a.smax(b)


class Minimum(Logical, name="stablehlo.minimum"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a & b if a.width == 1 else a.smin(b)


class And(Logical, name="stablehlo.and"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a & b


class Or(Logical, name="stablehlo.or"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a | b


class Xor(Logical, name="stablehlo.xor"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a ^ b


class Subtract(Arithmetic, name="stablehlo.subtract"):
    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return a - b


class Divide(Arithmetic, name="stablehlo.divide"):
    """The specification leaves a zero divisor, and overflow, to the implementation."""

    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        is_open = b.eq(0) | (a.eq(1 << (a.width - 1)) & b.eq(-1))
        anything: Int = ctx.any_value(self.out.type.element)
        return is_open.select(anything, a.sdiv(b))


class Compare(Op, name="stablehlo.compare"):
    T = same_type(Numbers)
    lhs, rhs, out = operand(T), operand(T), result(same_shape(T, I1))
    comparison_direction = attribute(
        spelled("#stablehlo<comparison_direction {}>", "EQ", "NE", "LT", "LE", "GT", "GE")
    )
    compare_type = attribute(spelled("#stablehlo<comparison_type {}>", "SIGNED"), default="SIGNED")

    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        tests = {"EQ": a.eq, "NE": a.ne, "LT": a.slt, "LE": a.sle, "GT": a.sgt, "GE": a.sge}
        return tests[self.comparison_direction](b)


class Select(Op, name="stablehlo.select"):
    T = same_type(NumbersOrBooleans)
    pred, on_true, on_false, out = operand(same_shape(T, I1)), operand(T), operand(T), result(T)

    def meaning(self, ctx: Context, pred: Int, on_true: Int, on_false: Int) -> Int:
        return pred.select(on_true, on_false)
