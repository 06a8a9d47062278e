"""A memref: a buffer, and the offset, sizes and strides that lead to its elements."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from foldcheck.errors import Unsupported
from foldcheck.ir import ComplexType, ShapedType, Type, VectorType, signed
from foldcheck.terms import FALSE, TRUE, Datum, Position, Term, all_of, constant
from foldcheck.terms.data import lane_class
from foldcheck.terms.shaped import index, inside, position

BUFFER_BITS = 32
OUTSIDE = constant(0, BUFFER_BITS)
"""The one buffer that holds all that the caller owns."""


@cache
def cell_shape(element: Type) -> tuple[int, ...]:
    """The extents of an element that is a vector. Any other is one lane."""
    if isinstance(element, ShapedType):
        if not isinstance(element, VectorType) or not element.is_static:
            raise Unsupported(f"a memref of {element} has no meaning")
        return tuple(extent or 0 for extent in element.shape)
    lane_class(element)
    return ()


def byte_size(scalar: Type) -> int:
    if isinstance(scalar, ComplexType):
        return 2 * byte_size(scalar.part)
    width: int = getattr(scalar, "width", 8)
    return 1 << max((width - 1).bit_length() - 3, 0)


def row_major(shape: Sequence[Term]) -> Position:
    strides, step = [], index(1)
    for extent in reversed(shape):
        strides.append(step)
        step = step * extent
    return tuple(reversed(strides))


@dataclass(frozen=True, slots=True, eq=False)
class MemRef(Datum):
    """Addresses and `base` count scalars. `offset` and `strides` count elements, from `base`.

    A view that `roams` may reach past the end of its allocation.
    """

    element: Type
    buffer: Term
    base: Term
    offset: Term
    shape: Position
    strides: Position
    poison: Term = FALSE
    roams: bool = False

    @property
    def scalar(self) -> Type:
        return self.element.element

    @property
    def origin(self) -> Term:
        """The address of the first element."""
        return self.base + self.offset * math.prod(cell_shape(self.element))

    @property
    def start(self) -> "MemRef":
        """The view of rank 0 at the start of the buffer."""
        return replace(self.axes(()), offset=index(0))

    @property
    def is_empty(self) -> Term:
        return ~all_of([extent.ne(0) for extent in self.shape])

    @property
    def span(self) -> Term:
        """The scalars from the first element to the end of the last, if it is not empty."""
        last = self.address([extent - 1 for extent in self.shape])
        return last - self.origin + math.prod(cell_shape(self.element))

    def address(self, at: Sequence[Term]) -> Term:
        number = self.offset
        for i, stride in zip(at, self.strides, strict=True):
            number = number + i * stride
        return self.base + number * math.prod(cell_shape(self.element))

    def window(
        self, offsets: Sequence[Term], sizes: Sequence[Term], steps: Sequence[Term] | None = None
    ) -> "MemRef":
        """The view whose element `i` is this one's `offsets + i * steps`. No bound is checked."""
        offset = self.offset
        for start, stride in zip(offsets, self.strides, strict=True):
            offset = offset + start * stride
        pairs = zip(self.strides, steps or [index(1)] * len(sizes), strict=True)
        strides = tuple(stride * step for stride, step in pairs)
        return replace(self, offset=offset, shape=tuple(sizes), strides=strides)

    def axes(self, kept: Sequence[int]) -> "MemRef":
        """The view of these dimensions, in this order, with the others at 0."""
        shape, strides = (tuple(row[n] for n in kept) for row in (self.shape, self.strides))
        return replace(self, shape=shape, strides=strides)

    def scalars(self) -> "MemRef":
        """The same memory, with the dimensions of a vector element after the memref's own."""
        if self.element is self.scalar:
            return self
        cell = position(cell_shape(self.element))
        count = math.prod(cell_shape(self.element))
        return replace(
            self,
            element=self.scalar,
            offset=self.offset * count,
            shape=self.shape + cell,
            strides=tuple(stride * count for stride in self.strides) + row_major(cell),
        )

    def same_places(self, other: "MemRef") -> Term:
        """When each position has one address in both. The shapes are taken to be equal."""
        rows = zip(self.shape, self.strides, other.strides, strict=True)
        steps = all_of([a.eq(b) | extent.ule(1) for extent, a, b in rows])
        return self.is_empty | (self.origin.eq(other.origin) & steps)

    def _by_stride(self) -> list[tuple[int, Term, bool]]:
        """Each dimension that may be long, the size of its stride, and whether that is negative."""
        rows = []
        for axis, stride in enumerate(self.strides):
            backward = stride.known is not None and signed(stride.known, 64) < 0
            if self.shape[axis].maximum > 1:
                rows.append((axis, -stride if backward else stride, backward))
        return sorted(rows, key=lambda row: -row[1].maximum)

    @property
    def is_nested(self) -> Term:
        """When each stride steps over all of the smaller ones, so that no two elements meet."""
        if self.strides == row_major(self.shape):
            return TRUE
        span, nested = index(0), []
        for axis, stride, _ in reversed(self._by_stride()):
            nested.append(self.shape[axis].ule(1) | span.slt(stride))
            span = span + (self.shape[axis] - 1) * stride
        return self.is_empty | all_of(nested)

    def locate(self, address: Term) -> tuple[Term, Position]:
        """Whether a view of scalars that `is_nested` has this address, and at which position."""
        rows = self._by_stride()
        rest = address - self.origin
        for axis, stride, backward in rows:
            rest = rest + (self.shape[axis] - 1) * stride if backward else rest
        at = [index(0)] * len(self.shape)
        for axis, stride, backward in rows:
            is_long = ~self.shape[axis].ule(1)
            count = is_long.select(rest // stride, index(0))
            rest = is_long.select(rest % stride, rest)
            at[axis] = self.shape[axis] - 1 - count if backward else count
        return rest.eq(0) & inside(at, self.shape), tuple(at)

    def merge(self, condition: Term, other: Self) -> Self:
        if len(self.shape) != len(other.shape):
            raise Unsupported("the rank of a memref depends on a condition")
        pick = condition.select
        return type(self)(
            self.element,
            pick(self.buffer, other.buffer),
            pick(self.base, other.base),
            pick(self.offset, other.offset),
            tuple(map(pick, self.shape, other.shape)),
            tuple(map(pick, self.strides, other.strides)),
            pick(self.poison, other.poison),
            self.roams or other.roams,
        )

    def poison_if(self, condition: Term) -> Self:
        return self if condition is FALSE else replace(self, poison=self.poison | condition)
