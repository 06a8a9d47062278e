"""The comparison of integers and of pointers."""

from typing import Any

from foldcheck.dialects import (
    Context,
    Op,
    Types,
    attribute,
    numbered,
    operand,
    result,
    same_shape,
    same_type,
)
from foldcheck.dialects.arith.comparisons import PREDICATES, compare
from foldcheck.dialects.llvm.pointers import compare_pointers
from foldcheck.ir import I1
from foldcheck.ir.aggregates import POINTER
from foldcheck.semantics.constraints import is_fixed_integer
from foldcheck.terms import Int


class ICmp(Op, name="llvm.icmp"):
    generated = False
    T = same_type(Types(lambda x: is_fixed_integer(x) or x is POINTER, "scalar", "vector"))
    lhs, rhs = operand(T), operand(T)
    out = result(same_shape(T, I1))
    predicate = attribute(numbered(*PREDICATES))

    def is_valid(self) -> bool:
        return self.lhs.type is POINTER or self.lhs.type.element is not POINTER

    def meaning(self, ctx: Context, a: Any, b: Any) -> Int:
        if self.lhs.type is POINTER:
            return compare_pointers(ctx, self.predicate, a, b)
        return compare(self.predicate, a, b)
