"""Which blocks a run has, where they lie, and where the pointers to them have gone.

Each argument points into an unknown block of the caller's, at an unknown address. So one proof
covers arguments that are distinct, identical or shifted, and globals that they overlap.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from foldcheck.ir import MemRefType, Type
from foldcheck.limits import DYNAMIC_EXTENT_BITS
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.assumptions import kept_apart
from foldcheck.semantics.memory import blocks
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
from foldcheck.semantics.memory.writes import Fill
from foldcheck.semantics.run import EXCUSE, Run
from foldcheck.semantics.threads import Use
from foldcheck.semantics.unknowns import symbol
from foldcheck.terms import (
    FALSE,
    TRUE,
    Datum,
    Position,
    Shaped,
    Symbol,
    Term,
    any_of,
    constant,
    unknown,
)
from foldcheck.terms.aggregates import leaves
from foldcheck.terms.pointers import NULL_BLOCK
from foldcheck.terms.shaped import index, static
from foldcheck.terms.volumes import volume_fits

_WITNESS_ADDRESS_BITS = 24
_PAGE = 1 << 12
_BLOCK_SPACING = 1 << 40
_IN_GLOBAL = Reason(Ground.UNMODELLED, "a memref reaches past the end of a global")
_BACKWARDS = Reason(Ground.UNMODELLED, "an allocation has a negative stride or offset")
_TWO_SPACES = Reason(Ground.UNMODELLED, "a cast to another memory space may change an address")
TOO_LARGE = Reason(Ground.UNMODELLED, "an allocation may be too large for its addresses")
EXPOSED = Reason(
    Ground.UNMODELLED, "assumed that no other code reaches an allocation through its address"
)


class Placement:
    def __init__(self) -> None:
        self.allocations: tuple[Block, ...] = ()
        self.constants: tuple[tuple[Block, Fill], ...] = ()
        self.outside: tuple[MemRef, ...] = ()
        """Each argument, global and result of a call, as it first appeared."""
        self.exports = Exports()
        self.exposed: tuple[Term, ...] = ()
        """The blocks that an op with no meaning may know of."""
        self.in_two_spaces: tuple[Term, ...] = ()
        """The blocks that were cast to another memory space, which may have other addresses."""
        self.bare: tuple[Term, ...] = ()
        """The blocks of memrefs that came as one pointer, which also frees them."""
        self.numbered: tuple[MemRef, ...] = ()
        """The pointers whose addresses were taken."""
        self.borrowed: tuple[Term, ...] = ()
        """The allocations that only callees which keep no pointer have been given."""
        self.uses: tuple[tuple[Term, MemRef, Use], ...] | None = None
        """Each access through a pointer, if a function attribute speaks of those."""
        self.leaks: tuple[tuple[Term, Term], ...] = ()
        """When a pointer went where it is not followed, and its basis."""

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
                # Its address is aligned, which says nothing of its place in a block that is not.
                stated = of_block(export.block, self.own_blocks, lambda each: each.alignment)
                is_skewed = here & stated.ult(natural_alignment(element.element))
                if is_skewed is not FALSE and not ctx.stance.is_witness:
                    base = is_skewed.select(part("place", 64, "address"), base)
        return MemRef(element, block, base, offset, shape, view.strides)

    def allocate(
        self,
        ctx: Run,
        element: Type,
        offset: Term,
        shape: Position,
        strides: Position,
        alignment: int | None,
        *,
        on_stack: bool,
    ) -> MemRef:
        number = constant(blocks.FIRST_ALLOCATION + len(self.allocations), BLOCK_BITS)
        view = MemRef(_element(ctx, element), number, index(0), offset, shape, strides)
        ctx.must_fit(shape, byte_size(view.element))
        if not (view.is_dense and ctx.scenario.is_wide):
            ctx.assume(~any_of([stride.negative for stride in strides]), _BACKWARDS)
        ctx.approximate(Direction.FEWER_INPUTS, _BACKWARDS, offset.negative & ctx.running)
        if static(shape) is not None:
            fits = volume_fits(shape, ctx.largest_size // byte_size(view.element))
            ctx.approximate(Direction.FEWER_INPUTS, TOO_LARGE, ~fits & ctx.running)
        alignment = _alignment(alignment, view.element)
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
        alignment: int | None,
        fixed: Shaped | None,
    ) -> MemRef:
        """`fixed` is what a constant global holds. Any other may hold anything at the start."""
        element, number = _element(ctx, element), ctx.scenario.number_of(name)
        alignment = _alignment(alignment, element)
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

    def may_be_constant(self, ctx: Run, given: MemRef, other: MemRef) -> Term:
        """When a proof must allow that what other code gave lies in the constant global of `other`.

        Only an op that tells two buffers apart needs to ask: the contents are unknown anyway.
        """
        both = is_outside(given.block) & is_constant(other.block)
        if both is FALSE or ctx.stance.is_witness:
            return FALSE
        return both & unknown(Symbol("is constant", 1, "choice"), [given.block, other.block])

    def beside(self, ctx: Run, given: MemRef, other: MemRef) -> MemRef:
        """`given`, as it compares with `other`. If it `may_be_constant`, it is anywhere in that."""
        if (is_in := self.may_be_constant(ctx, given, other)) is FALSE:
            return given
        shift = unknown(Symbol("place in a constant", 64, "address"), [given.block])
        return replace(given, block=other.block, base=given.base + shift).merge(is_in, given)

    def size_of(self, block: Term) -> Term:
        return of_block(block, self.own_blocks, lambda each: each.whole.end)

    def is_on_stack(self, block: Term) -> Term:
        return any_of([block.eq(x.number) for x in self.allocations if x.on_stack])

    def is_in_a_given_view(self, block: Term, address: Term, size: Term) -> Term:
        return any_of([_holds(whole, block, address, size) for whole in self.outside])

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
        ctx.assume(~any_of(map(block.eq, self.in_two_spaces)), _TWO_SPACES)
        start = of_block(block, self.own_blocks, lambda each: each.start)
        if ctx.stance.is_lenient:
            start = unknown(Symbol(("page", ctx.stance.is_source), 64, EXCUSE), [block]) * _PAGE
        # In a proof, the base of such a block is any number already.
        outside = (block.zext(64) + 1) * (_BLOCK_SPACING if ctx.stance.is_witness else 0)
        start = block.eq(NULL_BLOCK).select(index(0), start)
        return is_outside(block).select(outside, start) + memref.base

    def note_use(self, ctx: Run, view: MemRef, use: Use) -> None:
        is_given = is_outside(view.block) is not FALSE or view.basis.known != 0
        if self.uses is not None and is_given:
            self.uses += ((ctx.running & ~view.is_empty, view, use),)

    def note_leak(self, ctx: Run, datum: Datum) -> None:
        for leaf in leaves([datum]) if self.uses is not None else ():
            if isinstance(leaf, MemRef):
                self.leaks += ((ctx.running, leaf.basis),)

    def expose(self, ctx: Run, memref: MemRef) -> None:
        """Says that the memref has become a value through which it cannot be followed."""
        if (is_own := ~is_outside(memref.block) & memref.block.ne(NULL_BLOCK)) is not FALSE:
            self.exposed += (memref.block,)
            ctx.approximate(Direction.FEWER_INPUTS, EXPOSED, is_own)


def _element(ctx: Run, element: Type) -> Type:
    cell_shape(element)
    return element.with_element(ctx.scalar_type(element))


def _alignment(stated: int | None, element: Type) -> int:
    """A stated one holds even if it is less than the element's own. It counts as a power of two."""
    return natural_alignment(element) if stated is None else max(stated & -stated, 1)


def _placed(ctx: Run, name: Hashable, alignment: int) -> Term:
    """Where a block starts. For a witness it is as well aligned as anything may ask."""
    if ctx.stance.is_lenient:
        return index(0)
    # Under one unknown, a side that states more alignment would multiply what the other has.
    return unknown(Symbol((name, alignment), 64, "address")) * alignment


def _holds(whole: MemRef, block: Term, address: Term, size: Term) -> Term:
    if not all(stride.maximum >> 63 == 0 for stride in (whole.offset, *whole.strides)):
        return FALSE
    at, room = address - whole.origin, whole.is_empty.select(index(0), whole.span)
    return whole.block.eq(block) & at.ult(room) & size.ule(room - at)


def _exclude_self_overlap(ctx: Run, view: MemRef) -> None:
    """No layout maps two indices to one element, so no witness may."""
    if ctx.stance.is_excusing and view.is_nested is not TRUE:
        is_static = static(view.shape + view.strides) is not None
        ctx.undefined_if(overlaps_itself(ctx, view) if is_static else ~view.is_nested)
