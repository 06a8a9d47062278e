"""Draws one operand of a known type: an old value, an argument, a constant or an index."""

from collections.abc import Sequence

from foldcheck.dialects import Builder, Constraint
from foldcheck.ir import (
    DYNAMIC,
    I1,
    INDEX,
    POISON,
    IntegerAttr,
    SparseAttr,
    Type,
    Value,
    VectorType,
)
from foldcheck.strategies.operands.parts import Entry, binary, is_constant, literal, made_by

_LARGEST = 2**63 - 1


def defined(builder: Builder, wanted: Constraint | Type) -> Value:
    """An operand on which poison would be undefined, so that it is seldom plain poison."""
    value = builder.value(wanted)
    is_poison = made_by(value, "ub.poison", "llvm.mlir.poison", "llvm.mlir.undef")
    return builder.argument(value.type) if is_poison and not builder.draw.chance(0.1) else value


def near(builder: Builder, type: Type) -> Value:
    """A value that is there already, if one has this type."""
    return builder.existing(lambda value: value.type is type) or defined(builder, type)


def some_constant(builder: Builder, type: Type) -> Value:
    """As the builder draws them, but more often sparse or poison."""
    draw = builder.draw
    kind = draw.below(8)
    if kind == 7 and builder.knows("ub.poison") and type.element is not I1:
        return builder.constant(type, POISON)
    if kind >= 5 and isinstance(type, VectorType) and type.is_static and type.rank:
        where = tuple(draw.below(extent or 1) for extent in type.shape)
        return builder.constant(type, SparseAttr(((where, 1),), type))
    return builder.constant(type)


def leaf(builder: Builder, type: Type, beside: Value | None = None) -> Value:
    """An argument, a constant or an old value. Beside a constant it is mostly one too."""
    if builder.draw.chance(0.75 if beside and is_constant(beside) else 0.05):
        return some_constant(builder, type)
    return builder.argument(type) if builder.draw.chance(0.4) else builder.value(type)


def index_below(builder: Builder, limit: int, odd: float = 0.15) -> Value:
    """An `index` that is mostly a constant from 0 up to `limit`, and else may be anything."""
    draw = builder.draw
    if draw.chance(odd):
        if draw.chance(0.05) and builder.knows("ub.poison"):
            return builder.constant(INDEX, POISON)
        edges = (limit, -1, -1, -1, -1, _LARGEST, limit + 1, -2, -_LARGEST - 1, _LARGEST - 1, 2**32)
        return builder.constant(INDEX, draw.pick(edges))
    if not draw.chance(0.3):
        return builder.constant(INDEX, draw.below(max(limit, 1)))
    old = builder.existing(lambda v: v.type is INDEX and not is_constant(v))
    if old is None or draw.chance(0.4):
        return builder.argument(INDEX)
    if builder.knows("arith.addi") and draw.chance(0.25):
        return binary(builder, "addi", old, builder.constant(INDEX, draw.integer(1, 2)))
    return old


def as_entries(
    builder: Builder, values: Sequence[Value], may_be_static: bool = True
) -> list[Entry]:
    """The values, most constants as numbers. Some stay operands, for folds to find."""
    entries: list[Entry] = []
    for value in values:
        known, is_static = literal(value), may_be_static and builder.draw.chance(0.6)
        number = known.value if is_static and isinstance(known, IntegerAttr) else DYNAMIC
        entries.append(value if number == DYNAMIC else number)
    return entries
