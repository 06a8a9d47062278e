"""Draws instances of an op that its definition may allow."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

from foldcheck.dialects import Discard
from foldcheck.downstream.definitions import pools
from foldcheck.downstream.definitions.model import Item, OpDefinition, Slot, Test
from foldcheck.ir import (
    I1,
    I32,
    INDEX,
    Attribute,
    Block,
    IntArrayAttr,
    OpaqueAttr,
    Operation,
    Program,
    ShapedType,
    Type,
    TypeAttr,
    Value,
)
from foldcheck.ir.single_ops import alone
from foldcheck.ir.syntax import split_list
from foldcheck.strategies.constant_values import draw_constant, has_constants
from foldcheck.strategies.draws import SeededDraw


class Candidate(NamedTuple):
    """`items` has what fills each slot: none, one or several.

    `body` chooses the form of the regions, and `fixed` the operands that are constants.
    """

    items: dict[Slot, tuple[Item, ...]]
    body: int
    fixed: int


@lru_cache(maxsize=8192)
def _features(item: Item) -> frozenset[Hashable]:
    """What the types of one op tend to share: all of them, a shape, or a type inside."""
    if isinstance(item, TypeAttr):
        return _features(item.value)
    if isinstance(item, OpaqueAttr):
        return frozenset([("whole", item.text.rpartition(" : ")[2])])
    if isinstance(item, Attribute):
        return _features(item.type) if hasattr(item, "type") else frozenset()
    parts = [item.element.text, item.text]
    if item.element is item and "<" in item.text:
        parts += split_list(OpaqueAttr(item.text).body)
    shape = (item.keyword, item.shape, item.scalable) if isinstance(item, ShapedType) else ()
    return frozenset([("whole", item.text), ("shape", shape), *(("part", part) for part in parts)])


class _Options:
    """What a constraint may take, in families of which each is drawn as often as another."""

    def __init__(self, test: Test, items: Sequence[Item]) -> None:
        answers = {item: test(item) for item in items}
        self.all = [item for item, answer in answers.items() if answer is not False]
        families: dict[tuple[object, ...], list[Item]] = {}
        self._having: dict[Hashable, list[Item]] = {}
        for item in self.all:
            is_own = "!" in str(item) or "#" in str(item)
            families.setdefault((answers[item], is_own, type(item)), []).append(item)
            for feature in _features(item):
                self._having.setdefault(feature, []).append(item)
        self._families = [
            some for (sure, *_), some in families.items() for _ in range(1 + 3 * bool(sure))
        ]

    def draw(self, random: Random, others: Sequence[Item]) -> Item:
        shared = sorted(
            {f for other in others for f in _features(other) if f in self._having}, key=str
        )
        if not shared or random.random() < 0.2:
            return _early(random, random.choice(self._families))
        alike = self._having[random.choice(shared)]
        second = random.choice(shared)
        return _early(random, [item for item in alike if second in _features(item)] or alike)


def _early(random: Random, items: Sequence[Item]) -> Item:
    return items[int(len(items) * random.random() ** 3)]


def _constant(random: Random, type: Type) -> Attribute | None:
    with suppress(Discard):
        if has_constants(type):
            return draw_constant(SeededDraw(random.getrandbits(64)), type)
    return None


class Vocabulary:
    """What the ops of one file share. `samples` are the texts that the engine reads."""

    def __init__(
        self, own: Sequence[Item], samples: Mapping[str, Item], terminators: Sequence[str]
    ) -> None:
        self.samples, self.terminators = samples, terminators
        self.literals: dict[Type, list[Operation]] = {}
        self._types = [item for item in own if isinstance(item, Type)]
        self._attributes = [TypeAttr(item) if isinstance(item, Type) else item for item in own]
        self._options: dict[Hashable, _Options] = {}

    def options(self, slot: Slot, is_attribute: bool) -> _Options:
        key = slot.test, slot.values, is_attribute
        if key not in self._options:
            items: Sequence[Item]
            if slot.values:
                items = pools.parsed(slot.values)
            elif is_attribute:
                numbers = pools.attributes_with(slot.numbers)
                items = [*self._attributes, *pools.builtin_attributes(), *numbers]
            else:
                items = [*self._types, *pools.builtin_types(), *pools.types_with(slot.numbers)]
            test = (lambda item: True) if slot.values else slot.test
            self._options[key] = _Options(test, items)
        return self._options[key]


class Drawer:
    def __init__(self, op: OpDefinition, vocabulary: Vocabulary) -> None:
        self.op, self._vocabulary = op, vocabulary
        self._slots = list(dict.fromkeys([*op.operands, *op.results, *op.attributes]))
        self._options = {s: vocabulary.options(s, s in op.attributes) for s in self._slots}
        samples = [vocabulary.samples[text] for text in op.samples if text in vocabulary.samples]
        self._samples: dict[Slot, list[Item]] = {}
        for slot in self._slots:
            items: list[Item] = [item for item in samples if isinstance(item, Type)]
            if slot in op.attributes:
                items = [TypeAttr(item) if isinstance(item, Type) else item for item in samples]
            fitting = [item for item in items if slot.test(item) is not False]
            self._samples[slot] = [] if slot.values else fitting

    def draw(self, random: Random, parent: Candidate | None) -> Candidate:
        """A new one, or `parent` with a slot or two drawn again."""
        slots = random.sample(self._slots, len(self._slots))
        items: dict[Slot, tuple[Item, ...]] = {}
        body, fixed = random.getrandbits(30), random.choice([0, 0, random.getrandbits(30), -1])
        if parent:
            changed = slots[: random.choice((1, 1, 2))]
            if random.random() < 0.5:
                old = [parent.items[slot] for slot in changed if parent.items[slot]]
                changed += [slot for slot in slots if parent.items[slot] in old]
            changed += [slot for slot in slots if any(self._are_same(slot, c) for c in changed)]
            items = {slot: some for slot, some in parent.items.items() if slot not in changed}
            body, fixed = (body, fixed) if random.random() < 0.3 else (parent.body, parent.fixed)
        sparsity, from_samples = random.random(), random.choice((0.0, 0.3, 0.9))
        for slot in sorted(slots, key=lambda slot: slot in self.op.attributes):
            if slot not in items:
                count = {"one": 1, "optional": int(random.random() > sparsity)}.get(slot.arity)
                count = random.choice((0, 1, 1, 2, 2, 3)) if count is None else count
                items[slot] = ()
                for _ in range(count):
                    items[slot] += self._item(random, slot, items, from_samples)
        return Candidate(items, body, fixed)

    def _are_same(self, slot: Slot, other: Slot) -> bool:
        is_value = slot not in self.op.attributes and other not in self.op.attributes
        return is_value and any({slot.name, other.name} <= same for same in self.op.same_types)

    def _item(
        self, random: Random, slot: Slot, items: dict[Slot, tuple[Item, ...]], from_samples: float
    ) -> tuple[Item, ...]:
        for other, some in items.items():
            if some and self._are_same(slot, other):
                return some[:1]
        others = [item for some in items.values() for item in some]
        types = [item for item in others if isinstance(item, Type)]
        if types and not slot.values and random.random() < 0.4:
            item: Item = (type := random.choice(types))
            if slot in self.op.attributes:
                item = (random.random() < 0.8 and _constant(random, type)) or TypeAttr(type)
            if slot.test(item) is not False:
                return (item,)
        options, samples = self._options[slot], self._samples[slot]
        if samples and (not options.all or random.random() < from_samples):
            return (random.choice(samples),)
        return (options.draw(random, others),) if options.all else ()

    def lacking(self) -> Slot | None:
        """A slot that must be filled, and for which there is nothing to try."""
        empty = (s for s in self._slots if not self._options[s].all and not self._samples[s])
        return next((slot for slot in empty if slot.arity == "one"), None)

    def program(self, candidate: Candidate) -> Program:
        items: dict[Slot, Any] = candidate.items
        definition, random = self.op, Random(candidate.body)
        inputs = [type for slot in definition.operands for type in items[slot]]
        outputs = [type for slot in definition.results for type in items[slot]]
        attributes = {slot.name: items[slot][0] for slot in definition.attributes if items[slot]}
        for key in definition.segments:
            slots = definition.operands if key.startswith("operand") else definition.results
            attributes[key] = IntArrayAttr(tuple([len(items[slot]) for slot in slots]), I32)
        operands, kept = [*map(Value, inputs)], []
        for place, type in enumerate(inputs):
            # Some verifiers want a constant, such as for a shape.
            if candidate.fixed >> place & 1 and type in self._vocabulary.literals:
                operands[place] = random.choice(self._vocabulary.literals[type]).result
                kept.append(place)
        regions = [[self._block(random, inputs, outputs)] for _ in definition.regions]
        properties = tuple(attributes) if definition.has_properties else ()
        op = Operation(definition.name, operands, outputs, attributes, regions, (), properties)
        return alone(op, kept)

    def _block(self, random: Random, inputs: list[Type], outputs: list[Type]) -> Block:
        """It only hands on its arguments, or constants."""
        lists: list[list[Type]] = [
            [],
            inputs,
            outputs,
            [t.element for t in inputs],
            [t.element for t in outputs],
        ]
        others: list[list[Type]] = [[], [INDEX], [INDEX, *outputs], lists[-1] * 2]
        block = Block(map(Value, random.choice(lists + others)))
        yielded = []
        others = [outputs, outputs, [I1]]
        for type in random.choice(lists + others):
            fitting = [value for value in block.arguments if value.type is type]
            if not fitting and (value := _constant(random, type)):
                constant = Operation("arith.constant", (), [type], {"value": value})
                block.operations.append(constant)
                fitting = constant.results
            yielded += [random.choice(fitting)] if fitting else []
        if end := self.op.terminator or random.choice([*self._vocabulary.terminators, None]):
            block.operations.append(Operation(end, yielded))
        return block
