"""Ops that cut a block out of a vector, or put one in."""

from collections.abc import Sequence

from foldcheck.dialects import (
    Builder,
    Context,
    Integers,
    attribute,
    integer,
    operand,
    result,
    same_type,
)
from foldcheck.dialects.vector.base import RankedVector, Row, VectorOp
from foldcheck.dialects.vector.drawing import Vectors, earlier, leaf, produced
from foldcheck.dialects.vector.shapes import Dim, dims_of, either, is_element, run_shape, vector_of
from foldcheck.ir import Attribute, Operation, Value, integer_attr, integer_list, integers_of
from foldcheck.terms import Lane, Position, Shaped, Term
from foldcheck.terms.shaped import index, inside


def shifted(source: Shaped, offsets: Sequence[int | Term], shape: Sequence[int]) -> Shaped:
    def lane(at: Position) -> Lane:
        moved = [i + offset for i, offset in zip(at, offsets, strict=False)]
        found: Lane = source.at((*moved, *at[len(moved) :]))
        return found

    return Shaped(shape, lane)


def overlaid(part: Shaped, dest: Shaped, offsets: Sequence[int | Term]) -> Shaped:
    leading = len(dest.shape) - len(part.shape)
    shape = (*[index(1)] * leading, *part.shape)

    def lane(at: Position) -> Lane:
        within = tuple([i - offset for i, offset in zip(at, offsets, strict=True)])
        return either(inside(within, shape), lambda: part.at(within[leading:]), lambda: dest.at(at))

    return Shaped(dest.shape, lane)


def _holds(whole: Dim, offset: int, part: Dim) -> bool:
    """A scalable dimension can only be taken whole."""
    if whole.scalable or part.scalable:
        return whole == part and offset == 0
    return 0 <= offset <= whole.extent - part.extent


class StridedSlice(VectorOp):
    scalable_since = 19
    offsets, strides = attribute(Integers), attribute(Integers)

    @classmethod
    def draw_range(cls, builder: Builder, dim: Dim) -> tuple[int, int]:
        """An offset and a size."""
        if dim.scalable:
            return 0, dim.extent
        size = builder.draw.integer(1, dim.extent)
        if size == dim.extent > 1 and builder.draw.chance(0.5):
            size -= 1
        return builder.draw.integer(0, dim.extent - size), size

    @classmethod
    def draw_source(cls, builder: Builder, wanted: Vectors = RankedVector) -> Value:
        return super().draw_source(builder, wanted)


class ExtractStridedSlice(StridedSlice, name="vector.extract_strided_slice"):
    weight = 10
    fed_by = (
        "insert_strided_slice extract_strided_slice broadcast broadcast create_mask constant_mask"
    )
    source, out = operand(RankedVector), result(RankedVector)
    sizes = attribute(Integers)

    def is_valid(self) -> bool:
        whole, part, count = dims_of(self.source), dims_of(self.out), len(self.offsets)
        return (
            count <= len(whole) == len(part)
            and self.strides == (1,) * count
            and self.sizes == tuple(dim.extent for dim in part[:count])
            and all(map(_holds, whole, self.offsets, part))
            and whole[count:] == part[count:]
            and self.has_one_element_type()
        )

    def meaning(self, ctx: Context, source: Shaped) -> Shaped:
        return shifted(source, self.offsets, run_shape(ctx, self.out))

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw = builder.draw
        source = cls._written(builder) if draw.chance(0.4) else cls.draw_source(builder)
        dims = dims_of(source)
        count = draw.integer(1, len(dims)) if draw.chance(0.5) else len(dims)
        ranges = [cls.draw_range(builder, dim) for dim in dims[:count]]
        if (writes := earlier(builder, InsertStridedSlice.name)) and draw.chance(0.75):
            ranges = cls._near(builder, draw.pick(writes + writes[1:]), source)[:count] or ranges
        return cls.add(builder, source, ranges)

    @classmethod
    def _written(cls, builder: Builder) -> Value:
        """A vector with room for parts that overlap, after some are inserted."""
        draw = builder.draw
        rank = draw.pick((1, 1, 1, 2, 2, 3))
        dims = [Dim(draw.integer(2, 2 + 4 // rank)) for _ in range(rank)]
        value = leaf(builder, vector_of(dims, builder.element(is_element)))
        for _ in range(draw.pick((1, 2, 2, 3, 3))):
            value = InsertStridedSlice.add(builder, value).result
        return value

    @classmethod
    def add(cls, builder: Builder, source: Value, ranges: list[tuple[int, int]]) -> Operation:
        dims, count = list(dims_of(source)), len(ranges)
        dims[:count] = [
            dim._replace(extent=size) for dim, (_, size) in zip(dims, ranges, strict=False)
        ]
        attributes = {
            "offsets": integer_list(offset for offset, _ in ranges),
            "sizes": integer_list(size for _, size in ranges),
            "strides": integer_list([1] * count),
        }
        return cls.emit(builder, [source], [vector_of(dims, source.type.element)], attributes)

    @classmethod
    def _near(cls, builder: Builder, write: Operation, source: Value) -> list[tuple[int, int]]:
        """Ranges within what `write` inserted, mostly all of it."""
        if write.result.type is not source.type:
            return []
        offsets, part = integers_of(write.attributes["offsets"]) or (), dims_of(write.operands[0])
        ranges = []
        for offset, dim in zip(
            offsets, (*[Dim(1)] * (len(offsets) - len(part)), *part), strict=True
        ):
            start, size = (
                cls.draw_range(builder, dim) if builder.draw.chance(0.3) else (0, dim.extent)
            )
            ranges.append((offset + start, size))
        return ranges


class InsertStridedSlice(StridedSlice, name="vector.insert_strided_slice"):
    on_constants = 0.35
    fed_by = "insert_strided_slice broadcast"
    T = same_type(RankedVector)
    part, dest = operand(RankedVector), operand(T)
    out = result(T)

    def is_valid(self) -> bool:
        whole, part = dims_of(self.dest), dims_of(self.part)
        leading = len(whole) - len(part)
        return (
            len(part) <= len(whole) == len(self.offsets)
            and self.strides == (1,) * len(part)
            and all(0 <= n < dim.extent for n, dim in zip(self.offsets, whole, strict=True))
            and all(map(_holds, whole[leading:], self.offsets[leading:], part))
            and self.has_one_element_type()
        )

    def meaning(self, ctx: Context, part: Shaped, dest: Shaped) -> Shaped:
        return overlaid(part, dest, self.offsets)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        return cls.add(builder, cls.draw_source(builder))

    @classmethod
    def add(cls, builder: Builder, dest: Value) -> Operation:
        draw, dims = builder.draw, dims_of(dest)
        leading = draw.below(len(dims)) if draw.chance(0.3) else 0
        ranges = [cls.draw_range(builder, dim) for dim in dims[leading:]]
        offsets = [draw.below(dim.extent) for dim in dims[:leading]] + [n for n, _ in ranges]
        sizes = [dim._replace(extent=n) for dim, (_, n) in zip(dims[leading:], ranges, strict=True)]
        if not leading and draw.chance(0.15):
            # A part that was cut out of a vector of this type, here or elsewhere.
            cuts = [
                n if draw.chance(0.7) else draw.integer(0, whole.extent - size.extent)
                for n, whole, size in zip(offsets, dims, sizes, strict=True)
            ]
            other = produced(builder, dest.type) if draw.chance(0.3) else dest
            part = ExtractStridedSlice.add(
                builder, other, [*zip(cuts, [n for _, n in ranges], strict=True)]
            ).result
        else:
            part = produced(builder, vector_of(sizes, dest.type.element), dest)
        attributes = {"offsets": integer_list(offsets), "strides": integer_list([1] * len(ranges))}
        return cls.emit(builder, [part, dest], [dest.type], attributes)


class ScalableSlice(VectorOp):
    """A position counts in units of `vscale` where the part is scalable too."""

    pos = attribute(integer())

    def located(self, ctx: Context, part: Value, whole: Shaped) -> int:
        (dim,) = dims_of(part)
        start = dim._replace(extent=self.pos).at_run_time(ctx)
        ctx.require(index(start + dim.at_run_time(ctx)).ule(whole.shape[0]))
        return start

    def is_valid(self) -> bool:
        return self.pos >= 0 and self.has_one_element_type()

    @classmethod
    def draw_part(cls, builder: Builder) -> tuple[Value, Dim, dict[str, Attribute]]:
        """The whole, the dimension of a part, and its position."""
        old = builder.existing(lambda v: Row.accepts(v.type) and dims_of(v)[0].scalable)
        dims = [Dim(builder.extent(), scalable=True)]
        whole = old or produced(builder, vector_of(dims, builder.element(is_element)))
        extent = dims_of(whole)[0].extent
        size = builder.draw.integer(1, extent)
        start = builder.draw.below(extent // size) * size
        return whole, Dim(size, builder.draw.chance(0.5)), {"pos": integer_attr(start)}


class ScalableExtract(ScalableSlice, name="vector.scalable.extract"):
    weight = 1
    source, out = operand(Row), result(Row)

    def meaning(self, ctx: Context, source: Shaped) -> Shaped:
        return shifted(source, [self.located(ctx, self.out, source)], run_shape(ctx, self.out))

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        whole, dim, attributes = cls.draw_part(builder)
        return cls.emit(builder, [whole], [vector_of([dim], whole.type.element)], attributes)


class ScalableInsert(ScalableSlice, name="vector.scalable.insert"):
    weight = 1
    T = same_type(Row)
    part, dest = operand(Row), operand(T)
    out = result(T)

    def meaning(self, ctx: Context, part: Shaped, dest: Shaped) -> Shaped:
        return overlaid(part, dest, [self.located(ctx, self.part, dest)])

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        whole, dim, attributes = cls.draw_part(builder)
        part = produced(builder, vector_of([dim], whole.type.element), whole)
        return cls.emit(builder, [part, whole], [whole.type], attributes)
