"""A copy of a program to edit, which mends what an edit leaves behind."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, KeysView, Sequence
from typing import Any, NamedTuple, TypeVar, cast

from foldcheck.ir import (
    Block,
    IntArrayAttr,
    Operation,
    Program,
    Type,
    Value,
    defined_values,
    is_constant,
    programs_in,
)
from foldcheck.ir.program import in_place_of
from foldcheck.semantics.fields import SEGMENTS
from foldcheck.semantics.registry import has_implied_body

WHOLE = "whole"
"""The slot of edits that leave too little of the program for any other edit to apply."""

_Part = TypeVar("_Part", Operation, Block, Value)


class Edit(NamedTuple):
    """A change to a draft, which other edits of the same program may have changed already.

    Edits with equal slots are alternatives, of which at most one is kept.
    """

    apply: Callable[["Draft"], None]
    slot: Hashable


def edited(program: Program, edits: Iterable[Edit]) -> Program:
    draft = Draft(program)
    for edit in edits:
        edit.apply(draft)
    return draft.finish()


class Draft:
    """Methods take parts of the copy; `draft[part]` is the copy of a part of the original."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._copies: dict[Any, Any] = {}
        self.function = program.function.clone(self._copies)
        self.entry = self.function.regions[0][0]
        self._used_at_first = set(used_values(self.function))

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

    def keep(self, ops: Iterable[Operation]) -> None:
        """Spares `ops` even if the edit leaves them unused."""
        self._used_at_first -= {value for op in ops for value in op.results}

    def finish(self, keep_arguments: bool = False) -> Program:
        """The program, less what the edit left unused, with the signature that it now has.

        A value that has lost its definition becomes an argument.
        """
        used = self._sweep()
        defined = set(defined_values(self.function))
        if lost := [value for value in used if value not in defined]:
            self.cut(lost)
            used = used_values(self.function)
        if not keep_arguments:
            arguments = set(self.entry.arguments)
            self.entry.arguments = [value for value in used if value in arguments]
        returned = next((op.operands for op in returns(self.function)), [])
        function = in_place_of(self._program, self.function.regions[0], returned)
        return next(programs_in([function, *self._program.symbols.values()]))

    def _sweep(self) -> KeysView[Value]:
        """Drops the ops that the edit left unused: users first, so a chain takes one pass."""
        uses = Counter(value for op in self.function.walk() for value in op.operands)
        while self._sweep_within(self.function, uses):
            pass
        return used_values(self.function)

    def _sweep_within(self, parent: Operation, uses: Counter[Value]) -> bool:
        swept = False
        for block in reversed([block for region in parent.regions for block in region]):
            kept = []
            for op in reversed(block.operations):
                # An op that never had a use may be there for its effect, so it stays.
                if any(uses[value] for value in op.results) or (
                    self._used_at_first.isdisjoint(op.results) and not is_constant(op)
                ):
                    kept.append(op)
                    swept |= bool(op.regions) and self._sweep_within(op, uses)
                else:
                    uses.subtract(value for user in (op, *op.walk()) for value in user.operands)
                    swept = True
            block.operations = kept[::-1]
        return swept


def used_values(function: Operation) -> KeysView[Value]:
    """In the order of their first uses."""
    return dict.fromkeys([value for op in function.walk() for value in op.operands]).keys()


def returns(function: Operation) -> list[Operation]:
    last = [block.operations[-1] for block in function.regions[0] if block.operations]
    return [op for op in last if op.name == "func.return"]


def inner_ops(program: Program) -> Iterator[Operation]:
    """Every op but terminators, and those of a body that goes without saying."""
    parents = [program.function]
    for parent in parents:
        end = None if parent.name == "builtin.module" else -1
        for block in (block for region in parent.regions for block in region):
            yield from block.operations[:end]
            parents += [op for op in block.operations if op.regions and not has_implied_body(op)]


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
