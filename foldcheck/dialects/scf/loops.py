"""Loops whose trips come one after another."""

from collections.abc import Sequence
from typing import Any

from foldcheck.dialects import (
    AnyInteger,
    Builder,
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
from foldcheck.dialects.scf import drawing
from foldcheck.dialects.scf.branches import If, Yield
from foldcheck.errors import Unsupported
from foldcheck.ir import I1, INDEX, UNIT, Operation, Value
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

    loop = Loop(op, bounds, drawing.types_of(op.results), trip, lambda: _needed_places(ctx, op))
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
    weight = 10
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

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw = builder.draw
        any_type = builder.accepts(cls.name, "integer bounds") and draw.chance(0.6)
        type = drawing.Counter.draw(builder) if any_type else INDEX
        unsigned = builder.accepts(cls.name, "unsignedCmp") and draw.chance(0.25)
        given = [*drawing.bounds(builder, type, unsigned), *drawing.carried(builder)]
        block = drawing.block_of(drawing.types_of(given[2:]))
        body = drawing.loop_body(builder, Yield.name, block, given[3:])
        attributes = {"unsignedCmp": UNIT} if unsigned else {}
        return builder.emit(cls.name, given, drawing.types_of(given[3:]), attributes, [body])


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

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw = builder.draw
        drawing.require_room(builder)
        counter = drawing.Counter.draw(builder)
        start = builder.argument(counter) if draw.chance(0.4) else builder.constant(counter, 0)
        initial = [start, *drawing.carried(builder)[: draw.below(3)]]
        head = drawing.block_of(drawing.types_of(initial))
        with builder.inside(head) as before:
            condition = _loop_condition(builder, head.arguments[0])
            drawing.fill(builder, head.arguments)
            passed = [head.arguments[0], *_forwarded(builder, [*head.arguments, condition])]
            if draw.chance(0.25) and builder.knows(If.name):
                passed += If.branch_on(builder, condition, [draw.pick(head.arguments)]).results
            passed = [passed[place] for place in draw.permutation(len(passed))]
            if draw.chance(0.1):
                passed[passed.index(head.arguments[0])] = builder.argument(counter)
            builder.emit(Condition.name, [condition, *passed])
        tail = drawing.block_of(drawing.types_of(passed))
        with builder.inside(tail) as after:
            drawing.fill(builder, tail.arguments)
            twins = dict(zip(passed, tail.arguments, strict=True))
            first = twins.get(head.arguments[0]) or drawing.near(builder, counter)
            rest = [twins.get(a, b) for a, b in zip(head.arguments[1:], initial[1:], strict=True)]
            others = drawing.passed_on(builder, rest, [*initial, *tail.arguments])
            builder.emit(Yield.name, [drawing.stepped(builder, first), *others])
        return cls.emit(builder, [initial], drawing.types_of(passed), regions=[before, after])


def _loop_condition(builder: Builder, counter: Value) -> Value:
    draw = builder.draw
    if draw.chance(0.1):
        return builder.argument(I1) if draw.chance(0.7) else drawing.condition(builder)
    few = builder.constant(counter.type, draw.below(4))
    limit = builder.argument(counter.type) if draw.chance(0.5) else few
    return drawing.comparison(builder, counter, limit, draw.pick(drawing.STILL_BELOW))


def _forwarded(builder: Builder, own: Sequence[Value]) -> list[Value]:
    """What a loop's first region passes on: its arguments, its condition, or what it made."""
    values = []
    for _ in range(builder.draw.below(3)):
        newest = builder.existing(lambda value: True) if builder.draw.chance(0.6) else None
        values.append(newest or builder.draw.pick(own))
    return values
