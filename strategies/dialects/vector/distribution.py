"""`extract_map` and `insert_map`, which only MLIR 15 has: a vector dealt out in equal blocks."""

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.vector.distribution import Blocks
from foldcheck.dialects.vector.shapes import Dim, extents_of, vector_of
from foldcheck.ir import Operation, Type, Value
from foldcheck.strategies.dialects.vector.base import VectorOp
from foldcheck.strategies.dialects.vector.drawing import index_below, produced


class Distribution(VectorOp):
    weight = 1

    @classmethod
    def draw_block(cls, builder: Builder, whole: Value) -> tuple[Type, list[Value]]:
        extents = extents_of(whole)
        sizes = [builder.draw.divisor(n) for n in extents]
        if sizes == extents:
            raise Discard
        counts = [n // size for size, n in zip(sizes, extents, strict=True) if size != n]
        ids = [index_below(builder, count, odd=0.0) for count in counts]
        return vector_of([*map(Dim, sizes)], whole.type.element), ids


class ExtractMap(Distribution, of="vector.extract_map"):
    fed_by = "insert_map"

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        source = cls.draw_source(builder, Blocks)
        type, ids = cls.draw_block(builder, source)
        return cls.emit(builder, [source, ids], [type])


class InsertMap(Distribution, of="vector.insert_map"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        dest = cls.draw_source(builder, Blocks)
        type, ids = cls.draw_block(builder, dest)
        return cls.emit(builder, [produced(builder, type), dest, ids], [dest.type])
