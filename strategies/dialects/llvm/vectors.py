"""Generators for the ops of `llvm` that move or combine lanes."""

from foldcheck.dialects import Builder
from foldcheck.dialects.llvm.reductions import Matrix
from foldcheck.dialects.llvm.vectors import NumberRow
from foldcheck.dialects.vector.shapes import Dim, dims_of, vector_of
from foldcheck.dialects.vector.shuffles import doubled
from foldcheck.ir import I32, Attribute, IntArrayAttr, Operation, Type, Value, integer_attr
from foldcheck.strategies.dialects.llvm.base import Verified, position, struct_of
from foldcheck.strategies.dialects.llvm.scalars import Common, taken_apart


def _with_lanes(like: Value, count: int) -> Type:
    return vector_of([dims_of(like)[0]._replace(extent=count)], like.type.element)


def _count(vector: Value) -> int:
    return dims_of(vector)[0].extent


class ExtractElement(Common, of="llvm.extractelement"):
    def generate(self, builder: Builder) -> Operation:
        row = builder.value(NumberRow)
        return self.emit(builder, [row, position(builder, _count(row))], [row.type.element])


class InsertElement(Common, of="llvm.insertelement"):
    def generate(self, builder: Builder) -> Operation:
        row = builder.value(NumberRow)
        lane = builder.value(row.type.element)
        return self.emit(builder, [row, lane, position(builder, _count(row))], [row.type])


class Shuffle(Common, of="llvm.shufflevector"):
    def generate(self, builder: Builder) -> Operation:
        draw, first = builder.draw, builder.value(NumberRow)
        places = range(1) if dims_of(first)[0].scalable else range(2 * _count(first))
        is_holed = len(places) > 1 and draw.chance(0.25)
        mask = [draw.pick([*places, *[-1] * is_holed]) for _ in range(builder.extent())]
        operands, type = [first, builder.value(first.type)], _with_lanes(first, len(mask))
        return self.emit(builder, operands, [type], {"mask": IntArrayAttr(tuple(mask), I32)})


class Slice(Verified, of=["llvm.intr.vector.extract", "llvm.intr.vector.insert"]):
    def generate(self, builder: Builder) -> Operation:
        draw, whole = builder.draw, builder.value(NumberRow)
        count = draw.divisor(_count(whole))
        part = vector_of(
            [Dim(count, dims_of(whole)[0].scalable and draw.chance(0.5))], whole.type.element
        )
        start = {"pos": integer_attr(count * draw.below(_count(whole) // count))}
        if self.name.endswith("extract"):
            return self.emit(builder, [whole], [part], start)
        return self.emit(builder, [whole, builder.value(part)], [whole.type], start)


class Interleave(Verified, of="llvm.intr.vector.interleave2"):
    def generate(self, builder: Builder) -> Operation:
        even = builder.value(NumberRow)
        return self.emit(
            builder, [even, builder.value(even.type)], [_with_lanes(even, 2 * _count(even))]
        )


class Deinterleave(Verified, of="llvm.intr.vector.deinterleave2"):
    def generate(self, builder: Builder) -> Operation:
        half = NumberRow.draw(builder)
        whole = builder.value(vector_of(doubled(dims_of(half)), half.element))
        return taken_apart(builder, self.emit(builder, [whole], [struct_of(half, half)]))


def _sizes(**sizes: int) -> dict[str, Attribute]:
    return {name: integer_attr(size, I32) for name, size in sizes.items()}


class Transpose(Verified, of="llvm.intr.matrix.transpose"):
    def generate(self, builder: Builder) -> Operation:
        rows, columns = builder.extent(), builder.extent()
        matrix = builder.value(vector_of([Dim(rows * columns)], Matrix.draw(builder).element))
        return self.emit(builder, [matrix], [matrix.type], _sizes(rows=rows, columns=columns))


class Multiply(Verified, of="llvm.intr.matrix.multiply"):
    def generate(self, builder: Builder) -> Operation:
        lhs = builder.value(Matrix)
        depth, columns = builder.draw.divisor(_count(lhs)), builder.extent()
        rows, rhs = _count(lhs) // depth, builder.value(_with_lanes(lhs, depth * columns))
        sizes = _sizes(lhs_rows=rows, lhs_columns=depth, rhs_columns=columns)
        return self.emit(builder, [lhs, rhs], [_with_lanes(lhs, rows * columns)], sizes)
