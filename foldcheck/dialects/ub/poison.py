"""Poison as a constant."""

from foldcheck.dialects import AnyType, Context, Kind, Op, attribute, result
from foldcheck.ir import POISON
from foldcheck.terms import Datum


class Poison(Op, name="ub.poison"):
    lanewise = False
    out = result(AnyType)
    value = attribute(Kind(lambda value: value == POISON or None), default=True)

    def meaning(self, ctx: Context) -> Datum:
        poison: Datum = ctx.poison(self.out.type)
        return poison
