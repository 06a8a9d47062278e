"""Memory as a log of guarded writes, over unknown first contents.

All buffers from outside with one element type lie in one heap, each at an unknown address. So one
proof covers buffers that are distinct, identical or shifted.
"""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from foldcheck.dialects.runtime import values
from foldcheck.errors import Unsupported
from foldcheck.ir import MemRefType, Type
from foldcheck.terms import FALSE, TRUE, Datum, Lane, Position, Symbol, Term, unknown
from foldcheck.terms.shaped import flatten, index

if TYPE_CHECKING:
    from foldcheck.dialects.runtime.context import Context


class MemRef(Datum):
    def __init__(self, element: Type, base: Term, shape: Position, poison: Term = FALSE) -> None:
        self.element = element
        self.base = base
        self.shape = shape
        self.poison = poison

    def address(self, at: Sequence[Term]) -> Term:
        return self.base + flatten(at, self.shape)

    def merge(self, condition: Term, other: Self) -> Self:
        shape = tuple(condition.select(a, b) for a, b in zip(self.shape, other.shape, strict=True))
        base = condition.select(self.base, other.base)
        return type(self)(self.element, base, shape, condition.select(self.poison, other.poison))

    def poison_if(self, condition: Term) -> Self:
        return type(self)(self.element, self.base, self.shape, self.poison | condition)


class Write(NamedTuple):
    guard: Term
    element: Type
    address: Term
    lane: Lane


class Memory:
    def __init__(self, writes: Sequence[Write] = ()) -> None:
        self.writes = list(writes)
        self.heaps: set[Type] = set()

    @property
    def version(self) -> int:
        """Rises with each effect."""
        return len(self.writes)

    def copy(self) -> "Memory":
        return Memory(self.writes)

    def outside_buffer(
        self, ctx: "Context", type: MemRefType, name: Hashable, shape: Position, at: Sequence[Term]
    ) -> MemRef:
        if type.extras:
            raise Unsupported(f"the type {type} has no meaning")
        is_first = type.element not in self.heaps
        self.heaps.add(type.element)
        base = index(0) if is_first else unknown(Symbol(name, 64, "address"), at)
        return MemRef(type.element, base, shape)

    def poison_buffer(self, ctx: "Context", type: MemRefType, shape: Position) -> MemRef:
        return MemRef(type.element, index(0), shape, TRUE)

    def read(self, ctx: "Context", element: Type, address: Term) -> Any:
        lane = values.input_lane(ctx, element, ("memory", element), [address])
        for write in self.writes:
            if write.element is element:
                lane = write.lane.merge(write.guard & write.address.eq(address), lane)
        return lane

    def write(self, ctx: "Context", element: Type, address: Term, lane: Lane) -> None:
        self.writes.append(Write(ctx.running, element, address, lane))
