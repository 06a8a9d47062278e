"""A fold configuration as IR, which is how a protocol finding is saved."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from foldcheck.ir import (
    I1,
    I32,
    I64,
    ArrayAttr,
    Attribute,
    Block,
    DictAttr,
    IntegerAttr,
    Operation,
    Program,
    StringAttr,
    Type,
    Value,
    float_type,
    integer_attr,
    make_function,
)
from foldcheck.protocol.configurations import FoldConfiguration

SCRIPTED_OP = "test.fold_dispatch"
_KEY = "foldcheck.configuration"
_EARLIER = "foldcheck.earlier"


class Case(NamedTuple):
    """`op` is the op to fold, and `block` holds it."""

    program: Program
    block: Block
    op: Operation


def scripted_attribute(text: str) -> Attribute:
    """The X of `attr:X` or `const:X`: an `i32` if it is a number, else a string."""
    return StringAttr(text) if text.isalpha() else integer_attr(int(text), I32)


def scripted_constant(attribute: Attribute, type: Type) -> Operation:
    return Operation("test.constant", (), [type], {"value": attribute}, properties=("value",))


def build_case(configuration: FoldConfiguration) -> Case:
    types = [I64 if n in configuration.wide else I32 for n in range(configuration.results)]
    op = Operation(SCRIPTED_OP, (), types)
    entry, block = Block(), Block()
    for operand in configuration.operands:
        kind, _, detail = operand.partition(":")
        if kind == "arg":
            entry.arguments.append(Value(float_type(detail) if detail else I32))
            op.operands.append(entry.arguments[-1])
        elif kind == "const":
            block.operations.append(scripted_constant(scripted_attribute(detail), I32))
            op.operands.append(block.operations[-1].result)
        else:
            op.operands.append(op.results[int(detail)])
    block.operations += [op, Operation("test.valid", [op.results[n] for n in configuration.used])]
    body = [entry]
    if configuration.region == "ssa":
        entry.operations, block = block.operations, entry
    elif configuration.region == "graph":
        graph = Operation("test.graph_region", regions=[[block]])
        entry.operations = [graph, Operation("func.return")]
    else:
        entry.operations = [Operation("func.return")]
        body.append(block)
    return Case(Program(make_function("f", body, [])), block, op)


def case_program(
    configuration: FoldConfiguration, earlier: Sequence[FoldConfiguration] = ()
) -> Program:
    """The configuration's IR, with the whole of the configuration in an attribute of the op.

    A second attribute holds the `earlier` configurations, which the engine must run first.
    """
    case = build_case(configuration)
    first = {_EARLIER: _attribute([each.as_dict() for each in earlier])} if earlier else {}
    case.op.attributes = {_KEY: _attribute(configuration.as_dict()), **first}
    return case.program


def configuration_in(program: Program) -> FoldConfiguration | None:
    """The inverse of `case_program`; `None` for any other program."""
    for op in program.function.walk():
        if _KEY in op.attributes:
            return FoldConfiguration.from_dict(_data(op.attributes[_KEY]))
    return None


def earlier_in(program: Program) -> tuple[FoldConfiguration, ...]:
    for op in program.function.walk():
        if _EARLIER in op.attributes:
            data = _data(op.attributes[_EARLIER])
            return tuple(map(FoldConfiguration.from_dict, data if type(data) is list else [data]))
    return ()


def _attribute(data: Any) -> Attribute:
    if isinstance(data, Mapping):
        return DictAttr(tuple((key, _attribute(data[key])) for key in sorted(data)))
    if isinstance(data, list):
        return ArrayAttr(tuple(map(_attribute, data)))
    if isinstance(data, str):
        return StringAttr(data)
    return integer_attr(data, I1 if isinstance(data, bool) else I64)


def _data(attribute: Attribute) -> Any:
    if isinstance(attribute, DictAttr):
        return {key: _data(value) for key, value in attribute.entries}
    if isinstance(attribute, ArrayAttr):
        return list(map(_data, attribute.items))
    if isinstance(attribute, IntegerAttr):
        return bool(attribute.bits) if attribute.type is I1 else attribute.value
    return attribute.value if isinstance(attribute, StringAttr) else str(attribute)
