"""Guesses which rules an engine used, from the ops that went and those that came."""

from enum import StrEnum, auto
from typing import NamedTuple

from foldcheck.findings.features import Class, computing_ops, constant_class
from foldcheck.ir import Operation, Program, Value, is_constant

_MAX_OPS_OF_A_REWRITE = 3


class RewriteKind(StrEnum):
    CHAIN = auto()
    SINGLE = auto()
    CONSTANTS = auto()
    IDENTITY = auto()


class Rewrite(NamedTuple):
    kind: RewriteKind
    ops: tuple[str, ...]
    made: tuple[str, ...] = ()


def changes(ops: list[Operation], after: Program) -> tuple[set[str], list[Rewrite]]:
    """The names of those `ops` that the engine rewrote, and the rewrites that it likely used."""
    balance: dict[str, int] = {}
    for op in ops:
        balance[op.name] = balance.get(op.name, 0) + 1
    left = computing_ops(after)
    for op in left:
        balance[op.name] = balance.get(op.name, 0) - 1
    forms = set(map(_form, left))
    changed = [op for op in ops if balance[op.name] > 0 or _form(op) not in forms]
    gone = {op.name for op in changed if balance[op.name] > 0}
    made = tuple(sorted([name for name, count in balance.items() if count < 0]))
    # An op that folds by its own operands takes its neighbours along, and would pass for a chain.
    for op in changed:
        if op.name in gone and (alone := _by_its_operands(op)):
            return gone, [alone]
    chains = [
        Rewrite(RewriteKind.CHAIN, (_outline(value.owner), _outline(op, value)), made)
        for op in changed
        for value in op.operands
        if value.owner and value.owner.name in gone and not is_constant(value.owner)
        if op.name in gone or made or len(ops) == 2
    ]
    gone = gone or {op.name for op in changed}
    if chains or len(gone) > _MAX_OPS_OF_A_REWRITE:
        return gone, chains if len(chains) < _MAX_OPS_OF_A_REWRITE else []
    outlines = sorted({_outline(op) for op in changed if op.name in gone})
    return gone, [Rewrite(RewriteKind.SINGLE, tuple(outlines), made)] if outlines else []


def _form(op: Operation) -> tuple[object, ...]:
    """What stays of an op while the engine only puts its operands in order."""
    sources = frozenset([value.owner and value.owner.name for value in op.operands])
    return op.name, len(op.operands), len(op.results), sources


def _outline(op: Operation, link: Value | None = None) -> str:
    """The op, where it takes `link`, whether it takes a constant, and its attributes' names."""
    if link is not None and len(op.operands) > 1:
        place = f"@{min(op.operands.index(link), 2)}"
    else:
        place = ""
    has_constant = any(value.owner and is_constant(value.owner) for value in op.operands)
    return f"{op.name}{place}{'+c' if has_constant else ''} {' '.join(op.attributes)}"


def _by_its_operands(op: Operation) -> Rewrite | None:
    if op.regions or not op.operands or not op.results:
        return None
    classes = [
        constant_class(value.owner) if value.owner and is_constant(value.owner) else ""
        for value in op.operands
    ]
    if Class.POISON in classes:
        return Rewrite(RewriteKind.IDENTITY, (op.name, Class.POISON))
    if all(classes):
        return Rewrite(RewriteKind.CONSTANTS, (op.name,))
    if len(classes) > 3 or len({value.type for value in op.operands[-2:]}) > 1:
        return None
    if len(set(op.operands)) < len(classes):
        return Rewrite(RewriteKind.IDENTITY, (op.name, "repeated"))
    special = sorted(set(classes) - {"", Class.OTHER, Class.SPARSE})
    return Rewrite(RewriteKind.IDENTITY, (op.name, special[0])) if special else None
