"""Near misses of a user's function: other constants, types, flags, shapes, maps and operands.

A mutant need not be valid. The engine refuses those that are not.
"""

import re
from collections.abc import Callable
from typing import TypeVar

from foldcheck.dialects import Discard, Draw
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    DYNAMIC,
    I1,
    POISON,
    AffineBinary,
    AffineExpr,
    AffineMap,
    ArrayAttr,
    Attribute,
    DenseAttr,
    Element,
    FloatAttr,
    FloatType,
    FunctionType,
    IntArrayAttr,
    IntegerAttr,
    IntegerType,
    Operation,
    Program,
    ShapedType,
    Type,
    TypeAttr,
    Value,
    dense_attr,
    function_type,
    integer_attr,
    lane_count,
    signed,
)
from foldcheck.semantics import registry
from foldcheck.strategies.constant_values import draw_constant, has_constants, splat
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.grammar import Grammar

_T = TypeVar("_T")
_CONSTANT_OPS = ("arith.constant", "index.constant", "complex.constant")
_STRUCTURAL = re.compile(r"SegmentSizes|_segments|reassociation|memoized")
_Mutation = Callable[[Program, list[Operation], Draw, Grammar], None]


def near_misses(program: Program, draw: Draw, grammar: Grammar) -> Program:
    """`program` with one to three changes. Raises `Discard` if none could be made."""
    mutant = program.clone()
    ops = list(mutant.function.walk())
    implied = [op for op in ops if registry.has_implied_body(op)]
    fixed = {inner for op in implied for inner in op.walk()}
    free = [op for op in ops if op not in fixed]
    changes = draw.pick((1, 1, 2, 3))
    for _ in range(4 * changes):
        try:
            mutation = draw.pick(_MUTATIONS)
            retypes = mutation in (_other_element, _other_extent)
            mutation(mutant, ops if retypes else free, draw, grammar)
        except Discard:
            continue
        if (changes := changes - 1) == 0:
            break
    if mutant.same_as(program):
        raise Discard
    return mutant


def _constants(ops: list[Operation]) -> list[Operation]:
    return [op for op in ops if op.name in _CONSTANT_OPS and has_constants(op.result.type)]


def _other_constants(program: Program, ops: list[Operation], draw: Draw, grammar: Grammar) -> None:
    constants = _constants(ops)
    for op in constants if constants and draw.chance(0.4) else [draw.pick(constants)]:
        earlier = [other.attributes["value"] for other in constants]
        op.attributes = {"value": draw_constant(draw, op.result.type, earlier)}


def _poison(program: Program, ops: list[Operation], draw: Draw, grammar: Grammar) -> None:
    if not grammar.knows("ub.poison"):
        raise Discard
    op = draw.pick(_constants(ops))
    op.name, op.attributes = "ub.poison", {"value": POISON}


def _other_flag(program: Program, ops: list[Operation], draw: Draw, grammar: Grammar) -> None:
    places = [
        (op, field)
        for op in ops
        for field in getattr(registry.lookup(op.name), "attribute_fields", ())
        if field.kind.options and grammar.accepts_attribute(op.name, field.name)
    ]
    op, field = draw.pick(places)
    option = draw.pick(field.kind.options)
    # Many rewrites need one flag on every op of the chain.
    everywhere = draw.chance(0.5)
    for other, other_field in places:
        if (other is op and other_field is field) or (
            everywhere and other_field.kind is field.kind
        ):
            attributes = {**other.attributes, other_field.name: option}
            if other.attributes.get(other_field.name) == option:
                del attributes[other_field.name]
            other.attributes = attributes


def _other_op(program: Program, ops: list[Operation], draw: Draw, grammar: Grammar) -> None:
    op = draw.pick([op for op in ops if op.operands and op.results and not op.regions])
    fitting = []
    for cls in registry.all_ops(op.dialect):
        if cls.name != op.name and can_generate(cls) and grammar.knows(cls.name):
            try:
                cls(op).check()
            except Unsupported:
                continue
            fitting.append(cls.name)
    op.name = draw.pick(fitting)


def _other_operand(program: Program, ops: list[Operation], draw: Draw, grammar: Grammar) -> None:
    op = draw.pick([op for op in ops if op.operands and op.name != "func.return"])
    place = draw.below(len(op.operands))
    old = op.operands[place]
    alike = [
        n for n, value in enumerate(op.operands) if value.type is old.type and value is not old
    ]
    if alike and draw.chance(0.6):
        other = draw.pick(alike)
        op.operands[place], op.operands[other] = op.operands[other], old
    elif has_constants(old.type) and old.owner is None and draw.chance(0.5):
        value = draw_constant(draw, old.type)
        constant = Operation("arith.constant", (), (old.type,), {"value": value})
        program.entry.operations.insert(0, constant)
        op.operands[place] = constant.result
    else:
        earlier = [v for other in ops[: ops.index(op)] for v in other.results]
        values = [*program.entry.arguments, *earlier]
        op.operands[place] = draw.pick([v for v in values if v.type is old.type and v is not old])


def _other_numbers(program: Program, ops: list[Operation], draw: Draw, grammar: Grammar) -> None:
    """Offsets, positions, permutations and maps."""
    op, key = draw.pick([
        (op, key)
        for op in ops
        for key, value in op.attributes.items()
        if isinstance(value, ArrayAttr | IntArrayAttr | AffineMap) and not _STRUCTURAL.search(key)
    ])  # fmt: skip
    op.attributes = {**op.attributes, key: _nudged(op.attributes[key], draw)}


def _nudged(attribute: Attribute, draw: Draw) -> Attribute:
    if isinstance(attribute, IntegerAttr):
        return integer_attr(_near(attribute.value, draw), attribute.type)
    if isinstance(attribute, ArrayAttr):
        return ArrayAttr(_one_changed(attribute.items, _nudged, draw))
    if isinstance(attribute, IntArrayAttr):
        return IntArrayAttr(_one_changed(attribute.values, _near, draw), attribute.element)
    if isinstance(attribute, AffineMap):
        results = _one_changed(attribute.results, _nudged_expression, draw)
        return AffineMap(attribute.dimensions, attribute.symbols, results)
    raise Discard


def _one_changed(
    items: tuple[_T, ...], change: Callable[[_T, Draw], _T], draw: Draw
) -> tuple[_T, ...]:
    changed, place = list(items), draw.integer(0, len(items) - 1)
    if len(items) > 1 and draw.chance(0.5):
        other = (place + draw.integer(1, len(items) - 1)) % len(items)
        changed[place], changed[other] = items[other], items[place]
    else:
        changed[place] = change(items[place], draw)
    return tuple(changed)


def _near(number: int, draw: Draw) -> int:
    if number == DYNAMIC:
        raise Discard
    return draw.pick((number + 1, number - 1, 0, 1, 2, -1, 2 * number))


def _nudged_expression(expression: AffineExpr, draw: Draw) -> AffineExpr:
    if isinstance(expression, int):
        return _near(expression, draw)
    if not isinstance(expression, AffineBinary):
        raise Discard
    if expression.kind in ("mod", "floordiv", "ceildiv") and draw.chance(0.3):
        return expression._replace(kind=draw.pick(("mod", "floordiv", "ceildiv")))
    if isinstance(expression.lhs, AffineBinary) and draw.chance(0.5):
        return expression._replace(lhs=_nudged_expression(expression.lhs, draw))
    return expression._replace(rhs=_nudged_expression(expression.rhs, draw))


def _values(program: Program, ops: list[Operation]) -> list[Value]:
    arguments = [value for block in program.function.blocks() for value in block.arguments]
    return arguments + [value for op in ops for value in op.results]


def _other_element(program: Program, ops: list[Operation], draw: Draw, grammar: Grammar) -> None:
    elements = [value.type.element for value in _values(program, ops)]
    old = draw.pick([t for t in elements if isinstance(t, IntegerType | FloatType) and t is not I1])
    new = grammar.elements.draw(draw, lambda other: type(other) is type(old) and other is not old)
    _retype(program, ops, lambda t: t.with_element(new) if t.element is old else t)


def _other_extent(program: Program, ops: list[Operation], draw: Draw, grammar: Grammar) -> None:
    shapes = [
        value.type.shape for value in _values(program, ops) if isinstance(value.type, ShapedType)
    ]
    extents = [extent for shape in shapes for extent in shape]
    old = draw.pick(extents)
    new = draw.pick([extent for extent in (1, 2, 3, None, *extents) if extent != old])

    def change(type: Type) -> Type:
        if not isinstance(type, ShapedType):
            return type
        return type.with_shape(
            [new if extent == old else extent for extent in type.shape], type.scalable
        )

    _retype(program, ops, change)


def _retype(program: Program, ops: list[Operation], change: Callable[[Type], Type]) -> None:
    for value in _values(program, ops):
        value.type = change(value.type)
    for op in (program.function, *ops):
        if op.name in (*_CONSTANT_OPS, "func.func"):
            op.attributes = {key: _converted(value, change) for key, value in op.attributes.items()}


def _converted(attribute: Attribute, change: Callable[[Type], Type]) -> Attribute:
    if isinstance(attribute, TypeAttr) and isinstance(attribute.value, FunctionType):
        inputs, results = attribute.value.inputs, attribute.value.results
        return TypeAttr(function_type(tuple(map(change, inputs)), tuple(map(change, results))))
    if isinstance(attribute, IntegerAttr | FloatAttr):
        type = change(attribute.type)
        return splat(type, _recoded(attribute.bits, attribute.type, type))
    if isinstance(attribute, DenseAttr) and isinstance(new := change(attribute.type), ShapedType):
        old = attribute.type.element
        elements = [_recoded(element, old, new.element) for element in attribute.elements or (0,)]
        count = max(1, lane_count(new)) if len(elements) > 1 else 1
        return dense_attr([elements[n % len(elements)] for n in range(count)], new)
    return attribute


def _recoded(element: Element, old: Type, new: Type) -> Element:
    """The nearest value of another type."""
    if isinstance(element, int) and isinstance(old, FloatType) and isinstance(new, FloatType):
        return new.format.encode(old.format.decode(element)) if old is not new else element
    if isinstance(element, int) and isinstance(old, IntegerType) and isinstance(new, IntegerType):
        return signed(element, old.width) % (1 << new.width)
    return element


_MUTATIONS: tuple[_Mutation, ...] = (
    *[_other_constants] * 4,
    *[_other_flag, _other_operand, _other_numbers, _other_element] * 2,
    _other_extent,
    _other_op,
    _poison,
)
