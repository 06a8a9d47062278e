"""The memory of one run: its blocks, and a log of guarded writes over unknown first contents.

Each argument points into an unknown block of the caller's, at an unknown address. So one proof
covers arguments that are distinct, identical or shifted, and globals that they overlap.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from foldcheck.ir import MemRefType, Type, VectorType
from foldcheck.ir.aggregates import STORED_POINTER
from foldcheck.limits import DYNAMIC_EXTENT_BITS
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.assumptions import FIRST_CONTENTS, kept_apart
from foldcheck.semantics.lanes import for_each
from foldcheck.semantics.memory import blocks, writes
from foldcheck.semantics.memory.blocks import (
    BLOCK_BITS,
    OUTSIDE_BITS,
    Block,
    Exports,
    is_constant,
    is_outside,
    of_block,
)
from foldcheck.semantics.memory.layouts import layout_of
from foldcheck.semantics.memory.overlaps import overlaps_itself
from foldcheck.semantics.memory.views import (
    MemRef,
    byte_size,
    cell_shape,
    natural_alignment,
    remainder,
    row_major,
)
from foldcheck.semantics.memory.writes import Cell, Fill, Overwrite, Place, Store, Write
from foldcheck.semantics.run import EVENT_BITS, EXCUSE, Run
from foldcheck.semantics.threads import Access, Use
from foldcheck.semantics.undef import undef_lane
from foldcheck.semantics.unknowns import Excuse, symbol, unwritten_lane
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
from foldcheck.terms.aggregates import leaves
from foldcheck.terms.data import poison_lane
from foldcheck.terms.pointers import NULL_BLOCK, StoredPointer
from foldcheck.terms.shaped import few_positions, index, inside, static

_WITNESS_ADDRESS_BITS = 24
_PAGE = 1 << 12
_BLOCK_SPACING = 1 << 40
_NESTED = Reason(Ground.SAMPLED, "only strides that keep elements apart were tried")
_IN_GLOBAL = Reason(Ground.UNMODELLED, "a memref reaches past the end of a global")
_BACKWARDS = Reason(Ground.UNMODELLED, "an allocation has a negative stride")
ESCAPES_IN_MEMORY = Reason(
    Ground.UNMODELLED, "a pointer to an allocation is stored where other code may find it"
)
_SHOWS_LENT = Reason(
    Ground.UNMODELLED, "other code gets a buffer that a tensor or a clone may share"
)
_EXPOSED = Reason(
    Ground.UNMODELLED, "assumed that no other code reaches an allocation through its address"
)


class Memory:
    """Its fields are replaced and never changed in place, so a copy is a moment in time."""

    def __init__(self) -> None:
        self.writes: tuple[Write, ...] = ()
        self.allocations: tuple[Block, ...] = ()
        self.constants: tuple[tuple[Block, Fill], ...] = ()
        self.outside: tuple[MemRef, ...] = ()
        """Each argument, global and result of a call, as it first appeared."""
        self.releases: tuple[tuple[Term, Term], ...] = ()
        """When a block was freed, and which."""
        self.exports = Exports()
        self.exposed: tuple[Term, ...] = ()
        """The blocks that an op with no meaning may know of."""
        self.epoch = constant(0, EVENT_BITS)
        """Changes with each event, at which other code may free what it can reach."""
        self.accesses = self.roaming_accesses = 0
        self.lent: tuple[tuple[Term, bool], ...] = ()
        """The blocks that a tensor or a clone may share, and whether each may still be freed."""
        self.bare: tuple[Term, ...] = ()
        """The blocks of memrefs that came as one pointer, which also frees them."""
        self.read_only: tuple[Term, ...] = ()
        """The allocations that an op has promised not to write."""
        self.holds_roaming_pointer = False
        self.undef_blocks: tuple[Term, ...] = ()
        """The allocations that hold undef until they are written, as LLVM's do."""
        self.holds_own_pointer = FALSE
        """When a private block may hold a pointer to an allocation."""
        self.markers: tuple[tuple[Term, Term, bool], ...] = ()
        """When a lifetime starts or ends, of which block, and whether that is then alive."""
        self.numbered: tuple[MemRef, ...] = ()
        """The pointers whose addresses were taken."""
        self.borrowed: tuple[Term, ...] = ()
        """The allocations that only callees which keep no pointer have been given."""
        self.uses: tuple[tuple[Term, MemRef, Use], ...] | None = None
        """Each access through a pointer, if the function promises something of those."""
        self.leaks: tuple[tuple[Term, Term], ...] = ()
        """When a pointer went where it is not followed, and its basis."""

    def copy(self) -> "Memory":
        return copy(self)

    @property
    def own_blocks(self) -> list[Block]:
        return [*self.allocations, *(block for block, _ in self.constants)]

    def unknown_view(
        self, ctx: Run, type: MemRefType, name: Hashable, shape: Position, at: Sequence[Term]
    ) -> MemRef:
        """An argument, or what unknown code gives. Both sides get the same for one name."""
        element, layout = _element(ctx, type.element), layout_of(type)

        def part(label: Hashable, width: int, role: str) -> Term:
            return unknown(symbol(name, label, width, role), at)

        def sampled(label: Hashable, width: int, role: str) -> Term:
            ctx.sampled("dynamic strides and offsets were sampled")
            return part(label, width, role)

        # Most strides would make elements overlap, so one that does not is tried first.
        strides, usual = [], index(1)
        for axis in reversed(range(type.rank)):
            if (known := layout.strides[axis]) is not None:
                usual = index(known)
            elif not layout.plain and ctx.scenario.widens():
                usual = part(("stride", axis), ctx.scenario.index_width, "extent").sext(64)
            elif not layout.plain:
                free = sampled(("stride", axis), DYNAMIC_EXTENT_BITS, "extent").zext(64)
                usual = sampled(("unusual", axis), 1, "address").select(free, usual)
            strides.append(usual)
            usual *= shape[axis]
        if layout.offset is None and ctx.scenario.widens():
            offset = part("offset", ctx.scenario.index_width, "extent").sext(64)
        elif layout.offset is None:
            offset = sampled("offset", DYNAMIC_EXTENT_BITS, "extent").zext(64)
        else:
            offset = index(layout.offset)
        width = _WITNESS_ADDRESS_BITS if ctx.stance.is_lenient else 64
        base = part("base", width, "address").zext(64) * natural_alignment(element.element)
        block = part("block", OUTSIDE_BITS, "block").zext(BLOCK_BITS)
        view = MemRef(element, block, base, offset, shape, tuple(reversed(strides)))
        view = kept_apart(ctx, name, view)
        block = view.block
        self._add_outside(ctx, view)
        _exclude_self_overlap(ctx, view)
        # It may also point into any allocation that the same code has been given. A cast can make
        # it reach past the end of that, though no witness rests on one.
        for export in self.exports:
            if export.escapes:
                fits = view.end.ule(self.size_of(export.block)) if ctx.stance.is_lenient else TRUE
                here = export.guard & part("name", BLOCK_BITS, "address").eq(export.name) & fits
                block = here.select(export.block, block)
        return MemRef(element, block, base, offset, shape, view.strides)

    def allocate(
        self,
        ctx: Run,
        element: Type,
        offset: Term,
        shape: Position,
        strides: Position,
        alignment: int,
        *,
        on_stack: bool,
    ) -> MemRef:
        number = constant(blocks.FIRST_ALLOCATION + len(self.allocations), BLOCK_BITS)
        view = MemRef(_element(ctx, element), number, index(0), offset, shape, strides)
        ctx.must_fit(shape, byte_size(view.element))
        if not (view.is_dense and ctx.scenario.is_wide):
            ctx.assume(~any_of([stride.negative for stride in strides]), _BACKWARDS)
        alignment = max(alignment, natural_alignment(view.element))
        start = _placed(ctx, ctx.choice_name("address"), alignment)
        self.allocations += (Block(view, alignment, start, on_stack),)
        _exclude_self_overlap(ctx, view)
        return view

    def global_view(
        self,
        ctx: Run,
        element: Type,
        name: str,
        shape: Position,
        alignment: int,
        fixed: Shaped | None,
    ) -> MemRef:
        """`fixed` is what a constant global holds. Any other may hold anything at the start."""
        element, number = _element(ctx, element), ctx.scenario.number_of(name)
        alignment = max(alignment, natural_alignment(element))
        start, strides = _placed(ctx, ("global", name), alignment), row_major(shape)
        if fixed is None:
            view = MemRef(element, constant(number, BLOCK_BITS), start, index(0), shape, strides)
            if all(view.block is not other.block for other in self.outside):
                self._add_outside(ctx, view)
            return view
        block = constant(blocks.FIRST_CONSTANT + number, BLOCK_BITS)
        view = MemRef(element, block, index(0), index(0), shape, strides)
        if all(block is not other.number for other, _ in self.constants):
            self.constants += ((Block(view, alignment, start), Fill(TRUE, view.scalars(), fixed)),)
        return view

    def _add_outside(self, ctx: Run, view: MemRef) -> None:
        """In a witness, what points into a global ends where that does."""
        for other in self.outside if ctx.stance.is_lenient else ():
            whole, part = (view, other) if view.block.known is not None else (other, view)
            if whole.block.known is not None and part.block.known is None:
                ctx.assume(whole.block.ne(part.block) | part.end.ule(whole.end), _IN_GLOBAL)
        self.outside += (view,)

    def forbid(self, ctx: Run, memref: MemRef, when: Term) -> MemRef:
        """The same pointer, through which an access is undefined `when` a promise is false."""
        if ctx.stance.is_excusing:
            return memref.poison_if(when)
        return replace(memref, forbidden=memref.forbidden | when)

    def may_be_constant(self, ctx: Run, given: MemRef, other: MemRef) -> Term:
        """When a proof must allow that what other code gave is the constant global `other`.

        Only an op that tells two buffers apart needs to ask: the contents are unknown anyway.
        """
        both = is_outside(given.block) & is_constant(other.block)
        if both is FALSE or ctx.stance.is_lenient or ctx.stance.is_concrete:
            return FALSE
        return both & unknown(Symbol("is constant", 1, "choice"), [given.block, other.block])

    def size_of(self, block: Term) -> Term:
        return of_block(block, self.own_blocks, lambda each: each.whole.end)

    def is_on_stack(self, block: Term) -> Term:
        return any_of([block.eq(x.number) for x in self.allocations if x.on_stack])

    def is_freed(self, block: Term) -> Term:
        return any_of([guard & freed.eq(block) for guard, freed in self.releases])

    def is_dormant(self, block: Term) -> Term:
        """When it is outside the lifetime that its markers give it."""
        found = FALSE
        for guard, marked, is_alive in self.markers:
            found = (guard & marked.eq(block)).select(FALSE if is_alive else TRUE, found)
        return found

    def note_use(self, ctx: Run, view: MemRef, use: Use) -> None:
        if self.uses is not None and is_outside(view.block) is not FALSE:
            self.uses += ((ctx.running & ~view.is_empty, view, use),)

    def note_leak(self, ctx: Run, datum: Datum) -> None:
        for leaf in leaves([datum]) if self.uses is not None else ():
            if isinstance(leaf, MemRef):
                self.leaks += ((ctx.running, leaf.basis),)

    def may_be_freed(self, ctx: Run, block: Term) -> Term:
        """When a proof must allow that it is, by this run or at an event."""
        is_lost = self.exports.has_escaped(block) & self.epoch.ne(0)
        if is_lost is not FALSE:
            is_lost &= ~self.is_on_stack(block) & ~blocks.is_global(block)
            is_lost &= ctx.doubted(Reading.LIVE_MEMORY, [self.exports.name(block), self.epoch])
        return self.is_freed(block) | is_lost | self.is_dormant(block)

    def release(self, ctx: Run, memref: MemRef) -> None:
        """Frees the block."""
        block = memref.block
        unowned = is_constant(block) | blocks.is_global(block) | self.is_on_stack(block)
        ctx.undefined_if(memref.is_unusable | self.is_freed(block) | unowned)
        self._note_liveness(ctx, block, Use.READ)
        self._note_change_of_lent(ctx, block, Use.FREE)
        ctx.perhaps_undefined_if(~self._shows_all(ctx, memref), Reading.FREE_THROUGH_VIEW)
        self.releases += ((ctx.path, block),)
        self.note_use(ctx, memref, Use.FREE)
        self._tell_threads(ctx, Use.FREE, block, index(0), index(0))

    def _shows_all(self, ctx: Run, view: MemRef) -> Term:
        """When it shows all that was allocated, or the start as a base memref does."""
        fits, is_part = [], FALSE
        if not (ctx.stance.is_lenient or ctx.stance.is_concrete):
            # What other code gives may itself be a view.
            extent = [view.block, view.origin, view.end]
            is_part = is_outside(view.block) & unknown(Symbol("is a view", 1, "choice"), extent)
        for whole in (*self.outside, *(made.whole for made in self.allocations)):
            if (here := whole.block.eq(view.block) & whole.base.eq(view.base)) is not FALSE:
                is_all = whole.origin.eq(view.origin) & whole.end.eq(view.end) & ~is_part
                fits.append(here & (is_all if view.shape else is_all | view.offset.eq(0)))
        return any_of(fits)

    def leave_scope(self, first: int = 0, when: Term = TRUE) -> None:
        """Ends the life of what is on the stack, from allocation number `first` on."""
        self.releases += tuple((when, x.number) for x in self.allocations[first:] if x.on_stack)

    def misaligned(self, ctx: Run, memref: MemRef, at: Sequence[Term], alignment: int) -> Term:
        """When the element is not at a multiple of `alignment` bytes."""
        start = of_block(memref.block, self.own_blocks, lambda each: each.start)
        return remainder(start + memref.address(at), max(alignment, 1)).ne(0)

    def address_of(self, ctx: Run, memref: MemRef) -> Term:
        """The base as a number. Only its alignment and the distances within a block are known."""
        self.expose(ctx, memref)
        return self.place_of(ctx, memref)

    def place_of(self, ctx: Run, memref: MemRef) -> Term:
        """As `address_of`, for an op that gives no number back."""
        self.note_leak(ctx, memref)
        block = memref.block
        start = of_block(block, self.own_blocks, lambda each: each.start)
        if ctx.stance.is_lenient:
            start = unknown(Symbol(("page", ctx.stance.is_source), 64, EXCUSE), [block]) * _PAGE
        outside = (block.zext(64) + 1) * _BLOCK_SPACING
        start = block.eq(NULL_BLOCK).select(index(0), start)
        return is_outside(block).select(outside, start) + memref.base

    def expose(self, ctx: Run, memref: MemRef) -> None:
        """Says that the memref has become a value through which it cannot be followed."""
        if (is_own := ~is_outside(memref.block) & memref.block.ne(NULL_BLOCK)) is not FALSE:
            self.exposed += (memref.block,)
            ctx.approximate(Direction.FEWER_INPUTS, _EXPOSED, is_own)

    def access(self, ctx: Run, memref: MemRef, at: Sequence[Term], use: Use) -> None:
        """Notes what makes it undefined to use an element, though `at` be inside the shape."""
        if ctx.path is FALSE:
            return
        size = index(byte_size(memref.element))
        address = memref.address(at) if memref.roams or ctx.threads else index(0)
        self._access(ctx, memref, address, size, use)
        if memref.roams:
            self.roaming_accesses += 1
            block, room = memref.block, self.size_of(memref.block)
            ctx.undefined_if(~is_outside(block) & ~(address.ult(room) & size.ule(room - address)))
            if (outside := is_outside(block)) is not FALSE:
                is_gap = unknown(Symbol("gap", 1, "choice"), [block, address, size])
                strays = outside & ~self.is_in_a_given_view(block, address, size) & is_gap
                ctx.perhaps_undefined_if(strays, Reading.PAST_THE_ARGUMENT)

    def is_in_a_given_view(self, block: Term, address: Term, size: Term) -> Term:
        return any_of([_holds(whole, block, address, size) for whole in self.outside])

    def _access(self, ctx: Run, memref: MemRef, address: Term, size: Term, use: Use) -> None:
        block = memref.block
        self.accesses += 1
        is_fixed = (
            [is_constant(block), *map(block.eq, self.read_only)] if use is not Use.READ else []
        )
        read_only = any_of(is_fixed)
        ctx.undefined_if(any_of([memref.is_unusable, self.is_freed(block), read_only]))
        self._note_liveness(ctx, block, use)
        if use is not Use.READ:
            self._note_change_of_lent(ctx, block, use)
        self._tell_threads(ctx, use, block, address, size)

    def _tell_threads(self, ctx: Run, use: Use, block: Term, address: Term, size: Term) -> None:
        """Iterations of a loop race whatever events come between. Other threads may not."""
        for fork, iteration in ctx.threads:
            epoch = None if fork.is_loop else self.epoch
            access = Access(use, ctx.running, block, address, size, ctx.probe_depth > 0, epoch)
            fork.accesses.append((iteration, access))

    def _is_lent(self, block: Term, use: Use = Use.WRITE) -> Term:
        is_freed = use is Use.FREE
        return any_of([block.eq(x) for x, may_free in self.lent if not (is_freed and may_free)])

    def _note_change_of_lent(self, ctx: Run, block: Term, use: Use) -> None:
        if self.lent and (is_lent := self._is_lent(block, use)) is not FALSE:
            ctx.undefined_if(is_lent & ctx.unsettled(Reading.LENT_BUFFER))

    def _note_liveness(self, ctx: Run, block: Term, use: Use) -> None:
        """What other code can reach may be freed by now, and what it owns may be read-only."""
        if ctx.stance.is_lenient or (shared := self.exports.has_escaped(block)) is FALSE:
            return
        name = self.exports.name(block)
        bad = unknown(Symbol("freed", 1, "choice"), [name, self.epoch]) & ~self.is_on_stack(block)
        ctx.perhaps_undefined_if(shared & bad, Reading.LIVE_MEMORY)
        if use is not Use.READ:
            read_only = unknown(Symbol("read-only", 1, "choice"), [name])
            ctx.perhaps_undefined_if(is_outside(block) & read_only, Reading.LIVE_MEMORY)

    def access_all(self, ctx: Run, memref: MemRef, use: Use) -> None:
        """As `access`, for each element of a view."""
        if memref.roams and memref.is_dense:
            ctx.must_fit(memref.shape, byte_size(memref.element))
        if memref.roams or (ctx.threads and not memref.is_dense):
            for_each(ctx, memref.shape, lambda ctx, at: self.access(ctx, memref, at, use))
        else:
            with ctx.branch(~memref.is_empty):
                self._access(ctx, memref, memref.origin, memref.span, use)

    def checked(
        self, ctx: Run, memref: MemRef, indices: Sequence[Int | Term], use: Use
    ) -> Position:
        """The position of an access, with all that makes it undefined noted."""
        at = tuple([i.bits.sext(64) if isinstance(i, Int) else i for i in indices])
        bad = [i.poison for i in indices if isinstance(i, Int)]
        ctx.undefined_if(any_of([*bad, ~inside(at, memref.shape)]))
        self.access(ctx, memref, at, use)
        return at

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

    def cell(self, ctx: Run, place: Place) -> Cell:
        def first() -> Lane:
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
        if self.holds_own_pointer is not FALSE and place.scalar is not STORED_POINTER:
            for write, found in cell.sources:
                if isinstance(write, Store) and isinstance(write.lane, StoredPointer):
                    hits = [x[0] for x in (found if isinstance(found, list) else [found]) if x]
                    is_own = any_of(hits) & blocks.is_allocated(write.lane.block)
                    ctx.approximate(Direction.FEWER_INPUTS, _EXPOSED, is_own)
        return cell

    def export(
        self, ctx: Run, given: Iterable[tuple[int, Term]], event: Term, *, escapes: bool
    ) -> None:
        """Gives each block a public name, from the number of an event and its place there."""
        for place, block in given:
            ctx.assume(~(self.holds_own_pointer & blocks.is_allocated(block)), ESCAPES_IN_MEMORY)
            if self.lent and ctx.stance.is_excusing:
                ctx.assume(~self._is_lent(block), _SHOWS_LENT)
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
            ctx.assume(~any_of([exports.is_public(block) for block, _ in self.lent]), _SHOWS_LENT)
        for kind, kept in enumerate(([block for block, _ in self.lent], self.read_only)):
            for block in kept:
                at = index(kind), exports.name(block), event
                is_written = exports.has_escaped(block) & ctx.doubted(Reading.LENT_BUFFER, at)
                ctx.perhaps_undefined_if(is_written, Reading.LENT_BUFFER)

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


def _element(ctx: Run, element: Type) -> Type:
    cell_shape(element)
    return element.with_element(ctx.scalar_type(element))


def _placed(ctx: Run, name: Hashable, alignment: int) -> Term:
    """Where a block starts. For a witness it is as well aligned as anything may ask."""
    return index(0) if ctx.stance.is_lenient else unknown(Symbol(name, 64, "address")) * alignment


def _holds(whole: MemRef, block: Term, address: Term, size: Term) -> Term:
    if not all(stride.maximum >> 63 == 0 for stride in (whole.offset, *whole.strides)):
        return FALSE
    at, room = address - whole.base, whole.end - whole.base
    return whole.block.eq(block) & at.ult(room) & size.ule(room - at)


def _note_cells(ctx: Run, memref: MemRef) -> None:
    ctx.record.cells[memref.block, memref.scalar, memref.base] = None


def _exclude_self_overlap(ctx: Run, view: MemRef) -> None:
    """No layout maps two indices to one element, so no witness may."""
    if ctx.stance.is_excusing and view.is_nested is not TRUE:
        is_static = static(view.shape + view.strides) is not None
        ctx.undefined_if(overlaps_itself(ctx, view) if is_static else ~view.is_nested)
