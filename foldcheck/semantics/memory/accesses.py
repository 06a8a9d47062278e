"""What makes it undefined to read, write or free memory, whatever it holds."""

from collections.abc import Sequence
from dataclasses import replace

from foldcheck.ir import I8
from foldcheck.reasons import Reading
from foldcheck.semantics.lanes import for_each
from foldcheck.semantics.memory import blocks
from foldcheck.semantics.memory.blocks import is_constant, is_outside
from foldcheck.semantics.memory.liveness import Liveness
from foldcheck.semantics.memory.views import MemRef, byte_size
from foldcheck.semantics.run import Run
from foldcheck.semantics.threads import Access, Use
from foldcheck.terms import FALSE, TRUE, Int, Position, Symbol, Term, any_of, unknown
from foldcheck.terms.shaped import index, inside, same


class Accesses(Liveness):
    def __init__(self) -> None:
        super().__init__()
        self.accesses = self.roaming_accesses = 0

    def forbid(self, ctx: Run, memref: MemRef, when: Term) -> MemRef:
        """The same pointer, through which an access is undefined `when` a promise is false."""
        if ctx.stance.is_excusing:
            return memref.poison_if(when)
        return replace(memref, forbidden=memref.forbidden | when)

    def checked(
        self, ctx: Run, memref: MemRef, indices: Sequence[Int | Term], use: Use
    ) -> Position:
        """The position of an access, with all that makes it undefined noted."""
        at = tuple([i.bits.sext(64) if isinstance(i, Int) else i for i in indices])
        bad = [i.poison for i in indices if isinstance(i, Int)]
        bad.append(ctx.because("an index out of bounds", ~inside(at, memref.shape)))
        ctx.undefined_if(any_of(bad))
        self.access(ctx, memref, at, use)
        return at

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
            ctx.perhaps_undefined_if(memref.wrapped, Reading.PAST_THE_ARGUMENT)
            if (outside := is_outside(block)) is not FALSE:
                is_gap = unknown(Symbol("gap", 1, "choice"), [block, address, size])
                strays = outside & ~self.is_in_a_given_view(block, address, size) & is_gap
                ctx.perhaps_undefined_if(strays, Reading.PAST_THE_ARGUMENT)

    def access_all(self, ctx: Run, memref: MemRef, use: Use) -> None:
        """As `access`, for each element of a view."""
        if memref.roams and memref.is_dense:
            ctx.must_fit(memref.shape, byte_size(memref.element))
        if memref.roams or (ctx.threads and not memref.is_dense):
            for_each(ctx, memref.shape, lambda ctx, at: self.access(ctx, memref, at, use))
        else:
            with ctx.branch(~memref.is_empty):
                self._access(ctx, memref, memref.origin, memref.span, use)

    def may_access_all(self, ctx: Run, memref: MemRef) -> None:
        """Of an op that has nothing to do, if the view is what it claims to be."""
        with ctx.branch(~memref.is_empty):
            ctx.perhaps_undefined_if(memref.wrapped, Reading.PAST_THE_ARGUMENT)
            if memref.forbidden is not FALSE:
                ctx.undefined_if(memref.forbidden & ctx.doubted(Reading.PRECONDITION))

    def read_past(self, ctx: Run, memref: MemRef) -> None:
        """Of a read that may leave the view, and needs only that its block is there."""
        self._access(ctx, memref, index(0), index(0), Use.READ)

    def _access(self, ctx: Run, memref: MemRef, address: Term, size: Term, use: Use) -> None:
        block = memref.block
        self.accesses += 1
        is_fixed = (
            [is_constant(block), *map(block.eq, self.read_only)] if use is not Use.READ else []
        )
        read_only = ctx.because("a write to constant memory", any_of(is_fixed))
        is_freed = ctx.because("a use of memory that was freed", self.is_freed(block))
        ctx.undefined_if(any_of([memref.is_unusable, is_freed, read_only]))
        self._note_liveness(ctx, block, use)
        if use is not Use.READ:
            self._note_change_of_lent(ctx, block, use)
        self._tell_threads(ctx, use, block, address, size)

    def release(self, ctx: Run, memref: MemRef, *, is_base: bool = False) -> None:
        """Frees the block. It `is_base` if it surely is a pointer or the base of a descriptor."""
        if memref.roams and not memref.shape and not (is_base or ctx.stance.is_source):
            # Below, a view of one element would pass for a base.
            ctx.perhaps_undefined_if(TRUE, Reading.FREE_THROUGH_VIEW)
        block = memref.block
        unowned = is_constant(block) | blocks.is_global(block) | self.is_on_stack(block)
        ctx.undefined_if(memref.poison | self.is_freed(block) | unowned)
        if memref.forbidden is not FALSE:
            ctx.undefined_if(memref.forbidden & ctx.doubted(Reading.PRECONDITION))
        self._note_liveness(ctx, block, Use.READ)
        self._note_change_of_lent(ctx, block, Use.FREE)
        is_partial = ~self._shows_all(ctx, memref) | memref.wrapped
        if (is_view := ~self._is_as_made(memref)) is not FALSE:
            is_partial |= is_view & ctx.doubted(Reading.FREE_THROUGH_VIEW)
        ctx.perhaps_undefined_if(is_partial, Reading.FREE_THROUGH_VIEW)
        self.releases += ((ctx.path, block),)
        self.note_use(ctx, memref, Use.FREE)
        self._tell_threads(ctx, Use.FREE, block, index(0), index(0))

    def mark(self, ctx: Run, block: Term, *, is_alive: bool) -> None:
        """Starts or ends its lifetime. To other threads, either is as good as freeing it."""
        self.markers += ((ctx.path, block, is_alive),)
        self.accesses += 1
        self._tell_threads(ctx, Use.FREE, block, index(0), index(0))

    def _is_as_made(self, view: MemRef) -> Term:
        """When it has the form in which its buffer was allocated or given, or is a base memref."""
        if view.roams and not view.shape:
            return TRUE
        return any_of(
            [
                x.block.eq(view.block) & same((*x.shape, *x.strides), (*view.shape, *view.strides))
                for x in (*self.outside, *(made.whole for made in self.allocations))
                if x.element is view.element and len(x.shape) == len(view.shape)
            ]
        )

    def _shows_all(self, ctx: Run, view: MemRef) -> Term:
        """When it shows all that was allocated, or the start as a base memref does."""
        wholes = (*self.outside, *(made.whole for made in self.allocations))
        # A base memref has its buffer's element, or is a byte.
        is_base = view.offset.eq(0) if view.roams and not view.shape else FALSE
        if view.element is not I8:
            is_base &= any_of([x.block.eq(view.block) for x in wholes if x.element is view.element])
        bounds, fits = (view.origin, view.end, view.gaps), []
        for whole in wholes:
            if (here := whole.block.eq(view.block) & whole.base.eq(view.base)) is not FALSE:
                fits.append(here & (is_base | same((whole.origin, whole.end, whole.gaps), bounds)))
        if ctx.stance.is_witness:
            return any_of(fits)
        # What other code gives may be a part of its block, so any view of that may be the whole.
        starts = unknown(Symbol("is the start", 1, "choice"), [view.block, view.base])
        is_all = unknown(Symbol("is the whole", 1, "choice"), [view.block, *bounds])
        return is_outside(view.block).select(starts & (is_base | is_all), any_of(fits))

    def _tell_threads(self, ctx: Run, use: Use, block: Term, address: Term, size: Term) -> None:
        for fork, iteration in ctx.threads:
            access = Access(use, ctx.running, block, address, size, ctx.probe_depth > 0, self.epoch)
            fork.accesses.append((iteration, access))
