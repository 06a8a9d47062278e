"""Ops that cut a block out of a vector, or put one in."""

from collections.abc import Sequence

from foldcheck.dialects import (
    Context,
    Integers,
    attribute,
    integer,
    operand,
    result,
    same_type,
)
from foldcheck.dialects.vector.base import RankedVector, Row, VectorOp
from foldcheck.dialects.vector.shapes import (
    Dim,
    dims_of,
    either,
    run_shape,
)
from foldcheck.ir import Value
from foldcheck.terms import Lane, Position, Shaped, Term
from foldcheck.terms.shaped import index, inside


def shifted(source: Shaped, offsets: Sequence[int | Term], shape: Position) -> Shaped:
    def lane(at: Position) -> Lane:
        moved = [i + offset for i, offset in zip(at, offsets, strict=False)]
        found: Lane = source.at((*moved, *at[len(moved) :]))
        return found

    return Shaped(shape, lane)


def overlaid(part: Shaped, dest: Shaped, offsets: Sequence[int | Term]) -> Shaped:
    leading = len(dest.shape) - len(part.shape)
    shape = (*[index(1)] * leading, *part.shape)

    def lane(at: Position) -> Lane:
        within = tuple([i - offset for i, offset in zip(at, offsets, strict=True)])
        return either(inside(within, shape), lambda: part.at(within[leading:]), lambda: dest.at(at))

    return Shaped(dest.shape, lane)


def _holds(whole: Dim, offset: int, part: Dim) -> bool:
    """A scalable dimension can only be taken whole."""
    if whole.scalable or part.scalable:
        return whole == part and offset == 0
    return 0 <= offset <= whole.extent - part.extent


class StridedSlice(VectorOp):
    offsets, strides = attribute(Integers), attribute(Integers)


class ExtractStridedSlice(StridedSlice, name="vector.extract_strided_slice"):
    source, out = operand(RankedVector), result(RankedVector)
    sizes = attribute(Integers)

    def is_valid(self) -> bool:
        whole, part, count = dims_of(self.source), dims_of(self.out), len(self.offsets)
        return (
            count <= len(whole) == len(part)
            and self.strides == (1,) * count
            and self.sizes == tuple(dim.extent for dim in part[:count])
            and all(map(_holds, whole, self.offsets, part))
            and whole[count:] == part[count:]
            and self.has_one_element_type()
        )

    def meaning(self, ctx: Context, source: Shaped) -> Shaped:
        return shifted(source, self.offsets, run_shape(ctx, self.out))


class InsertStridedSlice(StridedSlice, name="vector.insert_strided_slice"):
    T = same_type(RankedVector)
    part, dest = operand(RankedVector), operand(T)
    out = result(T)

    def is_valid(self) -> bool:
        whole, part = dims_of(self.dest), dims_of(self.part)
        leading = len(whole) - len(part)
        return (
            len(part) <= len(whole) == len(self.offsets)
            and self.strides == (1,) * len(part)
            and all(0 <= n < dim.extent for n, dim in zip(self.offsets, whole, strict=True))
            and all(map(_holds, whole[leading:], self.offsets[leading:], part))
            and self.has_one_element_type()
        )

    def meaning(self, ctx: Context, part: Shaped, dest: Shaped) -> Shaped:
        return overlaid(part, dest, self.offsets)


class ScalableSlice(VectorOp):
    """A position counts in units of `vscale` where the part is scalable too."""

    pos = attribute(integer())

    def located(self, ctx: Context, part: Value, whole: Shaped) -> Term:
        (dim,) = dims_of(part)
        start = dim._replace(extent=self.pos).at_run_time(ctx)
        ctx.require((start + dim.at_run_time(ctx)).ule(whole.shape[0]))
        return start

    def is_valid(self) -> bool:
        return self.pos >= 0 and self.has_one_element_type()


class ScalableExtract(ScalableSlice, name="vector.scalable.extract"):
    source, out = operand(Row), result(Row)

    def meaning(self, ctx: Context, source: Shaped) -> Shaped:
        return shifted(source, [self.located(ctx, self.out, source)], run_shape(ctx, self.out))


class ScalableInsert(ScalableSlice, name="vector.scalable.insert"):
    T = same_type(Row)
    part, dest = operand(Row), operand(T)
    out = result(T)

    def meaning(self, ctx: Context, part: Shaped, dest: Shaped) -> Shaped:
        return overlaid(part, dest, [self.located(ctx, self.part, dest)])
