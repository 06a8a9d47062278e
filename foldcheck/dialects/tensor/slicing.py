"""What slices of tensors and of memrefs share: offsets, sizes and strides, and rank reduction."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from foldcheck.dialects import Context, Integers, attribute
from foldcheck.dialects.tensor.extents import extents, mixed, numbers
from foldcheck.dialects.tensor.forms import OfContainer
from foldcheck.dialects.tensor.signatures import fills
from foldcheck.ir import DYNAMIC, Shape, Value
from foldcheck.reasons import Reading
from foldcheck.terms import FALSE, Int, Position, Term, all_of, any_of
from foldcheck.terms.signed import product_overflows


class Window(NamedTuple):
    offsets: Position
    sizes: Position
    strides: Position

    def lies_in(self, ctx: Context, shape: Position) -> Term:
        """MLIR leaves open whether a window with no element must be in bounds along each axis."""
        rows = [(row, _fits(*row)) for row in zip(*self, shape, strict=True)]
        if (is_empty := any_of([size.eq(0) for size in self.sizes])) is FALSE:
            return all_of([fits for _, fits in rows])
        each = all_of([fits | size.eq(0) & at.ule(extent) for (at, size, _, extent), fits in rows])
        return is_empty.select(each | ~ctx.doubted(Reading.EMPTY_SLICE), each)


def _fits(offset: Term, size: Term, stride: Term, extent: Term) -> Term:
    cannot_wrap = size.ule(1) | stride.ule(1) | (stride + extent).ult(extent * 2)
    if size.maximum * extent.maximum >> 62 and stride.maximum > 1:
        cannot_wrap = ~product_overflows(size - 1, stride)
    return offset.ult(extent) & cannot_wrap & (offset + (size - 1) * stride).ult(extent)


class SliceOp(OfContainer):
    """Its last three operand fields are the dynamic offsets, sizes and strides."""

    static_offsets = attribute(Integers)
    static_sizes = attribute(Integers)
    static_strides = attribute(Integers)

    def lists(self) -> Iterator[tuple[tuple[int, ...], list[Value]]]:
        static = (self.static_offsets, self.static_sizes, self.static_strides)
        return zip(static, self.by_field(self.operation.operands)[-3:], strict=True)

    def cuts(self, rank: int, part: Shape) -> bool:
        """Whether it states a slice, of the shape `part`, of something of this rank."""
        return all(fills(*pair, rank) for pair in self.lists()) and any(
            True for _ in self.kept_axes(part)
        )

    def kept_axes(self, part: Shape) -> Iterator[list[int]]:
        """Each way to get the shape `part` by dropping static ones, the first ones first."""
        sizes = [None if size == DYNAMIC else size for size in self.static_sizes]
        units = [axis for axis, size in enumerate(sizes) if size == 1]
        for dropped in combinations(units, max(len(sizes) - len(part), 0)):
            kept = [axis for axis in range(len(sizes)) if axis not in dropped]
            if tuple(sizes[axis] for axis in kept) == part:
                yield kept

    def window(
        self, ctx: Context, offsets: list[Int], sizes: list[Int], strides: list[Int]
    ) -> Window:
        return Window(
            numbers(ctx, mixed(self.static_offsets, offsets)),
            extents(ctx, self.static_sizes, sizes),
            numbers(ctx, mixed(self.static_strides, strides)),
        )
