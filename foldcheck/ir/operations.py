"""Operations, blocks and values. They keep no use lists or parents: most passes need neither."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from types import MappingProxyType
from typing import Any

from foldcheck.ir.attributes import Attribute
from foldcheck.ir.declarations import declared_constants
from foldcheck.ir.types import Type

NO_ATTRIBUTES: Mapping[str, Attribute] = MappingProxyType({})
type_of = attrgetter("type")


class Value:
    """A result of `owner`, or a block argument if `owner` is `None`."""

    __slots__ = ("owner", "type")

    def __init__(self, type: Type, owner: "Operation | None" = None) -> None:
        self.type = type
        self.owner = owner

    def __repr__(self) -> str:
        return f"<{self.owner.name if self.owner else 'argument'} : {self.type}>"


class Block:
    __slots__ = ("arguments", "operations")

    def __init__(
        self, arguments: Iterable[Value] = (), operations: Iterable["Operation"] = ()
    ) -> None:
        self.arguments = list(arguments)
        self.operations = list(operations)


Region = list[Block]


class Operation:
    """One op. Many ops share one `attributes` mapping: replace it, and never change it in place.

    `properties` names the attributes that were written in `<{...}>`. It affects only printing.
    """

    __slots__ = ("attributes", "name", "operands", "properties", "regions", "results", "successors")

    def __init__(
        self,
        name: str,
        operands: Iterable[Value] = (),
        result_types: Iterable[Type] = (),
        attributes: Mapping[str, Attribute] = NO_ATTRIBUTES,
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
        properties: tuple[str, ...] = (),
    ) -> None:
        self.name = name
        self.operands = list(operands)
        self.results: list[Value] = []
        for type in result_types:
            self.results.append(Value(type, self))
        self.attributes = attributes
        self.regions = regions
        self.successors = successors
        self.properties = properties

    @property
    def result(self) -> Value:
        (only,) = self.results
        return only

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    def blocks(self) -> Iterator[Block]:
        """Every block inside this op, at any depth, outer ones first."""
        for region in self.regions:
            for block in region:
                yield block
                for op in block.operations:
                    if op.regions:
                        yield from op.blocks()

    def walk(self) -> Iterator["Operation"]:
        """Every op inside this one, at any depth, in text order."""
        for region in self.regions:
            for block in region:
                for op in block.operations:
                    yield op
                    if op.regions:
                        yield from op.walk()

    def clone(self, copies: dict[Any, Any] | None = None) -> "Operation":
        """A deep copy. `copies` maps values, blocks and ops to their copies, and is filled in."""
        copies = {} if copies is None else copies
        copy = self._copy(copies)
        for op in (copy, *copy.walk()):
            op.operands = [copies.get(value, value) for value in op.operands]
            if op.successors:
                op.successors = [copies.get(block, block) for block in op.successors]
        return copy

    def _copy(self, copies: dict[Any, Any]) -> "Operation":
        regions = []
        for region in self.regions:
            for block in region:
                arguments = [Value(value.type) for value in block.arguments]
                copies.update(zip(block.arguments, arguments, strict=True))
                copies[block] = Block(arguments, [op._copy(copies) for op in block.operations])
            regions.append([copies[block] for block in region])
        types = [value.type for value in self.results]
        copy = copies[self] = Operation(
            self.name,
            self.operands,
            types,
            self.attributes,
            regions,
            self.successors,
            self.properties,
        )
        copies.update(zip(self.results, copy.results, strict=True))
        return copy

    def __repr__(self) -> str:
        return f"<{self.name}>"


def is_constant(op: Operation) -> bool:
    return not op.operands and (
        op.name.endswith((".constant", ".Constant", ".const", ".poison"))
        or op.name in declared_constants
    )


def defined_values(function: Operation) -> Iterator[Value]:
    for block in function.blocks():
        yield from block.arguments
        for op in block.operations:
            yield from op.results


def wiring(op: Operation) -> list[tuple[str | int | None, ...]]:
    """Each op inside `op`, with the numbers of its operands. One from outside has `None`."""
    numbers = {value: number for number, value in enumerate(defined_values(op))}
    return [(inner.name, *map(numbers.get, inner.operands)) for inner in op.walk()]


def captured_by(op: Operation) -> list[Value]:
    """The values from outside an op that its regions use."""
    inner = {value for block in op.blocks() for value in block.arguments}
    inner.update(value for each in (op, *op.walk()) for value in each.results)
    return list(dict.fromkeys(v for each in op.walk() for v in each.operands if v not in inner))


def used_by(op: Operation) -> list[Value]:
    return [*op.operands, *captured_by(op)] if op.regions else op.operands


def in_dominance_order(ops: Sequence[Operation]) -> list[Operation]:
    """The ops of a graph region, each after those that it uses unless they form a cycle."""
    left, order = set(ops), []
    for root in ops:
        stack = [(root, False)]
        while stack:
            op, is_ready = stack.pop()
            if is_ready:
                order.append(op)
            elif op in left:
                left.remove(op)
                stack.append((op, True))
                stack += [(value.owner, False) for value in reversed(used_by(op)) if value.owner]
    return order


def same_structure(first: Operation, second: Operation) -> bool:
    """Whether the two are the same but for the names of their values and blocks."""
    firsts, seconds = [first], [second]
    values: list[Any] = []
    others: list[Any] = []
    twins: dict[Any, Any] = {}
    for number, a in enumerate(firsts):
        b = seconds[number]
        if a.name != b.name or len(a.results) != len(b.results):
            return False
        values += a.results
        others += b.results
        if (a.regions or b.regions) and _outline(a) != _outline(b):
            return False
        for n, region in enumerate(a.regions):
            for x, y in zip(region, b.regions[n], strict=True):
                twins[x] = y
                values += x.arguments
                others += y.arguments
                firsts += x.operations
                seconds += y.operations
        if a.attributes != b.attributes:
            return False
    twins.update(zip(values, others, strict=True))
    for a, b in zip(firsts, seconds, strict=True):
        if [*map(twins.get, a.operands, a.operands)] != b.operands:
            return False
        if (a.successors or b.successors) and [*map(twins.get, a.successors)] != [*b.successors]:
            return False
    return [*map(type_of, values)] == [*map(type_of, others)]


def _outline(op: Operation) -> list[tuple[int, int, int]]:
    """The sizes of its blocks. An empty region has an entry too."""
    sizes = []
    for region in op.regions:
        sizes.append((len(region), -1, -1))
        for block in region:
            sizes.append((0, len(block.arguments), len(block.operations)))
    return sizes


def types_of(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]
