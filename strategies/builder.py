"""Builds one well-typed function, op by op."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from foldcheck.dialects import Builder, Constraint, Discard, Draw, Op
from foldcheck.ir import (
    NO_ATTRIBUTES,
    POISON,
    Attribute,
    Block,
    Element,
    MemRefType,
    Operation,
    Program,
    Region,
    Type,
    Value,
    make_function,
    symbol_name,
)
from foldcheck.semantics.custom_dialects import may_be_poison
from foldcheck.strategies.constant_values import (
    constant_op,
    draw_constant,
    has_constants,
    splat,
    valid_for,
)
from foldcheck.strategies.generator import generator_of
from foldcheck.strategies.type_sets import draw_type, opened
from foldcheck.strategies.vocabulary import Vocabulary

_MAX_OPS = 60


class FunctionBuilder(Builder):
    opens_extents = False
    """Whether each drawn type is scalable or dynamic, where it may be."""

    def __init__(self, vocabulary: Vocabulary, draw: Draw) -> None:
        self.vocabulary = vocabulary
        self.draw = draw
        self.entry = self.block = Block()
        self.region = [self.entry]
        self.depth = 0
        self.emitted = 0
        self.last: type[Op] | None = None
        self.visible: list[Value] = []
        """Results and block arguments in scope."""
        self.unused: list[Value] = []
        self.leaves: list[Value] = []
        """The function's arguments and constants, which are in scope everywhere."""
        self.constants: dict[tuple[Attribute, Type], Operation] = {}
        self.elements: list[Type] = []
        self.extents: list[int] = []
        self.symbols: dict[str, Operation] = {}

    def element(self, accepts: Callable[[Type], bool]) -> Type:
        known = [type for type in self.elements if accepts(type)]
        if known and not self.draw.chance(0.3):
            return self.draw.pick(known)
        types = self.vocabulary.elements
        related = list(filter(accepts, types.related(self.elements)))
        is_related = related and self.draw.chance(0.4)
        self.elements.append(
            self.draw.pick(related) if is_related else types.draw(self.draw, accepts)
        )
        return self.elements[-1]

    def extent(self) -> int:
        self.extents.append(self.draw.pick((1, 2, 2, 2, 1, 3, 4, *self.extents[-2:])))
        return self.extents[-1]

    def type_in(self, wanted: Constraint) -> Type:
        type = draw_type(wanted, self)
        return opened(type, wanted) if self.opens_extents else type

    def value(self, wanted: Constraint | Type) -> Value:
        draw = self.draw
        fits = wanted.accepts if isinstance(wanted, Constraint) else lambda type: type is wanted
        for value in reversed(self.unused):
            if fits(value.type):
                if draw.chance(0.1):
                    break
                self.unused.remove(value)
                return value
        kind = draw.below(32)
        if kind >= 23 and (old := [v for v in self.visible + self.leaves if fits(v.type)]):
            return draw.pick(old)
        type = wanted.draw(self) if isinstance(wanted, Constraint) else wanted
        # Poison spreads through scalar ops and leaves nothing to judge, so there it is rarer.
        is_poison = kind == 22 and (type.element is not type or draw.chance(0.4))
        if is_poison and self.knows("ub.poison") and not isinstance(type, MemRefType):
            return self.constant(type, POISON)
        # The first operand of all is mostly an argument, so that there is something to vary.
        if kind >= (7 if self.leaves else 16) and kind < 23 and has_constants(type):
            return self.constant(type)
        return self.argument(type)

    def existing(self, accepts: Callable[[Value], bool]) -> Value | None:
        for value in reversed(self.unused):
            if accepts(value) and not self.draw.chance(0.1):
                self.unused.remove(value)
                return value
        old = [value for value in self.visible + self.leaves if accepts(value)]
        return self.draw.pick(old) if old else None

    def argument(self, type: Type) -> Value:
        value = Value(type)
        self.entry.arguments.append(value)
        self.leaves.append(value)
        return value

    def constant(self, type: Type, value: Element | Attribute | None = None) -> Value:
        if value is not POISON and not has_constants(type) and not isinstance(value, Attribute):
            raise Discard
        if value is POISON and not may_be_poison(type):
            return self.argument(type)
        if value is None:
            value = draw_constant(self.draw, type, [known for known, _ in self.constants])
        elif not isinstance(value, Attribute):
            value = splat(type, value)
        value = valid_for(type, value)
        op = self.constants.get((value, type))
        if op is None:
            op = self.constants[value, type] = constant_op(value, type, self.vocabulary.dialects)
            self.leaves += op.results
        return op.results[0]

    def emit(
        self,
        name: str,
        operands: Sequence[Value] = (),
        result_types: Sequence[Type] = (),
        attributes: Mapping[str, Attribute] = NO_ATTRIBUTES,
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
    ) -> Operation:
        op = Operation(name, operands, result_types, attributes, regions, successors)
        self.block.operations.append(op)
        self.emitted += 1
        self.visible += op.results
        self.unused = [value for value in self.unused if value not in operands] + op.results
        return op

    def instance(
        self,
        op: type[Op],
        operands: Sequence[Value | Sequence[Value] | None],
        result_types: Sequence[Type],
        attributes: Mapping[str, Attribute] | None,
        regions: Sequence[Region],
    ) -> Operation:
        return generator_of(op).instance(self, operands, result_types, attributes, regions)

    def generate(self, op: type[Op]) -> Operation:
        return generator_of(op).generate(self)

    def grow(self, count: int, among: Sequence[type[Op]] | None = None) -> None:
        for _ in range(count):
            if self.emitted >= _MAX_OPS:
                return
            newest = self.unused[-1].type if self.unused else None
            cls = (
                self.draw.pick(among)
                if among
                else self.vocabulary.next_op(self.draw, newest, self.last)
            )
            block, sizes = (
                self.block,
                (len(self.block.operations), len(self.region), len(self.visible)),
            )
            unused = list(self.unused)
            try:
                self.emitted += 1
                cls.generate(self)
                self.last = cls
            except Discard:
                del block.operations[sizes[0] :], self.region[sizes[1] :], self.visible[sizes[2] :]
                self.block, self.unused = block, unused

    @contextmanager
    def inside(self, block: Block, region: Region | None = None) -> Iterator[Region]:
        outer = (self.block, self.region, self.depth, self.visible, self.unused)
        self.depth += region is not self.region
        self.block, self.region = block, [] if region is None else region
        self.region.append(block)
        self.visible = self.visible + block.arguments
        self.unused = self.unused + block.arguments
        try:
            yield self.region
        finally:
            still_unused = self.unused
            self.block, self.region, self.depth, self.visible, unused = outer
            self.unused = [value for value in unused if value in still_unused]

    def continue_in(self, block: Block) -> None:
        self.region.append(block)
        self.block = block
        self.visible += block.arguments
        self.unused += block.arguments

    def declare(self, symbol: Operation) -> None:
        self.symbols[symbol_name(symbol) or ""] = symbol

    def knows(self, op: str) -> bool:
        return self.vocabulary.knows(op)

    def accepts(self, op: str, attribute: str) -> bool:
        return self.vocabulary.accepts_attribute(op, attribute)

    def finish(self) -> Program:
        """Returns what is left unused, and drops the arguments and constants that nothing uses."""
        blocks = Operation("", regions=[self.region]).blocks()
        used = {value for block in blocks for op in block.operations for value in op.operands}
        results = [value for value in self.visible if value not in used]
        siblings = [value for value in results if value.owner and len(value.owner.results) > 1]
        if len(results) > 1 and siblings and self.draw.chance(0.3):
            results.remove(self.draw.pick(siblings))
        if not self.entry.operations:
            raise Discard
        return self.returning(results, used)

    def returning(self, results: Sequence[Value], used: set[Value]) -> Program:
        self.block.operations.append(Operation("func.return", results))
        self.entry.arguments = [value for value in self.entry.arguments if value in used]
        self.entry.operations[:0] = [op for op in self.constants.values() if op.results[0] in used]
        return Program(make_function("f", self.region, results), self.symbols)
