"""Predicates on shapes, and the witnesses that they hold."""

from typing import Any

from foldcheck.dialects import (
    AnyAttribute,
    Context,
    Op,
    attribute,
    operand,
    operands,
    region,
    result,
    results,
)
from foldcheck.dialects.cf.branches import assert_that
from foldcheck.dialects.memref.accesses import Boolean
from foldcheck.dialects.shape.base import ShapeOp, Shapes, are_equal, broadcast
from foldcheck.ir import I1, StringAttr
from foldcheck.ir.types import WITNESS
from foldcheck.reasons import Reading
from foldcheck.terms import Int, Shaped


class Predicate(ShapeOp):
    shapes = operands(Shapes)
    out = result(I1)


class ShapeEq(Predicate, name="shape.shape_eq"):
    def meaning(self, ctx: Context, shapes: list[Shaped]) -> Int:
        return are_equal(ctx, shapes)


class IsBroadcastable(Predicate, name="shape.is_broadcastable"):
    def meaning(self, ctx: Context, shapes: list[Shaped]) -> Int:
        return broadcast(ctx, shapes)[1]


def _witness(ctx: Context, holds: Int, message: object) -> Int:
    """A constraint lowers to an assertion, and MLIR never drops one that may fail."""
    with ctx.branch(ctx.unsettled(Reading.FAILED_CONSTRAINT)):
        assert_that(ctx, holds, message)
    return holds


class OfShapes(ShapeOp):
    shapes = operands(Shapes)
    out = result(WITNESS)


class CstrEq(OfShapes, name="shape.cstr_eq"):
    def meaning(self, ctx: Context, shapes: list[Shaped]) -> Int:
        return _witness(ctx, are_equal(ctx, shapes), StringAttr("required equal shapes"))


class CstrBroadcastable(OfShapes, name="shape.cstr_broadcastable"):
    def meaning(self, ctx: Context, shapes: list[Shaped]) -> Int:
        return _witness(ctx, broadcast(ctx, shapes)[1], StringAttr("required broadcastable shapes"))


class CstrRequire(ShapeOp, name="shape.cstr_require"):
    condition = operand(I1)
    out = result(WITNESS)
    msg = attribute(AnyAttribute)

    def meaning(self, ctx: Context, condition: Int) -> Int:
        return _witness(ctx, condition, self.msg)


class ConstWitness(ShapeOp, name="shape.const_witness"):
    out = result(WITNESS)
    passing = attribute(Boolean)

    def meaning(self, ctx: Context) -> Int:
        return Int.of(self.passing, 1)


class AssumingAll(ShapeOp, name="shape.assuming_all"):
    witnesses = operands(WITNESS)
    out = result(WITNESS)

    def meaning(self, ctx: Context, witnesses: list[Int]) -> Int:
        holds = Int.of(1, 1)
        for witness in witnesses:
            holds &= witness
        return holds


class AssumingYield(Op, name="shape.assuming_yield"):
    terminator = True
    values = operands()


class Assuming(ShapeOp, name="shape.assuming"):
    witness = operand(WITNESS)
    outs = results()
    body = region()

    def meaning(self, ctx: Context, witness: Int) -> list[Any]:
        ctx.undefined_if(witness.poison | ~witness.bits)
        return ctx.run(self.body)
