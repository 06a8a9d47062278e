"""Draws vector types, operands and positions."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.vector.shapes import Dim, Dims, vector_of
from foldcheck.ir import I1, INDEX, POISON, Operation, SparseAttr, Type, Value, VectorType
from foldcheck.strategies.generator import declaration, generator_of

_LARGEST = 2**63 - 1


def earlier(builder: Builder, *names: str) -> list[Operation]:
    """The ops of these names in the current block, newest first."""
    return [op for op in reversed(builder.region[-1].operations) if op.name in names]


def is_constant(value: Value) -> bool:
    return value.owner is not None and value.owner.name in ("arith.constant", "ub.poison")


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


def produced(builder: Builder, type: Type, beside: Value | None = None) -> Value:
    """An operand of a given type, which at times a new op makes."""
    is_mask = type.element is I1 and isinstance(type, VectorType)
    if not (beside and is_constant(beside)) and builder.draw.chance(0.5 if is_mask else 0.25):
        with suppress(Discard):
            return builder.draw.pick(_makers(isinstance(type, VectorType), is_mask))(builder, type)
    return leaf(builder, type, beside)


@cache
def _makers(is_vector: bool, is_mask: bool) -> list[Callable[[Builder, Type], Value]]:
    """The `make` of each op that has one: it adds an instance with a given result type."""
    names = ["broadcast", "shape_cast", "transpose", "from_elements"] if is_vector else []
    names += ["extract", *["create_mask", "constant_mask"] * 4 * is_mask]
    ops: list[Any] = [generator_of(declaration(f"vector.{name}")) for name in names]
    return [op.make for op in ops]


def mask_of(builder: Builder, dims: Sequence[Dim]) -> Value:
    type = vector_of(dims, I1)
    if builder.draw.chance(0.25):
        return builder.constant(type, 1 - builder.draw.below(3) // 2)
    return produced(builder, type)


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
        step = builder.constant(INDEX, draw.integer(1, 2))
        return builder.emit("arith.addi", [old, step], [INDEX]).result
    return old


def draw_factors(builder: Builder, count: int) -> Dims:
    """Fixed dimensions with `count` lanes in all."""
    extents = []
    for _ in range(builder.draw.pick((0, 0, 1, 1, 1, 2, 2))):
        extents.append(builder.draw.divisor(count))
        count //= extents[-1]
    return tuple(map(Dim, [*extents, count]))
