"""A tensor that says where it may differ from another, so that it can be built in its place."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from foldcheck.terms.data import Lane
from foldcheck.terms.shaped import Position, Shaped
from foldcheck.terms.term import Term


class Box(NamedTuple):
    """The positions `offsets + i * strides`, for each `i` below `sizes`. Some may lie outside."""

    offsets: Sequence[Term]
    sizes: Sequence[Term]
    strides: Sequence[Term] = ()

    def place(self, at: Position) -> Position:
        steps = [i * n for i, n in zip(at, self.strides, strict=True)] if self.strides else at
        return tuple([start + step for start, step in zip(self.offsets, steps, strict=True)])


class Updated(Shaped):
    """`change` is a hint: the lanes alone say what the tensor is."""

    __slots__ = ("change",)
    change: tuple[Shaped, Box]


def updated(base: Shaped, box: Box, lane: Callable[[Position], Lane], shape_poison: Term) -> Shaped:
    """`lane` must give the lane of `base` at each position outside `box`."""
    made = Updated(base.shape, lane, shape_poison)
    made.change = base, box
    return made


def change_of(tensor: Shaped) -> tuple[Shaped, Box] | None:
    """What is made of an updated tensor has its class, and no hint."""
    return getattr(tensor, "change", None)
