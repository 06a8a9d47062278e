"""Ops that cut a block out of a vector, or put one in."""

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.vector.base import RankedVector, Row
from foldcheck.dialects.vector.distribution import Blocks
from foldcheck.dialects.vector.shapes import (
    Dim,
    Vectors,
    dims_of,
    extents_of,
    is_element,
    vector_of,
)
from foldcheck.ir import Attribute, Operation, Type, Value, integer_attr, integer_list, integers_of
from foldcheck.strategies.dialects.vector.base import VectorOp, produced
from foldcheck.strategies.operands.parts import earlier
from foldcheck.strategies.operands.values import index_below, leaf


class StridedSlice(VectorOp):
    def draw_range(self, builder: Builder, dim: Dim) -> tuple[int, int]:
        """An offset and a size."""
        if dim.scalable:
            return 0, dim.extent
        size = builder.draw.integer(1, dim.extent)
        if size == dim.extent > 1 and builder.draw.chance(0.5):
            size -= 1
        return builder.draw.integer(0, dim.extent - size), size

    def draw_source(self, builder: Builder, wanted: Vectors = RankedVector) -> Value:
        return super().draw_source(builder, wanted)


class ExtractStridedSlice(StridedSlice, of="vector.extract_strided_slice"):
    weight = 10
    fed_by = (
        "insert_strided_slice extract_strided_slice broadcast broadcast create_mask constant_mask"
    )

    def generate(self, builder: Builder) -> Operation:
        draw = builder.draw
        source = self._written(builder) if draw.chance(0.4) else self.draw_source(builder)
        dims = dims_of(source)
        count = draw.integer(1, len(dims)) if draw.chance(0.5) else len(dims)
        ranges = [self.draw_range(builder, dim) for dim in dims[:count]]
        if (writes := earlier(builder, InsertStridedSlice.name)) and draw.chance(0.75):
            ranges = self._near(builder, draw.pick(writes + writes[1:]), source)[:count] or ranges
        return self.add(builder, source, ranges)

    def _written(self, builder: Builder) -> Value:
        """A vector with room for parts that overlap, after some are inserted."""
        draw = builder.draw
        rank = draw.pick((1, 1, 1, 2, 2, 3))
        dims = [Dim(draw.integer(2, 2 + 4 // rank)) for _ in range(rank)]
        value = leaf(builder, vector_of(dims, builder.element(is_element)))
        for _ in range(draw.pick((1, 2, 2, 3, 3))):
            value = InsertStridedSlice().add(builder, value).result
        return value

    def add(self, builder: Builder, source: Value, ranges: list[tuple[int, int]]) -> Operation:
        dims, count = list(dims_of(source)), len(ranges)
        dims[:count] = [
            dim._replace(extent=size) for dim, (_, size) in zip(dims, ranges, strict=False)
        ]
        attributes = {
            "offsets": integer_list(offset for offset, _ in ranges),
            "sizes": integer_list(size for _, size in ranges),
            "strides": integer_list([1] * count),
        }
        return self.emit(builder, [source], [vector_of(dims, source.type.element)], attributes)

    def _near(self, builder: Builder, write: Operation, source: Value) -> list[tuple[int, int]]:
        """Ranges within what `write` inserted, mostly all of it."""
        if write.result.type is not source.type:
            return []
        offsets, part = integers_of(write.attributes["offsets"]) or (), dims_of(write.operands[0])
        ranges = []
        for offset, dim in zip(
            offsets, (*[Dim(1)] * (len(offsets) - len(part)), *part), strict=True
        ):
            start, size = (
                self.draw_range(builder, dim) if builder.draw.chance(0.3) else (0, dim.extent)
            )
            ranges.append((offset + start, size))
        return ranges


class InsertStridedSlice(StridedSlice, of="vector.insert_strided_slice"):
    on_constants = 0.35
    fed_by = "insert_strided_slice broadcast"

    def generate(self, builder: Builder) -> Operation:
        return self.add(builder, self.draw_source(builder))

    def add(self, builder: Builder, dest: Value) -> Operation:
        draw, dims = builder.draw, dims_of(dest)
        leading = draw.below(len(dims)) if draw.chance(0.3) else 0
        ranges = [self.draw_range(builder, dim) for dim in dims[leading:]]
        offsets = [draw.below(dim.extent) for dim in dims[:leading]] + [n for n, _ in ranges]
        sizes = [dim._replace(extent=n) for dim, (_, n) in zip(dims[leading:], ranges, strict=True)]
        if not leading and draw.chance(0.15):
            # A part that was cut out of a vector of this type, here or elsewhere.
            cuts = [
                n if draw.chance(0.7) else draw.integer(0, whole.extent - size.extent)
                for n, whole, size in zip(offsets, dims, sizes, strict=True)
            ]
            other = produced(builder, dest.type) if draw.chance(0.3) else dest
            part = (
                ExtractStridedSlice()
                .add(builder, other, [*zip(cuts, [n for _, n in ranges], strict=True)])
                .result
            )
        else:
            part = produced(builder, vector_of(sizes, dest.type.element), dest)
        attributes = {"offsets": integer_list(offsets), "strides": integer_list([1] * len(ranges))}
        return self.emit(builder, [part, dest], [dest.type], attributes)


class ScalableSlice(VectorOp):
    def draw_part(self, builder: Builder) -> tuple[Value, Dim, dict[str, Attribute]]:
        """The whole, the dimension of a part, and its position."""
        old = builder.existing(lambda v: Row.accepts(v.type) and dims_of(v)[0].scalable)
        dims = [Dim(builder.extent(), scalable=True)]
        whole = old or produced(builder, vector_of(dims, builder.element(is_element)))
        extent = dims_of(whole)[0].extent
        size = builder.draw.integer(1, extent)
        start = builder.draw.below(extent // size) * size
        return whole, Dim(size, builder.draw.chance(0.5)), {"pos": integer_attr(start)}


class ScalableExtract(ScalableSlice, of="vector.scalable.extract"):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        whole, dim, attributes = self.draw_part(builder)
        return self.emit(builder, [whole], [vector_of([dim], whole.type.element)], attributes)


class ScalableInsert(ScalableSlice, of="vector.scalable.insert"):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        whole, dim, attributes = self.draw_part(builder)
        part = produced(builder, vector_of([dim], whole.type.element), whole)
        return self.emit(builder, [part, whole], [whole.type], attributes)


class Distribution(VectorOp):
    weight = 1

    def draw_block(self, builder: Builder, whole: Value) -> tuple[Type, list[Value]]:
        extents = extents_of(whole)
        sizes = [builder.draw.divisor(n) for n in extents]
        if sizes == extents:
            raise Discard
        counts = [n // size for size, n in zip(sizes, extents, strict=True) if size != n]
        ids = [index_below(builder, count, odd=0.0) for count in counts]
        return vector_of([*map(Dim, sizes)], whole.type.element), ids


class ExtractMap(Distribution, of="vector.extract_map"):
    fed_by = "insert_map"

    def generate(self, builder: Builder) -> Operation:
        source = self.draw_source(builder, Blocks)
        type, ids = self.draw_block(builder, source)
        return self.emit(builder, [source, ids], [type])


class InsertMap(Distribution, of="vector.insert_map"):
    def generate(self, builder: Builder) -> Operation:
        dest = self.draw_source(builder, Blocks)
        type, ids = self.draw_block(builder, dest)
        return self.emit(builder, [produced(builder, type), dest, ids], [dest.type])
