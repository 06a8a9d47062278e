"""Ops that read a memref's descriptor, or restate it under another type."""

from dataclasses import replace
from itertools import combinations
from typing import Any

from foldcheck.dialects import (
    Context,
    attribute,
    integer,
    operand,
    operands,
    result,
    results,
    same_type,
)
from foldcheck.dialects.memref.views import doubt_restating
from foldcheck.dialects.tensor.extents import as_index
from foldcheck.dialects.tensor.forms import CastOp, DimOp, OfContainer, RankOp
from foldcheck.dialects.tensor.signatures import MaybeUnrankedMemRefs, MemRefs, type_of
from foldcheck.ir import I32, INDEX, MemRefType, Value
from foldcheck.reasons import Reading
from foldcheck.semantics.memory.layouts import layout_of
from foldcheck.semantics.memory.overlaps import overlap
from foldcheck.semantics.memory.views import MemRef
from foldcheck.terms import FALSE, Int, any_of
from foldcheck.terms.shaped import index, position


class Dim(DimOp, name="memref.dim"):
    source, axis = operand(MaybeUnrankedMemRefs), operand(INDEX)
    out = result(INDEX)


class Rank(RankOp, name="memref.rank"):
    source = operand(MaybeUnrankedMemRefs)
    out = result(INDEX)


class Cast(CastOp, name="memref.cast"):
    source = operand(MaybeUnrankedMemRefs)
    out = result(MaybeUnrankedMemRefs)

    def meaning(self, ctx: Context, source: Any) -> Any:
        view, strides = super().meaning(ctx, source), source.strides
        if view.shape != source.shape and (open := ctx.open_shapes.behind(ctx, source.shape)):
            axes = position(range(len(view.shape)))
            strides = tuple(map(open.stride, axes)) if open.stride else view.strides
        if len(strides) == len(view.strides):
            doubt_restating(ctx, replace(source, strides=strides), view)
        return view


class MemorySpaceCast(CastOp, name="memref.memory_space_cast"):
    source = operand(MaybeUnrankedMemRefs)
    out = result(MaybeUnrankedMemRefs)

    def meaning(self, ctx: Context, source: Any) -> Any:
        ctx.memory.in_two_spaces += (source.block,)
        return super().meaning(ctx, source)


class AssumeAlignment(OfContainer, name="memref.assume_alignment"):
    """Before MLIR 21 it has no result, and a false promise is undefined."""

    T = same_type(MemRefs)
    source = operand(T)
    outs = results(T)
    alignment = attribute(integer(4, 16, 1, type=I32))

    def is_valid(self) -> bool:
        return len(self.outs) <= 1

    def meaning(self, ctx: Context, source: MemRef) -> list[MemRef]:
        is_false, at_offset = (
            ctx.memory.misaligned(ctx, view, (), self.alignment)
            for view in (source.start, source.axes(()))
        )
        if at_offset is not is_false:
            # The documentation speaks of the buffer. MLIR's lowering adds the offset.
            is_false = ctx.unsettled(Reading.ALIGNED_ADDRESS).select(at_offset, is_false)
        if not self.outs:
            ctx.undefined_if(is_false)
        promised = ctx.memory.forbid(ctx, source, is_false)
        if is_false is not FALSE:
            promised = promised.poison_if(is_false & ctx.doubted(Reading.POISON_DESCRIPTOR))
        return [promised for _ in self.outs]


class DistinctObjects(OfContainer, name="memref.distinct_objects"):
    sources = operands(MemRefs)
    outs = results(MemRefs)

    def is_valid(self) -> bool:
        return [value.type for value in self.sources] == [value.type for value in self.outs]

    def meaning(self, ctx: Context, sources: list[MemRef]) -> list[MemRef]:
        beside = ctx.memory.beside
        pairs = [(beside(ctx, a, b), beside(ctx, b, a)) for a, b in combinations(sources, 2)]
        is_false = any_of([overlap(ctx, a, b) for a, b in pairs])
        # A cast may take one view of a block onto another, and the lowering promises two blocks.
        for a, b in pairs:
            if (is_shared := a.block.eq(b.block)) is not FALSE:
                is_false |= is_shared & ctx.doubted(Reading.PRECONDITION, [a.block])
        return [ctx.memory.forbid(ctx, source, is_false) for source in sources]


class ExtractStridedMetadata(OfContainer, name="memref.extract_strided_metadata"):
    source = operand(MemRefs)
    base, numbers = result(MemRefs), results(INDEX)

    def is_valid(self) -> bool:
        return (
            len(self.numbers) == 1 + 2 * type_of(self.source).rank and not type_of(self.base).rank
        )

    def meaning(self, ctx: Context, source: MemRef) -> list[Any]:
        type = self.source.type
        assert isinstance(type, MemRefType)
        layout = layout_of(type)
        stated = (layout.offset, *type.shape, *layout.strides)
        actual = (source.offset, *source.shape, *source.strides)
        if (is_lost := source.hides_a_wrap) is not FALSE:
            is_lost &= ctx.doubted(Reading.PAST_THE_ARGUMENT, [source.base, source.offset])
        poison = source.poison | is_lost
        numbers = [
            as_index(ctx, x, poison) if n is None else as_index(ctx, index(n), FALSE)
            for x, n in zip(actual, stated, strict=True)
        ]
        return [replace(source.start, roams=True), *numbers]


def is_base(memref: Value) -> bool:
    return ExtractStridedMetadata.defining(memref) is not None


class ExtractAlignedPointer(OfContainer, name="memref.extract_aligned_pointer_as_index"):
    takes_any_rank = True
    source = operand(MaybeUnrankedMemRefs)
    out = result(INDEX)

    def meaning(self, ctx: Context, source: MemRef) -> Int:
        return as_index(ctx, ctx.memory.address_of(ctx, source), source.poison)
