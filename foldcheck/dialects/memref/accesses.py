"""Loads and stores."""

from foldcheck.dialects import (
    AnyMemRef,
    Context,
    Op,
    element_of,
    operand,
    operands,
    result,
    same_type,
)
from foldcheck.dialects.runtime.memory import MemRef
from foldcheck.ir import INDEX
from foldcheck.terms import Int, Lane, Term, any_of
from foldcheck.terms.shaped import inside


def checked_address(ctx: Context, memref: MemRef, indices: list[Int]) -> Term:
    at = [index.bits for index in indices]
    ctx.undefined_if(
        any_of([memref.poison, *(i.poison for i in indices), ~inside(at, memref.shape)])
    )
    return memref.address(at)


class Load(Op, name="memref.load"):
    lanewise = generated = False
    T = same_type(AnyMemRef)
    memref, indices = operand(T), operands(INDEX)
    out = result(element_of(T))

    def meaning(self, ctx: Context, memref: MemRef, indices: list[Int]) -> Lane:
        lane: Lane = ctx.memory.read(ctx, memref.element, checked_address(ctx, memref, indices))
        return lane


class Store(Op, name="memref.store"):
    lanewise = generated = False
    T = same_type(AnyMemRef)
    value, memref, indices = operand(element_of(T)), operand(T), operands(INDEX)

    def meaning(self, ctx: Context, value: Lane, memref: MemRef, indices: list[Int]) -> None:
        ctx.memory.write(ctx, memref.element, checked_address(ctx, memref, indices), value)
