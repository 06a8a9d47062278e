"""`gather` and `scatter`."""

from collections.abc import Sequence
from itertools import combinations
from math import prod

from foldcheck.dialects import (
    Builder,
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
from foldcheck.dialects.vector.counting import Step
from foldcheck.dialects.vector.drawing import Vectors, mask_of, produced, since
from foldcheck.dialects.vector.masking import Draft, Maskable, both_on, unspecified_where_off
from foldcheck.dialects.vector.shapes import (
    Dim,
    dims_of,
    extents_of,
    is_scalable,
    run_shape,
    vector_of,
)
from foldcheck.dialects.vector.storage import (
    Base,
    Bases,
)
from foldcheck.ir import (
    I1,
    I32,
    INDEX,
    Operation,
    TensorType,
    Value,
    dense_attr,
)
from foldcheck.semantics.constraints import is_integer, width_of
from foldcheck.semantics.memory.state import MemRef
from foldcheck.terms import Int, Lane, Position, Shaped, Term, any_of
from foldcheck.terms.shaped import same

_Offsets = Vectors(is_integer, min_rank=1)


class Indexed(Access):
    """Each lane has an offset of its own, which is added to the last index."""

    may_leave_row = True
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

    def located(self, ctx: Context, base: Base, indices: list[Int], offsets: Shaped) -> Place:
        _, start, poison = self.start(ctx, base, indices)

        def place(at: Position) -> tuple[Position, Term]:
            offset = offsets.at(at)
            return (*start[:-1], start[-1] + offset.bits.sext(64)), poison | offset.poison

        return place

    @classmethod
    def draw_operands(
        cls, builder: Builder, tensors: float
    ) -> tuple[list[Value | Sequence[Value]], Value, Value]:
        """All the operands, then the base and the vector among them."""
        vector = cls.draw_vector(builder, RankedVector)
        dims, count = dims_of(vector), prod(extents_of(vector))
        base, indices = cls.draw_site(builder, vector.type, [Dim(count)], tensors)
        assert isinstance(base, Value)
        offsets = cls._draw_offsets(builder, vector, count)
        return [base, indices, offsets, mask_of(builder, dims), vector], base, vector

    @classmethod
    def _draw_offsets(cls, builder: Builder, vector: Value, count: int) -> Value:
        draw, dims = builder.draw, dims_of(vector)
        element = builder.element(is_integer) if draw.chance(0.25) else draw.pick((I32, INDEX))
        kind, type = draw.below(8), vector_of(dims, element)
        if kind == 7 and len(dims) == 1 and builder.knows(Step.name):
            return Step.emit(builder, [], [vector_of(dims, INDEX)]).result
        if kind >= 5 or is_scalable(dims):
            return produced(builder, type) if draw.chance(0.2) else builder.argument(type)
        start = draw.pick((0, 0, 0, 1, -1))
        order = draw.permutation(count) if kind >= 3 else range(start, start + count)
        return builder.constant(type, dense_attr([n % 2 ** width_of(element) for n in order], type))


class Gather(Indexed, Maskable, name="vector.gather"):
    weight = 2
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
        place = self.located(ctx, base, indices, offsets)
        outer = self.outer_mask(ctx, run_shape(ctx, self.out))
        value = self.read(ctx, base, place, both_on(outer, mask), other)
        return value if outer is None else unspecified_where_off(ctx, outer, value)

    @classmethod
    def draft(cls, builder: Builder, masked: bool) -> Draft:
        given, _, vector = cls.draw_operands(builder, 0.25 if since(builder, 16) else 0.0)
        return Draft(given, [vector.type], {}, dims_of(vector) if since(builder, 19) else ())


class Scatter(Indexed, name="vector.scatter"):
    weight = 2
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
        place = self.located(ctx, base, indices, offsets)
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

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        given, base, _ = cls.draw_operands(builder, 0.25 if since(builder, 22) else 0.0)
        return cls.emit(builder, given, [base.type] * isinstance(base.type, TensorType))
