"""Comparisons, and selection."""

from typing import Any

from foldcheck.dialects import (
    Context,
    attribute,
    numbered,
    operand,
    result,
    same_shape,
    same_type,
)
from foldcheck.dialects.arith import comparisons, float_lanes, floats
from foldcheck.dialects.arith.comparisons import PREDICATES, compare
from foldcheck.dialects.llvm.base import Bools, Floats, Instruction, fastmath, scalars_or_rows
from foldcheck.dialects.llvm.pointers import compare_pointers, given_address
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.vector.shapes import dims_of
from foldcheck.ir import I1
from foldcheck.ir.aggregates import POINTER
from foldcheck.semantics.constraints import is_fixed_integer
from foldcheck.semantics.memory.llvm_layout import require_usual_pointers
from foldcheck.terms import Datum, Int, Shaped
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.floats import Float
from foldcheck.terms.shaped import index


class ICmp(Instruction, name="llvm.icmp"):
    T = same_type(scalars_or_rows(lambda x: is_fixed_integer(x) or x is POINTER))
    lhs, rhs = operand(T), operand(T)
    out = result(same_shape(T, I1))
    predicate = attribute(numbered(*PREDICATES))

    def is_valid(self) -> bool:
        return self.lhs.type is POINTER or self.lhs.type.element is not POINTER

    def meaning(self, ctx: Context, a: Any, b: Any) -> Int:
        if self.lhs.type is POINTER:
            require_usual_pointers(ctx)
            first, second = (given_address(ctx, x) for x in (self.lhs, self.rhs))
            if first is None or second is None:
                return compare_pointers(ctx, self.predicate, a, b)
            a, b = first, second
        return compare(self.predicate, a, b)


class FCmp(Instruction, floats.CmpF, name="llvm.fcmp"):
    T = same_type(Floats)
    lhs, rhs = operand(T), operand(T)
    out = result(same_shape(T, I1))
    flags = fastmath()


class Select(Instruction, comparisons.Select, name="llvm.select"):
    """Its flags speak of the value that is picked, and not of the other."""

    condition = operand(Bools)
    flags = fastmath()

    def is_valid(self) -> bool:
        return dims_of(self.condition) in ((), dims_of(self.out))

    def meaning(self, ctx: Context, condition: Int | Shaped, chosen: Any, other: Any) -> Datum:
        if isinstance(condition, Shaped) and isinstance(chosen, Aggregate):
            pairs = enumerate(zip(chosen.members, other.members, strict=True))
            return Aggregate(condition.at((index(n),)).select(*pair) for n, pair in pairs)
        picked = super().meaning(ctx, condition, chosen, other)
        return self._flagged(ctx, picked) if self.flags else picked

    def _flagged(self, ctx: Context, datum: Datum) -> Any:
        if isinstance(datum, Aggregate):
            return datum.map(lambda leaf: self._flagged(ctx, leaf))
        if isinstance(datum, Shaped):
            return tabulate(ctx, datum.shape, lambda ctx, at: self._flagged(ctx, datum.at(at)))
        if isinstance(datum, Float):
            return float_lanes.resigned(ctx, datum, (), self.flags)
        return datum
