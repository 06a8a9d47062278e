"""A partial conversion may return converted values, and leave the function's type alone."""

from collections.abc import Iterator

from foldcheck.ir import Block, Operation, Program, Type, types_of
from foldcheck.ir.program import returns_from


def with_declared_results(program: Program) -> Program:
    """The same program, with such values cast back to the types that their function declares."""
    if not any(_mistyped(program)):
        return program
    program = program.clone()
    for block, declared in list(_mistyped(program)):
        end = block.operations[-1]
        casts = [
            Operation("builtin.unrealized_conversion_cast", [value], [type])
            for value, type in zip(end.operands, declared, strict=True)
        ]
        block.operations[-1:-1] = casts
        end.operands = [cast.result for cast in casts]
    return program


def _mistyped(program: Program) -> Iterator[tuple[Block, tuple[Type, ...]]]:
    for top in program.tops:
        for block in top.regions[0] if top.name == "func.func" and top.regions else ():
            end = block.operations[-1] if block.operations else None
            if end and end.name != "func.return" and returns_from(end, top):
                declared = Program(top).type.results
                if len(end.operands) == len(declared) and (*types_of(end.operands),) != declared:
                    yield block, declared
