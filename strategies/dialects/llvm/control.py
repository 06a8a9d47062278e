"""Generators for the branches and calls of `llvm`: forks that join again, and short loops."""

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.llvm.base import ScalarInt
from foldcheck.ir import (
    I1,
    I8,
    I32,
    Attribute,
    Block,
    IntArrayAttr,
    Operation,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    Value,
    dense_attr,
    integer_attr,
    parse_type,
    vector_type,
)
from foldcheck.semantics.fields import SEGMENTS
from foldcheck.strategies.dialects.llvm import memory
from foldcheck.strategies.dialects.llvm.base import Scalar, Verified, emit
from foldcheck.strategies.operands.parts import block_of
from foldcheck.strategies.operands.values import defined

_MOST_BLOCKS = 4
_UNSIGNED_BELOW = integer_attr(6)


def _segments(*sizes: int) -> dict[str, IntArrayAttr]:
    return {SEGMENTS: IntArrayAttr(sizes, I32)}


class Graph(Verified):
    """A slot that the blocks write is read after them, which is what promotion must get right."""

    weight = 2

    def generate(self, builder: Builder) -> Operation:
        if builder.depth or len(builder.region) > _MOST_BLOCKS:
            raise Discard
        place = memory.somewhere(builder) if builder.draw.chance(0.6) else None
        op = self.build(builder, builder.value(Scalar), place)
        if place:
            memory.load(builder, place)
        return op

    def build(self, builder: Builder, value: Value, place: memory.Place | None) -> Operation:
        """Ends the current block, and goes on in a new one that is given a value like `value`."""
        draw, join = builder.draw, block_of([value.type])
        count = 2 if self.name == "llvm.cond_br" else draw.integer(2, 3)
        # LLVM's own form has no two edges that give one block values.
        direct = draw.below(2 * count)
        arms = [join if n == direct else Block() for n in range(count)]
        given = [[value] * (arm is join) for arm in arms]
        flat, stated = (
            [x for row in given for x in row],
            _segments(1, len(given[0]), sum(map(len, given[1:]))),
        )
        flag = defined(builder, I1 if self.name == "llvm.cond_br" else I8)
        cases: dict[str, Attribute] = {}
        if flag.type is I8:
            cases["case_operand_segments"] = IntArrayAttr(tuple(map(len, given[1:])), I32)
            numbers = draw.permutation(4)[: count - 1]
            cases["case_values"] = dense_attr(numbers, vector_type([len(numbers)], I8))
        op = builder.emit(self.name, [flag, *flat], (), {**stated, **cases}, successors=arms)
        for arm in (arm for arm in arms if arm is not join):
            with builder.inside(arm, builder.region):
                passed = _body(builder, value, place)
                builder.emit("llvm.br", [passed], successors=[join])
        builder.continue_in(join)
        return op


def _body(builder: Builder, value: Value, place: memory.Place | None) -> Value:
    """A few ops, and what they hand on in the place of `value`."""
    if place and builder.draw.chance(0.4):
        memory.load(builder, place)
    # No graph is drawn inside, which keeps the blocks around whole.
    builder.depth += 1
    builder.grow(builder.draw.pick((0, 0, 1)))
    builder.depth -= 1
    if place and builder.draw.chance(0.7):
        memory.store(builder, place)
    return value if builder.draw.chance(0.3) else builder.value(value.type)


class Fork(Graph, of=["llvm.cond_br", "llvm.switch"]): ...


class Loop(Graph, of="llvm.br"):
    def build(self, builder: Builder, value: Value, place: memory.Place | None) -> Operation:
        head, join = block_of([I8, value.type]), block_of([value.type])
        zero, one, iterations = (
            builder.constant(I8, n) for n in (0, 1, builder.draw.integer(1, 3))
        )
        op = builder.emit(self.name, [zero, value], successors=[head])
        with builder.inside(head, builder.region):
            counter, carried = head.arguments
            passed = _body(builder, carried, place)
            counter = builder.emit("llvm.add", [counter, one], [I8]).result
            goes_on = emit(
                builder, "icmp", [counter, iterations], I1, predicate=_UNSIGNED_BELOW
            ).result
            operands = [goes_on, counter, passed, passed]
            builder.emit("llvm.cond_br", operands, (), _segments(1, 2, 1), successors=[head, join])
        builder.continue_in(join)
        return op


class Call(Verified, of="llvm.call"):
    def generate(self, builder: Builder) -> Operation:
        """Of a function of one op."""
        first, name = builder.value(ScalarInt), builder.draw.pick(("add", "sub", "mul", "xor"))
        block, type, symbol = block_of([first.type] * 2), first.type, f"llvm_{name}_{first.type}"
        op = Operation(f"llvm.{name}", block.arguments, [type])
        block.operations = [op, Operation("llvm.return", op.results)]
        signature = TypeAttr(parse_type(f"!llvm.func<{type} ({type}, {type})>"))
        stated = {"sym_name": StringAttr(symbol), "function_type": signature}
        builder.declare(Operation("llvm.func", attributes=stated, regions=[[block]]))
        given = {
            "callee": SymbolAttr(symbol),
            "op_bundle_sizes": IntArrayAttr((), I32),
            **_segments(2, 0),
        }
        return builder.emit(self.name, [first, builder.value(type)], [type], given)
