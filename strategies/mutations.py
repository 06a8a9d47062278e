"""The mutator: near misses with other constants, types, flags, shapes, maps and operands.

`near_misses` draws one for any function. The `variants_` functions list those of a lone op.
A mutant need not be valid. The engine refuses those that are not.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

from foldcheck.dialects import Discard, Draw
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    I1,
    POISON,
    AffineMap,
    ArrayAttr,
    Attribute,
    DenseAttr,
    FloatAttr,
    FloatType,
    IntArrayAttr,
    IntegerAttr,
    IntegerType,
    Operation,
    Program,
    Shape,
    ShapedType,
    Type,
    defined_values,
    parse_type,
)
from foldcheck.ir.declarations import declared_constants
from foldcheck.ir.retyping import convert, converted, with_elements, with_extents
from foldcheck.ir.single_ops import alone, is_opaque_constant, literal_places, the_op
from foldcheck.protocol.constants import constant_of
from foldcheck.semantics import registry
from foldcheck.strategies.constant_values import constant_op, draw_constant, has_constants, splat
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.near_attributes import STRUCTURAL, near_attributes

_CONSTANT_OPS = (
    "arith.constant",
    "index.constant",
    "complex.constant",
    "spirv.Constant",
    "llvm.mlir.constant",
)
_ELEMENTS = [
    parse_type(name)
    for name in ["i8", "f32", "i32", "i1", "i16", "f16", "i64", "bf16", "f64", "index"]
]
_COMMON_SHAPES = ((2,), (2, 2), (1,), ())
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
            draw.pick(_MUTATIONS)(mutant, free, draw, grammar)
        except Discard:
            continue
        if (changes := changes - 1) == 0:
            break
    if mutant.same_as(program):
        raise Discard
    return mutant


def _constants(ops: list[Operation]) -> list[Operation]:
    known = [op for op in ops if op.name in _CONSTANT_OPS or _is_declared_constant(op)]
    return [op for op in known if has_constants(op.result.type)]


def _is_declared_constant(op: Operation) -> bool:
    return op.name in declared_constants and bool(op.results and constant_of(op.results[0]))


def _other_constants(program: Program, ops: list[Operation], draw: Draw, grammar: Grammar) -> None:
    constants = _constants(ops)
    for op in constants if constants and draw.chance(0.4) else [draw.pick(constants)]:
        earlier = [known.attribute for other in constants if (known := constant_of(other.result))]
        value = draw_constant(draw, op.result.type, earlier)
        op.attributes = constant_op(value, op.result.type, [op.dialect]).attributes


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
        _feed(program, op, place, draw_constant(draw, old.type))
    else:
        earlier = [v for other in ops[: ops.index(op)] for v in other.results]
        values = [*program.entry.arguments, *earlier]
        op.operands[place] = draw.pick([v for v in values if v.type is old.type and v is not old])


def _feed(program: Program, op: Operation, place: int, value: Attribute) -> None:
    constant = constant_op(value, op.operands[place].type, [op.dialect])
    program.entry.operations.insert(0, constant)
    op.operands[place] = constant.result


def _other_numbers(program: Program, ops: list[Operation], draw: Draw, grammar: Grammar) -> None:
    """Offsets, positions, permutations and maps."""
    op, key = draw.pick([
        (op, key)
        for op in ops
        for key, value in op.attributes.items()
        if isinstance(value, ArrayAttr | IntArrayAttr | AffineMap) and not STRUCTURAL.search(key)
    ])  # fmt: skip
    op.attributes = {**op.attributes, key: draw.pick(near_attributes(op.attributes[key], draw))}


def _types(program: Program) -> list[Type]:
    return [value.type for value in defined_values(program.function)]


def _extents(program: Program) -> list[int | None]:
    return [n for type in _types(program) if isinstance(type, ShapedType) for n in type.shape]


def _other_element(program: Program, ops: list[Operation], draw: Draw, grammar: Grammar) -> None:
    elements = [type.element for type in _types(program)]
    old = draw.pick([t for t in elements if isinstance(t, IntegerType | FloatType) and t is not I1])
    new = grammar.elements.draw(draw, lambda other: type(other) is type(old) and other is not old)
    convert(program.function, partial(with_elements, {old: new}))


def _other_extent(program: Program, ops: list[Operation], draw: Draw, grammar: Grammar) -> None:
    extents = _extents(program)
    old = draw.pick(extents)
    new = draw.pick([extent for extent in (1, 2, 3, None, *extents) if extent != old])
    convert(program.function, partial(with_extents, {old: new}))


_MUTATIONS: tuple[_Mutation, ...] = (
    *[_other_constants] * 4,
    *[_other_flag, _other_operand, _other_numbers, _other_element] * 2,
    _other_extent,
    _other_op,
    _poison,
)


def on_constants(single: Program) -> Program:
    """A lone op, with ones in the place of its arguments."""
    single = single.clone()
    op = the_op(single)
    for place, value in enumerate(op.operands):
        if value.owner is None and has_constants(value.type):
            _feed(single, op, place, splat(value.type, 1))
    return single


def variants_in_shape(single: Program, _: Sequence[Program], draw: Draw) -> Iterator[Program]:
    """With small shapes only."""
    extents = sorted({extent for extent in _extents(single) if extent and extent > 1})
    if max(extents, default=0) <= 4:
        yield single
    shapes = [type.shape for type in _types(single) if isinstance(type, ShapedType)]
    for common in _COMMON_SHAPES if shapes else ():
        yield converted(single, partial(_with_shape, shapes[0], common))
    in_order = {old: min(2 + rank, 4) for rank, old in enumerate(extents)}
    for change in (in_order, dict.fromkeys([None, 0, *extents], 2)):
        yield converted(single, partial(with_extents, change))


def _with_shape(old: Shape, new: Shape, type: Type) -> Type:
    return type.with_shape(new) if isinstance(type, ShapedType) and type.shape == old else type


def variants_in_element(single: Program, _: Sequence[Program], draw: Draw) -> Iterator[Program]:
    elements = dict.fromkeys(type.element for type in _types(single))
    for new, old in product(_ELEMENTS, filter(has_constants, elements)):
        if old is not new:
            yield converted(single, partial(with_elements, {old: new}))


def variants_in_setting(
    single: Program, others: Sequence[Program], draw: Draw
) -> Iterator[Program]:
    """Constant operands set free, and other values for them and for the op's attributes.

    An attribute that is no number, such as an enum, also takes the values that `others` give it.
    """
    op = the_op(single)
    literals = literal_places(op)
    variants = [alone(op, [other for other in literals if other != place]) for place in literals]
    variants += [alone(op)] if len(literals) > 1 else []
    for place, owner in enumerate(single.entry.operations[:-1]):
        seen = [op for other in others for op in other.entry.operations if op.name == owner.name]
        for key, old in () if is_opaque_constant(owner) else owner.attributes.items():
            values = [] if STRUCTURAL.search(key) else near_attributes(old, draw)
            if not isinstance(old, IntegerAttr | FloatAttr | DenseAttr | IntArrayAttr):
                values += [other.attributes.get(key, old) for other in seen]
            for value in dict.fromkeys(value for value in values if value != old):
                variants.append(single.clone())
                variants[-1].entry.operations[place].attributes = {**owner.attributes, key: value}
    yield from (variants[n] for n in draw.permutation(len(variants)))
