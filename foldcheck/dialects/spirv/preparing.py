"""Spells out what no meaning of one op can say. Both sides of a pair go through this.

It knows the ops by name, so that a pair without them does not load the dialect.
"""

from typing import Any

from foldcheck.errors import Unsupported
from foldcheck.ir import Block, Operation, Program, Region
from foldcheck.semantics import registry

USE = "spirv.Undef.use"
_UNDEF, _BRANCH, _MERGE = "spirv.Undef", "spirv.Branch", "spirv.mlir.merge"
_CONSTRUCTS = ("spirv.mlir.selection", "spirv.mlir.loop")


def prepared(program: Program) -> Program:
    """The same program, with a value for each use of an `Undef`, and plain returns."""
    if not any(op.name == _UNDEF or _returns_early(op) for op in program.walk()):
        return program
    program = program.clone()
    for top in program.tops:
        for body in top.regions[:1]:
            _dissolve_constructs(body)
        for block in list(top.blocks()):
            block.operations = [x for op in block.operations for x in (*_uses(op), op)]
    return program


def _is_undefined(op: Operation | None) -> bool:
    return op is not None and op.name == _UNDEF and len(op.results) == 1


def _uses(user: Operation) -> list[Operation]:
    uses = []
    for place, value in enumerate(user.operands):
        if _is_undefined(value.owner):
            uses.append(Operation(USE, [value], [value.type]))
            user.operands[place] = uses[-1].result
    return uses


def _returns_early(op: Operation) -> bool:
    if op.name not in _CONSTRUCTS:
        return False
    declared: Any = registry.lookup(op.name)
    construct = declared(op)
    try:
        construct.check()
    except Unsupported:
        return False
    return bool(construct.returns)


def _dissolve_constructs(body: Region) -> None:
    """Makes their blocks the function's own. Those are then looked at in turn."""
    for block in body:
        if construct := next(filter(_returns_early, block.operations), None):
            place, inner = block.operations.index(construct), construct.regions[0]
            rest = Block(construct.results, block.operations[place + 1 :])
            for value in rest.arguments:
                value.owner = None
            block.operations[place:] = [Operation(_BRANCH, successors=inner[:1])]
            for end in (op for each in inner for op in each.operations if op.name == _MERGE):
                end.name, end.successors = _BRANCH, [rest]
            body += [*inner, rest]
