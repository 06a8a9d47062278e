"""The entries of memory's log. Each says whether it wrote a place, and what it left there."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, NamedTuple

from foldcheck.dialects.runtime import values
from foldcheck.dialects.runtime.memory_views import OUTSIDE, MemRef
from foldcheck.ir import Type
from foldcheck.terms import FALSE, TRUE, Lane, Position, Shaped, Symbol, Term, unknown
from foldcheck.terms.shaped import index

if TYPE_CHECKING:
    from foldcheck.dialects.runtime.context import Context


class Place(NamedTuple):
    """One scalar in memory. `view` and `at` say how it was reached, to save a division."""

    scalar: Type
    buffer: Term
    address: Term
    view: MemRef
    at: Position

    @classmethod
    def of(cls, view: MemRef, at: Position) -> "Place":
        return cls(view.scalar, view.buffer, view.address(at), view, at)


Found = tuple[Term, Lane] | None


class Store(NamedTuple):
    guard: Term
    place: Place
    lane: Lane

    def find(self, ctx: "Context", place: Place) -> Found:
        own = self.place
        if own.scalar is not place.scalar:
            return None
        hit = self.guard & own.buffer.eq(place.buffer) & own.address.eq(place.address)
        return None if hit is FALSE else (hit, self.lane)


class Fill(NamedTuple):
    """Writes each position of a nested view that `active` picks."""

    guard: Term
    view: MemRef
    lanes: Shaped
    active: Callable[[Position], Term]

    def find(self, ctx: "Context", place: Place) -> Found:
        own, other = self.view, place.view
        hit = self.guard & own.buffer.eq(place.buffer)
        if own.scalar is not place.scalar or hit is FALSE:
            return None
        if (own.origin, own.shape, own.strides) == (other.origin, other.shape, other.strides):
            within, at = TRUE, place.at
        else:
            within, at = own.locate(place.address)
        hit &= within
        return None if hit is FALSE else (hit & self.active(at), self.lanes.at(at))


class Escape(NamedTuple):
    """A memref that was handed out. Both sides give one `label` to those that must match."""

    guard: Term
    label: Term
    view: MemRef
    is_whole: bool


class Overwrite(NamedTuple):
    """Unknown data in all of the caller's memory, and in each allocation that has escaped."""

    guard: Term
    name: Hashable
    at: Position
    escapes: tuple[Escape, ...]

    def find(self, ctx: "Context", place: Place) -> Found:
        reached, whole, label, start = FALSE, FALSE, index(0), index(0)
        for escape in reversed(self.escapes):
            if (here := escape.guard & escape.view.buffer.eq(place.buffer)) is not FALSE:
                reached |= here
                whole |= here if escape.is_whole else FALSE
                label = here.select(escape.label, label)
                start = here.select(escape.view.origin, start)
        if self.guard & (reached | place.buffer.eq(OUTSIDE)) is FALSE:
            return None
        at = (*self.at, label, place.address - start)
        if reached is not whole:
            # Only a view was compared. The rest of its buffer may differ, and may stay as it is.
            reached = whole | (reached & unknown(Symbol((self.name, "writes"), 1), at))
        hit = self.guard & (reached | place.buffer.eq(OUTSIDE))
        return hit, values.input_lane(ctx, place.scalar, (self.name, place.scalar), at)


Write = Store | Fill | Overwrite
