"""Ops that give another view of the same buffer."""

from collections.abc import Sequence
from dataclasses import replace

from foldcheck.dialects import Context, attribute, instance_of, operand, operands, result
from foldcheck.dialects.tensor.extents import as_view, extents, mixed
from foldcheck.dialects.tensor.forms import OfContainer
from foldcheck.dialects.tensor.signatures import (
    MaybeUnrankedMemRefs,
    MemRefs,
    fills,
    is_permutation,
    type_of,
)
from foldcheck.dialects.tensor.slicing import SliceOp
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    DYNAMIC,
    I8,
    INDEX,
    AffineMap,
    AffineVariable,
    MemRefType,
    Shape,
    Value,
)
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.memory.layouts import Layout, layout_of, plus, times
from foldcheck.semantics.memory.views import (
    MemRef,
    byte_size,
    cell_shape,
    fills_its_bytes,
    row_major,
)
from foldcheck.terms import FALSE, Int, any_of
from foldcheck.terms.shaped import index, same
from foldcheck.terms.signed import sum_overflows

_PADDED = Reason(Ground.UNMODELLED, "bytes are viewed as a type whose padding MLIR does not state")


def stated_layout(value: Value) -> Layout:
    assert isinstance(value.type, MemRefType)
    return layout_of(value.type)


def sliced(layout: Layout, offsets: Shape, steps: Shape, kept: Sequence[int]) -> Layout:
    offset = layout.offset
    for start, stride in zip(offsets, layout.strides, strict=True):
        offset = plus(offset, times(start, stride))
    return Layout(tuple([times(layout.strides[axis], steps[axis]) for axis in kept]), offset)


def doubt_restating(ctx: Context, actual: MemRef, stated: MemRef) -> MemRef:
    """`stated`. A stride or an offset may have to be true, even if it leads to no element."""
    is_true = same((actual.offset, *actual.strides), (stated.offset, *stated.strides))
    if (is_false := ~is_true & ~actual.poison) is not FALSE:
        ctx.undefined_if(is_false & ctx.doubted(Reading.UNUSED_STRIDE))
    return stated


class SubView(SliceOp, name="memref.subview"):
    source = operand(MemRefs)
    offsets, sizes, strides = operands(INDEX), operands(INDEX), operands(INDEX)
    out = result(MemRefs)

    def is_valid(self) -> bool:
        old, new = type_of(self.source), type_of(self.out)
        return old.element is new.element and self.cuts(old.rank, new.shape)

    def kept(self) -> list[list[int]]:
        """Where several unit dimensions could have gone, the result's strides may tell which."""
        steps = tuple([None if n == DYNAMIC else n for n in self.static_strides])
        source, wanted = stated_layout(self.source), stated_layout(self.out).strides
        options = list(self.kept_axes(type_of(self.out).shape))
        fitting = [kept for kept in options if sliced(source, steps, steps, kept).strides == wanted]
        return fitting or options

    def meaning(self, ctx: Context, source: MemRef, *lists: list[Int]) -> MemRef:
        window = self.window(ctx, *lists)
        ctx.require(source.poison | window.lies_in(ctx, source.shape))
        whole, (first, *others) = source.window(*window), self.kept()
        view = whole.axes(first)
        # These differ only in the strides of unit dimensions, which a query of them can see.
        for number, kept in enumerate(others):
            is_open = ctx.doubted(Reading.KEPT_UNIT_DIMENSION, [index(number)])
            if (may_choose := ctx.contested(Reading.KEPT_UNIT_DIMENSION)) is not FALSE:
                is_open = may_choose & ctx.choice(1, "kept")
            view = whole.axes(kept).merge(is_open, view)
        return as_view(ctx, view, self.out.type)


class ReinterpretCast(SliceOp, name="memref.reinterpret_cast"):
    takes_any_rank = True
    source = operand(MaybeUnrankedMemRefs)
    offsets, sizes, strides = operands(INDEX), operands(INDEX), operands(INDEX)
    out = result(MemRefs)

    def is_valid(self) -> bool:
        rank = type_of(self.out).rank
        rows = zip(self.lists(), (1, rank, rank), strict=True)
        alike = self.source.type.element is self.out.type.element
        return alike and all(fills(*pair, length) for pair, length in rows)

    def meaning(
        self, ctx: Context, source: MemRef, offsets: list[Int], sizes: list[Int], strides: list[Int]
    ) -> MemRef:
        # Any offset and strides will do until an access, so poison in them only spreads.
        offset, *steps = mixed(self.static_offsets, offsets) + mixed(self.static_strides, strides)
        view = replace(
            source,
            offset=offset.bits,
            shape=extents(ctx, self.static_sizes, sizes),
            strides=tuple([step.bits for step in steps]),
        )
        view = view.roaming().poison_if(any_of([number.poison for number in (offset, *steps)]))
        return doubt_restating(ctx, view, as_view(ctx, view, self.out.type))


class Transpose(OfContainer, name="memref.transpose"):
    source = operand(MemRefs)
    out = result(MemRefs)
    permutation = attribute(instance_of(AffineMap))

    @property
    def order(self) -> list[int]:
        return [
            e.position if isinstance(e, AffineVariable) else -1 for e in self.permutation.results
        ]

    def is_valid(self) -> bool:
        old, new = type_of(self.source), type_of(self.out)
        return (old.rank, old.element) == (new.rank, new.element) and is_permutation(
            self.order, old.rank
        )

    def meaning(self, ctx: Context, source: MemRef) -> MemRef:
        return as_view(ctx, source.axes(self.order), self.out.type)


class View(OfContainer, name="memref.view"):
    source, shift, sizes = operand(MemRefs), operand(INDEX), operands(INDEX)
    out = result(MemRefs)

    def is_valid(self) -> bool:
        old, new = type_of(self.source), type_of(self.out)
        return (old.rank, old.element) == (1, I8) and new.shape.count(None) == len(self.sizes)

    def meaning(self, ctx: Context, source: MemRef, shift: Int, sizes: list[Int]) -> MemRef:
        type = type_of(self.out)
        element = type.element.with_element(ctx.scalar_type(type.element))
        if cell_shape(element) and 8 * byte_size(element.element) != ctx.width(Value(element)):
            raise Unsupported(f"LLVM packs the lanes of {element}, so their bytes have no meaning")
        if not fills_its_bytes(element.element):
            ctx.approximate(Direction.FEWER_INPUTS, _PADDED, ctx.running)
        shape, step = extents(ctx, type.shape, sizes), shift.bits.sext(64)
        view = replace(source.start, base=source.origin + step, shift=source.shift + step)
        view = replace(view, element=element, shape=shape, strides=row_major(shape))
        is_lost = source.hides_a_wrap
        if source.shift.known != 0:
            is_lost |= sum_overflows(source.shift, step)
        if is_lost is not FALSE:
            # Unlike an offset, a base that has wrapped stays in every view that is made of it.
            is_lost &= ctx.doubted(Reading.PAST_THE_ARGUMENT, [source.base, step])
            view = ctx.memory.forbid(ctx, view, is_lost)
        return view.roaming().poison_if(shift.poison)
