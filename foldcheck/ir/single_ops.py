"""Functions of one op: the unit that is lowered, and the unit that is learned from examples."""

from collections.abc import Collection
from typing import Any

from foldcheck.ir.declarations import stored, type_name
from foldcheck.ir.operations import Block, Operation, Value, captured_by, is_constant
from foldcheck.ir.program import Program, make_function
from foldcheck.ir.types import Type


def inputs_of(op: Operation) -> list[Value]:
    """The op's operands, and then the outer values that its regions use."""
    return [*op.operands, *captured_by(op)]


def is_literal(op: Operation | None) -> bool:
    """Whether `op` looks like a constant, of whatever dialect."""
    if op is None or op.operands or op.regions or len(op.results) != 1:
        return False
    kind: Type = op.result.type
    is_named_so = "const" in op.name.rpartition(".")[2]
    return is_named_so or any(getattr(a, "type", None) is kind for a in op.attributes.values())


def is_opaque_constant(op: Operation) -> bool:
    """Whether its type is a dialect's, and not declared, so that another number may be no value."""
    types = [value.type.element for value in op.results] if is_constant(op) else []
    return any(type_name(type) and stored(type) is type for type in types)


def literal_places(op: Operation) -> list[int]:
    return [place for place, value in enumerate(op.operands) if is_literal(value.owner)]


def alone(op: Operation, kept: Collection[int] = ()) -> Program:
    """`op` with a distinct argument for each input, but for the constants at the places `kept`."""
    block = Block()
    arguments = []
    inputs = inputs_of(op)
    for place, value in enumerate(inputs):
        if place in kept and value.owner:
            block.operations.append(value.owner.clone())
            arguments.append(block.operations[-1].result)
        else:
            block.arguments.append(Value(value.type))
            arguments.append(block.arguments[-1])
    count = len(op.operands)
    captured: dict[Any, Any] = dict(zip(inputs[count:], arguments[count:], strict=True))
    copy = op.clone(captured)
    copy.operands = arguments[:count]
    block.operations += [copy, Operation("func.return", copy.results)]
    return Program(make_function("f", [block], copy.results))


def the_op(single: Program) -> Operation:
    return single.entry.operations[-2]


def is_folded_away(single: Program, after: object) -> bool:
    """Whether the op is missing from `after`, which is what an engine made of it."""
    left = [op.name for op in after.function.walk()] if isinstance(after, Program) else []
    return the_op(single).name not in left
