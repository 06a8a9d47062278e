"""Tells the edits that make nonsense which MLIR's verifier lets through."""

from foldcheck.ir import Operation, Program
from foldcheck.semantics import registry


def oddities(program: Program) -> set[object]:
    """What an edit may keep or drop, but must not add.

    That is an op that breaks its declaration, and the body of an op whose name stands for one: an
    engine goes by the name, and the judge by the body.
    """
    found: set[object] = set()
    for op in program.function.walk():
        if declared := registry.lookup(op.name):
            try:
                declared(op).check()
            except Exception:  # A check may rely on what a verifier has promised.
                found.add(op.name)
            if registry.has_implied_body(op):
                found.add((op.name, *_wiring(op)))
    return found


def _wiring(op: Operation) -> list[object]:
    values = [value for block in op.blocks() for value in block.arguments]
    values += [value for inner in op.walk() for value in inner.results]
    numbers = {value: number for number, value in enumerate(values)}
    return [(inner.name, *map(numbers.get, inner.operands)) for inner in op.walk()]
