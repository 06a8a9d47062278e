"""Where a run took one order, though the program allows any.

One order proves nothing about the others. But an output has no race that its input lacks, if
whatever it leaves unordered is plainly unordered in the input too.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from foldcheck.dialects.runtime.values import fingerprint
from foldcheck.semantics.memory.writes import Fill, Store, Touch
from foldcheck.terms import Datum, Term
from foldcheck.terms.term import UNKNOWN, ordered

if TYPE_CHECKING:
    from foldcheck.semantics.context import Context

Footprint = frozenset[tuple[Term, Hashable]]
"""What is done along one axis, each with the number of its trip."""


class _Trip(NamedTuple):
    """`reads` grows later, as the lanes that the trip loaded are built."""

    reads: set[Touch]
    effects: set[Hashable]
    own_buffers: set[Term]

    def touches(self) -> set[Hashable]:
        return {*self.effects, *(x for x in self.reads if x.buffer not in self.own_buffers)}


class FreeOrder:
    """The trips of one op, and the results that their order may change."""

    def __init__(self, ctx: "Context") -> None:
        self._axes: dict[tuple[Term, ...], list[tuple[Term, _Trip]]] = {}
        self._results: list[Footprint] = []
        ctx.events.free_orders += (self,)

    @contextmanager
    def trip(self, ctx: "Context", position: Sequence[Term]) -> Iterator[None]:
        """What is done inside has no order against the trips at other positions."""
        old, events, trip = ctx.memory.copy(), ctx.events.version, _Trip(set(), set(), set())
        ctx.memory.readers += (trip.reads,)
        yield
        memory, ctx.memory.readers = ctx.memory, old.readers
        trip.own_buffers.update(made.buffer for made in memory.allocations[len(old.allocations) :])
        changes = [
            *(w.touch() for w in memory.writes[len(old.writes) :] if isinstance(w, Store | Fill)),
            *(Touch("free", None, *release) for release in memory.releases[len(old.releases) :]),
        ]
        trip.effects.update(x for x in changes if x.buffer not in trip.own_buffers)
        trip.effects.update((event.guard, event.number) for event in ctx.events.log[events:])
        for axis, number in enumerate(position):
            self._axes.setdefault(tuple(position[:axis]), []).append((number, trip))

    def decides(self, result: Datum, counts: Sequence[Term]) -> None:
        """Notes a result that may depend on the order of this many trips along each axis."""
        first, *others = [n for n in counts if n.known != 1] or counts
        self._results.append(frozenset([(first, (fingerprint(result), *others))]))

    def footprints(self) -> Iterator[Footprint]:
        """For each run along one axis whose order may matter, what each of its trips does."""
        yield from self._results
        for trips in self._axes.values():
            first = trips[0][0]
            # An unknown trip stands for many.
            is_single = first.known is not None and all(n is first for n, _ in trips)
            if not is_single and any(trip.effects for _, trip in trips):
                yield frozenset((n, touch) for n, trip in trips for touch in trip.touches())


def is_freer(after: Sequence[FreeOrder], before: Sequence[FreeOrder]) -> bool:
    """Whether `after` may leave something unordered that `before` does not."""
    wanted = {footprint for order in after for footprint in order.footprints()}
    given = {footprint for order in before for footprint in order.footprints()} if wanted else set()
    return not all(
        _keeps_apart(footprint) or any(footprint <= other for other in given)
        for footprint in wanted - given
    )


def _keeps_apart(footprint: Footprint) -> bool:
    """Whether the trips only read and write fixed places, and none uses what another writes."""
    touches = [(n, x) for n, x in footprint if isinstance(x, Touch) and x.kind in ("read", "write")]
    if len(touches) < len(footprint) or any(None in (n.known, x.buffer.known) for n, x in touches):
        return False
    written = {x.buffer: x for _, x in touches if x.kind == "write"}
    users: dict[tuple[Term, Term], set[Term]] = {}
    for n, touch in touches:
        if mark := written.get(touch.buffer):
            gap = touch.address - mark.address
            if gap.known is None or touch.scalar is not mark.scalar or not _is_fixed(touch.address):
                return False
            users.setdefault((touch.buffer, touch.address), set()).add(n)
    return all(len(users[x.buffer, x.address]) == 1 for _, x in touches if x.kind == "write")


def _is_fixed(address: Term) -> bool:
    """False where it may stand for many addresses, as in a loop that one trip stands for."""
    return all(term.value.role == "address" for term in ordered([address]) if term.op is UNKNOWN)
