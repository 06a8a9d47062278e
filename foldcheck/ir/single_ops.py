"""Functions of one op: the unit that is lowered, and the unit that is learned from examples."""

from collections.abc import Collection, Sequence
from typing import Any

from foldcheck.errors import FoldcheckError
from foldcheck.ir.attributes import ArrayAttr, Attribute
from foldcheck.ir.declarations import stored, type_name
from foldcheck.ir.operations import Block, Operation, Value, captured_by, is_constant
from foldcheck.ir.program import Program, is_function, make_function
from foldcheck.ir.types import Type, complex_type

Subject = Program | Operation | Attribute
"""What the public strategies draw, and so what the oracles and the engines take."""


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


def as_program(subject: Subject) -> Program:
    """An op, or a constant, becomes a function that returns it."""
    if isinstance(subject, Program):
        return subject
    if isinstance(subject, Operation) and is_function(subject):
        return Program(subject)
    if isinstance(subject, Operation):
        return _with_producers(subject)
    if (type := _type_of(subject)) is None:
        raise FoldcheckError(f"{str(subject)[:80]} is no program, op or constant")
    dialect = "complex" if isinstance(subject, ArrayAttr) else "arith"
    return _with_producers(Operation(f"{dialect}.constant", (), [type], {"value": subject}))


def as_programs(subjects: Sequence[Subject] | Subject) -> list[Program]:
    return [*map(as_program, [subjects] if isinstance(subjects, Subject) else subjects)]


def _type_of(constant: object) -> Type | None:
    if isinstance(constant, ArrayAttr) and len(constant.items) == 2:
        part = _type_of(constant.items[0])
        return part and complex_type(part)
    return getattr(constant, "type", None) if isinstance(constant, Attribute) else None


def _with_producers(op: Operation) -> Program:
    block = Block()
    copies: dict[Any, Any] = {}

    def place(op: Operation) -> Operation:
        for value in inputs_of(op):
            if value not in copies and value.owner:
                place(value.owner)
            elif value not in copies:
                block.arguments.append(copies.setdefault(value, Value(value.type)))
        block.operations.append(op.clone(copies))
        return block.operations[-1]

    results = place(op).results
    block.operations.append(Operation("func.return", results))
    return Program(make_function("f", [block], results))


def the_op(single: Program) -> Operation:
    return single.entry.operations[-2]


def is_folded_away(single: Program, after: object) -> bool:
    """Whether the op is missing from `after`, which is what an engine made of it."""
    left = [op.name for op in after.function.walk()] if isinstance(after, Program) else []
    return the_op(single).name not in left
