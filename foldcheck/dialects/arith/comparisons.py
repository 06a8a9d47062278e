"""Integer comparison, and selection."""

from foldcheck.dialects import (
    AnyType,
    BoolLike,
    Builder,
    Context,
    IntLike,
    Op,
    attribute,
    numbered,
    operand,
    result,
    same_shape,
    same_type,
)
from foldcheck.ir import I1, Operation, TensorType, VectorType
from foldcheck.terms import Datum, Int, Shaped
from foldcheck.terms.shaped import same

PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


def compare(predicate: str, a: Int, b: Int) -> Int:
    holds: Int = getattr(a, predicate)(b)
    return holds


class CmpI(Op, name="arith.cmpi"):
    T = same_type(IntLike)
    lhs, rhs = operand(T), operand(T)
    out = result(same_shape(T, I1))
    predicate = attribute(numbered(*PREDICATES))

    def meaning(self, ctx: Context, a: Int, b: Int) -> Int:
        return compare(self.predicate, a, b)


class Select(Op, name="arith.select"):
    lanewise = False
    T = same_type(AnyType)
    condition, chosen, other = operand(BoolLike), operand(T), operand(T)
    out = result(T)

    def meaning(self, ctx: Context, condition: Int | Shaped, chosen: Datum, other: Datum) -> Datum:
        if isinstance(condition, Int):
            return condition.select(chosen, other)
        if not isinstance(chosen, Shaped) or not isinstance(other, Shaped):
            raise TypeError("arith.select has a shaped condition and scalar operands")
        ctx.require(same(condition.shape, chosen.shape) & same(condition.shape, other.shape))
        return Shaped(chosen.shape, lambda at: condition.at(at).select(chosen.at(at), other.at(at)))

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw = builder.draw
        condition = builder.existing(lambda value: value.type is I1) if draw.chance(0.7) else None
        compared = condition.owner.operands if condition and condition.owner else []
        first = draw.pick(compared) if compared and draw.chance(0.6) else builder.value(AnyType)
        second = builder.value(first.type)
        if condition is None:
            by_lane = isinstance(first.type, VectorType | TensorType) and draw.chance(0.6)
            condition = builder.value(first.type.with_element(I1) if by_lane else I1)
        arms = [second, first] if draw.chance(0.5) else [first, second]
        return cls.emit(builder, [condition, *arms], [first.type])
