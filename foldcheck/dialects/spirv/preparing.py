"""Spells out what no meaning of one op can say. Both sides of a pair go through this.

It knows the ops by name, so that a pair without them does not load the dialect.
"""

from typing import Any

from foldcheck.errors import Unsupported
from foldcheck.ir import Block, Operation, Program, Region, Type
from foldcheck.semantics import registry

USE = "spirv.Undef.use"
_UNDEF, _BRANCH, _MERGE = "spirv.Undef", "spirv.Branch", "spirv.mlir.merge"
_CONSTRUCTS = ("spirv.mlir.selection", "spirv.mlir.loop")
_RETURN_VALUE = "spirv.ReturnValue"
_NOTED = frozenset([_UNDEF, _RETURN_VALUE, *_CONSTRUCTS])


def prepared(program: Program) -> Program:
    """The same program, with a value for each use of an `Undef`, and plain returns."""
    if not any(
        _needs_work(op, top) for top in _tops(program) for op in top.walk() if op.name in _NOTED
    ):
        return program
    program = program.clone()
    for top in _tops(program):
        for body in top.regions[:1]:
            _dissolve_constructs(body)
        for block in list(top.blocks()):
            block.operations = [
                x for op in block.operations for x in (*_uses(op), *_cast_back(op, top), op)
            ]
    return program


def _tops(program: Program) -> tuple[Operation, ...]:
    return (program.function, *program.symbols.values())


def _needs_work(op: Operation, function: Operation) -> bool:
    return op.name == _UNDEF or _returns_early(op) or _declared_instead(op, function) is not None


def _declared_instead(op: Operation, function: Operation) -> Type | None:
    """A partial conversion may return a converted value, and leave the function's type alone."""
    if op.name != _RETURN_VALUE or function.name != "func.func" or len(op.operands) != 1:
        return None
    declared = Program(function).type.results
    return declared[0] if len(declared) == 1 and declared[0] is not op.operands[0].type else None


def _cast_back(op: Operation, function: Operation) -> list[Operation]:
    if (type := _declared_instead(op, function)) is None:
        return []
    cast = Operation("builtin.unrealized_conversion_cast", op.operands, [type])
    op.operands = [cast.result]
    return [cast]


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
