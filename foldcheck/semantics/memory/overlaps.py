"""When two views, or two accesses in a nest of loops, reach the same memory."""

import math
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from foldcheck.semantics.memory.views import MemRef, row_major
from foldcheck.terms import FALSE, TRUE, Position, Term, any_of
from foldcheck.terms.comparisons import clamped
from foldcheck.terms.shaped import inside, positions, same, static

if TYPE_CHECKING:
    from foldcheck.semantics.context import Context

_FEW = 32


def _candidates(ctx: "Context", shape: Position, key: Hashable) -> list[Position]:
    """Every position, or one that the run chooses."""
    extents = static(shape)
    if extents is not None and math.prod(extents) <= _FEW:
        return list(positions(extents))
    widths = [max(extent.maximum - 1, 1).bit_length() for extent in shape]
    free = [ctx.choice(width, "overlap", key, shape).zext(64) for width in widths]
    return [tuple(map(clamped, free, shape))]


def may_share(a: MemRef, b: MemRef) -> Term:
    return a.buffer.eq(b.buffer) if a.scalar is b.scalar else FALSE


def collide(
    ctx: "Context",
    first: tuple[Position, Callable[[Position], Term]],
    second: tuple[Position, Callable[[Position], Term]],
    counts: Callable[[Position, Position], Term] = lambda i, j: TRUE,
) -> Term:
    """When two positions that `counts` picks have one address. Each side is a shape and its map.

    It may rest on choices, so it suits only a condition for undefined behaviour or poison.
    """
    key = tuple([address(shape) for shape, address in (first, second)])
    rows = [
        [(at, address(at), inside(at, shape)) for at in _candidates(ctx, shape, key)]
        for shape, address in (first, second)
    ]
    gaps = {(a - b, x & y & counts(i, j)): None for i, a, x in rows[0] for j, b, y in rows[1]}
    return any_of([gap.eq(0) & when for gap, when in gaps if when is not FALSE])


def overlap(ctx: "Context", a: MemRef, b: MemRef) -> Term:
    if (shared := may_share(a, b)) is FALSE:
        return FALSE
    a, b = a.scalars(), b.scalars()
    if a.strides != row_major(a.shape) or b.strides != row_major(b.shape):
        return shared & collide(ctx, (a.shape, a.address), (b.shape, b.address))
    gap = a.origin - b.origin
    return shared & ~a.is_empty & ~b.is_empty & (gap.ult(b.span) | (-gap).ult(a.span))


def overlaps_itself(ctx: "Context", view: MemRef) -> Term:
    if view.is_nested is TRUE:
        return FALSE
    whole = (view.shape, view.address)
    return collide(ctx, whole, whole, lambda i, j: ~same(i, j))
