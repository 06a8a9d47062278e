"""Reshapes of tensors. Each keeps the row-major order of the lanes."""

from collections.abc import Sequence

from foldcheck.dialects import Context, operand, operands, result
from foldcheck.dialects.runtime.lanes import reshaped
from foldcheck.dialects.tensor.extents import as_tensor, stated_shape
from foldcheck.dialects.tensor.regrouping import CollapseOp, ExpandOp, ReshapeOp
from foldcheck.dialects.tensor.signatures import MaybeUnrankedTensors, Tensors
from foldcheck.ir import INDEX, ShapedType
from foldcheck.terms import Int, Lane, Position, Shaped
from foldcheck.terms.shaped import flatten, index, unflatten


def _pick(terms: Position, group: Sequence[int]) -> Position:
    return tuple([terms[axis] for axis in group])


class CollapseShape(CollapseOp, name="tensor.collapse_shape"):
    source = operand(Tensors)
    out = result(Tensors)

    def meaning(self, ctx: Context, source: Shaped) -> Shaped:
        groups = self.groups

        def lane(at: Position) -> Lane:
            pairs = zip(at, groups, strict=True)
            where = [i for n, group in pairs for i in unflatten(n, _pick(source.shape, group))]
            found: Lane = source.at(tuple(where) or (index(0),) * len(source.shape))
            return found

        return as_tensor(ctx, Shaped(self.collapsed(ctx, source.shape), lane), self.out.type)


class ExpandShape(ExpandOp, name="tensor.expand_shape"):
    source, sizes = operand(Tensors), operands(INDEX)
    out = result(Tensors)

    def meaning(self, ctx: Context, source: Shaped, sizes: list[Int]) -> Shaped:
        shape, groups = self.expanded(ctx, source.shape, sizes), self.groups

        def lane(at: Position) -> Lane:
            found: Lane = source.at(tuple([flatten(_pick(at, g), _pick(shape, g)) for g in groups]))
            return found

        return as_tensor(ctx, Shaped(shape, lane), self.out.type)


class Reshape(ReshapeOp, name="tensor.reshape"):
    source, shape = operand(MaybeUnrankedTensors), operand(Tensors)
    out = result(MaybeUnrankedTensors)

    def meaning(self, ctx: Context, source: Shaped, listed: Shaped) -> Shaped:
        shape, type = self.listed_shape(ctx, listed, source.shape), self.out.type
        if isinstance(type, ShapedType):
            shape = stated_shape(ctx, shape, type)
        return reshaped(source, shape)
