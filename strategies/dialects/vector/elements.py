"""Ops that read or write lanes: at a position, or all as a list."""

from collections.abc import Sequence
from itertools import product
from math import prod

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.vector.base import FixedVector, FlatVector, Vector
from foldcheck.dialects.vector.elements import POISON_POSITION
from foldcheck.dialects.vector.shapes import (
    Dim,
    Dims,
    dims_of,
    extents_of,
    is_element,
    is_scalable,
    vector_of,
)
from foldcheck.ir import DYNAMIC, I32, IntArrayAttr, Operation, Type, Value, VectorType, integers_of
from foldcheck.protocol.forms import OpForm
from foldcheck.strategies.dialects.vector.base import (
    VectorOp,
    draw_factors,
    produced,
    vector_or_scalar,
)
from foldcheck.strategies.dialects.vector.moves import Transpose
from foldcheck.strategies.operands.parts import earlier, shuffled
from foldcheck.strategies.operands.values import index_below, leaf
from foldcheck.strategies.type_sets import draw_dims

_MAX_LISTED_LANES = 12


class ByList(VectorOp):
    def draw_depth(self, builder: Builder, rank: int) -> int:
        if rank < 2 or not builder.draw.chance(0.5):
            return rank - (rank == 1 and builder.draw.chance(0.05))
        return 0 if builder.draw.chance(0.05) else builder.draw.integer(1, rank - 1)

    def draw_place(
        self, builder: Builder, dims: Dims, wish: Sequence[int] = ()
    ) -> tuple[list[Value], dict[str, IntArrayAttr]]:
        """Entries repeat `wish`, or often an earlier position, where they can."""
        draw = builder.draw
        if not wish and (others := earlier(builder, Insert.name)) and draw.chance(0.4):
            wish = integers_of(draw.pick(others).attributes["static_position"]) or ()
        has_operands = builder.accepts(self.name, OpForm.DYNAMIC_POSITION) and draw.chance(0.35)
        static, dynamic = [], []
        for axis, dim in enumerate(dims):
            if has_operands and draw.chance(0.65):
                static.append(DYNAMIC)
                dynamic.append(index_below(builder, dim.extent, odd=0.3))
            elif axis < len(wish) and 0 <= wish[axis] < dim.extent:
                static.append(wish[axis])
            elif builder.accepts(self.name, OpForm.POISON_POSITION) and draw.chance(0.02):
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

    def add(
        self, builder: Builder, source: Value, depth: int, wish: Sequence[int] = ()
    ) -> Operation:
        dims = dims_of(source)
        if not dims and not builder.accepts(self.name, OpForm.RANK_ZERO):
            raise Discard
        dynamic, attributes = self.draw_place(builder, dims[:depth], wish)
        type = vector_or_scalar(dims[depth:], source.type.element)
        return self.emit(builder, [source, dynamic], [type], attributes)

    def generate(self, builder: Builder) -> Operation:
        if builder.draw.chance(0.22):
            return self._of_written(builder)
        source = self.draw_source(builder)
        return self.add(builder, source, self.draw_depth(builder, len(dims_of(source))))

    def _of_written(self, builder: Builder) -> Operation:
        """Reads near where an insert wrote, after more inserts and transposes."""
        draw = builder.draw
        rank = draw.pick((2, 3, 3, 3, 4))
        dims = draw_dims(builder, rank) if rank < 4 and draw.chance(0.4) else (Dim(2),) * rank
        depth = draw.pick([*range(1, rank + 1), 1])
        first = Insert().add(
            builder, leaf(builder, vector_of(dims, builder.element(is_element))), depth
        )
        value = first.result
        for _ in range(draw.pick((1, 1, 1, 2, 3))):
            if draw.chance(0.3):
                value = Insert().add(builder, value, draw.integer(1, rank)).result
            else:
                # Half of them keep the dimensions of the position apart from the others.
                split = depth if draw.chance(0.5) else 0
                order = draw.permutation(split) + [
                    split + n for n in draw.permutation(rank - split)
                ]
                value = Transpose().add(builder, value, order).result
        depth = draw.integer(1, rank) if draw.chance(0.3) else depth
        return self.add(
            builder, value, depth, integers_of(first.attributes["static_position"]) or ()
        )

    def make(self, builder: Builder, type: Type) -> Value:
        dims = dims_of(type)
        if isinstance(type, VectorType) and not (dims and self.can_write(builder, dims)):
            raise Discard

        def holds(value: Value) -> bool:
            whole = dims_of(value)
            fits = len(whole) > len(dims) and whole[len(whole) - len(dims) :] == dims
            return fits and value.type.element is type.element

        source = builder.existing(holds)
        source = source or leaf(builder, vector_of(draw_dims(builder, 1) + dims, type.element))
        return self.add(builder, source, len(dims_of(source)) - len(dims)).result


class Insert(ByList, of="vector.insert"):
    weight = 7
    on_constants = 0.3
    fed_by = "insert insert insert insert extract broadcast transpose from_elements"

    def generate(self, builder: Builder) -> Operation:
        draw = builder.draw
        dest = self.draw_source(builder)
        depth = self.draw_depth(builder, len(dims_of(dest)))
        places: list[Sequence[int]] = [()]
        if prod(extents_of(dest)[:depth]) <= 4 and draw.chance(0.15):
            places = [*product(*map(range, extents_of(dest)[:depth]))]
            places = shuffled(draw, places)
        for wish in places:
            op = self.add(builder, dest, depth, wish)
            dest = op.result
        return op

    def add(self, builder: Builder, dest: Value, depth: int, wish: Sequence[int] = ()) -> Operation:
        dims = dims_of(dest)
        part = produced(builder, vector_or_scalar(dims[depth:], dest.type.element), dest)
        dynamic, attributes = self.draw_place(builder, dims[:depth], wish)
        return self.emit(builder, [part, dest, dynamic], [dest.type], attributes)


class ByOperand(VectorOp):
    on_constants = 0.5

    def draw_position(self, builder: Builder, vector: Value) -> Value | None:
        if not (dims := dims_of(vector)):
            return None
        if builder.draw.chance(0.35):
            return builder.constant(I32, builder.draw.integer(0, dims[0].extent + 1))
        return index_below(builder, dims[0].extent, odd=0.3)


class ExtractElement(ByOperand, of="vector.extractelement"):
    fed_by = "insertelement splat broadcast"

    def generate(self, builder: Builder) -> Operation:
        source = self.draw_source(builder, FlatVector)
        position = self.draw_position(builder, source)
        return self.emit(builder, [source, position], [source.type.element])


class InsertElement(ByOperand, of="vector.insertelement"):
    def generate(self, builder: Builder) -> Operation:
        dest = self.draw_source(builder, FlatVector)
        part = produced(builder, dest.type.element, dest)
        return self.emit(builder, [part, dest, self.draw_position(builder, dest)], [dest.type])


class ToElements(VectorOp, of="vector.to_elements"):
    weight = 3
    fed_by = "from_elements broadcast broadcast"

    def add(self, builder: Builder, source: Value) -> Operation:
        count = prod(extents_of(source))
        if count > _MAX_LISTED_LANES:
            raise Discard
        return self.emit(builder, [source], [source.type.element] * count)

    def generate(self, builder: Builder) -> Operation:
        return self.add(builder, self.draw_source(builder, FixedVector))


class FromElements(VectorOp, of="vector.from_elements"):
    weight = 6

    def generate(self, builder: Builder) -> Operation:
        draw = builder.draw
        if not draw.chance(0.45):
            return self._of_scalars(builder, FixedVector.draw(builder))
        source = self.draw_source(builder, Vector)
        lanes = self._run_of_lanes(builder, source)
        if draw.chance(0.2):
            lanes = shuffled(draw, lanes)
        if draw.chance(0.1):
            lanes[draw.below(len(lanes))] = leaf(builder, source.type.element)
        type = vector_of(draw_factors(builder, len(lanes)), source.type.element)
        return self.emit(builder, [lanes], [type])

    def _run_of_lanes(self, builder: Builder, source: Value) -> list[Value]:
        """Lanes of `source` that follow each other: all, a row's worth, or some."""
        draw, extents = builder.draw, extents_of(source)
        every = list(product(*map(range, extents)))
        count = draw.pick([len(every), *extents[-1:] * 2, draw.integer(1, len(every))])
        if count > _MAX_LISTED_LANES // 2:
            raise Discard
        start = draw.below(len(every) // count) * count
        if draw.chance(0.25):
            start = draw.integer(0, len(every) - count)
        if not is_scalable(dims_of(source)) and builder.knows(ToElements.name) and draw.chance(0.3):
            return ToElements().add(builder, source).results[start : start + count]
        run = every[start : start + count]
        return [Extract().add(builder, source, len(extents), at).result for at in run]

    def _of_scalars(self, builder: Builder, type: Type) -> Operation:
        count = prod(extents_of(type))
        if count > _MAX_LISTED_LANES or is_scalable(dims_of(type)):
            raise Discard
        lanes = [leaf(builder, type.element)]
        repeats = builder.draw.pick((0.1, 0.1, 0.9))
        for _ in range(count - 1):
            is_old = builder.draw.chance(repeats)
            lanes.append(lanes[-1] if is_old else leaf(builder, type.element, lanes[0]))
        return self.emit(builder, [lanes], [type])

    def make(self, builder: Builder, type: Type) -> Value:
        return self._of_scalars(builder, type).result
