"""Vectors and tensors: a shape, and a function from a position to its lane.

Lanes are built when asked for, and extents and positions are terms. So one lane at an unknown
position stands for a million, and a dynamic extent needs no value until something counts to it.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, Self

from foldcheck.errors import TooLarge, Unsupported
from foldcheck.ir import signed
from foldcheck.limits import MAX_STEPS
from foldcheck.terms.data import Datum, Lane
from foldcheck.terms.logic import all_of
from foldcheck.terms.term import FALSE, Term, constant

Position = tuple[Term, ...]
"""One 64-bit term for each dimension. Shapes have the same form."""

FEW_LANES = 64
"""Up to this many lanes are taken one by one."""


def index(value: int | Term) -> Term:
    return value if isinstance(value, Term) else constant(value, 64)


def coordinate(number: Term) -> Term:
    """A signed number as part of a position. Cutting a wider one could bring it into bounds."""
    if number.width > 64:
        raise Unsupported(f"an extent or a position of {number.width} bits has no meaning")
    return number.sext(64)


def position(values: Sequence[int | Term]) -> Position:
    return tuple([v if type(v) is Term else index(v) for v in values])


def static(terms: Sequence[Term]) -> tuple[int, ...] | None:
    """The signed values, if all are constants."""
    values = [signed(term.value, term.width) for term in terms if term.known is not None]
    return tuple(values) if len(values) == len(terms) else None


def positions(extents: Sequence[int]) -> Iterator[Position]:
    """Every position, in row-major order."""
    if 0 in extents:
        return iter(())
    if max(extents, default=0) > MAX_STEPS:
        raise TooLarge(MAX_STEPS, "steps")
    return product(*[[index(n) for n in range(extent)] for extent in extents])


def few_positions(shape: Sequence[Term]) -> Sequence[Position] | None:
    """Every position, if the shape is static and has few."""
    return _few_positions(tuple(shape))


@lru_cache(maxsize=512)
def _few_positions(shape: Position) -> tuple[Position, ...] | None:
    extents = static(shape)
    if extents is None or min(extents, default=0) < 0 or math.prod(extents) > FEW_LANES:
        return None
    return tuple(positions(extents))


def inside(at: Sequence[Term], shape: Sequence[Term]) -> Term:
    return all_of([i.ult(extent) for i, extent in zip(at, shape, strict=True)])


def same(first: Sequence[Term], second: Sequence[Term]) -> Term:
    return all_of([a.eq(b) for a, b in zip(first, second, strict=True)])


def flatten(at: Sequence[Term], shape: Sequence[Term]) -> Term:
    """The row-major number of a position."""
    number: Term | int = 0
    for i, extent in zip(at, shape, strict=True):
        number = number * _plain(extent) + _plain(i)
    return index(number)


def _plain(term: Term) -> Term | int:
    """Python's own arithmetic is quicker, and most positions are constants."""
    return term if term.known is None else term.known


def unflatten(number: Term, shape: Sequence[Term]) -> Position:
    """The position with this row-major number."""
    at = []
    for extent in reversed(shape[1:]):
        at.append(number % extent)
        number = number // extent
    return (number, *reversed(at)) if shape else ()


def pick(number: Term, lanes: Sequence[Lane]) -> Lane:
    """`lanes[number]`, and some lane where `number` is out of range."""
    if number.known is not None:
        return lanes[min(number.known, len(lanes) - 1)]
    level = list(lanes[: number.maximum + 1])
    for bit in range((len(level) - 1).bit_length()):
        odd = number.extract(bit, 1)
        pairs = zip(level[::2], level[1::2], strict=False)
        level = [b.merge(odd, a) for a, b in pairs] + level[len(level) & ~1 :]
    return level[0]


class Shaped(Datum):
    """`lane` must give some lane, and never fail, at a position out of bounds.

    `shape_poison` says when the dynamic extents are poison.
    """

    __slots__ = ("_lane", "_lanes", "shape", "shape_poison")

    def __init__(
        self,
        shape: Sequence[int | Term],
        lane: Callable[[Position], Lane],
        shape_poison: Term = FALSE,
    ) -> None:
        self.shape = position(shape)
        self.shape_poison = shape_poison
        self._lane = lane
        self._lanes: dict[Position, Lane] = {}

    @classmethod
    def of(cls, shape: Sequence[int | Term], lanes: Sequence[Lane]) -> Self:
        """From one or more lanes in row-major order. A single lane is a splat."""
        extents = position(shape)
        if len(lanes) == 1:
            return cls(extents, lambda at: lanes[0])
        return cls(extents, lambda at: pick(flatten(at, extents), lanes))

    def at(self, where: Position) -> Any:
        """The lane at a position: an `Int`, a `Float` or a `Complex`."""
        lane = self._lanes.get(where)
        if lane is None:
            lane = self._lanes[where] = self._lane(where)
        return lane

    def merge(self, condition: Term, other: Self) -> Self:
        if condition.known is not None or self is other:
            return other if condition is FALSE else self
        if len(self.shape) != len(other.shape):
            raise Unsupported("the rank of a tensor depends on a condition")
        return type(self)(
            [condition.select(a, b) for a, b in zip(self.shape, other.shape, strict=True)],
            lambda at: self.at(at).merge(condition, other.at(at)),
            condition.select(self.shape_poison, other.shape_poison),
        )

    def poison_if(self, condition: Term) -> Self:
        if condition is FALSE:
            return self
        shape_poison = self.shape_poison | condition
        return type(self)(self.shape, lambda at: self.at(at).poison_if(condition), shape_poison)
