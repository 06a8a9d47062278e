"""Casts between integer types."""

from foldcheck.dialects import (
    Context,
    FixedIntLike,
    IntLike,
    Op,
    Unit,
    attribute,
    operand,
    result,
    same_shape,
    same_type,
)
from foldcheck.dialects.arith.integers import OverflowFlags
from foldcheck.ir import INDEX, Type
from foldcheck.semantics.constraints import is_fixed_integer, is_integer, width_of
from foldcheck.semantics.fields import upcoming
from foldcheck.terms import FALSE, Int


def _is_wider(old: Type, new: Type) -> bool:
    return is_fixed_integer(new) and width_of(new) > width_of(old)


def _is_narrower(old: Type, new: Type) -> bool:
    return is_fixed_integer(new) and width_of(new) < width_of(old)


def _crosses_index(old: Type, new: Type) -> bool:
    return is_integer(new) and (old is INDEX) != (new is INDEX)


class FromUnsigned(Op):
    never_negative = upcoming(attribute(Unit, name="nonNeg", default=False))

    def promised(self, a: Int) -> Int:
        return a.poison_if(a.bits.negative if self.never_negative else FALSE)


class Extension(Op):
    T = same_type(FixedIntLike)
    source = operand(T)
    out = result(same_shape(T, _is_wider))


class ExtUI(Extension, FromUnsigned, name="arith.extui"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return self.promised(a).zext(ctx.width(self.out))


class ExtSI(Extension, name="arith.extsi"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return a.sext(ctx.width(self.out))


class TruncI(Op, name="arith.trunci"):
    T = same_type(FixedIntLike)
    source = operand(T)
    out = result(same_shape(T, _is_narrower))
    overflow = attribute(OverflowFlags, name="overflowFlags", default=frozenset[str]())

    def meaning(self, ctx: Context, a: Int) -> Int:
        low = a.trunc(ctx.width(self.out))
        for flag in sorted(self.overflow):
            low = low.poison_if(a.ne(low.sext(a.width) if flag == "nsw" else low.zext(a.width)))
        return low


class AcrossIndex(Op):
    T = same_type(IntLike)
    source = operand(T)
    out = result(same_shape(T, _crosses_index))


class IndexCast(AcrossIndex, name="arith.index_cast"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return a.sext(ctx.width(self.out))


class IndexCastUI(AcrossIndex, FromUnsigned, name="arith.index_castui"):
    def meaning(self, ctx: Context, a: Int) -> Int:
        return self.promised(a).zext(ctx.width(self.out))
