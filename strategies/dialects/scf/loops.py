"""Loops whose trips come one after another."""

from collections.abc import Sequence

from foldcheck.dialects import Builder
from foldcheck.dialects.scf.branches import Yield
from foldcheck.dialects.scf.loops import Condition
from foldcheck.ir import I1, INDEX, UNIT, Operation, Value, types_of
from foldcheck.strategies.dialects.scf import drawing
from foldcheck.strategies.dialects.scf.branches import If
from foldcheck.strategies.generator import Generator


class For(Generator, of="scf.for"):
    weight = 10

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw = builder.draw
        any_type = builder.accepts(cls.name, "integer bounds") and draw.chance(0.6)
        type = drawing.Counter.draw(builder) if any_type else INDEX
        unsigned = builder.accepts(cls.name, "unsignedCmp") and draw.chance(0.25)
        given = [*drawing.bounds(builder, type, unsigned), *drawing.carried(builder)]
        block = drawing.block_of(types_of(given[2:]))
        body = drawing.loop_body(builder, Yield.name, block, given[3:])
        attributes = {"unsignedCmp": UNIT} if unsigned else {}
        return builder.emit(cls.name, given, types_of(given[3:]), attributes, [body])


class While(Generator, of="scf.while"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw = builder.draw
        drawing.require_room(builder)
        counter = drawing.Counter.draw(builder)
        start = builder.argument(counter) if draw.chance(0.4) else builder.constant(counter, 0)
        initial = [start, *drawing.carried(builder)[: draw.below(3)]]
        head = drawing.block_of(types_of(initial))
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
        tail = drawing.block_of(types_of(passed))
        with builder.inside(tail) as after:
            drawing.fill(builder, tail.arguments)
            twins = dict(zip(passed, tail.arguments, strict=True))
            first = twins.get(head.arguments[0]) or drawing.near(builder, counter)
            rest = [twins.get(a, b) for a, b in zip(head.arguments[1:], initial[1:], strict=True)]
            others = drawing.passed_on(builder, rest, [*initial, *tail.arguments])
            builder.emit(Yield.name, [drawing.stepped(builder, first), *others])
        return cls.emit(builder, [initial], types_of(passed), regions=[before, after])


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
