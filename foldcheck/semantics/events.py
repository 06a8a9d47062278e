"""The calls, prints and failed assertions of a run, in order."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from foldcheck.dialects.runtime import values
from foldcheck.ir import Type
from foldcheck.semantics.control.free_orders import FreeOrder
from foldcheck.semantics.memory.state import Memory
from foldcheck.semantics.memory.writes import Found, Overwrite, Place
from foldcheck.terms import FALSE, TRUE, Datum, Term, constant
from foldcheck.terms.data import poison_lane

if TYPE_CHECKING:
    from foldcheck.semantics.context import Context

_COUNT_BITS = 20


class Label(NamedTuple):
    """What two events must share to be the same. `name` is for people, such as `the call of @f`."""

    name: str
    details: Hashable
    operand_types: tuple[Type, ...]
    result_types: tuple[Type, ...]


class Event(NamedTuple):
    """Where `guard` holds, this happens after `number` others, and after at least `least`."""

    label: Label
    guard: Term
    number: Term
    least: int
    operands: Sequence[Any]
    memory: Memory | None
    unordered: bool


class Events:
    def __init__(self) -> None:
        self.log: list[Event] = []
        self.count = constant(0, _COUNT_BITS)
        self.least = 0
        self.endless = FALSE
        """When the run loops for ever with no further event."""
        self.skipped = FALSE
        """When some events were left out. The log stops there."""
        self.unordered = False
        """Whether the run is among the trips of a parallel loop."""
        self.free_orders: tuple[FreeOrder, ...] = ()

    @property
    def version(self) -> int:
        """Rises with each event."""
        return len(self.log)

    def copy(self) -> "Events":
        twin = Events()
        vars(twin).update(vars(self), log=list(self.log))
        return twin

    def emit(
        self,
        ctx: "Context",
        name: str,
        operands: Sequence[Datum] = (),
        operand_types: Sequence[Type] = (),
        result_types: Sequence[Type] = (),
        *,
        details: Hashable = None,
        touches_memory: bool = False,
    ) -> list[Any]:
        """Notes an event, and gives its results: the same unknown ones on both sides.

        With `touches_memory`, it may read and write all that it can reach.
        """
        guard, at, seen = ctx.running & ~self.skipped, [self.count], None
        if guard is not FALSE:
            if touches_memory:
                seen = ctx.memory.hand_out(ctx, operands, self.count)
                ctx.memory.overwrite(ctx, "event", at)
            label = Label(name, details, tuple(operand_types), tuple(result_types))
            event = Event(label, guard, self.count, self.least, operands, seen, self.unordered)
            self.log.append(event)
            self.count += guard.zext(_COUNT_BITS)
            self.least += guard is TRUE
        if touches_memory:
            poison_memory(ctx, self.skipped)
        return [
            values.input_value(ctx, type, ("event", name, type, place), at).poison_if(self.skipped)
            for place, type in enumerate(result_types)
        ]


class _Poisoning(Overwrite):
    def find(self, ctx: "Context", place: Place) -> Found:
        return self.guard, poison_lane(ctx.scalar_type(place.scalar))


def poison_memory(ctx: "Context", condition: Term) -> None:
    """Forgets all that memory holds. Poison allows the input whatever it really wrote."""
    if condition is not FALSE:
        ctx.memory.writes += (_Poisoning(ctx.path & condition, None, (), ()),)


class _Scrambling(Overwrite):
    def find(self, ctx: "Context", place: Place) -> Found:
        name, at = (self.name, place.scalar), [place.buffer, place.address]
        return self.guard, values.input_lane(ctx, place.scalar, name, at)


def scramble_memory(ctx: "Context", name: Hashable) -> None:
    """Puts unknown data in every buffer."""
    ctx.memory.writes += (_Scrambling(TRUE, name, (), ()),)


def effects(ctx: "Context") -> tuple[int, int]:
    """A mark that changes with each write, release and event."""
    return ctx.memory.version, ctx.events.version
