"""`gather` and `scatter`."""

from itertools import combinations

from foldcheck.dialects import (
    Context,
    operand,
    operands,
    result,
    results,
    same_shape,
    same_type,
)
from foldcheck.dialects.vector.accesses import Access, Place, every_position
from foldcheck.dialects.vector.base import RankedVector
from foldcheck.dialects.vector.masking import Maskable, both_on, unspecified_where_off
from foldcheck.dialects.vector.shapes import Vectors, dims_of, run_shape
from foldcheck.dialects.vector.storage import Base, Bases, scalars_from
from foldcheck.ir import I1, INDEX, TensorType
from foldcheck.reasons import Reading
from foldcheck.semantics.constraints import is_integer
from foldcheck.semantics.lanes import for_each
from foldcheck.semantics.memory.views import MemRef
from foldcheck.terms import FALSE, Int, Lane, Position, Shaped, Term, any_of
from foldcheck.terms.shaped import coordinate, flatten, inside, same, unflatten

_Offsets = Vectors(is_integer, min_rank=1)


class Indexed(Access):
    """Each lane has an offset of its own, which is added to the last index."""

    T = same_type(RankedVector)
    base, indices, offsets = operand(Bases), operands(INDEX), operand(_Offsets)
    mask, vector = operand(same_shape(T, I1)), operand(T)

    def is_valid(self) -> bool:
        return (
            self.fits(self.vector, self.base, self.indices)
            and self.base.type.element is self.vector.type.element
            and dims_of(self.offsets) == dims_of(self.vector)
            and bool(self.indices)
        )

    def located(
        self, ctx: Context, base: Base, indices: list[Int], offsets: Shaped, mask: Shaped
    ) -> Place:
        _, start, poison = scalars_from(base, indices)

        # A memref has flat addresses already. MLIR's vectorizer counts on them in tensors too.
        has_rows = not isinstance(base, MemRef) and len(start) > 1
        is_flat = ctx.contested(Reading.PAST_THE_ROW) if has_rows else FALSE

        def place(at: Position) -> tuple[Position, Term]:
            offset = offsets.at(at)
            where = (*start[:-1], start[-1] + coordinate(offset.bits))
            if (
                is_flat is not FALSE
                and (wraps := is_flat & ~inside(where, base.shape)) is not FALSE
            ):
                flat = unflatten(flatten(where, base.shape), base.shape)
                where = tuple(map(wraps.select, flat, where))
            return where, poison | offset.poison

        def check_alignment(ctx: Context, at: Position) -> None:
            # The documentation speaks of one address. The lowering holds each lane to it.
            each = mask.at(at).bits & self.is_misaligned(ctx, base, place(at)[0])
            first = self.is_misaligned(ctx, base, start)
            ctx.undefined_if(ctx.unsettled(Reading.ALIGNED_ADDRESS).select(each, first))

        if self.alignment:
            for_each(ctx, offsets.shape, check_alignment)
        return place


class Gather(Indexed, Maskable, name="vector.gather"):
    out = result(Indexed.T)

    def meaning(
        self,
        ctx: Context,
        base: Base,
        indices: list[Int],
        offsets: Shaped,
        mask: Shaped,
        other: Shaped,
    ) -> Shaped:
        place = self.located(ctx, base, indices, offsets, mask)
        outer = self.outer_mask(ctx, run_shape(ctx, self.out))
        value = self.read(ctx, base, place, both_on(outer, mask), other)
        return value if outer is None else unspecified_where_off(ctx, outer, value)


class Scatter(Indexed, name="vector.scatter"):
    outs = results(Bases)

    def is_valid(self) -> bool:
        types = [self.base.type] if isinstance(self.base.type, TensorType) else []
        return super().is_valid() and [out.type for out in self.outs] == types

    def meaning(
        self,
        ctx: Context,
        base: Base,
        indices: list[Int],
        offsets: Shaped,
        mask: Shaped,
        vector: Shaped,
    ) -> Shaped | None:
        place = self.located(ctx, base, indices, offsets, mask)
        self.check_lanes(ctx, base, vector.shape, place, mask)
        every = every_position(ctx, vector)
        ctx.spend(len(every) ** 2 // 4)
        clashes = [
            mask.at(a).bits & mask.at(b).bits & offsets.at(a).bits.eq(offsets.at(b).bits)
            for a, b in combinations(every, 2)
        ]
        ctx.undefined_if(any_of(clashes))
        if isinstance(base, MemRef):
            self.write_each(ctx, base, place, mask, vector)
            return None

        def lane(where: Position) -> Lane:
            found: Lane = base.at(where)
            for at in every:
                found = vector.at(at).merge(mask.at(at).bits & same(place(at)[0], where), found)
            return found

        return Shaped(base.shape, lane, base.shape_poison)
