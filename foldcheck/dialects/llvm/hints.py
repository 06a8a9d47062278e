"""Intrinsics that tell the optimizer something, and compute nothing."""

from foldcheck.dialects import (
    AnyAttribute,
    AnyType,
    Context,
    Integers,
    attribute,
    operand,
    result,
    same_type,
)
from foldcheck.dialects.llvm.base import Instruction, ScalarInt
from foldcheck.ir import I1
from foldcheck.terms import Datum, Int


class Assume(Instruction, name="llvm.intr.assume"):
    """With operand bundles, it has no meaning."""

    condition = operand(I1)
    op_bundle_sizes = attribute(Integers, default=())

    def is_valid(self) -> bool:
        return not self.op_bundle_sizes

    def meaning(self, ctx: Context, condition: Int) -> None:
        ctx.undefined_if(~condition)


class Expect(Instruction, name="llvm.intr.expect"):
    T = same_type(ScalarInt)
    value, expected = operand(T), operand(T)
    out = result(T)

    def meaning(self, ctx: Context, value: Int, expected: Int) -> Int:
        return value


class ExpectWithProbability(Expect, name="llvm.intr.expect.with.probability"):
    probability = attribute(AnyAttribute, name="prob")


class Copy(Instruction, name="llvm.intr.ssa.copy"):
    lanewise = False
    T = same_type(AnyType)
    source = operand(T)
    out = result(T)

    def meaning(self, ctx: Context, source: Datum) -> Datum:
        return source
