"""Intrinsics that tell the optimizer something, and compute nothing."""

from typing import Any

from foldcheck.dialects import (
    AnyAttribute,
    AnyType,
    Context,
    Integers,
    attribute,
    operand,
    operands,
    result,
    same_type,
)
from foldcheck.dialects.llvm.base import Instruction, ScalarInt
from foldcheck.ir import I1, I64, types_of
from foldcheck.ir.aggregates import POINTER
from foldcheck.reasons import Reading
from foldcheck.terms import Datum, Int

_BUNDLES = {'["align"]': (POINTER, I64), '["separate_storage"]': (POINTER, POINTER)}


class Assume(Instruction, name="llvm.intr.assume"):
    """The bundles are those that `memref` lowers to, where a false one need not be undefined."""

    condition, bundle = operand(I1), operands()
    op_bundle_sizes = attribute(Integers, default=())
    op_bundle_tags = attribute(AnyAttribute, default=None)

    def is_valid(self) -> bool:
        return _BUNDLES.get(str(self.op_bundle_tags), ()) == tuple(types_of(self.bundle))

    def meaning(self, ctx: Context, condition: Int, bundle: list[Any]) -> None:
        ctx.undefined_if(~condition)
        if bundle:
            pointer, other = bundle
            if isinstance(other, Int):
                is_false = ctx.memory.misaligned(ctx, pointer, (), ctx.concrete(other.bits))
            else:
                is_false = pointer.block.eq(other.block)
            is_false |= pointer.poison | other.poison
            ctx.undefined_if(is_false & ctx.unsettled(Reading.FALSE_BUNDLE))


class Prefetch(Instruction, name="llvm.intr.prefetch"):
    pointer = operand(POINTER)
    rw, hint, cache = attribute(AnyAttribute), attribute(AnyAttribute), attribute(AnyAttribute)

    def meaning(self, ctx: Context, pointer: Datum) -> None:
        """A hint, with no effect."""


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
