"""Branches between blocks, and assertions."""

from collections.abc import Sequence
from typing import Any

from foldcheck.dialects import (
    AnyAttribute,
    AnyInteger,
    Context,
    Integers,
    Op,
    attribute,
    instance_of,
    operand,
    operands,
)
from foldcheck.errors import Unsupported
from foldcheck.ir import I1, DenseAttr
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.control.graphs import Edge
from foldcheck.semantics.trace import Label
from foldcheck.semantics.undef import note_steering
from foldcheck.terms import FALSE, TRUE, Datum, Int, Term

_EQUAL_CASES = Reason(Ground.UNMODELLED, "a switch may take either of two equal cases")


class Jump(Op):
    terminator = True

    def edges(self, ways: Sequence[tuple[Term, Sequence[Any]]], poison: Term = FALSE) -> list[Edge]:
        """`ways` has a condition and arguments for each successor."""
        targets = self.operation.successors
        if len(ways) != len(targets):
            raise Unsupported(f"{self.name} does not have the successors it declares", self.name)
        rows = zip(ways, targets, strict=True)
        return [Edge(condition, target, given, poison) for (condition, given), target in rows]


class Branch(Jump, name="cf.br"):
    arguments = operands()

    def meaning(self, ctx: Context, arguments: list[Datum]) -> list[Edge]:
        return self.edges([(TRUE, arguments)])


class CondBranch(Jump, name="cf.cond_br"):
    condition, if_true, if_false = operand(I1), operands(), operands()
    branch_weights = attribute(Integers, default=None)

    def meaning(
        self, ctx: Context, condition: Int, if_true: list[Datum], if_false: list[Datum]
    ) -> list[Edge]:
        ways = [(condition.bits, if_true), (~condition.bits, if_false)]
        return self.edges(ways, condition.poison)


class Switch(Jump, name="cf.switch"):
    flag, default, given = operand(AnyInteger), operands(), operands()
    case_values = attribute(instance_of(DenseAttr), default=None)
    case_operand_segments = attribute(Integers, default=())

    def meaning(
        self, ctx: Context, flag: Int, default: list[Datum], given: list[Datum]
    ) -> list[Edge]:
        values: Sequence[Any] = self.case_values.elements if self.case_values else ()
        sizes = self.case_operand_segments
        if len(values) not in (1, len(sizes)):
            raise Unsupported("cf.switch does not have a value for each case", self.name)
        if len(set(values)) < len(sizes):
            ctx.approximate(Direction.FEWER_INPUTS, _EQUAL_CASES)
        note_steering(ctx, [flag])
        ways, missed = [], TRUE
        for number, size in enumerate(sizes):
            hit = flag.bits.eq(values[number % len(values)])
            ways.append((hit & missed, given[:size]))
            given, missed = given[size:], missed & ~hit
        return self.edges([(missed, default), *ways], flag.poison)


class Assert(Op, name="cf.assert"):
    lanewise = False
    condition = operand(I1)
    msg = attribute(AnyAttribute)

    def meaning(self, ctx: Context, condition: Int) -> None:
        assert_that(ctx, condition, self.msg)


def assert_that(ctx: Context, condition: Int, message: object) -> None:
    note_steering(ctx, [condition])
    ctx.undefined_if(condition.poison)
    with ctx.branch(~condition.bits):
        ctx.emit(Label(f"the failed assertion {message}"))
        ctx.stop_if(TRUE)
