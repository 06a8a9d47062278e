"""The entries of memory's log. Each says whether it wrote a place, and what it left there."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, NamedTuple

from foldcheck.dialects.runtime import values
from foldcheck.ir import Type
from foldcheck.semantics.memory.views import OUTSIDE, MemRef
from foldcheck.terms import FALSE, TRUE, Lane, Position, Shaped, Symbol, Term, any_of, unknown
from foldcheck.terms.shaped import flatten, index

if TYPE_CHECKING:
    from foldcheck.semantics.context import Context


class Touch(NamedTuple):
    """One use of memory, in a form that can be compared between two runs."""

    kind: Hashable
    scalar: Type | None
    guard: Term
    buffer: Term
    address: Term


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

    def touch(self, kind: Hashable, guard: Term) -> Touch:
        return Touch(kind, self.scalar, guard, self.buffer, self.address)

    def seen_from(self, view: MemRef) -> tuple[Term, Position]:
        """Whether a nested view of the same buffer has this place, and at which position."""
        own = self.view
        if (own.origin, own.shape, own.strides) == (view.origin, view.shape, view.strides):
            return TRUE, self.at
        return view.locate(self.address)


Found = tuple[Term, Lane] | None


class Store(NamedTuple):
    guard: Term
    place: Place
    lane: Lane

    def touch(self) -> Touch:
        return self.place.touch("write", self.guard)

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

    def touch(self) -> Touch:
        at = values.anywhere(self.view.shape)
        return Place.of(self.view, at).touch(self.view.shape, self.guard & self.active(at))

    def find(self, ctx: "Context", place: Place) -> Found:
        own = self.view
        hit = self.guard & own.buffer.eq(place.buffer)
        if own.scalar is not place.scalar or hit is FALSE:
            return None
        within, at = place.seen_from(own)
        hit &= within
        return None if hit is FALSE else (hit & self.active(at), self.lanes.at(at))


class Escape(NamedTuple):
    """A memref that was handed out. Both sides give one `label` to those that must match."""

    guard: Term
    label: Term
    view: MemRef
    is_whole: bool

    def shows(self, ctx: "Context", place: Place) -> tuple[Term, Term]:
        """Whether a place of its buffer is in the view, and its row-major number there."""
        view = self.view.scalars()
        if self.is_whole:
            return TRUE, place.address - view.origin
        if view.scalar is not place.scalar or view.is_nested is not TRUE:
            ctx.sampled("what a call writes through a view was not followed in full")
            return FALSE, index(0)
        within, at = place.seen_from(view)
        return within, flatten(at, view.shape)


class Overwrite(NamedTuple):
    """Unknown data in all of the caller's memory, and in each allocation that has escaped."""

    guard: Term
    name: Hashable
    at: Position
    escapes: tuple[Escape, ...]

    def find(self, ctx: "Context", place: Place) -> Found:
        escapes = [
            (here, escape)
            for escape in reversed(self.escapes)
            if (here := escape.guard & escape.view.buffer.eq(place.buffer)) is not FALSE
        ]
        reached, shown = any_of([here for here, _ in escapes]), FALSE
        if self.guard & (reached | place.buffer.eq(OUTSIDE)) is FALSE:
            return None
        label, number = index(0), place.address
        for here, escape in escapes:
            if not escape.is_whole:
                label = here.select(~escape.label, label)
                number = here.select(place.address - escape.view.origin, number)
        for here, escape in escapes:
            within, rank = escape.shows(ctx, place)
            shown |= (within := here & within)
            label, number = within.select(escape.label, label), within.select(rank, number)
        at = (*self.at, label, number)
        if reached is not shown:
            # Only a view was compared. The rest of its buffer may differ, and may stay as it is.
            reached = shown | (reached & unknown(Symbol((self.name, "writes"), 1), at))
        hit = self.guard & (reached | place.buffer.eq(OUTSIDE))
        return hit, values.input_lane(ctx, place.scalar, (self.name, place.scalar), at)


Write = Store | Fill | Overwrite
