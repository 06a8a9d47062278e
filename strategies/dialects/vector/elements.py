"""Ops that read or write at a position."""

from collections.abc import Sequence
from itertools import product
from math import prod

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.vector.base import FlatVector
from foldcheck.dialects.vector.elements import POISON_POSITION
from foldcheck.dialects.vector.shapes import Dim, Dims, dims_of, extents_of, is_element, vector_of
from foldcheck.ir import DYNAMIC, I32, IntArrayAttr, Operation, Type, Value, VectorType, integers_of
from foldcheck.strategies.dialects.vector.base import VectorOp
from foldcheck.strategies.dialects.vector.drawing import earlier, index_below, leaf, produced
from foldcheck.strategies.dialects.vector.moves import Transpose
from foldcheck.strategies.dialects.vector.shapes import vector_or_scalar
from foldcheck.strategies.type_sets import draw_dims, since


class ByList(VectorOp):
    rank_zero_since = 22
    scalable_since = 19

    @classmethod
    def draw_depth(cls, builder: Builder, rank: int) -> int:
        if rank < 2 or not builder.draw.chance(0.5):
            return rank - (rank == 1 and builder.draw.chance(0.05))
        return 0 if builder.draw.chance(0.05) else builder.draw.integer(1, rank - 1)

    @classmethod
    def draw_place(
        cls, builder: Builder, dims: Dims, wish: Sequence[int] = ()
    ) -> tuple[list[Value], dict[str, IntArrayAttr]]:
        """Entries repeat `wish`, or often an earlier position, where they can."""
        draw = builder.draw
        if not wish and (others := earlier(builder, Insert.name)) and draw.chance(0.4):
            wish = integers_of(draw.pick(others).attributes["static_position"]) or ()
        has_operands = since(builder, 19) and draw.chance(0.35)
        static, dynamic = [], []
        for axis, dim in enumerate(dims):
            if has_operands and draw.chance(0.65):
                static.append(DYNAMIC)
                dynamic.append(index_below(builder, dim.extent, odd=0.3))
            elif axis < len(wish) and 0 <= wish[axis] < dim.extent:
                static.append(wish[axis])
            elif since(builder, 22) and draw.chance(0.02):
                static.append(POISON_POSITION)
            else:
                static.append(draw.below(dim.extent))
        return dynamic, {"static_position": IntArrayAttr(tuple(static))}


class Extract(ByList, of="vector.extract"):
    weight = 18
    on_constants = 0.1
    fed_by = (
        "insert extract from_elements from_elements create_mask constant_mask transpose shape_cast "
        "broadcast broadcast broadcast shuffle shuffle extract_strided_slice insert_strided_slice"
    )

    @classmethod
    def add(
        cls, builder: Builder, source: Value, depth: int, wish: Sequence[int] = ()
    ) -> Operation:
        dims = dims_of(source)
        if not dims and not since(builder, cls.rank_zero_since):
            raise Discard
        dynamic, attributes = cls.draw_place(builder, dims[:depth], wish)
        type = vector_or_scalar(dims[depth:], source.type.element)
        return cls.emit(builder, [source, dynamic], [type], attributes)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        if builder.draw.chance(0.22):
            return cls._of_written(builder)
        source = cls.draw_source(builder)
        return cls.add(builder, source, cls.draw_depth(builder, len(dims_of(source))))

    @classmethod
    def _of_written(cls, builder: Builder) -> Operation:
        """Reads near where an insert wrote, after more inserts and transposes."""
        draw = builder.draw
        rank = draw.pick((2, 3, 3, 3, 4))
        dims = draw_dims(builder, rank) if rank < 4 and draw.chance(0.4) else (Dim(2),) * rank
        depth = draw.pick([*range(1, rank + 1), 1])
        first = Insert.add(
            builder, leaf(builder, vector_of(dims, builder.element(is_element))), depth
        )
        value = first.result
        for _ in range(draw.pick((1, 1, 1, 2, 3))):
            if draw.chance(0.3):
                value = Insert.add(builder, value, draw.integer(1, rank)).result
            else:
                # Half of them keep the dimensions of the position apart from the others.
                split = depth if draw.chance(0.5) else 0
                order = draw.permutation(split) + [
                    split + n for n in draw.permutation(rank - split)
                ]
                value = Transpose.add(builder, value, order).result
        depth = draw.integer(1, rank) if draw.chance(0.3) else depth
        return cls.add(
            builder, value, depth, integers_of(first.attributes["static_position"]) or ()
        )

    @classmethod
    def make(cls, builder: Builder, type: Type) -> Value:
        dims = dims_of(type)
        if isinstance(type, VectorType) and not (dims and cls.can_write(builder, dims)):
            raise Discard

        def holds(value: Value) -> bool:
            whole = dims_of(value)
            fits = len(whole) > len(dims) and whole[len(whole) - len(dims) :] == dims
            return fits and value.type.element is type.element

        source = builder.existing(holds)
        source = source or leaf(builder, vector_of(draw_dims(builder, 1) + dims, type.element))
        return cls.add(builder, source, len(dims_of(source)) - len(dims)).result


class Insert(ByList, of="vector.insert"):
    weight = 7
    on_constants = 0.3
    fed_by = "insert insert insert insert extract broadcast transpose from_elements"

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw = builder.draw
        dest = cls.draw_source(builder)
        depth = cls.draw_depth(builder, len(dims_of(dest)))
        places: list[Sequence[int]] = [()]
        if prod(extents_of(dest)[:depth]) <= 4 and draw.chance(0.15):
            places = [*product(*map(range, extents_of(dest)[:depth]))]
            places = [places[n] for n in draw.permutation(len(places))]
        for wish in places:
            op = cls.add(builder, dest, depth, wish)
            dest = op.result
        return op

    @classmethod
    def add(cls, builder: Builder, dest: Value, depth: int, wish: Sequence[int] = ()) -> Operation:
        dims = dims_of(dest)
        part = produced(builder, vector_or_scalar(dims[depth:], dest.type.element), dest)
        dynamic, attributes = cls.draw_place(builder, dims[:depth], wish)
        return cls.emit(builder, [part, dest, dynamic], [dest.type], attributes)


class ByOperand(VectorOp):
    on_constants = 0.5

    @classmethod
    def draw_position(cls, builder: Builder, vector: Value) -> Value | None:
        if not (dims := dims_of(vector)):
            return None
        if builder.draw.chance(0.35):
            return builder.constant(I32, builder.draw.integer(0, dims[0].extent + 1))
        return index_below(builder, dims[0].extent, odd=0.3)


class ExtractElement(ByOperand, of="vector.extractelement"):
    fed_by = "insertelement splat broadcast"

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        source = cls.draw_source(builder, FlatVector)
        position = cls.draw_position(builder, source)
        return cls.emit(builder, [source, position], [source.type.element])


class InsertElement(ByOperand, of="vector.insertelement"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        dest = cls.draw_source(builder, FlatVector)
        part = produced(builder, dest.type.element, dest)
        return cls.emit(builder, [part, dest, cls.draw_position(builder, dest)], [dest.type])
