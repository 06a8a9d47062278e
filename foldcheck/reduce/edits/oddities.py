"""Tells the edits that make nonsense which MLIR's verifier lets through."""

from foldcheck.ir import Program
from foldcheck.ir.operations import wiring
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
                found.add((op.name, *wiring(op)))
    return found
