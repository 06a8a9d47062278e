"""Ops that make a larger tensor: `pad` and `concat`."""

from foldcheck.dialects import (
    Context,
    Integers,
    Unit,
    attribute,
    integer,
    operand,
    operands,
    region,
    result,
)
from foldcheck.dialects.tensor.elements import generated, lane_of, yields_lane
from foldcheck.dialects.tensor.extents import as_tensor, mixed, stated_shape, with_entry
from foldcheck.dialects.tensor.signatures import ShapedOp, Tensors, fills, type_of
from foldcheck.ir import INDEX
from foldcheck.terms import FALSE, TRUE, Int, Lane, Position, Shaped
from foldcheck.terms.shaped import index, inside, same


class Pad(ShapedOp, name="tensor.pad"):
    source, low, high = operand(Tensors), operands(INDEX), operands(INDEX)
    out = result(Tensors)
    static_low, static_high = attribute(Integers), attribute(Integers)
    nofold = attribute(Unit, default=False)
    body = region()

    def is_valid(self) -> bool:
        old, new = type_of(self.source), type_of(self.out)
        lists = fills(self.static_low, self.low, old.rank) and fills(
            self.static_high, self.high, old.rank
        )
        alike = (old.rank, old.element) == (new.rank, new.element)
        return lists and alike and yields_lane(self.body, new.rank, new.element)

    def meaning(self, ctx: Context, source: Shaped, low: list[Int], high: list[Int]) -> Shaped:
        before = [ctx.padding(amount) for amount in mixed(self.static_low, low)]
        after = [ctx.padding(amount) for amount in mixed(self.static_high, high)]
        rows = zip(before, source.shape, after, strict=True)
        sums = tuple([ctx.extent_sum(*row) for row in rows])
        shape = stated_shape(ctx, sums, type_of(self.out))

        def lane(ctx: Context, at: Position) -> Lane:
            where = tuple([i - amount for i, amount in zip(at, before, strict=True)])
            is_old = inside(where, source.shape)
            if is_old is TRUE:
                old: Lane = source.at(where)
                return old
            with ctx.branch(~is_old):
                padding = lane_of(ctx, self.body, at)
            return padding if is_old is FALSE else padding.merge(~is_old, source.at(where))

        return generated(ctx, shape, lane)


class Concat(ShapedOp, name="tensor.concat"):
    inputs = operands(Tensors)
    out = result(Tensors)
    dim = attribute(integer())

    def is_valid(self) -> bool:
        new = type_of(self.out)
        forms = {(type_of(value).rank, value.type.element) for value in self.inputs}
        return forms == {(new.rank, new.element)} and 0 <= self.dim < new.rank

    def meaning(self, ctx: Context, inputs: list[Shaped]) -> Shaped:
        return as_tensor(ctx, concatenated(ctx, inputs, self.dim), self.out.type)


def concatenated(ctx: Context, inputs: list[Shaped], dim: int) -> Shaped:
    starts = [index(0)]
    for part in inputs:
        ctx.require(same(part.shape, with_entry(inputs[0].shape, dim, part.shape[dim])))
        starts.append(ctx.extent_sum(starts[-1], part.shape[dim]))
    shape = with_entry(inputs[0].shape, dim, starts.pop())

    def lane(at: Position) -> Lane:
        found: Lane = inputs[0].at(at)
        for part, start in zip(inputs[1:], starts[1:], strict=True):
            if (reached := start.ule(at[dim])) is not FALSE:
                found = part.at(with_entry(at, dim, at[dim] - start)).merge(reached, found)
        return found

    return Shaped(shape, lane)
