"""Intrinsics that tell the optimizer something, and compute nothing."""

import re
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
from foldcheck.errors import Unsupported
from foldcheck.ir import I1, UNIT, integer_attr
from foldcheck.ir.aggregates import POINTER
from foldcheck.reasons import Reading
from foldcheck.semantics.undef import definite
from foldcheck.semantics.value_attributes import meaning_of
from foldcheck.terms import Datum, Int

_BUNDLES = {"nonnull": 1, "noundef": 1, "align": 2, "dereferenceable": 2, "separate_storage": 2}


class Assume(Instruction, name="llvm.intr.assume"):
    """Where `memref` lowers to a bundle, a false one need not be undefined."""

    condition, bundle = operand(I1), operands()
    op_bundle_sizes = attribute(Integers, default=())
    op_bundle_tags = attribute(AnyAttribute, default=None)

    def meaning(self, ctx: Context, condition: Int, bundle: list[Any]) -> None:
        ctx.undefined_if(~condition)
        tags, start = re.findall(r'"([^"]*)"', str(self.op_bundle_tags)), 0
        for tag, size in zip(tags, self.op_bundle_sizes, strict=True):
            if tag != "ignore":
                if _BUNDLES.get(tag) != size or self.bundle[start].type is not POINTER:
                    raise Unsupported(f"an assumption of {tag} has no meaning")
                _assume(ctx, tag, *bundle[start : start + size])
            start += size


def _assume(ctx: Context, tag: str, pointer: Any, other: Any = None) -> None:
    if tag in ("align", "separate_storage"):
        if isinstance(other, Int):
            is_false = ctx.memory.misaligned(ctx, pointer, (), ctx.concrete(other.bits))
        else:
            is_false = pointer.block.eq(other.block)
        is_false |= pointer.poison | other.poison
        ctx.undefined_if(is_false & ctx.unsettled(Reading.FALSE_BUNDLE))
        return
    given = UNIT if other is None else integer_attr(ctx.concrete(other.bits))
    if (meaning := meaning_of(f"llvm.{tag}", given, POINTER)) is None:
        raise Unsupported(f"an assumption of {tag} has no meaning")
    definite(ctx, meaning(ctx, pointer), or_poison=False)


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
