"""Mutations of constants, and of which value an operand takes."""

from collections.abc import Sequence

from foldcheck.dialects import Discard
from foldcheck.ir import (
    INDEX,
    POISON,
    Attribute,
    DenseAttr,
    FloatType,
    IntegerType,
    MemRefType,
    Operation,
    Program,
    ShapedType,
    SparseAttr,
    TypeAttr,
    Value,
    dense_attr,
    function_type,
    integers_of,
    is_constant,
    lane_count,
    types_of,
)
from foldcheck.ir.declarations import declared_constants
from foldcheck.protocol.constants import constant_of
from foldcheck.semantics import registry
from foldcheck.semantics.custom_dialects import may_be_poison
from foldcheck.strategies.constant_values import (
    constant_op,
    draw_constant,
    edge_constants,
    has_constants,
    splat,
)
from foldcheck.strategies.mutations.attributes import fitting
from foldcheck.strategies.mutations.mutant import Mutant
from foldcheck.strategies.mutations.types import types_in

_CONSTANT_OPS = (
    "arith.constant",
    "index.constant",
    "complex.constant",
    "spirv.Constant",
    "llvm.mlir.constant",
)
_MAX_LANES = 64
_BESIDE = (0, 0, 0, 1, -1)


def _constants(mutant: Mutant) -> list[Operation]:
    known = [op for op in mutant.ops if op.name in _CONSTANT_OPS or _is_declared_constant(op)]
    return [op for op in known if has_constants(op.result.type)]


def _is_declared_constant(op: Operation) -> bool:
    return op.name in declared_constants and bool(op.results and constant_of(op.results[0]))


def _set(constant: Operation, value: Attribute) -> None:
    constant.attributes = constant_op(value, constant.result.type, [constant.dialect]).attributes


def other_constants(mutant: Mutant) -> None:
    constants, draw = _constants(mutant), mutant.draw
    for op in constants if constants and draw.chance(0.4) else [draw.pick(constants)]:
        earlier = [known.attribute for other in constants if (known := constant_of(other.result))]
        _set(op, draw_constant(draw, op.result.type, earlier))


def related_constant(mutant: Mutant) -> None:
    """A number at or beside another of the program: a constant, an extent, a width or an entry."""
    draw, numbers = mutant.draw, [0]
    op = draw.pick([x for x in _constants(mutant) if type(x.result.type.element) is IntegerType])
    for other in mutant.ops:
        for value in (*other.operands, *other.results):
            numbers += filter(None, getattr(value.type, "shape", ()))
            if (known := constant_of(value)) and known.signed is not None:
                numbers.append(known.signed)
        for attribute in () if is_constant(other) else other.attributes.values():
            numbers += integers_of(attribute) or ()
    numbers += {getattr(v.type.element, "width", 0): 0 for x in mutant.ops for v in x.results}
    factor, other_factor = draw.pick(((1, 0), (1, 0), (1, 0), (1, -1), (1, 1), (-1, 0), (2, 0)))
    number = factor * draw.pick(numbers) + other_factor * draw.pick(numbers) + draw.pick(_BESIDE)
    _set(op, splat(op.result.type, number))


def other_lane(mutant: Mutant) -> None:
    draw = mutant.draw
    op = draw.pick([op for op in _constants(mutant) if isinstance(op.result.type, ShapedType)])
    old = op.attributes.get("value")
    if not isinstance(old, DenseAttr) or not old.type.is_static:
        raise Discard
    if not 1 < (count := lane_count(old.type)) <= _MAX_LANES:
        raise Discard
    lanes = [*old.elements] * (count // len(old.elements))
    new = draw_constant(draw, old.type, [old])
    if not isinstance(new, DenseAttr):
        raise Discard
    lanes[draw.below(count)] = new.elements[0]
    _set(op, dense_attr(lanes, old.type))


def _any_operand(mutant: Mutant) -> tuple[Operation, int]:
    op = mutant.draw.pick([op for op in mutant.ops if op.operands and op.name != "func.return"])
    return op, mutant.draw.below(len(op.operands))


def feed(program: Program, op: Operation, place: int, value: Attribute) -> None:
    constant = constant_op(value, op.operands[place].type, [op.dialect])
    program.entry.operations.insert(0, constant)
    op.operands[place] = constant.result


def to_constant(mutant: Mutant) -> None:
    op, place = _any_operand(mutant)
    if not has_constants(type := op.operands[place].type):
        raise Discard
    feed(mutant.program, op, place, draw_constant(mutant.draw, type))


def _leaf_places(mutant: Mutant) -> list[tuple[Operation, int]]:
    """The operands that are arguments or constants."""
    return [
        (op, place)
        for op in mutant.ops
        for place, value in enumerate(op.operands)
        if op.name != "func.return" and (value.owner is None or is_constant(value.owner))
    ]


def to_index(mutant: Mutant, numbers: Sequence[int]) -> None:
    """An index, a size or a bound becomes one of these."""
    places = [(op, n) for op, n in _leaf_places(mutant) if op.operands[n].type is INDEX]
    op, place = mutant.draw.pick(places)
    feed(mutant.program, op, place, splat(INDEX, mutant.draw.pick(numbers)))


def to_sparse(mutant: Mutant) -> None:
    draw = mutant.draw
    op = draw.pick([
        op
        for op in _constants(mutant)
        if op.name == "arith.constant" and isinstance(type := op.result.type, ShapedType)
        if type.rank and type.is_static and lane_count(type) and type.element is not INDEX
    ])  # fmt: skip
    type = op.result.type
    assert isinstance(type, ShapedType)
    if not isinstance(type.element, IntegerType | FloatType):
        raise Discard
    _set(op, SparseAttr(((tuple([draw.below(n or 1) for n in type.shape]), 1),), type))


def _numbers(mutant: Mutant) -> list[Operation]:
    """The constants, less those that are likely to be positions in a shape. It has some."""
    constants = _constants(mutant)
    if any(isinstance(type, ShapedType) for type in types_in(mutant.program)):
        constants = [op for op in constants if op.result.type is not INDEX]
    if not constants:
        raise Discard
    return constants


def to_extremes(mutant: Mutant) -> None:
    """Most constants go to the ends of their range, or near them."""
    draw, constants = mutant.draw, _numbers(mutant)
    for op in [op for op in constants if draw.chance(0.75)] or constants:
        type = op.result.type
        if isinstance(type.element, IntegerType):
            top = 1 << type.element.width - 1
            _set(op, splat(type, draw.pick((top, top - 1, top + 1, top + top // 2, top // 2, -1))))
        else:
            _set(op, draw.pick(edge_constants(type)[2:]))


def to_any_floats(mutant: Mutant) -> None:
    """Every pattern of bits is as likely."""
    for op in _constants(mutant):
        if isinstance(element := op.result.type.element, FloatType):
            _set(op, splat(op.result.type, mutant.draw.below(1 << element.width)))


def to_scales(mutant: Mutant, scales: Sequence[float]) -> None:
    """Each constant becomes one of these. For an integer, a fraction stands for its inverse."""
    draw = mutant.draw
    for op in _numbers(mutant):
        type, scale = op.result.type, draw.pick(scales)
        if isinstance(type.element, FloatType):
            _set(op, splat(type, type.element.format.encode(float(scale))))
        elif isinstance(type.element, IntegerType):
            _set(op, splat(type, round(max(scale, 1 / scale))))


def to_edge(mutant: Mutant) -> None:
    """A leaf becomes 0, 1, -1 or an extreme."""
    op, place = mutant.draw.pick(_leaf_places(mutant))
    edges = edge_constants(op.operands[place].type)
    feed(mutant.program, op, place, mutant.draw.pick(edges[:3] * 3 + edges))


def to_neutrals(mutant: Mutant) -> None:
    """Several leaves of one op become 0, 1 or -1."""
    op, leaves = _any_operand(mutant)[0], mutant.leaves
    for place, value in enumerate(op.operands):
        if value in leaves and mutant.draw.chance(0.6) and (edges := edge_constants(value.type)):
            feed(mutant.program, op, place, mutant.draw.pick(edges[:2] + edges[:3]))


def to_poison(mutant: Mutant) -> None:
    op, place = _any_operand(mutant)
    type = op.operands[place].type
    if isinstance(type, MemRefType) or not (
        may_be_poison(type) and mutant.grammar.knows("ub.poison")
    ):
        raise Discard
    feed(mutant.program, op, place, POISON)


def _new_argument(mutant: Mutant, like: Value) -> Value:
    mutant.add_arguments([new := Value(like.type)])
    return new


def to_argument(mutant: Mutant) -> None:
    op, place = _any_operand(mutant)
    op.operands[place] = _new_argument(mutant, op.operands[place])


def constant_to_argument(mutant: Mutant) -> None:
    places = [(op, n) for op, n in _leaf_places(mutant) if op.operands[n].owner]
    op, place = mutant.draw.pick(places)
    op.operands[place] = _new_argument(mutant, op.operands[place])


def constants_to_arguments(mutant: Mutant) -> None:
    changes = {value: _new_argument(mutant, value) for value in mutant.leaves if value.owner}
    for op in mutant.program.function.walk():
        op.operands = [changes.get(value, value) for value in op.operands]
    del mutant.program.entry.operations[: len(changes)]


def arguments_to_constants(mutant: Mutant) -> None:
    arguments = mutant.program.entry.arguments
    for op, place in _leaf_places(mutant):
        if (value := op.operands[place]) in arguments and has_constants(value.type):
            feed(mutant.program, op, place, draw_constant(mutant.draw, value.type))


def _visible(mutant: Mutant, user: Operation) -> list[Value]:
    """What surely dominates `user`: the values before it in its block, and in those around."""
    found: list[Value] = []
    for block in mutant.program.function.blocks():
        for at, op in enumerate(block.operations):
            if op is user or (op.regions and user in op.walk()):
                found += [*block.arguments, *(v for x in block.operations[:at] for v in x.results)]
    return found


def other_operand(mutant: Mutant) -> None:
    """Two operands change places, or one takes a value that another op has too."""
    draw, (op, place) = mutant.draw, _any_operand(mutant)
    old = op.operands[place]
    alike = [n for n, v in enumerate(op.operands) if v.type is old.type and v is not old]
    if alike and draw.chance(0.4):
        other = draw.pick(alike)
        op.operands[place], op.operands[other] = op.operands[other], old
    else:
        values = _visible(mutant, op)
        op.operands[place] = draw.pick([v for v in values if v.type is old.type and v is not old])


def shared_leaves(mutant: Mutant) -> None:
    """The arguments and constants of one type become one value, as many rules ask of two ops."""
    leaves = mutant.leaves
    kept = mutant.draw.pick([a for a in leaves if sum(a.type is b.type for b in leaves) > 1])
    others = {value for value in leaves if value.type is kept.type}
    for op in mutant.ops:
        op.operands = [kept if value in others else value for value in op.operands]


def round_trip(mutant: Mutant) -> None:
    """A returned value goes through one more op, back to the type that its own op took."""
    draw, program = mutant.draw, mutant.program
    end, old = program.entry.operations[-1], program.type
    if end.name != "func.return" or program.function.name != "func.func":
        raise Discard
    place, there = draw.pick(
        [(n, v.owner) for n, v in enumerate(end.operands) if v.owner and len(v.owner.operands) == 1]
    )
    back = Operation("", [end.operands[place]], [there.operands[0].type])
    back.name = fitting(mutant, back, registry.all_ops(there.dialect))
    program.entry.operations.insert(-1, back)
    end.operands[place] = back.result
    new = TypeAttr(function_type(old.inputs, (*types_of(end.operands),)))
    program.function.attributes = {**program.function.attributes, "function_type": new}


def twin_producer(mutant: Mutant) -> None:
    """Makes a tree: one operand comes from a copy of what makes another."""
    draw = mutant.draw
    op, place, model = draw.pick([
        (op, place, model)
        for op in mutant.ops
        for model in op.operands
        if model.owner and model.owner.operands and op.results
        for place, other in enumerate(op.operands)
        if other is not model and other.type is model.type
    ])  # fmt: skip
    assert model.owner
    twin = model.owner.clone()
    for n, value in enumerate(twin.operands):
        if draw.chance(0.3 if value.owner else 0.8):
            twin.operands[n] = _new_argument(mutant, value)
    block = next(b for b in mutant.program.function.blocks() if op in b.operations)
    block.operations.insert(block.operations.index(op), twin)
    op.operands[place] = twin.results[model.owner.results.index(model)]
