"""The memory of one run: a log of guarded writes over unknown first contents.

It builds on `placement`, `liveness` and `accesses`, each of which knows only those before it.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import Any

from foldcheck.ir import MemRefType, VectorType
from foldcheck.ir.aggregates import STORED_POINTER
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.assumptions import FIRST_CONTENTS
from foldcheck.semantics.memory import blocks, writes
from foldcheck.semantics.memory.accesses import Accesses
from foldcheck.semantics.memory.blocks import BLOCK_BITS, is_outside
from foldcheck.semantics.memory.placement import EXPOSED
from foldcheck.semantics.memory.views import MemRef, row_major
from foldcheck.semantics.memory.writes import Cell, Fill, Overwrite, Place, Store, Write
from foldcheck.semantics.run import Run
from foldcheck.semantics.threads import Use
from foldcheck.semantics.undef import undef_lane
from foldcheck.semantics.unknowns import Excuse, unwritten_lane
from foldcheck.terms import (
    FALSE,
    TRUE,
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
from foldcheck.terms.data import poison_lane
from foldcheck.terms.pointers import StoredPointer
from foldcheck.terms.shaped import few_positions, index, static

_NESTED = Reason(Ground.SAMPLED, "only strides that keep elements apart were tried")
ESCAPES_IN_MEMORY = Reason(
    Ground.UNMODELLED, "a pointer to an allocation is stored where other code may find it"
)
_CARRIED_OVER = Reason(
    Ground.LOOP, "a loop or region changes whether a buffer is alive in its next run"
)
_KEEPS_UNDEF = Reason(Ground.LOOP, "a loop or region may leave undef in an allocation")
_SHOWS_LENT = Reason(
    Ground.UNMODELLED, "other code gets a buffer that a tensor or a clone may share"
)


class Memory(Accesses):
    """Its fields are replaced and never changed in place, so a copy is a moment in time."""

    def __init__(self) -> None:
        super().__init__()
        self.writes: tuple[Write, ...] = ()
        self.holds_roaming_pointer = False
        self.undef_blocks: tuple[Term, ...] = ()
        """The allocations that hold undef until they are written, as LLVM's do."""
        self.holds_own_pointer = FALSE
        """When a private block may hold a pointer to an allocation."""

    def copy(self) -> "Memory":
        return copy(self)

    def load(self, ctx: Run, memref: MemRef, indices: Sequence[Int | Term]) -> Any:
        return self.read(ctx, memref, self.checked(ctx, memref, indices, Use.READ))

    def store(
        self, ctx: Run, memref: MemRef, indices: Sequence[Int | Term], value: Lane | Shaped
    ) -> None:
        self.write(ctx, memref, self.checked(ctx, memref, indices, Use.WRITE), value)

    def read(self, ctx: Run, memref: MemRef, at: Sequence[Term]) -> Any:
        """An element: a lane, or a `Shaped` in a memref of vectors. Nothing is checked."""
        if isinstance(memref.element, VectorType):
            return self.contents(ctx, element_view(memref, at))
        _note_cells(ctx, memref)
        place = Place.of(element_view(memref, at), ())
        return self.cell(ctx, place._replace(among=(memref, tuple(at)))).lane

    def write(self, ctx: Run, memref: MemRef, at: Sequence[Term], value: Lane | Shaped) -> None:
        """Writes an element, where control gets here. Nothing is checked."""
        if isinstance(value, Shaped):
            self.fill(ctx, element_view(memref, at), value)
        elif ctx.path is not FALSE:
            _note_cells(ctx, memref)
            self.writes += (Store(ctx.path, Place.of(element_view(memref, at), ()), value),)

    def contents(self, ctx: Run, memref: MemRef) -> Shaped:
        """The scalars that a view holds now. Nothing is checked."""
        _note_cells(ctx, memref)
        now, view = self.copy(), memref.scalars()
        return Shaped(view.shape, lambda at: now.cell(ctx, Place.of(view, at)).lane)

    def fill(
        self,
        ctx: Run,
        memref: MemRef,
        lanes: Shaped,
        active: Callable[[Position], Term] = writes.everywhere,
    ) -> None:
        """Writes the scalars of a view, of any size, that `active` picks. Nothing is checked.

        Whoever writes all of a view has made it undefined for two of its elements to meet.
        """
        view = memref.scalars()
        _note_cells(ctx, view)
        few = few_positions(view.shape)
        is_open = few is None and ctx.scenario.is_wide and not view.is_dense
        if is_open and active is writes.everywhere and static(view.strides) is None:
            self.writes += (Fill(ctx.path, view, lanes, is_nested=False),)
        elif few is None:
            ctx.assume(view.is_nested, _NESTED)
            if is_open and view.roams:
                ctx.assume(view.has_short_strides, _NESTED)
            self.writes += (Fill(ctx.path, view, lanes, active),)
        else:
            stores = [Store(ctx.path & active(at), Place.of(view, at), lanes.at(at)) for at in few]
            self.writes += tuple(store for store in stores if store.guard is not FALSE)

    def spoil_padding(self, ctx: Run, memref: MemRef) -> None:
        """A copy may move whole bytes. No proof rests on whether it does, and no witness."""
        if not ctx.stance.is_witness and (padding := memref.padding()):
            lane = poison_lane(padding.scalar)
            with ctx.branch(unknown(Symbol("copies padding", 1, "choice"))):
                self.fill(ctx, padding, Shaped(padding.shape, lambda at: lane))

    def cell(self, ctx: Run, place: Place) -> Cell:
        def first(place: Place) -> Lane:
            block, name = place.block, ("memory", place.scalar)
            if (outside := is_outside(block)) is not FALSE:
                lane = writes.unknown_contents(ctx, place, FIRST_CONTENTS, block)
                if outside is TRUE:
                    return lane
            unwritten = poison_lane(place.scalar)
            if len(self.allocations) > len(self.undef_blocks):
                unwritten = unwritten_lane(ctx, place.scalar, name, [block, place.address])
            if (is_undef := any_of([block.eq(x) for x in self.undef_blocks])) is not FALSE:
                unwritten = undef_lane(ctx, place.scalar).merge(is_undef, unwritten)
            return unwritten if outside is FALSE else lane.merge(outside, unwritten)

        log = (*(fill for _, fill in self.constants), *self.writes)
        cell = writes.read(ctx, log, place, first)
        # Bytes do not tell a pointer's block, even where they are put together as that pointer.
        for write, found in cell.sources if self.holds_own_pointer is not FALSE else ():
            is_whole = place.scalar is STORED_POINTER and not isinstance(found, list)
            if isinstance(write, Store) and isinstance(write.lane, StoredPointer) and not is_whole:
                hits = [x[0] for x in (found if isinstance(found, list) else [found]) if x]
                is_own = any_of(hits) & blocks.is_allocated(write.lane.block)
                ctx.approximate(Direction.FEWER_INPUTS, EXPOSED, is_own)
        return cell

    def must_start_alike(self, ctx: Run, old: "Memory") -> None:
        """Of code that stands for many runs, and began with `old`.

        The next run may find other bytes, and those are unknown. All else must be as it was.
        """
        # Unknown bytes are the same at each use. For the target, their being poison covers undef.
        if ctx.stance.is_source:
            shown = [old.exports.is_public(x) & ~old.is_dormant(x) for x in old.undef_blocks]
            ctx.approximate(Direction.FEWER_INPUTS, _KEEPS_UNDEF, any_of(shown) & ctx.running)
        own = {made.number for made in self.allocations[len(old.allocations) :]}
        marked = [block for _, block, _ in self.markers[len(old.markers) :] if block not in own]
        changes = [self.is_dormant(block) ^ old.is_dormant(block) for block in marked]
        ctx.approximate(Direction.FEWER_INPUTS, _CARRIED_OVER, any_of(changes) & ctx.running)

    def export(
        self, ctx: Run, given: Iterable[tuple[int, Term]], event: Term, *, escapes: bool
    ) -> None:
        """Gives each block a public name, from the number of an event and its place there."""
        for place, block in given:
            ctx.assume(~(self.holds_own_pointer & blocks.is_allocated(block)), ESCAPES_IN_MEMORY)
            if self.lent and ctx.stance.is_excusing:
                ctx.assume(~self._is_lent(block), _SHOWS_LENT)
            self.note_sharing(ctx, block)
            name = blocks.public_name(event, place)
            self.exports = self.exports.adding(ctx.path, name, block, escapes=escapes)
        # Each event compares all that is public, so a loop of them must not be unrolled far.
        ctx.spend(len(self.exports))

    def overwrite_public(
        self, ctx: Run, event: Term, reaches: Callable[[Term], Term] | None = None
    ) -> None:
        """Puts unknown data in the public blocks, or those that it `reaches`.

        On both sides it is the same, for one event.
        """
        exports, guard = self.exports, ctx.path
        if self.lent and ctx.stance.is_excusing:
            is_shown = any_of([loan.when & exports.is_public(loan.block) for loan in self.lent])
            ctx.assume(~is_shown, _SHOWS_LENT)

        def lane(ctx: Run, place: Place) -> Lane:
            return writes.unknown_contents(ctx, place, "event", event, exports.name(place.block))

        if reaches:
            self.writes += (
                Overwrite(lambda x: exports.is_public(x) & reaches(x), lane, None, guard),
            )
        else:
            self.writes += (Overwrite(exports.is_public, lane, event, guard, len(exports)),)

    def scramble(self, ctx: Run, reaches: Callable[[Term], Term], *, excuse: bool = False) -> None:
        """Puts data that has nothing to do with any other in the blocks that `reaches` picks."""
        name = ctx.scenario.fresh_name()
        name = Excuse([name]) if excuse else name

        def lane(ctx: Run, place: Place) -> Lane:
            return writes.unknown_contents(ctx, place, name, place.block)

        self.writes += (Overwrite(reaches, lane, None, ctx.path),)

    def poison(self, ctx: Run, when: Term) -> None:
        """Forgets all that memory holds. Poison allows the source whatever it really wrote."""

        def lane(ctx: Run, place: Place) -> Lane:
            return poison_lane(place.scalar)

        if when is not FALSE:
            self.writes += (Overwrite(lambda block: TRUE, lane, None, ctx.path & when),)


def poison_view(type: MemRefType, shape: Position) -> MemRef:
    nowhere, zero = constant(0, BLOCK_BITS), index(0)
    return MemRef(type.element, nowhere, zero, zero, shape, row_major(shape), TRUE)


def element_view(memref: MemRef, at: Sequence[Term]) -> MemRef:
    """The view of one element, which need not lie inside the memref's shape."""
    return memref.window(at, memref.shape).axes(())


def _note_cells(ctx: Run, memref: MemRef) -> None:
    ctx.record.cells[memref.block, memref.scalar, memref.base] = None
