"""Ops that make a vector out of positions alone: masks of a prefix, `step`, and `vscale`."""

from collections.abc import Sequence

from foldcheck.dialects import Context, Integers, attribute, operands, result
from foldcheck.dialects.vector.base import VectorOp
from foldcheck.dialects.vector.shapes import UNIT, Dim, Vectors, dims_of, run_shape
from foldcheck.ir import I1, INDEX
from foldcheck.semantics.constraints import is_integer
from foldcheck.terms import Int, Position, Shaped, all_of, any_of
from foldcheck.terms.shaped import index

Masks = Vectors(lambda type: type is I1)
Indices = Vectors(lambda type: type is INDEX, min_rank=1, max_rank=1)


class PrefixMask(VectorOp):
    """A mask of rank 0 has one bound, as if it had one lane."""

    out = result(Masks)

    @property
    def dims(self) -> Sequence[Dim]:
        return dims_of(self.out) or (UNIT,)

    def below(self, ctx: Context, bounds: Sequence[Int]) -> Shaped:
        poison = any_of([bound.poison for bound in bounds])

        def lane(at: Position) -> Int:
            pairs = zip(at or (index(0),), bounds, strict=True)
            return Int(all_of([i.slt(bound.bits.sext(64)) for i, bound in pairs]), poison)

        return Shaped(run_shape(ctx, self.out), lane)


class CreateMask(PrefixMask, name="vector.create_mask"):
    bounds = operands(INDEX)

    def is_valid(self) -> bool:
        return len(self.bounds) == len(self.dims)

    def meaning(self, ctx: Context, bounds: list[Int]) -> Shaped:
        return self.below(ctx, bounds)


class ConstantMask(PrefixMask, name="vector.constant_mask"):
    sizes = attribute(Integers, name="mask_dim_sizes")

    def is_valid(self) -> bool:
        pairs = zip(self.sizes, self.dims, strict=False)
        return len(self.sizes) == len(self.dims) and all(0 <= n <= d.extent for n, d in pairs)

    def meaning(self, ctx: Context) -> Shaped:
        pairs = zip(self.sizes, self.dims, strict=True)
        return self.below(ctx, [Int(d._replace(extent=n).at_run_time(ctx)) for n, d in pairs])


class Step(VectorOp, name="vector.step"):
    out = result(Vectors(is_integer, min_rank=1, max_rank=1))

    def meaning(self, ctx: Context) -> Shaped:
        width = ctx.width(self.out)
        return Shaped(run_shape(ctx, self.out), lambda at: Int(at[0].zext(width)))


class VScale(VectorOp, name="vector.vscale"):
    out = result(INDEX)

    def meaning(self, ctx: Context) -> Int:
        return Int(ctx.vscale.zext(ctx.width(self.out)))
