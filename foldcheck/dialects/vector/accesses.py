"""Loads and stores: plain, masked and packed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod
from typing import ClassVar

from foldcheck.dialects import (
    Context,
    attribute,
    enum,
    integer,
    operand,
    operands,
    result,
    same_shape,
    same_type,
)
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.vector.base import RankedVector, Vector, VectorOp
from foldcheck.dialects.vector.masking import is_on
from foldcheck.dialects.vector.shapes import (
    UNIT,
    Dims,
    Vectors,
    dims_of,
    extents_of,
    is_scalable,
    run_shape,
)
from foldcheck.dialects.vector.storage import (
    Base,
    MemRefs,
    access,
    has_unit_stride,
    lanes_of,
    require_buffer,
    scalars_from,
    type_of,
)
from foldcheck.ir import I1, INDEX, Value, VectorType, integer_attr
from foldcheck.reasons import Reading
from foldcheck.semantics.lanes import for_each
from foldcheck.semantics.memory.views import MemRef
from foldcheck.terms import FALSE, TRUE, Int, Lane, Position, Shaped, Term
from foldcheck.terms.shaped import index, inside, pick, positions

_FixedRow = Vectors(min_rank=1, max_rank=1, static=True)
Place = Callable[[Position], tuple[Position, Term]]
"""Gives, for a lane, its position in the base, and when that is poison."""


class Access(VectorOp):
    """Each lane that is on goes to or from one place. The kinds differ in which place that is."""

    alignment = attribute(integer(4, 1, 16), default=0)

    @property
    def is_writing(self) -> bool:
        return not self.operation.results

    def fits(self, vector: Value, base: Value, indices: Sequence[Value]) -> bool:
        type = type_of(base)
        return len(indices) == type.rank and vector.type.element is type.element.element

    def is_misaligned(self, ctx: Context, base: Base, at: Position) -> Term:
        if not self.alignment or not isinstance(base, MemRef):
            return FALSE
        return ctx.memory.misaligned(ctx, base, at, self.alignment)

    def check_lanes(
        self, ctx: Context, base: Base, shape: Position, place: Place, mask: Shaped | None
    ) -> None:
        def visit(ctx: Context, at: Position) -> None:
            on, (where, poison) = is_on(mask, at), place(at)
            ctx.undefined_if(on.poison | (on.bits & poison))
            within = inside(where, base.shape)
            access(ctx, base, where, on.bits & within, writing=self.is_writing)
            if (outside := on.bits & ~within) is not FALSE:
                self.leave_row(ctx, base, where, outside)

        require_buffer(ctx, base)
        for_each(ctx, shape, visit)

    def leave_row(self, ctx: Context, base: Base, at: Position, when: Term) -> None:
        """By another reading, a lane out of bounds is the one at its flat address, if any is."""
        if not isinstance(base, MemRef):
            ctx.require(~when)
            return
        is_flat = ctx.contested(Reading.PAST_THE_ROW)
        ctx.undefined_if(when & ~is_flat)
        access(ctx, replace(base, roams=True), at, when & is_flat, writing=self.is_writing)

    def read(
        self, ctx: Context, base: Base, place: Place, mask: Shaped | None, other: Shaped | None
    ) -> Shaped:
        shape, lanes = run_shape(ctx, self.operation.result), lanes_of(ctx, base)
        self.check_lanes(ctx, base, shape, place, mask)

        def lane(at: Position) -> Lane:
            found: Lane = lanes.at(place(at)[0])
            return found if other is None else found.merge(is_on(mask, at).bits, other.at(at))

        return Shaped(shape, lane)

    def write_each(
        self, ctx: Context, base: MemRef, place: Place, mask: Shaped, vector: Shaped
    ) -> None:
        for at in every_position(ctx, vector):
            with ctx.branch(mask.at(at).bits):
                ctx.memory.write(ctx, base, place(at)[0], vector.at(at))


def every_position(ctx: Context, vector: Shaped) -> list[Position]:
    extents = [ctx.concrete(extent) for extent in vector.shape]
    ctx.spend(prod(extents))
    return list(positions(extents))


class Contiguous(Access):
    """The vector is a block of the last dimensions."""

    @property
    def dims(self) -> Dims:
        values = (*self.operation.results, *self.operation.operands)
        return next(dims_of(value) for value in values if isinstance(value.type, VectorType))

    def fits(self, vector: Value, base: Value, indices: Sequence[Value]) -> bool:
        rank = len(indices) + len(dims_of(base.type.element))
        return super().fits(vector, base, indices) and len(dims_of(vector)) <= rank

    def located(
        self, ctx: Context, base: MemRef, indices: list[Int], mask: Shaped | None
    ) -> tuple[MemRef, Place]:
        _, start, poison = scalars_from(base, indices)
        view = base.scalars()
        if (misaligned := self.is_misaligned(ctx, view, start)) is not FALSE:
            if mask is None:
                ctx.undefined_if(misaligned)
            else:
                # The documentation asks it of an access, and with no lane on there may be none.
                always = ctx.unsettled(Reading.MISALIGNED)
                for_each(
                    ctx,
                    mask.shape,
                    lambda ctx, at: ctx.undefined_if(misaligned & (always | mask.at(at).bits)),
                )

        if view.strides and view.strides[-1].known != 1 and self.dims[-1:] not in ((), (UNIT,)):
            # The documentation steps by index. The lowering takes neighbours in memory.
            *outer, stride = view.strides
            step = ctx.unsettled(Reading.STRIDED_LANES).select(index(1), stride)
            offset = view.offset + start[-1] * (stride - step)
            view = replace(view, offset=offset, strides=(*outer, step))

        def place(at: Position) -> tuple[Position, Term]:
            outer = len(start) - len(at)
            return (
                *start[:outer],
                *[a + b for a, b in zip(start[outer:], at, strict=True)],
            ), poison

        return view, place

    def store(
        self, ctx: Context, base: MemRef, indices: list[Int], mask: Shaped | None, vector: Shaped
    ) -> None:
        view, place = self.located(ctx, base, indices, mask)
        self.check_lanes(ctx, view, vector.shape, place, mask)
        rank, outer = len(view.shape), len(view.shape) - len(vector.shape)
        block = view.window(place(())[0], (*view.shape[:outer], *vector.shape))
        ctx.memory.fill(
            ctx, block.axes(range(outer, rank)), vector, lambda at: is_on(mask, at).bits
        )


class Plain(Contiguous):
    nontemporal = attribute(enum({integer_attr(n, I1): bool(n) for n in (1, 0)}), default=False)

    def fits(self, vector: Value, base: Value, indices: Sequence[Value]) -> bool:
        is_one_lane = prod(extents_of(vector)) == 1 and not is_scalable(dims_of(vector))
        return super().fits(vector, base, indices) and (
            is_one_lane or has_unit_stride(type_of(base))
        )


class Load(Plain, name="vector.load"):
    base, indices = operand(MemRefs), operands(INDEX)
    out = result(Vector)

    def is_valid(self) -> bool:
        return self.fits(self.out, self.base, self.indices)

    def meaning(self, ctx: Context, base: MemRef, indices: list[Int]) -> Shaped:
        view, place = self.located(ctx, base, indices, None)
        loaded = self.read(ctx, view, place, None, None)
        corners = [(index(0),) * len(loaded.shape), tuple([n - 1 for n in loaded.shape])]
        if all(inside(place(at)[0], view.shape) is TRUE for at in corners):
            return loaded

        def lane(ctx: Context, at: Position) -> Lane:
            where = place(at)[0]
            is_read = inside(where, view.shape) | ctx.contested(Reading.PAST_THE_ROW)
            found: Lane = loaded.at(at)
            if is_read is TRUE:
                return found
            return found.merge(is_read, ctx.any_value(self.out.type.element, view.address(where)))

        return tabulate(ctx, loaded.shape, lane)

    def leave_row(self, ctx: Context, base: Base, at: Position, when: Term) -> None:
        """The documentation allows it, and does not say what such a lane holds."""
        assert isinstance(base, MemRef)
        with ctx.branch(when):
            ctx.memory.read_past(ctx, base)
        ctx.undefined_for_a_witness_if(when, Reading.PAST_THE_ROW)


class Store(Plain, name="vector.store"):
    vector, base, indices = operand(Vector), operand(MemRefs), operands(INDEX)

    def is_valid(self) -> bool:
        return self.fits(self.vector, self.base, self.indices)

    def meaning(self, ctx: Context, vector: Shaped, base: MemRef, indices: list[Int]) -> None:
        self.store(ctx, base, indices, None, vector)


class Masked(Contiguous):
    """`vector` is what is stored, or what a load gives where the mask is off."""

    T = same_type(RankedVector)
    base, indices = operand(MemRefs), operands(INDEX)
    mask, vector = operand(same_shape(T, I1)), operand(T)
    vectors: ClassVar[Vectors] = RankedVector

    def is_valid(self) -> bool:
        return self.fits(self.vector, self.base, self.indices) and self.vectors.accepts(
            self.vector.type
        )


class MaskedLoad(Masked, name="vector.maskedload"):
    out = result(Masked.T)

    def meaning(
        self, ctx: Context, base: MemRef, indices: list[Int], mask: Shaped, other: Shaped
    ) -> Shaped:
        return self.read(ctx, *self.located(ctx, base, indices, mask), mask, other)


class MaskedStore(Masked, name="vector.maskedstore"):
    def meaning(
        self, ctx: Context, base: MemRef, indices: list[Int], mask: Shaped, vector: Shaped
    ) -> None:
        self.store(ctx, base, indices, mask, vector)


class Packed(Masked):
    """Only a lane that is on moves the address along."""

    vectors = _FixedRow

    def packed(
        self, ctx: Context, base: MemRef, indices: list[Int], mask: Shaped
    ) -> tuple[MemRef, Place]:
        view, place = self.located(ctx, base, indices, mask)
        counts = [Int(index(0))]
        for at in every_position(ctx, mask)[:-1]:
            counts.append(counts[-1] + Int(mask.at(at).bits.zext(64)))
        return view, lambda at: place((pick(at[0], counts).parts()[0][0],))


class ExpandLoad(Packed, name="vector.expandload"):
    out = result(Masked.T)

    def meaning(
        self, ctx: Context, base: MemRef, indices: list[Int], mask: Shaped, other: Shaped
    ) -> Shaped:
        return self.read(ctx, *self.packed(ctx, base, indices, mask), mask, other)


class CompressStore(Packed, name="vector.compressstore"):
    def meaning(
        self, ctx: Context, base: MemRef, indices: list[Int], mask: Shaped, vector: Shaped
    ) -> None:
        view, place = self.packed(ctx, base, indices, mask)
        self.check_lanes(ctx, view, vector.shape, place, mask)
        self.write_each(ctx, view, place, mask, vector)
