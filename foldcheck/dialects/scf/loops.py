"""Loops whose trips come one after another."""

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
from foldcheck.semantics.control.loops import repeat
from foldcheck.semantics.control.ranges import Loop, Range
from foldcheck.semantics.control.unrolling import (
    Unrolling,
    branch_on_poison,
    in_loop,
    merged,
    or_poison,
)
from foldcheck.semantics.events import effects
from foldcheck.semantics.memory.state import MemRef
from foldcheck.terms import FALSE, TRUE, Datum, Int, Term

_ONLY_COMPUTE = ("arith", "index", "math", "tensor")


def run_counted(ctx: Context, op: Operation, bounds: Range, initial: Sequence[Any]) -> list[Any]:
    """Runs an op whose region takes a counter and the carried values, and yields the next ones."""

    def trip(ctx: Context, counter: Term, state: list[Any]) -> list[Any]:
        first = len(ctx.memory.allocations)
        return [_outliving(ctx, x, first) for x in ctx.run(op.regions[0], [Int(counter), *state])]

    loop = Loop(op, bounds, types_of(op.results), trip, lambda: _needed_places(ctx, op))
    return repeat(ctx, loop, initial)


def _outliving(ctx: Context, datum: Datum, first: int) -> Datum:
    """What a trip puts on the stack ends with it, says `alloca`. MLIR's lowering keeps it."""
    if not isinstance(datum, MemRef):
        return datum
    ends = ctx.memory.is_on_stack(datum.buffer, first)
    return datum if ends is FALSE else datum.poison_if(ends & ~ctx.unsettled("a trip's stack"))


def _needed_places(ctx: Context, op: Operation) -> set[int]:
    """The carried values that a result in use, or an effect, may depend on."""
    functions = (ctx.program.function, *ctx.program.symbols.values())
    used = {v for function in functions for inner in function.walk() for v in inner.operands}
    block = op.regions[0][0]
    *body, terminator = block.operations
    places = {place for place, value in enumerate(op.results) if value in used}
    while True:
        needed = {terminator.operands[place] for place in places}
        for inner in reversed(body):
            if inner.dialect not in _ONLY_COMPUTE or not needed.isdisjoint(inner.results):
                needed.update(v for user in (inner, *inner.walk()) for v in user.operands)
        more = {place for place, value in enumerate(block.arguments[1:]) if value in needed}
        if more <= places:
            return places
        places |= more


def advances(ctx: Context, step: Int, unsigned: bool = False) -> Term:
    """When the step is positive. Any other is undefined."""
    positive = ~step.bits.sle(0)
    if unsigned and step.bits.negative is not FALSE:
        positive |= step.bits.negative & ctx.unsettled("the sign of an unsigned loop's step")
    ctx.undefined_if(~positive & ~step.poison)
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
        since, poison = effects(ctx), lower.poison | upper.poison | step.poison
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
        since, unrolling = effects(ctx), Unrolling(ctx)
        reached, poison = TRUE, FALSE
        ends: list[tuple[Term, list[Datum]]] = []
        while unrolling.goes_on(reached, state):
            with ctx.branch(reached), in_loop(ctx):
                condition, *passed = ctx.run(self.before, state) or [None]
                if not isinstance(condition, Int):
                    raise Unsupported("scf.while has no condition")
                more = condition.bits & ~condition.poison
                with ctx.branch(more):
                    if ctx.running is not FALSE:
                        state = ctx.run(self.after, passed)
            ends.append((condition.bits, passed))
            poison |= reached & condition.poison
            reached &= more
        branch_on_poison(ctx, poison, since)
        outs = ends[-1][1] if ends else None
        for more, passed in ends[-2::-1]:
            outs = merged(more, outs or [], passed)
        return or_poison(ctx, outs, self.outs)
