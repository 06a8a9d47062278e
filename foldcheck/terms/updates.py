"""A tensor that says where it may differ from another, so that it can be built in its place."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from foldcheck.terms.data import Lane
from foldcheck.terms.shaped import Position, Shaped
from foldcheck.terms.term import FALSE, Term


class Box(NamedTuple):
    """The positions `offsets + i * strides`, for each `i` below `sizes`. Some may lie outside."""

    offsets: Sequence[Term]
    sizes: Sequence[Term]
    strides: Sequence[Term] = ()

    def place(self, at: Position) -> Position:
        steps = [i * n for i, n in zip(at, self.strides, strict=True)] if self.strides else at
        return tuple([start + step for start, step in zip(self.offsets, steps, strict=True)])


class Change(NamedTuple):
    """Outside `box` the lanes are those of `base`, unless all are `spoilt` into poison."""

    base: Shaped
    box: Box
    spoilt: Term = FALSE


class Updated(Shaped):
    """`change` is a hint: the lanes alone say what the tensor is."""

    __slots__ = ("change",)
    change: Change

    def poison_if(self, condition: Term) -> Self:
        made = super().poison_if(condition)
        if change := change_of(self):
            made.change = change._replace(spoilt=change.spoilt | condition)
        return made


def updated(change: Change, lane: Callable[[Position], Lane], shape_poison: Term = FALSE) -> Shaped:
    made = Updated(change.base.shape, lane, shape_poison)
    made.change = change
    return made


def change_of(tensor: Shaped) -> Change | None:
    """A merge of an updated tensor has its class, and no hint."""
    return getattr(tensor, "change", None)
