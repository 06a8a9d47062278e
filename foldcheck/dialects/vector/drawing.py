"""Draws vector types, operands and positions."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from foldcheck.dialects import Builder, Discard, Types
from foldcheck.dialects.vector.shapes import Dim, Dims, is_element, vector_of
from foldcheck.ir import (
    I1,
    INDEX,
    POISON,
    Operation,
    SparseAttr,
    Type,
    Value,
    VectorType,
)
from foldcheck.semantics import registry

_FIRST_HAS = {16: "vector.mask", 19: "vector.from_elements", 22: "vector.to_elements"}
"""Engines say which ops they have, and not which release they are."""
_RANKS = (1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 0, 0)
_LARGEST = 2**63 - 1


def since(builder: Builder, release: int) -> bool:
    """Whether the engine reads what this release of MLIR does."""
    return release not in _FIRST_HAS or builder.knows(_FIRST_HAS[release])


def draw_dims(builder: Builder, rank: int, scalable: bool = False) -> Dims:
    draw = builder.draw
    dims = [Dim(builder.extent()) for _ in range(rank)]
    if rank > 1 and draw.chance(0.2):
        dims = [Dim(draw.pick((2, 2, 3)))] * rank
    if scalable and rank and draw.chance(0.12):
        # Before 19, only the last dimensions could be scalable.
        for axis in (-1, draw.below(rank)) if since(builder, 19) else (-1,):
            if draw.chance(0.8):
                dims[axis] = dims[axis]._replace(scalable=True)
    return tuple(dims)


class Vectors(Types):
    def __init__(
        self,
        element: Callable[[Type], bool] = is_element,
        min_rank: int = 0,
        max_rank: int | None = None,
        static: bool = False,
    ) -> None:
        super().__init__(element, "vector", min_rank=min_rank, max_rank=max_rank, static=static)

    def draw(self, builder: Builder) -> VectorType:
        most = 4 if self.max_rank is None else self.max_rank
        ranks = [n for n in _RANKS if self.min_rank <= n <= most]
        dims = draw_dims(builder, builder.draw.pick(ranks), not self.static)
        return vector_of(dims, builder.element(self.element))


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
    ops: list[Any] = [registry.lookup(f"vector.{name}") for name in names]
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
