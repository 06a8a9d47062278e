"""The variants of a lone op, which teach what an op with no declaration may be given."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from foldcheck.dialects import Draw
from foldcheck.ir import (
    DenseAttr,
    FloatAttr,
    IntArrayAttr,
    IntegerAttr,
    Program,
    Shape,
    ShapedType,
    Type,
    parse_type,
)
from foldcheck.ir.retyping import converted, with_elements, with_extents
from foldcheck.ir.single_ops import alone, is_opaque_constant, literal_places, the_op
from foldcheck.strategies.constant_values import has_constants, splat
from foldcheck.strategies.mutations.operands import feed
from foldcheck.strategies.mutations.types import extents_in, types_in
from foldcheck.strategies.near_attributes import STRUCTURAL, near_attributes

_ELEMENTS = [
    parse_type(name)
    for name in ["i8", "f32", "i32", "i1", "i16", "f16", "i64", "bf16", "f64", "index"]
]
_COMMON_SHAPES = ((2,), (2, 2), (1,), ())


def on_constants(single: Program) -> Program:
    """A lone op, with ones in the place of its arguments."""
    single = single.clone()
    op = the_op(single)
    for place, value in enumerate(op.operands):
        if value.owner is None and has_constants(value.type):
            feed(single, op, place, splat(value.type, 1))
    return single


def variants_in_shape(single: Program, _: Sequence[Program], draw: Draw) -> Iterator[Program]:
    """With small shapes only."""
    extents = sorted({extent for extent in extents_in(single) if extent and extent > 1})
    if max(extents, default=0) <= 4:
        yield single
    shapes = [type.shape for type in types_in(single) if isinstance(type, ShapedType)]
    for common in _COMMON_SHAPES if shapes else ():
        yield converted(single, partial(_with_shape, shapes[0], common))
    in_order = {old: min(2 + rank, 4) for rank, old in enumerate(extents)}
    for change in (in_order, dict.fromkeys([None, 0, *extents], 2)):
        yield converted(single, partial(with_extents, change))


def _with_shape(old: Shape, new: Shape, type: Type) -> Type:
    return type.with_shape(new) if isinstance(type, ShapedType) and type.shape == old else type


def variants_in_element(single: Program, _: Sequence[Program], draw: Draw) -> Iterator[Program]:
    elements = dict.fromkeys(type.element for type in types_in(single))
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
