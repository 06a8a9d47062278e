"""Generators for the `scf` dialect."""

from collections.abc import Sequence

from foldcheck.dialects import AnyInteger, Builder
from foldcheck.dialects.scf.branches import Yield
from foldcheck.dialects.scf.loops import Condition
from foldcheck.dialects.scf.parallel import InParallel, Reduce, ReduceReturn
from foldcheck.dialects.tensor.signatures import type_of
from foldcheck.ir import (
    DYNAMIC,
    I1,
    I32,
    INDEX,
    UNIT,
    ArrayAttr,
    Attribute,
    Block,
    IntArrayAttr,
    OpaqueAttr,
    Operation,
    Region,
    Value,
    tensor_type,
    types_of,
)
from foldcheck.protocol.forms import OpForm
from foldcheck.semantics.fields import SEGMENTS
from foldcheck.strategies.dialects.cf import add_graph
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands import control
from foldcheck.strategies.operands.parts import (
    binary,
    block_of,
    comparison,
    made_by,
    passing,
    shuffled,
    split,
)
from foldcheck.strategies.operands.values import as_entries, defined, near

_ORDER_FREE = ("addi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui")
_INSERT = "tensor.parallel_insert_slice"


class If(Generator, of="scf.if"):
    weight = 8

    def generate(self, builder: Builder) -> Operation:
        return self.branch_on(builder, control.condition(builder), control.carried(builder))

    def branch_on(self, builder: Builder, condition: Value, outer: Sequence[Value]) -> Operation:
        """Its results have the types of `outer`, which its branches often yield."""
        if builder.depth < 2 and builder.draw.chance(0.15):
            inner_condition = control.condition(builder)
            with builder.inside(Block()) as then:
                builder.emit(Yield.name, self.branch_on(builder, inner_condition, outer).results)
        else:
            then = control.yielding(builder, Yield.name, outer)
        if builder.draw.chance(0.4):
            plain = [builder.argument(v.type) if builder.draw.chance(0.4) else v for v in outer]
            otherwise = passing(builder, Yield.name, plain)
        elif outer or builder.draw.chance(0.4):
            otherwise = control.yielding(builder, Yield.name, outer)
        else:
            otherwise = []
        return self.emit(builder, [condition], types_of(outer), regions=[then, otherwise])


class IndexSwitch(Generator, of="scf.index_switch"):
    def generate(self, builder: Builder) -> Operation:
        draw = builder.draw
        numbers = (0, 1, 2, -1, 5, 1 << 32, -1 << 63)
        cases = tuple(dict.fromkeys(draw.pick(numbers) for _ in range(draw.below(3))))
        is_constant = draw.chance(0.4)
        selector = (
            builder.constant(INDEX, draw.pick(numbers) % (1 << 64))
            if is_constant
            else defined(builder, INDEX)
        )
        outer = control.carried(builder)
        regions = [control.yielding(builder, Yield.name, outer) for _ in (None, *cases)]
        attributes = {"cases": IntArrayAttr(cases)}
        return self.emit(builder, [selector], types_of(outer), attributes, regions)


class ExecuteRegion(Generator, of="scf.execute_region"):
    def generate(self, builder: Builder) -> Operation:
        outer = control.carried(builder)
        with builder.inside(Block()) as body:
            if builder.knows("cf.br") and builder.draw.chance(0.5):
                add_graph(builder)
            control.fill(builder)
            builder.emit(Yield.name, control.passed_on(builder, outer))
        return self.emit(builder, [], types_of(outer), regions=[body])


class For(Generator, of="scf.for"):
    weight = 10

    def generate(self, builder: Builder) -> Operation:
        draw = builder.draw
        any_type = builder.accepts(self.name, OpForm.INTEGER_BOUNDS) and draw.chance(0.6)
        type = control.Counter.draw(builder) if any_type else INDEX
        unsigned = builder.accepts(self.name, "unsignedCmp") and draw.chance(0.25)
        given = [*control.bounds(builder, type, unsigned), *control.carried(builder)]
        block = block_of(types_of(given[2:]))
        body = control.loop_body(builder, Yield.name, block, given[3:])
        attributes = {"unsignedCmp": UNIT} if unsigned else {}
        return builder.emit(self.name, given, types_of(given[3:]), attributes, [body])


class While(Generator, of="scf.while"):
    def generate(self, builder: Builder) -> Operation:
        draw = builder.draw
        control.require_room(builder)
        counter = control.Counter.draw(builder)
        start = builder.argument(counter) if draw.chance(0.4) else builder.constant(counter, 0)
        initial = [start, *control.carried(builder)[: draw.below(3)]]
        head = block_of(types_of(initial))
        with builder.inside(head) as before:
            condition = _loop_condition(builder, head.arguments[0])
            control.fill(builder)
            passed = [head.arguments[0], *_forwarded(builder, [*head.arguments, condition])]
            if draw.chance(0.25) and builder.knows(If.name):
                passed += If().branch_on(builder, condition, [draw.pick(head.arguments)]).results
            passed = shuffled(draw, passed)
            if draw.chance(0.1):
                passed[passed.index(head.arguments[0])] = builder.argument(counter)
            builder.emit(Condition.name, [condition, *passed])
        tail = block_of(types_of(passed))
        with builder.inside(tail) as after:
            twins = dict(zip(passed, tail.arguments, strict=True))
            if draw.chance(0.15):
                _ask_again(builder, condition, twins, head)
            control.fill(builder)
            first = twins.get(head.arguments[0]) or near(builder, counter)
            rest = [twins.get(a, b) for a, b in zip(head.arguments[1:], initial[1:], strict=True)]
            others = control.passed_on(builder, rest, [*initial, *tail.arguments])
            builder.emit(Yield.name, [control.stepped(builder, first), *others])
        return self.emit(builder, [initial], types_of(passed), regions=[before, after])


def _ask_again(builder: Builder, condition: Value, twins: dict[Value, Value], head: Block) -> None:
    """Repeats a comparison in the region that it guards, on the values that were passed on."""
    if test := made_by(condition, "arith.cmpi"):
        a, b = (twins.get(value, value) for value in test.operands)
        if not any(v in head.arguments or v.owner in head.operations for v in (a, b)):
            same = getattr(test.attributes["predicate"], "value", None)
            comparison(builder, a, b, same if builder.draw.chance(0.6) else None)
            control.effect(builder)


def _loop_condition(builder: Builder, counter: Value) -> Value:
    draw = builder.draw
    if draw.chance(0.1):
        return builder.argument(I1) if draw.chance(0.7) else control.condition(builder)
    few = builder.constant(counter.type, draw.below(4))
    limit = builder.argument(counter.type) if draw.chance(0.5) else few
    return comparison(builder, counter, limit, draw.pick(control.STILL_BELOW))


def _forwarded(builder: Builder, own: Sequence[Value]) -> list[Value]:
    """What a loop's first region passes on: its arguments, its condition, or what it made."""
    values = []
    for _ in range(builder.draw.below(3)):
        newest = builder.existing(lambda value: True) if builder.draw.chance(0.6) else None
        values.append(newest or builder.draw.pick(own))
    return values


def _draw_bounds(builder: Builder) -> list[tuple[Value, ...]]:
    rows = [control.bounds(builder) for _ in range(builder.draw.pick((1, 1, 1, 2, 2, 1, 2, 3)))]
    return list(zip(*rows, strict=True))


class Parallel(Generator, of="scf.parallel"):
    def generate(self, builder: Builder) -> Operation:
        bounds = _draw_bounds(builder)
        initial = [builder.value(AnyInteger) for _ in range(builder.draw.pick((1, 0, 0, 1, 2)))]
        with builder.inside(block_of([INDEX] * len(bounds[0]))) as body:
            if not initial and builder.depth < 2 and builder.draw.chance(0.25):
                self.generate(builder)
            else:
                control.fill(builder)
                if not initial:
                    control.effect(builder)
            values = [builder.value(value.type) for value in initial]
            builder.emit(Reduce.name, values, regions=[_combiner(builder, v) for v in values])
        return self.emit(builder, [*bounds, initial], types_of(initial), regions=[body])


def _combiner(builder: Builder, value: Value) -> Region:
    block = block_of([value.type] * 2)
    name = builder.draw.pick(("addi", "addi", *_ORDER_FREE))
    with builder.inside(block) as combiner:
        builder.emit(ReduceReturn.name, [binary(builder, name, *block.arguments)])
    return combiner


class Forall(Generator, of="scf.forall"):
    def generate(self, builder: Builder) -> Operation:
        draw, bounds = builder.draw, _draw_bounds(builder)
        old = control.old_tensor(builder)
        if old and all(n != 0 for n in type_of(old).shape) and type_of(old).rank:
            type, count = type_of(old), draw.pick((1, 1, 2))
        else:
            old, count = None, draw.below(3)
            type = tensor_type([draw.pick((4, 8, None))], AnyInteger.draw(builder))
        extent, count = type.shape[0] or 4, count * builder.knows(_INSERT)
        shared = [old if old and not n else builder.value(type) for n in range(count)]
        block = block_of([INDEX] * len(bounds[0]) + [type] * count)
        with builder.inside(block) as body:
            control.fill(builder)
            if not shared:
                control.effect(builder)
            offset = draw.pick(block.arguments[: len(bounds[0])])
            if shared and not draw.chance(0.15):
                offset = binary(builder, "remui", offset, builder.constant(INDEX, extent))
            written = [v for v in block.arguments[len(bounds[0]) :] if not draw.chance(0.25)]
            inserts = [_draw_insert(builder, offset, tensor) for tensor in written]
            builder.emit(InParallel.name, regions=[[Block((), inserts)]])
        rows = [as_entries(builder, row) for row in bounds]
        # A loop that is mapped to threads counts from 0 by 1.
        if is_mapped := draw.chance(0.15) and builder.knows("gpu.thread_id"):
            rows = [[draw.pick(options) for _ in rows[0]] for options in ((0,), (2, 1, 4), (1,))]
        static, dynamic = zip(*map(split, rows), strict=True)
        names = ("staticLowerBound", "staticUpperBound", "staticStep")
        attributes: dict[str, Attribute] = dict(zip(names, static, strict=True))
        if is_mapped:
            axes = "xyz"[: len(bounds[0])]
            attributes["mapping"] = ArrayAttr(tuple(OpaqueAttr(f"#gpu.thread<{x}>") for x in axes))
        return self.emit(builder, [*dynamic, shared], [type] * count, attributes, [body])


def _draw_insert(builder: Builder, offset: Value, tensor: Value) -> Operation:
    rank = type_of(tensor).rank
    attributes = {
        SEGMENTS: IntArrayAttr((1, 1, 1, 0, 0), I32),
        "static_offsets": IntArrayAttr((DYNAMIC, *[0] * (rank - 1))),
        "static_sizes": IntArrayAttr((1,) * rank),
        "static_strides": IntArrayAttr((1,) * rank),
    }
    type = tensor_type([1] * rank, tensor.type.element)
    source = builder.value(type)
    if builder.draw.chance(0.15):
        # A constant operand where a number could stand.
        sizes = [builder.constant(INDEX, 1)]
        attributes[SEGMENTS] = IntArrayAttr((1, 1, 1, 1, 0), I32)
        attributes["static_sizes"] = IntArrayAttr((DYNAMIC, *[1] * (rank - 1)))
        source = builder.argument(type.with_shape((None, *type.shape[1:])))
        return Operation(_INSERT, [source, tensor, offset, *sizes], (), attributes)
    return Operation(_INSERT, [source, tensor, offset], (), attributes)
