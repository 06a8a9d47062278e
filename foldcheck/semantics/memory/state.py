"""Memory as a log of guarded writes, over unknown first contents.

Arguments and globals all lie in one buffer, the arguments at unknown addresses. So one proof covers
those that are distinct, identical or shifted. Each allocation is a buffer of its own.
"""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple

from foldcheck.dialects.runtime import values
from foldcheck.dialects.runtime.lanes import for_each
from foldcheck.ir import MemRefType, Type, VectorType
from foldcheck.limits import DYNAMIC_EXTENT_BITS
from foldcheck.semantics.memory.bounds import end_of, is_part, starts_off, strays
from foldcheck.semantics.memory.layouts import layout_of
from foldcheck.semantics.memory.views import (
    BUFFER_BITS,
    OUTSIDE,
    byte_size,
    cell_shape,
    row_major,
)
from foldcheck.semantics.memory.views import MemRef as MemRef
from foldcheck.semantics.memory.writes import (
    Escape,
    Fill,
    Overwrite,
    Place,
    Store,
    Touch,
    Write,
)
from foldcheck.terms import (
    FALSE,
    TRUE,
    Datum,
    Int,
    Lane,
    Position,
    Shaped,
    Symbol,
    Term,
    any_of,
    constant,
    unknown,
)
from foldcheck.terms.data import Scalar, lane_class, poison_lane
from foldcheck.terms.shaped import few_positions, index, inside

if TYPE_CHECKING:
    from foldcheck.semantics.context import Context

_FIRST_CONSTANT = 1 << (BUFFER_BITS - 1)
_GLOBAL_SPACING = 1 << 48
_OPERANDS_PER_EVENT = 1 << 16


class Allocation(NamedTuple):
    """`size` counts elements of `scalar`."""

    buffer: Term
    scalar: Type
    size: Term
    on_stack: bool


class Release(NamedTuple):
    guard: Term
    buffer: Term
    base: Term


def unwritten_lane(ctx: "Context", type: Type, name: Hashable, at: Sequence[Term]) -> Lane:
    """A lane that nothing has written: poison, or by another reading some fixed value."""
    scalar = ctx.scalar_type(type)
    is_a_value = ctx.contested("C14")
    # Poison allows the input all that a value would.
    if is_a_value is FALSE or ctx.side == "before":
        return poison_lane(scalar)

    def source(number: int, part: Scalar) -> tuple[Term, Term]:
        return unknown(Symbol((ctx.side, name, number), part.width, "choice"), at), ~is_a_value

    return lane_class(scalar).build(scalar, source)


def is_constant(buffer: Term) -> Term:
    return ~buffer.ult(_FIRST_CONSTANT)


def is_allocated(buffer: Term) -> Term:
    """Whether the function itself made this buffer."""
    return buffer.ne(OUTSIDE) & ~is_constant(buffer)


class Memory:
    """Its fields are replaced and never changed in place, so a copy is a moment in time."""

    def __init__(self) -> None:
        self.writes: tuple[Write, ...] = ()
        self.allocations: tuple[Allocation, ...] = ()
        self.wholes: tuple[MemRef, ...] = ()
        """Each argument, global and allocation, as it first appeared."""
        self.releases: tuple[Release, ...] = ()
        self.escapes: tuple[Escape, ...] = ()
        self.handed: tuple[Escape, ...] = ()
        """The escapes of the last event, or of the return."""
        self.strangers: frozenset[Term] = frozenset()
        """The base of each memref that unknown code gave after an allocation had escaped."""
        self.atomics = 0
        """How many atomic updates may have run."""
        self.constants: tuple[tuple[MemRef, Shaped], ...] = ()
        self.accesses: tuple[tuple[bool, MemRef], ...] = ()
        """Each view that was used, in order, and whether it was written."""
        self.alignments: frozenset[tuple[Term, int]] = frozenset()
        """The buffer of each allocation and global, and the alignment in bytes that it states."""
        self.puns: frozenset[Type] = frozenset()
        """The types as which `memref.view` has shown the same bytes."""
        self.readers: tuple[set[Touch], ...] = ()
        """Where the trips of parallel loops that are under way collect what they read."""

    @property
    def version(self) -> int:
        """Rises with each effect."""
        return len(self.writes) + len(self.releases)

    def copy(self) -> "Memory":
        return copy(self)

    def outside_buffer(
        self, ctx: "Context", type: MemRefType, name: Hashable, shape: Position, at: Sequence[Term]
    ) -> MemRef:
        """An argument, or what an unknown op gives. Both sides get the same for one name."""
        cell_shape(type.element)
        layout = layout_of(type)

        def sampled(label: Hashable, width: int, role: str) -> Term:
            ctx.sampled("dynamic strides and offsets were sampled")
            return unknown(Symbol((name, label), width, role), at)

        # Most strides would make elements overlap, so one that does not is tried first.
        strides, usual = [], index(1)
        for axis in reversed(range(type.rank)):
            if (known := layout.strides[axis]) is not None:
                usual = index(known)
            elif not layout.plain:
                free = sampled(("stride", axis), DYNAMIC_EXTENT_BITS, "extent").zext(64)
                usual = sampled(("unusual", axis), 1, "address").select(free, usual)
            strides.append(usual)
            usual *= shape[axis]
        if layout.offset is None:
            offset = sampled("offset", DYNAMIC_EXTENT_BITS, "extent").zext(64)
        else:
            offset = index(layout.offset)
        base = unknown(Symbol(name, 64, "address"), at)
        if self.escapes:
            self.strangers |= {base}
        view = MemRef(type.element, OUTSIDE, base, offset, shape, tuple(reversed(strides)))
        self.wholes += (view,)
        return view

    def poison_buffer(self, ctx: "Context", type: MemRefType, shape: Position) -> MemRef:
        return MemRef(type.element, OUTSIDE, index(0), index(0), shape, row_major(shape), TRUE)

    def allocate(
        self,
        element: Type,
        offset: Term,
        shape: Position,
        strides: Position,
        alignment: int,
        *,
        on_stack: bool,
    ) -> MemRef:
        buffer = constant(len(self.allocations) + 1, BUFFER_BITS)
        view = MemRef(element, buffer, index(0), offset, shape, strides)
        self.allocations += (Allocation(buffer, view.scalar, end_of(view), on_stack),)
        self.wholes += (view,)
        self.alignments |= {(buffer, alignment)}
        return view

    def global_buffer(
        self,
        ctx: "Context",
        element: Type,
        name: str,
        shape: Position,
        alignment: int,
        fixed: Shaped | None,
    ) -> MemRef:
        """`fixed` is what a constant global holds. Any other may hold anything at the start."""
        numbers = ctx.scenario.shared.setdefault("globals", {})
        number = numbers.setdefault(name, len(numbers))
        if fixed is None:
            buffer, base = OUTSIDE, index(number * _GLOBAL_SPACING)
        else:
            buffer, base = constant(_FIRST_CONSTANT + number, BUFFER_BITS), index(0)
        view = MemRef(element, buffer, base, index(0), shape, row_major(shape))
        if not any(whole.buffer is buffer and whole.base is base for whole in self.wholes):
            self.wholes += (view,)
        self.alignments |= {(buffer, alignment)}
        if fixed is not None and all(other.buffer is not buffer for other, _ in self.constants):
            self.constants += ((view.scalars(), fixed),)
        return view

    def is_on_stack(self, buffer: Term, first: int = 0) -> Term:
        """Among the allocations from number `first` on."""
        return any_of([buffer.eq(x.buffer) for x in self.allocations[first:] if x.on_stack])

    def release(self, ctx: "Context", memref: MemRef) -> None:
        """Frees the buffer."""
        unowned = is_constant(memref.buffer) | self.is_on_stack(memref.buffer)
        if (partly := is_part(memref, self.wholes)) is not FALSE:
            unowned |= partly & ctx.doubted("freeing through a view")
        ctx.undefined_if(self.is_dead(memref) | unowned)
        self.releases += (Release(ctx.path, memref.buffer, memref.base),)

    def leave_scope(self, first: int = 0) -> None:
        """Ends the life of what is on the stack, from allocation number `first` on."""
        ended = [made for made in self.allocations[first:] if made.on_stack]
        self.releases += tuple(Release(TRUE, made.buffer, index(0)) for made in ended)

    def is_freed(self, buffer: Term, base: Term) -> Term:
        own = buffer.ne(OUTSIDE)
        return any_of(
            [r.guard & r.buffer.eq(buffer) & (own | r.base.eq(base)) for r in self.releases]
        )

    def is_dead(self, memref: MemRef) -> Term:
        """When the memref is poison, or its buffer has been freed."""
        return memref.poison | self.is_freed(memref.buffer, memref.base)

    def faults(
        self, ctx: "Context", memref: MemRef, at: Sequence[Term], *, writing: bool = False
    ) -> Term:
        """When an access is undefined, though `at` be inside the memref's shape."""
        faults = [self.is_dead(memref), is_constant(memref.buffer) if writing else FALSE]
        if memref.roams:
            sizes = [(made.buffer, made.scalar, made.size) for made in self.allocations]
            sizes += [(view.buffer, view.scalar, view.span) for view, _ in self.constants]
            for buffer, scalar, size in sizes:
                if scalar is memref.scalar:
                    faults.append(memref.buffer.eq(buffer) & ~memref.address(at).ult(size))
            faults.append(strays(ctx, memref, memref.address(at), self.wholes))
        return any_of(faults)

    def misaligned(
        self, ctx: "Context", memref: MemRef, at: Sequence[Term], alignment: int
    ) -> Term:
        """When the element is not at a multiple of `alignment` bytes."""
        off = (memref.address(at) * byte_size(memref.scalar) & (alignment - 1)).ne(0)
        return off | starts_off(ctx, memref, alignment, self.alignments)

    def checked(
        self, ctx: "Context", memref: MemRef, indices: Sequence[Int | Term], *, writing: bool
    ) -> Position:
        """The position of an access, with all that makes it undefined noted."""
        at = tuple([i.bits.sext(64) if isinstance(i, Int) else i for i in indices])
        bad = [i.poison for i in indices if isinstance(i, Int)]
        bad += [~inside(at, memref.shape), self.faults(ctx, memref, at, writing=writing)]
        ctx.undefined_if(any_of(bad))
        return at

    def load(self, ctx: "Context", memref: MemRef, indices: Sequence[Int | Term]) -> Any:
        return self.read(ctx, memref, self.checked(ctx, memref, indices, writing=False))

    def store(
        self, ctx: "Context", memref: MemRef, indices: Sequence[Int | Term], value: Lane | Shaped
    ) -> None:
        self.write(ctx, memref, self.checked(ctx, memref, indices, writing=True), value)

    def read(self, ctx: "Context", memref: MemRef, at: Sequence[Term]) -> Any:
        """An element: a lane, or a `Shaped` in a memref of vectors. Nothing is checked."""
        if isinstance(memref.element, VectorType):
            return self.contents(ctx, _cell(memref, at))
        self._note(memref, writing=False)
        return self._loaded(ctx, ctx.path, Place.of(_cell(memref, at), ()))

    def write(
        self, ctx: "Context", memref: MemRef, at: Sequence[Term], value: Lane | Shaped
    ) -> None:
        """Writes an element, where control gets here. Nothing is checked."""
        if isinstance(value, Shaped):
            self.fill(ctx, _cell(memref, at), value)
        elif ctx.path is not FALSE:
            self._note(memref, writing=True)
            self.writes += (Store(ctx.path, Place.of(_cell(memref, at), ()), value),)

    def contents(self, ctx: "Context", memref: MemRef) -> Shaped:
        """The scalars that a view holds now. Nothing is checked."""
        self._note(memref, writing=False)
        now, path, view = self.copy(), ctx.path, memref.scalars()
        return Shaped(view.shape, lambda at: now._loaded(ctx, path, Place.of(view, at)))

    def _loaded(self, ctx: "Context", path: Term, place: Place) -> Lane:
        for reads in self.readers:
            reads.add(place.touch("read", path))
        return self.lane(ctx, place)

    def check_whole(self, ctx: "Context", memref: MemRef, *, writing: bool = False) -> None:
        """Notes what makes it undefined to access each element of a view."""
        if memref.roams:
            for_each(
                ctx,
                memref.shape,
                lambda ctx, at: ctx.undefined_if(self.faults(ctx, memref, at, writing=writing)),
            )
        else:
            ctx.undefined_if(self.faults(ctx, memref, (), writing=writing) & ~memref.is_empty)

    def fill(
        self,
        ctx: "Context",
        memref: MemRef,
        lanes: Shaped,
        active: Callable[[Position], Term] = lambda at: TRUE,
    ) -> None:
        """Writes the scalars of a view, of any size, that `active` picks. Nothing is checked."""
        view = memref.scalars()
        self._note(view, writing=True)
        few = few_positions(view.shape)
        if few is None:
            ctx.assume(view.is_nested, "only strides that keep elements apart were tried")
            self.writes += (Fill(ctx.path, view, lanes, active),)
        else:
            stores = [Store(ctx.path & active(at), Place.of(view, at), lanes.at(at)) for at in few]
            self.writes += tuple(store for store in stores if store.guard is not FALSE)

    def lane(self, ctx: "Context", place: Place) -> Lane:
        later: list[tuple[Term, Lane]] = []
        ctx.spend(len(self.writes) >> 4)
        for write in reversed(self.writes):
            if found := write.find(ctx, place):
                if found[0] is TRUE:
                    lane = found[1]
                    break
                later.append(found)
        else:
            lane = self._first_lane(ctx, place)
        for hit, written in reversed(later):
            lane = written.merge(hit, lane)
        return lane

    def _first_lane(self, ctx: "Context", place: Place) -> Lane:
        scalar, buffer, address = place[:3]
        if buffer.known is None or buffer is OUTSIDE:
            lane = values.input_lane(ctx, scalar, ("memory", scalar), [address])
            if buffer is OUTSIDE:
                return lane
            unwritten = unwritten_lane(ctx, scalar, ("memory", scalar), [buffer, address])
            lane = lane.merge(buffer.eq(OUTSIDE), unwritten)
        else:
            lane = unwritten_lane(ctx, scalar, ("memory", scalar), [buffer, address])
        for view, lanes in self.constants:
            if view.scalar is scalar and (here := view.buffer.eq(buffer)) is not FALSE:
                lane = lanes.at(view.locate(address)[1]).merge(here, lane)
        return lane

    def _note(self, memref: MemRef, *, writing: bool) -> None:
        if self.accesses[-1:] != ((writing, memref),):
            self.accesses += ((writing, memref),)

    def hand_out(self, ctx: "Context", data: Sequence[Datum], event: Term) -> "Memory":
        """Lets the memrefs among an event's operands escape, and gives the memory that it sees."""
        self.handed = ()
        for number, datum in enumerate(data):
            if isinstance(datum, MemRef) and (own := is_allocated(datum.buffer)) is not FALSE:
                label = event.zext(64) * _OPERANDS_PER_EVENT + (number + 1)
                guard = ctx.path & own & ~datum.poison
                self.handed += (Escape(guard, label, datum, self._is_whole(datum)),)
        self.escapes += self.handed
        # Each event compares all that has escaped, so a loop of them must not be unrolled far.
        ctx.spend(len(self.escapes))
        return self.copy()

    def _is_whole(self, view: MemRef) -> bool:
        """Whether the view plainly shows all of an allocation."""
        is_dense = view.origin.known == 0 and view.strides == row_major(view.shape)
        return is_dense and any(
            made.buffer is view.buffer and made.size is end_of(view) for made in self.allocations
        )

    def overwrite(self, ctx: "Context", name: Hashable, at: Sequence[Term] = ()) -> None:
        """Puts unknown data in all that unknown code can reach: the same for one name and `at`."""
        self.writes += (Overwrite(ctx.path, name, tuple(at), self.escapes),)


def _cell(memref: MemRef, at: Sequence[Term]) -> MemRef:
    """The view of one element, which need not lie inside the memref's shape."""
    return memref.window(at, memref.shape).axes(())
