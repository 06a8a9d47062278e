"""When two views, or two accesses in a nest of loops, reach the same bytes."""

import math
from collections.abc import Callable, Hashable
from typing import NamedTuple

from foldcheck.semantics.memory.views import MemRef, byte_size, known_alignment
from foldcheck.semantics.run import Run
from foldcheck.terms import FALSE, TRUE, Position, Term, any_of
from foldcheck.terms.comparisons import clamped
from foldcheck.terms.shaped import inside, positions, same, static

_FEW = 32


class Sweep(NamedTuple):
    """For each position of `shape`, the element of `view` that `place` picks."""

    view: MemRef
    shape: Position
    place: Callable[[Position], Position] = lambda at: at

    def address(self, at: Position) -> Term:
        return self.view.address(self.place(at))


def _is_few(shape: Position) -> bool:
    return (extents := static(shape)) is not None and math.prod(extents) <= _FEW


def _candidates(ctx: Run, shape: Position, key: Hashable) -> list[Position]:
    """Every position, or one that the run chooses."""
    if _is_few(shape):
        return list(positions(static(shape) or ()))
    widths = [max(extent.maximum - 1, 1).bit_length() for extent in shape]
    free = [ctx.choice(width, "overlap", key, shape).zext(64) for width in widths]
    return [tuple(map(clamped, free, shape))]


def collide(
    ctx: Run,
    first: Sweep,
    second: Sweep,
    counts: Callable[[Position, Position], Term] = lambda i, j: TRUE,
) -> Term:
    """When the elements at two positions that `counts` picks share a byte.

    It may rest on choices, so it suits only a condition for undefined behaviour or poison.
    """
    if (shared := first.view.block.eq(second.view.block)) is FALSE:
        return FALSE
    key = tuple([side.address(side.shape) for side in (first, second)])
    rows = [
        [(at, side.address(at), inside(at, side.shape)) for at in _candidates(ctx, side.shape, key)]
        for side in (first, second)
    ]
    gaps = {(a - b, x & y & counts(i, j)): None for i, a, x in rows[0] for j, b, y in rows[1]}
    size, other = byte_size(first.view.element), byte_size(second.view.element)

    def meet(gap: Term) -> Term:
        is_in_step = size == other and known_alignment(gap) % size == 0
        return gap.eq(0) if is_in_step else (gap + (size - 1)).ult(size + other - 1)

    return shared & any_of([meet(gap) & when for gap, when in gaps if when is not FALSE])


def may_collide(first: Sweep, second: Sweep, collision: Term) -> Term:
    """Holds wherever a `collision` of the two can, and rests on no choice."""
    a, b = first.view, second.view
    if collision is FALSE or all(_is_few(side.shape) for side in (first, second)):
        return collision
    return _spans_meet(a, b) if a.is_dense and b.is_dense else a.block.eq(b.block)


def overlap(ctx: Run, a: MemRef, b: MemRef) -> Term:
    if not (a.is_dense and b.is_dense):
        return collide(ctx, Sweep(a, a.shape), Sweep(b, b.shape))
    return _spans_meet(a, b)


def _spans_meet(a: MemRef, b: MemRef) -> Term:
    if (shared := a.block.eq(b.block)) is FALSE:
        return FALSE
    gap = a.origin - b.origin
    return shared & ~a.is_empty & ~b.is_empty & (gap.ult(b.span) | (-gap).ult(a.span))


def overlaps_itself(ctx: Run, view: MemRef) -> Term:
    if (is_nested := view.is_nested) is TRUE:
        return FALSE
    whole = Sweep(view, view.shape)
    return ~is_nested & collide(ctx, whole, whole, lambda i, j: ~same(i, j))
