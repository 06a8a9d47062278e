"""A copy of a program to edit, which mends what an edit leaves behind."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar, cast

from foldcheck.campaign.traits import is_constant
from foldcheck.ir import (
    Block,
    IntArrayAttr,
    Operation,
    Program,
    Type,
    Value,
    make_function,
    programs_in,
)

SEGMENTS = "operandSegmentSizes"

_Part = TypeVar("_Part", Operation, Block, Value)


class Draft:
    """Methods take parts of the copy; `draft[part]` is the copy of a part of the original."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._copies: dict[Any, Any] = {}
        self.function = program.function.clone(self._copies)
        self.entry = self.function.regions[0][0]
        self._used_at_first = used_values(self.function)

    def __getitem__(self, part: _Part) -> _Part:
        return cast(_Part, self._copies[part])

    def argument(self, type: Type) -> Value:
        self.entry.arguments.append(Value(type))
        return self.entry.arguments[-1]

    def replace(self, old: Iterable[Value], new: Iterable[Value]) -> None:
        replacements = dict(zip(old, new, strict=True))
        for op in self.function.walk():
            op.operands = [replacements.get(value, value) for value in op.operands]

    def cut(self, values: Sequence[Value]) -> None:
        """Makes arguments of `values`."""
        self.replace(values, [self.argument(value.type) for value in values])

    def substitute(self, old: Operation, new: Sequence[Operation] = ()) -> None:
        for block in self.function.blocks():
            if old in block.operations:
                position = block.operations.index(old)
                block.operations[position : position + 1] = new
                return

    def finish(self, keep_arguments: bool = False) -> Program:
        """The program, less what the edit left unused, with the signature that it now has."""
        used = self._sweep()
        if not keep_arguments:
            self.entry.arguments = [value for value in self.entry.arguments if value in used]
        returned = next((op.operands for op in returns(self.function)), [])
        function = make_function(self._program.name, self.function.regions[0], returned)
        return next(programs_in([function, *self._program.symbols.values()]))

    def _sweep(self) -> set[Value]:
        # An op that never had a use may be there for its effect, so only `deletions` drops it.
        while True:
            used, swept = used_values(self.function), False
            for block in list(self.function.blocks()):
                kept = [
                    op
                    for op in block.operations
                    if not used.isdisjoint(op.results)
                    or (self._used_at_first.isdisjoint(op.results) and not is_constant(op))
                ]
                swept |= len(kept) < len(block.operations)
                block.operations = kept
            if not swept:
                return used


def used_values(function: Operation) -> set[Value]:
    return {value for op in function.walk() for value in op.operands}


def returns(function: Operation) -> list[Operation]:
    last = [block.operations[-1] for block in function.regions[0] if block.operations]
    return [op for op in last if op.name == "func.return"]


def inner_ops(program: Program) -> Iterator[Operation]:
    """Every op but the last of each block, which is its terminator."""
    for block in program.function.blocks():
        yield from block.operations[:-1]


def types_of(values: Iterable[Value]) -> list[Type]:
    return [value.type for value in values]


def drop_operand(op: Operation, position: int) -> None:
    del op.operands[position]
    segments = op.attributes.get(SEGMENTS)
    if isinstance(segments, IntArrayAttr):
        sizes = list(segments.values)
        for number, size in enumerate(sizes):
            if position < size:
                sizes[number] -= 1
                break
            position -= size
        op.attributes = {**op.attributes, SEGMENTS: IntArrayAttr(tuple(sizes), segments.element)}
