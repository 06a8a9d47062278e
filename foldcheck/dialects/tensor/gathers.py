"""Reading and writing slices of a tensor at listed coordinates."""

from collections.abc import Sequence

from foldcheck.dialects import Context, Integers, Unit, attribute, operand, result
from foldcheck.dialects.tensor.extents import as_tensor, counted
from foldcheck.dialects.tensor.signatures import ShapedOp, Tensors, are_axes, type_of
from foldcheck.ir import Value
from foldcheck.semantics.constraints import is_integer
from foldcheck.semantics.lanes import for_each
from foldcheck.terms import Lane, Position, Shaped, any_of
from foldcheck.terms.shaped import coordinate, index, inside, positions, same, static


class Listed(ShapedOp):
    """`axes` are the dimensions of the whole tensor that each row of `indices` has a number for."""

    unique = attribute(Unit, default=False)

    def lists(self, whole: Value, indices: Value, part: Value, axes: Sequence[int]) -> bool:
        big, rows, small = type_of(whole), type_of(indices), type_of(part)
        ranks = (rows.rank - 1 + big.rank, rows.rank - 1 + big.rank - len(axes))
        if not is_integer(rows.element) or rows.shape[-1:] != (len(axes),):
            return False
        return are_axes(axes, big.rank) and small.rank in ranks and big.element is small.element

    def check_rows(self, ctx: Context, indices: Shaped, bounds: Position) -> None:
        def check_row(ctx: Context, at: Position) -> None:
            poison = [indices.at((*at, index(n))).poison for n in range(len(bounds))]
            ctx.undefined_if(any_of(poison) | ~inside(_row(indices, at), bounds))
            if self.unique:
                for_each(ctx, indices.shape[:-1], lambda ctx, other: check_pair(ctx, at, other))

        def check_pair(ctx: Context, at: Position, other: Position) -> None:
            ctx.undefined_if(~same(at, other) & same(_row(indices, at), _row(indices, other)))

        for_each(ctx, indices.shape[:-1], check_row)


def _row(indices: Shaped, at: Position) -> Position:
    length = indices.shape[-1].maximum
    return tuple([coordinate(indices.at((*at, index(n))).bits) for n in range(length)])


def _in_slice(terms: Position, axes: Sequence[int], unit: int | None) -> Position:
    """`terms`, with `unit` for each of `axes`, or without them if it is `None`."""
    if unit is None:
        return tuple([term for axis, term in enumerate(terms) if axis not in axes])
    return tuple([index(unit) if axis in axes else term for axis, term in enumerate(terms)])


class Gather(Listed, name="tensor.gather"):
    source, indices = operand(Tensors), operand(Tensors)
    out = result(Tensors)
    axes = attribute(Integers, name="gather_dims")

    def is_valid(self) -> bool:
        return self.lists(self.source, self.indices, self.out, self.axes)

    def meaning(self, ctx: Context, source: Shaped, indices: Shaped) -> Shaped:
        axes, lead = self.axes, len(indices.shape) - 1
        self.check_rows(ctx, indices, tuple([source.shape[axis] for axis in axes]))
        keeps_rank = type_of(self.out).rank == lead + len(source.shape)

        def lane(at: Position) -> Lane:
            rest = iter(_in_slice(at[lead:], axes, None) if keeps_rank else at[lead:])
            listed = dict(zip(axes, _row(indices, at[:lead]), strict=True))
            where = [listed[n] if n in listed else next(rest) for n in range(len(source.shape))]
            found: Lane = source.at(tuple(where))
            return found

        shape = indices.shape[:-1] + _in_slice(source.shape, axes, 1 if keeps_rank else None)
        return as_tensor(ctx, Shaped(shape, lane), self.out.type)


class Scatter(Listed, name="tensor.scatter"):
    """No release folds it."""

    source, dest, indices = operand(Tensors), operand(Tensors), operand(Tensors)
    out = result(Tensors)
    axes = attribute(Integers, name="scatter_dims")

    def is_valid(self) -> bool:
        is_valid = self.unique and self.out.type is self.dest.type
        return is_valid and self.lists(self.dest, self.indices, self.source, self.axes)

    def meaning(self, ctx: Context, source: Shaped, dest: Shaped, indices: Shaped) -> Shaped:
        axes, lead = self.axes, indices.shape[:-1]
        self.check_rows(ctx, indices, tuple([dest.shape[axis] for axis in axes]))
        keeps_rank = len(source.shape) == len(lead) + len(dest.shape)
        ctx.require(
            same(source.shape, lead + _in_slice(dest.shape, axes, 1 if keeps_rank else None))
        )
        rows = static(counted(ctx, lead)) or ()

        def lane(at: Position) -> Lane:
            found: Lane = dest.at(at)
            for row in positions(rows):
                ctx.spend()
                lands = same(_row(indices, row), [at[axis] for axis in axes])
                found = source.at(row + _in_slice(at, axes, 0 if keeps_rank else None)).merge(
                    lands, found
                )
            return found

        return Shaped(dest.shape, lane)
