"""A memref: a pointer into a block, and the offset, sizes and strides that lead to its elements."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from foldcheck.errors import Unsupported
from foldcheck.ir import ComplexType, ShapedType, Type, VectorType, signed
from foldcheck.semantics.lanes import some_position
from foldcheck.terms import FALSE, TRUE, Datum, Position, Symbol, Term, all_of, constant, unknown
from foldcheck.terms.aggregates import leaves
from foldcheck.terms.arithmetic import SUM, linear
from foldcheck.terms.comparisons import SELECT
from foldcheck.terms.data import lane_class
from foldcheck.terms.logic import unless
from foldcheck.terms.shaped import index, inside, position
from foldcheck.terms.signed import product_overflows, sum_overflows
from foldcheck.terms.tokens import mixed_pointers
from foldcheck.terms.volumes import volume_fits

_POINTER_BITS = 64
MALLOC_ALIGNMENT = 16
NO_BASIS = constant(0, 16)
_NO_SHIFT = index(0)


@cache
def cell_shape(element: Type) -> tuple[int, ...]:
    """The extents of an element that is a vector. Any other is one lane."""
    if isinstance(element, ShapedType):
        if not isinstance(element, VectorType) or not element.is_static:
            cause = f"a memref of {element.keyword}s"
            raise Unsupported(f"a memref of {element} has no meaning", cause=cause)
        return tuple(extent or 0 for extent in element.shape)
    lane_class(element)
    return ()


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()


@cache
def _padded_shape(element: Type) -> tuple[int, ...]:
    """As in LLVM, each row of a vector is padded to a power of two."""
    *rows, last = cell_shape(element) or (1,)
    return (*rows, _power_of_two(last))[: len(cell_shape(element))]


@cache
def byte_size(element: Type) -> int:
    """The distance between two elements in memory, padding included."""
    if isinstance(element, VectorType):
        return math.prod(_padded_shape(element)) * byte_size(element.element)
    if isinstance(element, ComplexType):
        return 2 * byte_size(element.part)
    return _power_of_two(-(-getattr(element, "width", _POINTER_BITS) // 8))


def fills_its_bytes(scalar: Type) -> bool:
    part = scalar.part if isinstance(scalar, ComplexType) else scalar
    return getattr(part, "width", None) == 8 * byte_size(part)


def natural_alignment(element: Type) -> int:
    """A row of a vector is aligned to its size. No scalar has more than `malloc` gives."""
    if isinstance(element, VectorType):
        return math.prod(_padded_shape(element)[-1:]) * byte_size(element.element)
    part = element.part if isinstance(element, ComplexType) else element
    return min(byte_size(part), MALLOC_ALIGNMENT)


def known_alignment(term: Term) -> int:
    """A power of two that plainly divides the term."""
    if term.op is SELECT:
        return min(map(known_alignment, term.args[1:]))
    factors = (*term.value[0], term.value[1]) if term.op is SUM else (term.known,)
    common = 1 if None in factors else math.gcd(*factors, 1 << term.width)
    return common & -common


def remainder(address: Term, size: int) -> Term:
    """`address` modulo a power of two. Parts that are plainly multiples are left out."""
    if address.op is SUM:
        parts = [(n, x) for n, x in zip(address.value[0], address.args, strict=True) if n % size]
        address = linear(parts, address.value[1] % size, address.width)
    return index(0) if known_alignment(address) >= size else address & (size - 1)


def in_units(distance: Term, size: int) -> Term:
    """A distance in bytes that `size` divides, as a signed number of elements."""
    if distance.op is not SUM or known_alignment(distance) < size:
        return distance.ashr(size.bit_length() - 1)
    factors = [signed(factor, 64) // size for factor in distance.value[0]]
    offset = signed(distance.value[1], 64) // size
    units = linear(zip(factors, distance.args, strict=True), offset, 64)
    if units.maximum * size >> 63 == 0:
        return units
    # The bits that the product with `size` lost are no part of the address.
    return units.extract(0, 65 - size.bit_length()).sext(64)


def row_major(shape: Sequence[Term]) -> Position:
    strides, step = [], index(1)
    for extent in reversed(shape):
        strides.append(step)
        step = step * extent
    return tuple(reversed(strides))


@dataclass(frozen=True, slots=True, eq=False)
class MemRef(Datum):
    """Addresses and `base` count bytes in the block. `offset` and `strides` count elements.

    A view that `roams` may reach past the end of the one that it was made from.
    """

    element: Type
    block: Term
    base: Term
    offset: Term
    shape: Position
    strides: Position
    poison: Term = FALSE
    roams: bool = False
    forbidden: Term = FALSE
    """When it rests on a false promise. Its descriptor can still be read."""
    basis: Term = NO_BASIS
    """The argument that a pointer was made from, counted from 1, where an attribute asks."""
    wrapped: Term = FALSE
    """When it comes from a view that `wraps`, so that its addresses may not be the true ones."""
    shift: Term = _NO_SHIFT
    """How many bytes `memref.view` ops have moved its base, as a signed number."""

    @property
    def is_unusable(self) -> Term:
        """When it is undefined to access or free it."""
        return self.poison | self.forbidden

    @property
    def scalar(self) -> Type:
        return self.element.element

    @property
    def origin(self) -> Term:
        """The address of the first element."""
        return self.base + self.offset * byte_size(self.element)

    @property
    def start(self) -> "MemRef":
        """The view of rank 0 at the base."""
        return replace(self.axes(()), offset=index(0), wrapped=FALSE)

    @property
    def is_empty(self) -> Term:
        return ~all_of([extent.ne(0) for extent in self.shape])

    @property
    def span(self) -> Term:
        """The bytes from the first element to the end of the last, if it is not empty."""
        last = self.address([extent - 1 for extent in self.shape])
        return last - self.origin + byte_size(self.element)

    @property
    def end(self) -> Term:
        """The address after the last element, or the base if there is none."""
        return self.is_empty.select(self.base, self.origin + self.span)

    @property
    def gaps(self) -> Term:
        """How many bytes between the first element and the last belong to none."""
        if self.is_dense:
            return index(0)
        filled = math.prod(self.shape, start=index(byte_size(self.element)))
        return self.is_empty.select(index(0), self.span - filled)

    @property
    def is_dense(self) -> bool:
        return self.strides == row_major(self.shape)

    def address(self, at: Sequence[Term]) -> Term:
        number = self.offset
        for i, stride in zip(at, self.strides, strict=True):
            number = number + i * stride
        return self.base + number * byte_size(self.element)

    def wraps(self) -> Term:
        """Can hold if some element is further from the unshifted base than an address can count."""
        at, number, found = some_position(self.shape, "farthest", "lane"), self.offset, FALSE
        for i, stride in zip(at, self.strides, strict=True):
            found |= product_overflows(i, stride) | sum_overflows(number, i * stride)
            number = number + i * stride
        size = index(byte_size(self.element))
        found |= product_overflows(number, size)
        if self.shift.known != 0:
            found |= sum_overflows(self.shift, number * size)
        return ~self.is_empty & found

    def roaming(self) -> "MemRef":
        """Of a view whose offset, sizes and strides were given freely.

        The element that wraps may never be used, so it excuses only a view with the same numbers.
        """
        numbers = (self.shift, self.offset, *self.shape, *self.strides)
        name = "wraps", byte_size(self.element), len(self.shape)
        counts = unknown(Symbol(name, 1, "choice"), numbers)
        return replace(self, roams=True, wrapped=self.wraps() & counts)

    @property
    def hides_a_wrap(self) -> Term:
        """When it is `wrapped`, and its own numbers no longer show that."""
        return FALSE if self.wrapped is FALSE else unless(self.wrapped, self.roaming().wrapped)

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
        padded = _padded_shape(self.element)
        count = math.prod(padded)
        return replace(
            self,
            element=self.scalar,
            offset=self.offset * count,
            shape=self.shape + position(cell_shape(self.element)),
            strides=tuple(stride * count for stride in self.strides) + row_major(position(padded)),
        )

    def padding(self) -> "MemRef | None":
        """The scalars that lie after each row of its vector elements, if there are any."""
        lanes, padded = cell_shape(self.element), _padded_shape(self.element)
        if lanes == padded:
            return None
        view = self.scalars()
        shape = (*view.shape[:-1], index(padded[-1] - lanes[-1]))
        return replace(view, offset=view.offset + lanes[-1], shape=shape)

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
        return rows if self.is_dense else sorted(rows, key=lambda row: -row[1].maximum)

    @property
    def is_nested(self) -> Term:
        """When each stride steps over all of the smaller ones, so that no two elements meet."""
        if self.is_dense:
            return TRUE
        span, nested = index(0), []
        for axis, stride, _ in reversed(self._by_stride()):
            nested.append(self.shape[axis].ule(1) | span.slt(stride))
            span = span + (self.shape[axis] - 1) * stride
        return self.is_empty | all_of(nested)

    @property
    def has_short_strides(self) -> Term:
        """When the steps along all dimensions together cannot wrap an address."""
        limit = (1 << 63) // (byte_size(self.element) * max(len(self.shape), 1)) - 1
        rows = self._by_stride()
        return all_of([volume_fits((self.shape[n], stride), limit) for n, stride, _ in rows])

    def locate_somehow(self, address: Term) -> tuple[Term, Position]:
        """As `locate`, for any strides, by an unknown function. That serves only a proof."""
        given = (address - self.origin, *self.shape, *self.strides)
        name = ("position", byte_size(self.element), len(self.shape))
        at = tuple([unknown(Symbol((name, n), 64, "address"), given) for n in range(name[-1])])
        return inside(at, self.shape) & self.address(at).eq(address), at

    def locate(self, address: Term) -> tuple[Term, Position]:
        """Whether a view of scalars that `is_nested` has this address, and at which position.

        The address must be a whole number of scalars away from the base.
        """
        rows = self._by_stride()
        rest = in_units(address - self.origin, byte_size(self.element))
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
        if not isinstance(other, MemRef):
            raise mixed_pointers()
        if len(self.shape) != len(other.shape):
            raise Unsupported("the rank of a memref depends on a condition")
        pick = condition.select
        return type(self)(
            self.element,
            pick(self.block, other.block),
            pick(self.base, other.base),
            pick(self.offset, other.offset),
            tuple(map(pick, self.shape, other.shape)),
            tuple(map(pick, self.strides, other.strides)),
            pick(self.poison, other.poison),
            self.roams or other.roams,
            pick(self.forbidden, other.forbidden),
            pick(self.basis, other.basis),
            pick(self.wrapped, other.wrapped),
            pick(self.shift, other.shift),
        )

    def poison_if(self, condition: Term) -> Self:
        return self if condition is FALSE else replace(self, poison=self.poison | condition)


def blocks_in(data: Sequence[Datum]) -> tuple[Term, ...]:
    """Of the memrefs and pointers among them."""
    return tuple([leaf.block for leaf in leaves(data) if isinstance(leaf, MemRef)])
