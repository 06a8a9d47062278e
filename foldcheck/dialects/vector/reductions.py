"""Ops that combine the lanes of one vector."""

from foldcheck.dialects import (
    Context,
    Integers,
    attribute,
    element_of,
    enum,
    integer,
    operand,
    optional_operand,
    result,
    same_type,
)
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.dialects.runtime.lanes import tabulate
from foldcheck.dialects.vector.base import (
    FlatVector,
    RankedVector,
    ScalarOrVector,
    Vector,
    VectorOp,
)
from foldcheck.dialects.vector.combining import Kinds, combined, in_any_order, reduced, suits
from foldcheck.dialects.vector.masking import Maskable, is_on
from foldcheck.dialects.vector.shapes import dims_of, lane_at, run_shape
from foldcheck.ir import I1, integer_attr
from foldcheck.semantics.fields import upcoming
from foldcheck.semantics.lanes import tabulate_many
from foldcheck.terms import Datum, Lane, Position, Shaped
from foldcheck.terms.shaped import index, pick, positions


class Reducing(Maskable):
    kind = attribute(Kinds)


class Reduction(Reducing, name="vector.reduction"):
    T = same_type(FlatVector)
    source, acc = operand(T), optional_operand(element_of(T))
    out = result(element_of(T))
    flags = floats.fastmath()

    def is_valid(self) -> bool:
        return suits(self.kind, self.out.type)

    def meaning(self, ctx: Context, source: Shaped, acc: Lane | None) -> Lane:
        shape = run_shape(ctx, self.source)
        mask = self.outer_mask(ctx, shape)
        extents = [ctx.concrete(extent) for extent in shape]
        ctx.spend(sum(extents))
        lanes = [(is_on(mask, at), source.at(at)) for at in positions(extents)]
        return reduced(ctx, self.kind, acc, lanes, self.flags)


class MultiReduction(Reducing, name="vector.multi_reduction"):
    T = same_type(ScalarOrVector)
    source, acc = operand(RankedVector), operand(T)
    out = result(T)
    axes = attribute(Integers, name="reduction_dims")
    flags = upcoming(floats.fastmath())

    def is_valid(self) -> bool:
        dims = dims_of(self.source)
        return (
            dims_of(self.out) == tuple(dim for n, dim in enumerate(dims) if n not in self.axes)
            and set(self.axes) <= set(range(len(dims)))
            and self.has_one_element_type()
            and suits(self.kind, self.out.type.element)
        )

    def meaning(self, ctx: Context, source: Shaped, acc: Datum) -> Datum:
        shape, axes = run_shape(ctx, self.source), set(self.axes)
        mask = self.outer_mask(ctx, shape)
        inner = [ctx.concrete(extent) for n, extent in enumerate(shape) if n in axes]

        def lane(ctx: Context, at: Position) -> Lane:
            lanes = []
            for rest in positions(inner):
                ctx.spend()
                kept, gone = iter(at), iter(rest)
                where = tuple([next(gone if n in axes else kept) for n in range(len(shape))])
                lanes.append((is_on(mask, where), source.at(where)))
            return reduced(ctx, self.kind, lane_at(acc, at), lanes, self.flags)

        return tabulate(ctx, acc.shape, lane) if isinstance(acc, Shaped) else lane(ctx, ())


class Scan(VectorOp, name="vector.scan"):
    T, U = same_type(RankedVector), same_type(Vector)
    source, initial = operand(T), operand(U)
    out, last = result(T), result(U)
    kind = attribute(Kinds)
    axis = attribute(integer(), name="reduction_dim")
    inclusive = attribute(enum({integer_attr(n, I1): bool(n) for n in (0, 1)}))

    def is_valid(self) -> bool:
        dims = dims_of(self.source)
        return (
            0 <= self.axis < len(dims)
            and dims_of(self.initial) == dims[: self.axis] + dims[self.axis + 1 :]
            and self.has_one_element_type()
            and suits(self.kind, self.out.type.element)
        )

    def meaning(self, ctx: Context, source: Shaped, initial: Shaped) -> tuple[Shaped, Shaped]:
        axis, length = self.axis, ctx.concrete(source.shape[self.axis])

        def row(ctx: Context, at: Position) -> list[Lane]:
            ctx.spend(length)
            lanes = [source.at((*at[:axis], index(n), *at[axis:])) for n in range(length)]
            first, *others = lanes if self.inclusive else [initial.at(at), *lanes[:-1]]
            totals = [first]
            for lane in others:
                totals.append(
                    combined(
                        ctx, self.kind, totals[-1], lane, in_any_order(self.kind, len(totals) + 1)
                    )
                )
            return totals

        slices = tabulate_many(ctx, initial.shape, row, length)

        def lane(at: Position) -> Lane:
            return pick(at[axis], [part.at(at[:axis] + at[axis + 1 :]) for part in slices])

        return Shaped(source.shape, lane), slices[-1]
