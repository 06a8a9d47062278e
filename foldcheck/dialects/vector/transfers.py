"""`transfer_read` and `transfer_write`."""

from collections.abc import Sequence
from typing import NamedTuple

from foldcheck.dialects import (
    Context,
    Integers,
    Kind,
    Unit,
    attribute,
    instance_of,
    operand,
    operands,
    optional_operand,
    result,
    results,
)
from foldcheck.dialects.vector.base import ScalarOrVector, Vector
from foldcheck.dialects.vector.counting import Masks
from foldcheck.dialects.vector.masking import ON, Maskable, both_on
from foldcheck.dialects.vector.shapes import UNIT, dims_of, either, lane_at, run_shape
from foldcheck.dialects.vector.storage import (
    Base,
    Bases,
    access,
    lanes_of,
    require_buffer,
    scalars_from,
    type_of,
)
from foldcheck.dialects.vector.transfer_parts import Axes, axes_of, mask_order
from foldcheck.ir import INDEX, AffineMap, TensorType, Value
from foldcheck.reasons import Reading
from foldcheck.semantics.fields import if_own
from foldcheck.semantics.lanes import for_each
from foldcheck.semantics.memory.views import MemRef
from foldcheck.terms import FALSE, Datum, Int, Lane, Position, Shaped, Term, all_of, any_of
from foldcheck.terms.shaped import index, inside
from foldcheck.terms.updates import Box, Change, updated


class Window(NamedTuple):
    """The block of `base` that a transfer covers. `order` lists the dimensions that `mask` has."""

    base: Base
    start: Position
    axes: Axes
    shape: Position
    mask: Shaped | None
    order: Sequence[int]

    def place(self, at: Position) -> Position:
        """Where in `base` a lane of the vector lies."""
        place = list(self.start)
        for i, axis in zip(at, self.axes, strict=True):
            if axis is not None:
                place[axis] += i
        return tuple(place)

    def is_on(self, at: Position) -> Int:
        if self.mask is None:
            return ON
        on: Int = self.mask.at(tuple([at[n] for n in self.order]) or (index(0),))
        return on

    def is_inside(self, at: Position) -> Term:
        return inside(self.place(at), self.base.shape)


class Transfer(Maskable):
    permutation_map = attribute(instance_of(AffineMap))
    in_bounds = attribute(Integers)
    mask_in_vector_order = if_own(attribute(Kind(Unit.read), default=False))
    """Marks the masks of MLIR 15, which do not follow the order of the base's dimensions."""

    def fits(
        self, vector: Value, base: Value, indices: Sequence[Value], mask: Value | None
    ) -> bool:
        map, type, dims = self.permutation_map, type_of(base), dims_of(vector)
        axes, cell = axes_of(map), dims_of(type.element)
        return (
            axes is not None
            and map.dimensions == type.rank == len(indices)
            and len(self.in_bounds) == len(axes) == len(dims) - len(cell)
            and dims[len(axes) :] == cell
            and vector.type.element is type.element.element
            and (
                mask is None
                or dims_of(mask) == (tuple(dims[n] for n in self._order(axes)) or (UNIT,))
            )
        )

    def _order(self, axes: Axes) -> list[int]:
        order = mask_order(axes)
        return sorted(order) if self.mask_in_vector_order else order

    def window(
        self, ctx: Context, vector: Value, base: Base, indices: list[Int], mask: Shaped | None
    ) -> Window:
        """The window, with all that makes the transfer undefined noted."""
        axes, shape = axes_of(self.permutation_map) or (), run_shape(ctx, vector)
        order = self._order(axes)
        mask = both_on(self.outer_mask(ctx, [shape[n] for n in order] or [index(1)]), mask)
        view, start, poison = scalars_from(base, indices)
        every = (*axes, *range(len(indices), len(start)))
        window = Window(view, start, every, shape, mask, order)
        free = [axis for axis, is_in in zip(axes, self.in_bounds, strict=True) if not is_in]
        negative = any_of([start[axis].negative for axis in free if axis is not None])
        if negative is not FALSE:
            ctx.undefined_if(negative & ~ctx.contested(Reading.NEGATIVE_TRANSFER))
        self._check_promises(ctx, window, [n for n in range(len(start)) if n not in free], poison)
        return window

    def _check_promises(self, ctx: Context, window: Window, axes: list[int], poison: Term) -> None:
        base, writing = window.base, isinstance(self, TransferWrite)
        is_memory = isinstance(base, MemRef)
        reading = None if writing and is_memory else Reading.PRECONDITION

        def is_broken(at: Position) -> Term:
            place = window.place(at)
            return poison | ~all_of([place[axis].ult(base.shape[axis]) for axis in axes])

        corners = [tuple(index(0) for _ in window.shape), tuple(n - 1 for n in window.shape)]
        broken = ctx.because("an access out of bounds", any_of(map(is_broken, corners)))
        # MLIR's vectorizer promises bounds that only the mask keeps, so such inputs must count.
        is_spared = (
            FALSE
            if window.mask is None or broken is FALSE
            else ctx.unsettled(Reading.MASKED_PRECONDITION)
        )
        ctx.undefined_if(broken & ~is_spared, or_poison=reading)

        def visit(ctx: Context, at: Position) -> None:
            on = window.is_on(at)
            spared = FALSE if is_spared is FALSE else is_spared & on.bits & is_broken(at)
            ctx.undefined_if(on.poison | spared, or_poison=reading)
            access(ctx, base, window.place(at), on.bits & window.is_inside(at), writing=writing)

        require_buffer(ctx, base)
        if window.mask is not None or is_memory:
            for_each(ctx, window.shape, visit)


class TransferRead(Transfer, name="vector.transfer_read"):
    base, indices = operand(Bases), operands(INDEX)
    padding, mask = operand(ScalarOrVector), optional_operand(Masks)
    out = result(Vector)

    def is_valid(self) -> bool:
        fits = self.fits(self.out, self.base, self.indices, self.mask)
        return fits and self.padding.type is self.base.type.element

    def meaning(
        self, ctx: Context, base: Base, indices: list[Int], padding: Datum, mask: Shaped | None
    ) -> Shaped:
        window = self.window(ctx, self.out, base, indices, mask)
        lanes, cell = lanes_of(ctx, window.base), len(dims_of(self.padding))
        is_lost = ctx.contested(Reading.MASKED_LANES) if window.mask is not mask else FALSE
        unshaped = lanes.shape_poison if None in type_of(self.base).shape else FALSE

        def lane(at: Position) -> Lane:
            on = window.is_on(at)
            return either(
                on.bits & window.is_inside(at),
                lambda: lanes.at(window.place(at)),
                lambda: lane_at(padding, at[len(at) - cell :]),
            ).poison_if(any_of([on.poison, unshaped, is_lost & ~on.bits]))

        return Shaped(window.shape, lane)


class TransferWrite(Transfer, name="vector.transfer_write"):
    vector, base, indices = operand(Vector), operand(Bases), operands(INDEX)
    mask = optional_operand(Masks)
    outs = results(Bases)

    def is_valid(self) -> bool:
        types = [self.base.type] if isinstance(self.base.type, TensorType) else []
        return (
            self.fits(self.vector, self.base, self.indices, self.mask)
            and None not in (axes_of(self.permutation_map) or ())
            and [out.type for out in self.outs] == types
        )

    def meaning(
        self, ctx: Context, vector: Shaped, base: Base, indices: list[Int], mask: Shaped | None
    ) -> Shaped | None:
        window = self.window(ctx, self.vector, base, indices, mask)
        axes, dest = [axis for axis in window.axes if axis is not None], window.base
        sizes = [
            vector.shape[axes.index(n)] if n in axes else index(1) for n in range(len(dest.shape))
        ]
        if isinstance(dest, MemRef):
            view = dest.window(window.start, sizes).axes(axes)
            ctx.memory.fill(
                ctx, view, vector, lambda at: window.is_on(at).bits & window.is_inside(at)
            )
            return None

        def lane(place: Position) -> Lane:
            offsets = [i - start for i, start in zip(place, window.start, strict=True)]
            at, hit = tuple([offsets[axis] for axis in axes]), inside(offsets, sizes)
            hit = hit if hit is FALSE else hit & window.is_on(at).bits
            return either(hit, lambda: vector.at(at), lambda: dest.at(place))

        return updated(Change(dest, Box(window.start, sizes)), lane, dest.shape_poison)
