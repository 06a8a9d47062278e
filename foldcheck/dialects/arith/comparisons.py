"""Integer comparison, and selection."""

from foldcheck.dialects import (
    AnyType,
    BoolLike,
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
from foldcheck.ir import I1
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
            picked = condition.select(chosen, other)
            return ctx.with_lost_extents(picked, self.out.type, condition.poison)
        if not isinstance(chosen, Shaped) or not isinstance(other, Shaped):
            raise TypeError("arith.select has a shaped condition and scalar operands")
        ctx.require(same(condition.shape, chosen.shape) & same(condition.shape, other.shape))
        return Shaped(chosen.shape, lambda at: condition.at(at).select(chosen.at(at), other.at(at)))
