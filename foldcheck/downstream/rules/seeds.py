"""Programs that a DRR rule's source pattern matches, at several types and with several constants.

Each op's own generator gives valid instances of it, and these are joined where their types meet.
What the rule asks in C++ is left to chance, and to the engine.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from random import Random

from foldcheck.dialects import Discard
from foldcheck.downstream.rules.drr import Leaf, Tree
from foldcheck.downstream.rules.matching import constant_attributes, number_key
from foldcheck.ir import (
    Attribute,
    Block,
    FloatType,
    IntegerAttr,
    Operation,
    Program,
    Type,
    Value,
    integer_attr,
    is_constant,
    make_function,
    types_of,
)
from foldcheck.ir.declarations import stored
from foldcheck.semantics import registry
from foldcheck.strategies.constant_values import constant_op, draw_constant, has_constants, splat
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.recipes import RecipeDraw, follow, leading_to

_DRAWS = 60
_TRIES_FOR_EACH = 40


class Seeder:
    def __init__(self, grammar: Grammar, random: Random) -> None:
        self._grammar, self.random = grammar, random
        self._classes = {op.name: op for op in (*grammar.ops, *grammar.producers)}
        self._drawn: set[tuple[str, ...]] = set()
        self._instances: dict[tuple[str, Type | None], list[Operation]] = {}

    def seeds(self, source: Tree, count: int) -> list[Program]:
        """At most `count`, all different."""
        for tree in source.walk():
            producers = [x.op for x in tree.operands if isinstance(x, Tree) and not is_number(x)]
            for chain in [(tree.op,), *((name, tree.op) for name in producers)]:
                self._draw(chain)
        return [*islice(self._programs(source, count * _TRIES_FOR_EACH), count)]

    def _programs(self, source: Tree, tries: int) -> Iterator[Program]:
        seen = set()
        for _ in range(tries):
            with suppress(Discard):
                if (text := str(program := _Seed(self, source).program)) not in seen:
                    seen.add(text)
                    yield program

    def _draw(self, chain: tuple[str, ...]) -> None:
        """Ops that are drawn in a chain have types that meet."""
        if chain in self._drawn or not all(name in self._classes for name in chain):
            return
        self._drawn.add(chain)
        for _ in range(_DRAWS):
            with suppress(Discard):
                draw = RecipeDraw(self.random, self._classes, leading_to(chain[-1], chain[:-1]))
                for op in follow(self._grammar, draw).entry.operations:
                    if op.name in chain and not op.regions and not op.successors:
                        for type in (None, *types_of(op.results[:1])):
                            self._instances.setdefault((op.name, type), []).append(op)

    def instances(self, op: str, result: Type | None) -> Sequence[Operation]:
        return self._instances.get((op, result), ())


def is_number(tree: Tree) -> bool:
    """Whether it is a constant that can be made for any type."""
    cls = registry.lookup(tree.op) if tree.op else None
    return not tree.op or bool(cls and number_key(cls))


class _Seed:
    """Raises `Discard` where the types that were drawn do not meet."""

    def __init__(self, seeder: Seeder, source: Tree) -> None:
        self._seeder, self._random = seeder, seeder.random
        self._dialect = source.op.partition(".")[0]
        self._block = Block()
        self._values: dict[str, Value] = {}
        self._attributes: dict[str, Attribute] = {}
        self._numbers: list[Attribute] = []
        self._widths: list[int] = []
        results = self._op(source, None).results
        self._block.operations.append(Operation("func.return", results))
        self.program = Program(make_function("f", [self._block], results))

    def _op(self, tree: Tree, type: Type | None) -> Operation:
        models = [
            x
            for x in self._seeder.instances(tree.op, type)
            if len(x.operands) == len(tree.operands)
        ]
        if not (models := models or [*self._seeder.instances(tree.op, type)]):
            raise Discard
        stated = {key: x for key, x in tree.attributes.items() if x.word or x.number is not None}
        fitting = [
            op for op in models if all(_is(op.attributes.get(k), x) for k, x in stated.items())
        ]
        model = self._random.choice(fitting or models)
        attributes = dict(model.attributes)
        for key, leaf in tree.attributes.items():
            value = attributes.get(key)
            if isinstance(value, IntegerAttr) and leaf.number is not None:
                value = integer_attr(int(leaf.number), value.type)
            if value := self._shared(leaf, value):
                attributes[key] = value
        self._widths += [
            getattr(x.type.element, "width", 0) for x in model.operands + model.results
        ]
        # A variadic operand is one leaf, and so is an optional one that is absent.
        parts = [*tree.operands, *[Leaf()] * len(model.operands)]
        operands = [self._operand(part, x) for part, x in zip(parts, model.operands, strict=False)]
        op = Operation(
            model.name, operands, types_of(model.results), attributes, properties=model.properties
        )
        self._block.operations.append(op)
        return op

    def _shared(self, leaf: Leaf, value: Attribute | None) -> Attribute | None:
        if value and leaf.test(value) is False:
            raise Discard
        return self._attributes.setdefault(leaf.name, value) if leaf.name and value else value

    def _operand(self, part: Tree | Leaf, model: Value) -> Value:
        type, owner = model.type, model.owner
        if part.name in self._values:
            value = self._values[part.name]
        elif isinstance(part, Tree) and not (is_number(part) and has_constants(type)) and part.op:
            value = self._op(part, type).results[0]
        elif isinstance(part, Tree) and has_constants(type):
            value = self._constant(part, type)
        elif owner and is_constant(owner) and type.text.startswith("!"):
            # An op may take only constants of its dialect's own type.
            self._block.operations.append(copy := owner.clone())
            value = copy.result
        else:
            self._block.arguments.append(value := Value(type))
        if value.type is not type or (isinstance(part, Leaf) and part.test(type) is False):
            raise Discard
        return self._values.setdefault(part.name, value) if part.name else value

    def _constant(self, tree: Tree, type: Type) -> Value:
        leaf, random = next(iter(tree.attributes.values()), Leaf()), self._random
        number = leaf.number
        if number is None and self._widths and random.random() < 0.5:
            # Rules often ask for these in C++.
            gaps = [a - b for a, b in product({*self._widths}, repeat=2) if a > b > 1]
            number = random.choice((0, 1, -1, *sorted(gaps) * 3))
        if number is None:
            value = draw_constant(SeededDraw(random.getrandbits(64)), type, self._numbers)
        elif isinstance(type.element, FloatType):
            value = splat(type, type.element.format.encode(Fraction(number)))
        else:
            value = splat(type, int(number))
        self._numbers.append(value := self._shared(leaf, value) or value)
        if getattr(value, "type", type) is not stored(type):
            raise Discard
        op = constant_op(value, type, [(tree.op or self._dialect).partition(".")[0]])
        if tree.op not in ("", op.name) and (cls := registry.lookup(tree.op)):
            op = Operation(tree.op, (), [type], constant_attributes(cls, value, type))
        self._block.operations.append(op)
        return op.result


def _is(value: Attribute | None, leaf: Leaf) -> bool:
    if isinstance(value, IntegerAttr):
        return leaf.number in (value.value, value.bits)
    return leaf.word == "none" if value is None else leaf.word in re.findall(r"\w+", str(value))
