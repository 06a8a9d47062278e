"""`extract_map` and `insert_map`, which only MLIR 15 has: a vector dealt out in equal blocks."""

from collections.abc import Sequence

from foldcheck.dialects import Builder, Context, Discard, operand, operands, result, same_type
from foldcheck.dialects.vector.base import VectorOp
from foldcheck.dialects.vector.drawing import Vectors, index_below, produced
from foldcheck.dialects.vector.shapes import Dim, extents_of, vector_of
from foldcheck.dialects.vector.slices import overlaid, shifted
from foldcheck.ir import INDEX, Operation, Type, Value
from foldcheck.terms import Int, Shaped, Term
from foldcheck.terms.shaped import index

_Blocks = Vectors(min_rank=1, static=True)


class Distribution(VectorOp):
    """Each dimension in which the block is shorter than the whole has the number of a block."""

    weight = 1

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

    @classmethod
    def draw_block(cls, builder: Builder, whole: Value) -> tuple[Type, list[Value]]:
        extents = extents_of(whole)
        sizes = [builder.draw.divisor(n) for n in extents]
        if sizes == extents:
            raise Discard
        counts = [n // size for size, n in zip(sizes, extents, strict=True) if size != n]
        ids = [index_below(builder, count, odd=0.0) for count in counts]
        return vector_of([*map(Dim, sizes)], whole.type.element), ids


class ExtractMap(Distribution, name="vector.extract_map"):
    fed_by = "insert_map"
    source, ids = operand(_Blocks), operands(INDEX)
    out = result(_Blocks)

    def is_valid(self) -> bool:
        return self.fits(self.out, self.source, self.ids)

    def meaning(self, ctx: Context, source: Shaped, ids: list[Int]) -> Shaped:
        return shifted(source, self.offsets(ctx, self.out, self.source, ids), extents_of(self.out))

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        source = cls.draw_source(builder, _Blocks)
        type, ids = cls.draw_block(builder, source)
        return cls.emit(builder, [source, ids], [type])


class InsertMap(Distribution, name="vector.insert_map"):
    T = same_type(_Blocks)
    block, dest, ids = operand(_Blocks), operand(T), operands(INDEX)
    out = result(T)

    def is_valid(self) -> bool:
        return self.fits(self.block, self.dest, self.ids)

    def meaning(self, ctx: Context, block: Shaped, dest: Shaped, ids: list[Int]) -> Shaped:
        return overlaid(block, dest, self.offsets(ctx, self.block, self.dest, ids))

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        dest = cls.draw_source(builder, _Blocks)
        type, ids = cls.draw_block(builder, dest)
        return cls.emit(builder, [produced(builder, type), dest, ids], [dest.type])
