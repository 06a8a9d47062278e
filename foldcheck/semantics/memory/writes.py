"""Memory's log of writes, and what it leaves at a place.

A write keeps its type. A read of the same type, in step with it, gets the lane as it is. Any other
read that may overlap it is put together from bytes.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple

from foldcheck.ir import I8, Type
from foldcheck.semantics.memory.cells import from_bytes, to_bytes
from foldcheck.semantics.memory.views import MemRef, byte_size, known_alignment, remainder
from foldcheck.semantics.run import Run
from foldcheck.semantics.unknowns import input_lane, symbol
from foldcheck.terms import FALSE, TRUE, Int, Lane, Position, Shaped, Term, any_of, unknown
from foldcheck.terms.data import lane_class
from foldcheck.terms.shaped import inside, pick

Found = tuple[Term, Lane] | None
"""When a write reaches a place, and what it leaves there."""


class Place(NamedTuple):
    """One scalar in memory. `view` and `at` say how it was reached, to save a division."""

    scalar: Type
    block: Term
    address: Term
    view: MemRef
    at: Position | None
    among: tuple[MemRef, Position] | None = None
    """For one element, the memref that it came from and its position, which may lie outside."""
    byte: int | None = None
    """If given, a lane of unknown data is poison only where this byte of it is."""

    @classmethod
    def of(cls, view: MemRef, at: Position) -> "Place":
        return cls(view.scalar, view.block, view.address(at), view, at)


class Store(NamedTuple):
    guard: Term
    place: Place
    lane: Lane

    @property
    def view(self) -> MemRef:
        return self.place.view

    def find(self, ctx: Run, place: Place) -> Found:
        own = self.place
        hit = self.guard & own.block.eq(place.block) & own.address.eq(place.address)
        return None if hit is FALSE else (hit, self.lane)


def everywhere(at: Position) -> Term:
    return TRUE


class Fill(NamedTuple):
    """Writes each position of a view of scalars that `active` picks. No two of them meet."""

    guard: Term
    view: MemRef
    lanes: Shaped
    active: Callable[[Position], Term] = everywhere
    is_nested: bool = True

    def find(self, ctx: Run, place: Place) -> Found:
        own, other, at = self.view, place.view, place.at
        if (hit := self.guard & own.block.eq(place.block)) is FALSE:
            return None
        if at is None or not _is_same_view(own, other):
            within, at = (own.locate if self.is_nested else own.locate_somehow)(place.address)
            if not self.is_nested and place.among and _is_same_view(own, place.among[0]):
                is_inside = inside(place.among[1], own.shape)
                within, at = is_inside | within, tuple(map(is_inside.select, place.among[1], at))
            hit &= within
        return None if hit is FALSE else (hit & self.active(at), self.lanes.at(at))


def _is_same_view(a: MemRef, b: MemRef) -> bool:
    return (a.origin, a.shape, a.strides) == (b.origin, b.shape, b.strides)


class Overwrite(NamedTuple):
    """New contents, of whatever type they are read as, in the blocks that it `reaches`.

    `identity` is equal for two that leave the same data in all public blocks.
    """

    reaches: Callable[[Term], Term]
    lane: Callable[[Run, Place], Lane]
    identity: Hashable = None
    guard: Term = TRUE
    exports: int = 0
    """How many exports there were by then."""
    is_own: bool = False
    """Whether the run itself makes it, and no other code."""

    def find(self, ctx: Run, place: Place) -> Found:
        hit = self.guard & self.reaches(place.block)
        return None if hit is FALSE else (hit, self.lane(ctx, place))


Write = Store | Fill | Overwrite


def unknown_contents(ctx: Run, place: Place, name: Hashable, *at: Term) -> Lane:
    """A lane of unknown data, which is a function of `at` and the address.

    Each type sees data of its own, unless the scenario goes by bytes. That allows more contents
    than there can be, which is sound for a proof. A witness keeps such types in separate blocks.
    """
    if not ctx.scenario.by_bytes:
        lane = input_lane(ctx, place.scalar, name, (*at, place.address))
        if place.byte is None or ctx.stance.is_witness:
            return lane
        which = symbol(name, ("byte", place.scalar, place.byte), 1, "poison")
        is_this = unknown(which, (*at, place.address))
        parts = [(bits, poison & is_this) for bits, poison in lane.parts()]
        return lane_class(place.scalar).build(place.scalar, lambda number, _: parts[number])
    addresses = [place.address + n for n in range(byte_size(place.scalar))]
    lanes = [input_lane(ctx, I8, name, (*at, address)) for address in addresses]
    given = [byte for byte in lanes if isinstance(byte, Int)]
    if place.byte is not None:
        given = [Int(byte.bits, given[place.byte].poison) for byte in given]
    return from_bytes(ctx, given, place.scalar)


class Cell(NamedTuple):
    """What a place holds. Where it `is_mixed`, parts of it were written apart, as `bytes`.

    `sources` are the writes that may have reached it, each with what it left, the last first.
    """

    lane: Lane
    sources: Sequence[tuple[Write, tuple[Term, Lane] | list[Found]]]
    is_mixed: Term = FALSE
    bytes: Sequence[Int] = ()

    def is_given(self, byte: int, at_first: Term) -> Term:
        """When a byte holds what other code left there, and the run has not written over that."""
        given = at_first
        for write, found in reversed(self.sources):
            if hit := found[byte] if isinstance(found, list) else found:
                is_others = isinstance(write, Overwrite) and not write.is_own
                given = hit[0].select(TRUE if is_others else FALSE, given)
        return given


def read(ctx: Run, log: Sequence[Write], place: Place, first: Callable[[Place], Lane]) -> Cell:
    """`first` gives what the place held before the log began."""
    ctx.spend(len(log) >> 4)
    sources = []
    for write in reversed(log):
        if found := _left_by(ctx, write, place):
            sources.append((write, found))
        if isinstance(found, tuple) and found[0] is TRUE:
            lane, origin, later = found[1], _origin(ctx, write), sources[:-1]
            break
    else:
        lane, origin, later = first(place), first, sources
    if not any(isinstance(found, list) for _, found in later):
        for _, found in reversed(later):
            assert isinstance(found, tuple)
            lane = found[1].merge(found[0], lane)
        return Cell(lane, sources)
    is_mixed = FALSE
    parts = _bytes_of(ctx, lane, place, origin)
    for write, found in reversed(later):
        if isinstance(found, list):
            is_mixed |= any_of([each[0] for each in found if each])
        else:
            hit, written = found
            lane, is_mixed = written.merge(hit, lane), is_mixed & ~hit
            found = [(hit, x) for x in _bytes_of(ctx, written, place, _origin(ctx, write))]
        parts = [_merged(new, old) for new, old in zip(found, parts, strict=True)]
    if is_mixed is FALSE:
        return Cell(lane, sources)
    return Cell(
        from_bytes(ctx, parts, place.scalar).merge(is_mixed, lane), sources, is_mixed, parts
    )


def _origin(ctx: Run, write: Write) -> Callable[[Place], Lane] | None:
    return partial(write.lane, ctx) if isinstance(write, Overwrite) else None


def _bytes_of(
    ctx: Run, lane: Lane, place: Place, origin: Callable[[Place], Lane] | None
) -> list[Int]:
    """A lane that was stored is poison as a whole. One of unknown `origin` may be so in part."""
    given = to_bytes(ctx, lane, place.scalar)
    if origin is None or len(given) == 1:
        return given
    return [
        Int(byte.bits, to_bytes(ctx, origin(place._replace(byte=n)), place.scalar)[n].poison)
        for n, byte in enumerate(given)
    ]


def _merged(new: Found, old: Int) -> Int:
    return new[1].merge(new[0], old) if new and isinstance(new[1], Int) else old


def is_in_step(scalar: Type, base: Term, other: Term) -> bool:
    """Whether scalars that count from two bases either coincide or lie apart."""
    return base is other or known_alignment(base - other) >= byte_size(scalar)


def _left_by(ctx: Run, write: Write, place: Place) -> Found | list[Found]:
    """A whole lane, or else an entry for each byte."""
    if isinstance(write, Overwrite):
        return write.find(ctx, place)
    view, size = write.view, byte_size(place.scalar)
    if view.block.eq(place.block) is FALSE:
        return None
    scalar = view.scalar
    if byte_size(scalar) == size and is_in_step(scalar, view.base, place.view.base):
        found = write.find(ctx, place)
        if found is None or scalar is place.scalar:
            return found
        return found[0], from_bytes(ctx, to_bytes(ctx, found[1], scalar), place.scalar)
    parts: list[Found] = []
    for address in [place.address + n for n in range(size)]:
        within = remainder(address - view.base, byte_size(scalar))
        found = write.find(ctx, Place(scalar, place.block, address - within, view, None))
        parts.append(found and (found[0], pick(within, to_bytes(ctx, found[1], scalar))))
    return parts if any(parts) else None
