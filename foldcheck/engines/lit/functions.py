"""Finds a piece's functions among the ops that an engine printed for it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from foldcheck.engines.lit.outline import Head
from foldcheck.engines.lit.pieces import Piece
from foldcheck.ir import (
    Block,
    Operation,
    Program,
    StringAttr,
    SymbolAttr,
    make_function,
    programs_in,
    same_structure,
    symbol_name,
)
from foldcheck.ir.program import is_function

Address = tuple[str | int, ...]
"""The names of the ops around a function, or their places where they have none; then its own."""


def by_address(operations: Sequence[Operation]) -> dict[Address, Program]:
    addresses = dict(_addresses(operations, ()))
    return {addresses[program.function]: program for program in programs_in(operations)}


def _addresses(ops: Sequence[Operation], outer: Address) -> Iterator[tuple[Operation, Address]]:
    seen: Counter[str] = Counter()
    for op in ops:
        name = symbol_name(op) or op.name
        if is_function(op):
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
    for address, program in by_address(operations).items():
        head = heads.get(program.function)
        if head is None or head in wanted:
            yield head or Head(piece.segments[0][0], program.name), address, program


def fitted_to_callers(programs: Sequence[Program]) -> set[Program]:
    """The functions that a pass may have made right only for the calls that they get.

    Those are the private ones that a public one reaches by calls alone, and their private callers.
    """
    named: dict[str, list[Program]] = {}
    for program in programs:
        if not is_public(program):
            named.setdefault(program.name, []).append(program)

    def private(user: Program, names: Iterable[str]) -> set[Program]:
        # A file that is read in pieces has a copy of a callee in each.
        return {
            program
            for name in user.symbols.keys() & names
            for program in named.get(name, ())
            if same_structure(program.function, user.symbols[name])
        }

    hidden = {program for group in named.values() for program in group}
    users = [program for program in programs if not named.keys().isdisjoint(program.symbols)]
    reached = {user: private(user, user.symbols) for user in users}
    taken = {program for user in users for program in private(user, _passed_on(user))}
    fitted = {program for user in users if is_public(user) for program in reached[user]} - taken
    return fitted | {user for user in hidden - taken if fitted & reached.get(user, set())}


def _passed_on(program: Program) -> Iterator[str]:
    """The symbols that it names other than in a call. Unknown code may call those."""
    for op in program.function.walk():
        if op.name != "func.call":
            yield from (x.name for x in op.attributes.values() if isinstance(x, SymbolAttr))


def is_public(program: Program) -> bool:
    return program.function.attributes.get("sym_visibility") in (None, StringAttr("public"))


def wrapped(operations: Sequence[Operation]) -> Program:
    """A function that holds a whole module, so that a fault outside any function has a program."""
    body = Block((), [*operations, Operation("func.return")])
    return Program(make_function("module", [body], ()))
