"""`extract_map` and `insert_map`, which only MLIR 15 has: a vector dealt out in equal blocks."""

from collections.abc import Sequence

from foldcheck.dialects import Context, operand, operands, result, same_type
from foldcheck.dialects.vector.base import VectorOp
from foldcheck.dialects.vector.shapes import Vectors, extents_of, run_shape
from foldcheck.dialects.vector.slices import overlaid, shifted
from foldcheck.ir import INDEX, Value
from foldcheck.terms import Int, Shaped, Term
from foldcheck.terms.shaped import index

Blocks = Vectors(min_rank=1, static=True)


class Distribution(VectorOp):
    """Each dimension in which the block is shorter than the whole has the number of a block."""

    def fits(self, block: Value, whole: Value, ids: Sequence[Value]) -> bool:
        sizes, extents = extents_of(block), extents_of(whole)
        pairs = list(zip(sizes, extents, strict=False))
        return (
            len(sizes) == len(extents)
            and all(size and extent % size == 0 for size, extent in pairs)
            and len(ids) == sum(size != extent for size, extent in pairs)
            and self.has_one_element_type(block, whole)
        )

    def offsets(self, ctx: Context, block: Value, whole: Value, ids: list[Int]) -> list[Term]:
        given, offsets = iter(ids), []
        for size, extent in zip(extents_of(block), extents_of(whole), strict=True):
            number = Int(index(0)) if size == extent else next(given).sext(64)
            ctx.require(number.bits.ult(extent // size) & ~number.poison)
            offsets.append(number.bits * size)
        return offsets


class ExtractMap(Distribution, name="vector.extract_map"):
    source, ids = operand(Blocks), operands(INDEX)
    out = result(Blocks)

    def is_valid(self) -> bool:
        return self.fits(self.out, self.source, self.ids)

    def meaning(self, ctx: Context, source: Shaped, ids: list[Int]) -> Shaped:
        offsets = self.offsets(ctx, self.out, self.source, ids)
        return shifted(source, offsets, run_shape(ctx, self.out))


class InsertMap(Distribution, name="vector.insert_map"):
    T = same_type(Blocks)
    block, dest, ids = operand(Blocks), operand(T), operands(INDEX)
    out = result(T)

    def is_valid(self) -> bool:
        return self.fits(self.block, self.dest, self.ids)

    def meaning(self, ctx: Context, block: Shaped, dest: Shaped, ids: list[Int]) -> Shaped:
        return overlaid(block, dest, self.offsets(ctx, self.block, self.dest, ids))
