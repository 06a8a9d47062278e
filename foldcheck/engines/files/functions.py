"""Finds a piece's functions among the ops that an engine printed for it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from foldcheck.engines.files.outline import Head
from foldcheck.engines.files.pieces import Piece
from foldcheck.ir import Block, Operation, Program, make_function, programs_in, symbol_name

Address = tuple[str | int, ...]
"""The names of the ops around a function, or their places where they have none; then its own."""


def by_address(operations: Sequence[Operation]) -> dict[Address, Program]:
    addresses = dict(_addresses(operations, ()))
    return {addresses[program.function]: program for program in programs_in(operations)}


def _addresses(ops: Sequence[Operation], outer: Address) -> Iterator[tuple[Operation, Address]]:
    seen: Counter[str] = Counter()
    for op in ops:
        name = symbol_name(op) or op.name
        if op.name == "func.func":
            yield op, (*outer, name, seen[name])
            seen[name] += 1
        elif op.regions:
            inner = [each for region in op.regions for block in region for each in block.operations]
            if found := list(_addresses(inner, (*outer, name, seen[name]))):
                yield from found
                seen[name] += 1


def targets(
    piece: Piece, operations: Sequence[Operation]
) -> Iterator[tuple[Head, Address, Program]]:
    """The functions that `piece` stands for, from what an engine printed with no pass."""
    functions = [op for top in operations for op in (top, *top.walk()) if op.name == "func.func"]
    if len(functions) == len(piece.heads):
        heads = dict(zip(functions, piece.heads, strict=True))
    else:
        named = {head.name: head for head in (*piece.heads, *piece.targets)}
        heads = {op: named[name] for op in functions if (name := symbol_name(op)) in named}
    wanted = set(piece.targets)
    for address, program in by_address(operations).items():
        head = heads.get(program.function)
        if head is None or head in wanted:
            yield head or Head(piece.segments[0][0], program.name), address, program


def wrapped(operations: Sequence[Operation]) -> Program:
    """A function that holds a whole module, so that a fault outside any function has a program."""
    body = Block((), [*operations, Operation("func.return")])
    return Program(make_function("module", [body], ()))
