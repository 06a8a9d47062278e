"""Loads and stores."""

from typing import Any

from foldcheck.dialects import Context, Op, operand, operands, result
from foldcheck.dialects.runtime.memory import MemRef
from foldcheck.ir import INDEX
from foldcheck.terms import Int, Lane


class Load(Op, name="memref.load"):
    lanewise = generated = False
    memref, indices = operand(), operands(INDEX)
    out = result()

    def meaning(self, ctx: Context, memref: MemRef, indices: list[Int]) -> Any:
        return ctx.memory.load(ctx, memref, indices)


class Store(Op, name="memref.store"):
    lanewise = generated = False
    value, memref, indices = operand(), operand(), operands(INDEX)

    def meaning(self, ctx: Context, value: Lane, memref: MemRef, indices: list[Int]) -> None:
        ctx.memory.store(ctx, memref, indices, value)
