"""Loops whose iterations come one after another."""

from collections.abc import Sequence
from typing import Any

from foldcheck.dialects import (
    AnyInteger,
    Context,
    Op,
    Unit,
    attribute,
    operand,
    operands,
    region,
    results,
    same_type,
)
from foldcheck.errors import Unsupported
from foldcheck.ir import I1, Operation, types_of
from foldcheck.reasons import Reading
from foldcheck.semantics.control.loops import repeat
from foldcheck.semantics.control.ranges import Loop, Range
from foldcheck.semantics.control.unrolling import (
    Unrolling,
    branch_on_poison,
    in_loop,
    merged,
    or_poison,
)
from foldcheck.semantics.control.while_loops import by_induction
from foldcheck.semantics.undef import note_steering
from foldcheck.terms import FALSE, TRUE, Datum, Int, Term


def run_counted(ctx: Context, op: Operation, bounds: Range, initial: Sequence[Any]) -> list[Any]:
    """Runs an op whose region takes a counter and the carried values, and yields the next ones."""

    def iteration(ctx: Context, counter: Term, state: list[Any]) -> list[Any]:
        return ctx.run(op.regions[0], [Int(counter), *state])

    loop = Loop(op, bounds, types_of(op.results), iteration, carries_in_region=True)
    return repeat(ctx, loop, initial)


def advances(ctx: Context, step: Int, unsigned: bool = False) -> Term:
    """When the step is positive. Any other is undefined."""
    positive = ~step.bits.sle(0)
    if unsigned and step.bits.negative is not FALSE:
        positive |= step.bits.negative & ctx.unsettled(Reading.UNSIGNED_STEP)
    ctx.undefined_if(ctx.because("a step that is not positive", ~positive & ~step.poison))
    return positive


class For(Op, name="scf.for"):
    lanewise = False
    T = same_type(AnyInteger)
    lower, upper, step, initial = operand(T), operand(T), operand(T), operands()
    outs = results()
    unsigned = attribute(Unit, name="unsignedCmp", default=False)
    body = region()

    def meaning(
        self, ctx: Context, lower: Int, upper: Int, step: Int, initial: list[Datum]
    ) -> list[Datum]:
        since, poison = ctx.effects, lower.poison | upper.poison | step.poison
        bounds = Range(lower.bits, upper.bits, step.bits, self.unsigned)
        with ctx.branch(~poison & advances(ctx, step, self.unsigned)):
            outs = run_counted(ctx, self.operation, bounds, initial)
        branch_on_poison(ctx, poison, since)
        return outs


class Condition(Op, name="scf.condition"):
    terminator = True
    condition, values = operand(I1), operands()


class While(Op, name="scf.while"):
    lanewise = False
    initial = operands()
    outs = results()
    before, after = region(), region()

    def meaning(self, ctx: Context, state: list[Datum]) -> list[Datum]:
        since, unrolling = ctx.effects, Unrolling(ctx)
        reached, poison = TRUE, FALSE
        if last := by_induction(ctx, self.operation, self._iteration, state):
            branch_on_poison(ctx, last[0].poison, since)
            return last[1]
        ends: list[tuple[Term, list[Datum]]] = []
        while unrolling.goes_on(reached, state):
            with ctx.branch(reached), in_loop(ctx):
                condition, passed, state = self._iteration(ctx, state)
            ends.append((condition.bits, passed))
            poison |= reached & condition.poison
            reached &= condition.bits & ~condition.poison
        branch_on_poison(ctx, poison, since)
        outs = ends[-1][1] if ends else None
        for more, passed in ends[-2::-1]:
            outs = merged(more, outs or [], passed)
        return or_poison(ctx, outs, self.outs)

    def _iteration(self, ctx: Context, state: list[Any]) -> tuple[Int, list[Any], list[Any]]:
        condition, *passed = ctx.run(self.before, state) or [None]
        if not isinstance(condition, Int):
            raise Unsupported("scf.while has no condition")
        note_steering(ctx, [condition])
        with ctx.branch(condition.bits & ~condition.poison):
            if ctx.running is not FALSE:
                state = ctx.run(self.after, passed)
        return condition, passed, state
