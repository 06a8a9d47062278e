"""The type of a tensor: reading it, and changing it."""

from foldcheck.dialects import Context, operand, result
from foldcheck.dialects.tensor.extents import as_tensor
from foldcheck.dialects.tensor.forms import CastOp, DimOp, RankOp
from foldcheck.dialects.tensor.signatures import MaybeUnrankedTensors, ShapedOp, may_be_cast
from foldcheck.ir import INDEX, ShapedType, Type
from foldcheck.semantics.constraints import width_of
from foldcheck.terms import FALSE, Lane, Position, Shaped
from foldcheck.terms.data import lane_class


class Dim(DimOp, name="tensor.dim"):
    source, axis = operand(MaybeUnrankedTensors), operand(INDEX)
    out = result(INDEX)


class Rank(RankOp, name="tensor.rank"):
    source = operand(MaybeUnrankedTensors)
    out = result(INDEX)


class Cast(CastOp, name="tensor.cast"):
    source = operand(MaybeUnrankedTensors)
    out = result(MaybeUnrankedTensors)


def bit_width(type: Type) -> int:
    return 0 if type is INDEX else width_of(type)


class Bitcast(ShapedOp, name="tensor.bitcast"):
    source = operand(MaybeUnrankedTensors)
    out = result(MaybeUnrankedTensors)

    def is_valid(self) -> bool:
        old, new = self.source.type, self.out.type
        return may_be_cast(old, new) and bit_width(old.element) == bit_width(new.element) > 0

    def meaning(self, ctx: Context, source: Shaped) -> Shaped:
        type = self.out.type
        if isinstance(type, ShapedType) and type.rank != len(source.shape):
            ctx.require(FALSE)
            poison: Shaped = ctx.poison(type)
            return poison

        def lane(at: Position) -> Lane:
            return lane_class(type.element).build(type.element, lambda *_: source.at(at).parts()[0])

        return as_tensor(ctx, Shaped(source.shape, lane), type)
