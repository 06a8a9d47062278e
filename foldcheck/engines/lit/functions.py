"""Finds a piece's functions among the ops that an engine printed for it."""

from collections.abc import Sequence

from foldcheck.engines.lit.outline import Head
from foldcheck.engines.lit.pieces import Piece
from foldcheck.ir import Block, Operation, Program, make_function, symbol_name
from foldcheck.ir.modules import without_notes
from foldcheck.ir.program import is_function

OUTSIDE = "(module)"
"""The name for what stands outside every function."""


def targets(piece: Piece, operations: Sequence[Operation]) -> dict[Operation, int]:
    """The lines of the functions that `piece` stands for, among what an engine printed for it."""
    functions = [op for top in operations for op in (top, *top.walk()) if is_function(op)]
    heads: dict[Operation, Head] = {}
    for kind in {op.name for op in functions}:
        written = [head for head in piece.heads if head.op == kind]
        printed = [op for op in functions if op.name == kind]
        # The text of a declaration may look like that of a call, and then has no head.
        defined = [op for op in printed if op.regions and op.regions[0]]
        if paired := next((ops for ops in (printed, defined) if len(ops) == len(written)), None):
            heads.update(zip(paired, written, strict=True))
        else:
            named = {head.name: head for head in (*written, *piece.targets)}
            heads |= {op: named[name] for op in printed if (name := symbol_name(op)) in named}
    wanted = set(piece.targets)
    start, line = piece.segments[0][0], piece.section.source.line
    return {
        op: line(heads[op].offset if op in heads else start)
        for op in functions
        if op not in heads or heads[op] in wanted
    }


def line_of(piece: Piece, symbol: Operation | None) -> int:
    """Of a symbol that is no function, or of the first op that stands outside the functions."""
    name = symbol and f"@{symbol_name(symbol)}"
    for item in piece.section.outline.items if name else ():
        if item.name == name:
            return piece.section.line_of(item.span)
    return piece.line


def wrapped(operations: Sequence[Operation]) -> Program:
    """A function that holds a whole module, so that a fault outside any function has a program."""
    body = Block((), [*map(without_notes, operations), Operation("func.return")])
    return Program(make_function("module", [body], ()))
