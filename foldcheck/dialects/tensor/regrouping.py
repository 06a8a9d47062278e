"""What the reshapes of tensors and of memrefs share."""

from foldcheck.dialects import Context, Integers, attribute
from foldcheck.dialects.tensor.extents import extents, product
from foldcheck.dialects.tensor.forms import OfContainer
from foldcheck.dialects.tensor.signatures import Reassociation, fills, type_of
from foldcheck.errors import Unsupported
from foldcheck.ir import UnrankedType, Value
from foldcheck.semantics.constraints import is_integer
from foldcheck.semantics.lanes import for_each
from foldcheck.semantics.ranks import OpenShape
from foldcheck.semantics.unknowns import fingerprint
from foldcheck.terms import TRUE, Int, Position, Shaped, Symbol, Term, unknown
from foldcheck.terms.shaped import coordinate, index, same

_MAX_RANK = 64


class RegroupOp(OfContainer):
    groups = attribute(Reassociation, name="reassociation")

    def joins(self, fine: Value, coarse: Value) -> bool:
        """Whether the groups lead from the dimensions of `fine` to those of `coarse`."""
        many, few = type_of(fine), type_of(coarse)
        if many.element is not few.element or len(self.groups) != few.rank:
            return False
        axes = [axis for group in self.groups for axis in group]
        return axes == list(range(many.rank)) if self.groups else set(many.shape) <= {1}

    def collapsed(self, ctx: Context, shape: Position) -> Position:
        ctx.must_fit(shape)
        return tuple([product([shape[axis] for axis in group]) for group in self.groups])


class CollapseOp(RegroupOp):
    def is_valid(self) -> bool:
        return self.joins(self.operation.operands[0], self.operation.result)


class ExpandOp(RegroupOp):
    """Before MLIR 19 it has no output shape, and a group's one dynamic extent is what is left."""

    static_output_shape = attribute(Integers, default=None)

    def is_valid(self) -> bool:
        source, *sizes = self.operation.operands
        shape = type_of(self.operation.result).shape
        if not self.joins(self.operation.result, source):
            return False
        if self.static_output_shape is not None:
            return fills(self.static_output_shape, sizes, len(shape))
        return not sizes and all([shape[n] for n in g].count(None) < 2 for g in self.groups)

    def expanded(self, ctx: Context, old: Position, sizes: list[Int]) -> Position:
        stated = type_of(self.operation.result).shape
        if self.static_output_shape is not None:
            shape = list(extents(ctx, self.static_output_shape, sizes))
        else:
            shape = [index(1 if n is None else n) for n in stated]
            for group, extent, rest in zip(
                self.groups, old, self.collapsed(ctx, tuple(shape)), strict=True
            ):
                for axis in group:
                    shape[axis] = extent // rest if stated[axis] is None else shape[axis]
        ctx.require(same(self.collapsed(ctx, tuple(shape)), old))
        return tuple(shape)


class ReshapeOp(OfContainer):
    """Its second operand lists the new extents."""

    takes_any_rank = True

    def is_valid(self) -> bool:
        (source, shape), new = self.operation.operands, self.operation.result.type
        listed = type_of(shape)
        if source.type.element is not new.element or listed.rank != 1:
            return False
        return is_integer(listed.element) and listed.shape[0] == getattr(
            new, "rank", listed.shape[0]
        )

    def listed_shape(self, ctx: Context, listed: Shaped, old: Position) -> Position:
        open = ctx.open_shapes.behind(ctx, old)
        ctx.must_fit(old)
        lanes = open.lanes if open else product(old)
        is_unranked = isinstance(self.operation.result.type, UnrankedType)
        if is_unranked and listed.shape[0].known is None and ctx.open_shapes.are_allowed():
            return _open_shape(ctx, listed, lanes)
        rank = ctx.concrete(listed.shape[0])
        if rank > _MAX_RANK:
            raise Unsupported(f"a reshape has more than {_MAX_RANK} dimensions")
        shape = tuple([ctx.extent(listed.at((index(axis),)), rank) for axis in range(rank)])
        ctx.must_fit(shape)
        ctx.require(product(shape).eq(lanes))
        return shape


def _open_shape(ctx: Context, listed: Shaped, lanes: Term) -> Position:
    """Of a list of any length. Of its product it is known only that one list has one."""
    for_each(ctx, listed.shape, lambda ctx, at: ctx.extent(listed.at(at)))
    name = ("listed", fingerprint(ctx, listed))
    ctx.require(unknown(Symbol(name, 64, "extent")).eq(lanes))

    def extent(axis: Term) -> Int:
        size: Int = listed.at((axis,))
        return Int(coordinate(size.bits), size.poison)

    return ctx.open_shapes.add(OpenShape(listed.shape[0], lanes, extent, None, TRUE), name)
