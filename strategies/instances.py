"""Generators for ops that are known only by valid instances of them."""

from collections.abc import Mapping, Sequence

from foldcheck.dialects import Builder, OneOf, Op, operands
from foldcheck.ir import Operation, Program, Type, Value
from foldcheck.ir.declarations import declared_constants
from foldcheck.strategies.constant_values import draw_constant, has_constants

_Literals = Mapping[Type, Sequence[Operation]]
"""The constants of the ops' own dialects, by type."""


def op_classes(instances: Mapping[str, Sequence[Program]]) -> list[type[Op]]:
    """A class for each op, outside the registry. An instance is a function that ends in the op.

    Its arguments stand for any value of their type, and the ops before it are constants to keep.
    """
    literals: dict[Type, list[Operation]] = {}
    for singles in instances.values():
        for op in [op for single in singles for op in single.entry.operations[:-1]]:
            is_literal = not op.operands and not op.regions and len(op.results) == 1
            # The builder draws a declared constant, with a valid value.
            if is_literal and op.name not in declared_constants:
                literals.setdefault(op.result.type, []).append(op)
    return [
        _op_class(name, singles, literals)
        for name, singles in instances.items()
        if not all(map(_is_only_an_operand, singles))
    ]


def _is_only_an_operand(single: Program) -> bool:
    """A constant of a dialect's own type, such as a shape, is made when an op needs it."""
    op = single.entry.operations[-2]
    is_literal = not op.operands and len(op.results) == 1 and bool(op.attributes)
    return is_literal and op.result.type.text.startswith("!")


def _op_class(name: str, singles: Sequence[Program], literals: _Literals) -> type[Op]:
    takers: dict[Type, list[Program]] = {}
    for single in singles:
        for input in dict.fromkeys(value.type for value in single.entry.arguments):
            takers.setdefault(input, []).append(single)

    class Learned(Op):
        inputs = operands(OneOf(*takers))

        @classmethod
        def generate(cls, builder: Builder) -> Operation:
            fed = builder.existing(lambda value: bool(value.owner) and value.type in takers)
            single = builder.draw.pick(takers[fed.type] if fed else singles)
            return _emit(builder, single, fed, literals)

    Learned.name = name
    return Learned


def _emit(builder: Builder, single: Program, fed: Value | None, literals: _Literals) -> Operation:
    *constants, op, _ = single.entry.operations
    given = {constant.result: _copy(builder, constant) for constant in constants}
    if fed:
        places = [value for value in single.entry.arguments if value.type is fed.type]
        given[builder.draw.pick(places)] = fed
    inputs = [given.get(value) or _operand(builder, value.type, literals) for value in op.operands]
    types = [value.type for value in op.results]
    made = builder.emit(op.name, inputs, types, op.attributes, op.clone().regions)
    made.properties = op.properties
    return made


def _copy(builder: Builder, constant: Operation) -> Value:
    if constant.name == "arith.constant":
        return builder.constant(constant.result.type, constant.attributes["value"])
    return builder.emit(constant.name, (), [constant.result.type], constant.attributes).result


def _operand(builder: Builder, type: Type, literals: _Literals) -> Value:
    """Some folders look only for their own dialect's constants."""
    if type not in literals or not builder.draw.chance(0.3):
        return builder.value(type)
    model = builder.draw.pick(literals[type])
    attributes = dict(model.attributes)
    for key, value in attributes.items():
        if getattr(value, "type", None) is type and has_constants(type):
            attributes[key] = draw_constant(builder.draw, type)
    return _copy(builder, Operation(model.name, (), [type], attributes))
