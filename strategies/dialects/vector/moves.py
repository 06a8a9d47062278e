"""Ops that give the lanes of one or two vectors another shape or order."""

from math import gcd

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.vector.base import FixedVector, RankedVector, ScalarOrVector, Vector
from foldcheck.dialects.vector.elements import POISON_POSITION
from foldcheck.dialects.vector.moves import lane_count
from foldcheck.dialects.vector.shapes import (
    UNIT,
    Dim,
    Dims,
    Vectors,
    dims_of,
    extents_of,
    is_element,
    is_scalable,
    vector_of,
)
from foldcheck.dialects.vector.shuffles import doubled
from foldcheck.ir import IntArrayAttr, Operation, Type, Value, VectorType
from foldcheck.protocol.forms import OpForm
from foldcheck.semantics.constraints import width_of
from foldcheck.strategies.dialects.vector.base import (
    VectorOp,
    draw_factors,
    produced,
    vector_or_scalar,
)
from foldcheck.strategies.operands.parts import shuffled
from foldcheck.strategies.operands.values import leaf
from foldcheck.strategies.type_sets import draw_dims

_MAX_RANK = 4
_MAX_PIECES = 16
_Matrix = Vectors(min_rank=2)
_RESHAPES = "broadcast broadcast transpose shape_cast create_mask constant_mask from_elements"
_MAX_EXTENT = 8
_Point = Vectors(max_rank=0)


class Broadcast(VectorOp, of="vector.broadcast"):
    fed_by = "broadcast shape_cast shape_cast transpose extract"

    def generate(self, builder: Builder) -> Operation:
        draw = builder.draw
        self.feed(builder)
        source = builder.existing(lambda value: bool(value.owner) and self._takes(value.type))
        if source is None or draw.chance(0.1):
            return self._add(builder, Vector.draw(builder), is_fresh=True)
        dims = dims_of(source)
        added = min(draw.pick((1, 1, 1, 0, 0, 2)), _MAX_RANK - len(dims))
        scalable = not dims or builder.accepts(self.name, OpForm.INNER_SCALABLE)
        drawn = draw_dims(builder, added + len(dims), scalable)
        kept = [
            new if old == UNIT and draw.chance(0.6) else old
            for old, new in zip(dims, drawn[added:], strict=True)
        ]
        return self.emit(
            builder, [source], [vector_of([*drawn[:added], *kept], source.type.element)]
        )

    def _takes(self, type: Type) -> bool:
        return ScalarOrVector.accepts(type) and len(dims_of(type)) <= _MAX_RANK

    def _add(self, builder: Builder, type: Type, is_fresh: bool) -> Operation:
        draw, dims = builder.draw, dims_of(type)
        kept = dims[len(dims) - draw.pick([*range(len(dims) + 1), len(dims)]) :]
        kept = tuple(UNIT if draw.chance(0.4) and not dim.scalable else dim for dim in kept)
        source = (vector_of if draw.chance(0.2) else vector_or_scalar)(kept, type.element)
        return self.emit(builder, [(leaf if is_fresh else produced)(builder, source)], [type])

    def make(self, builder: Builder, type: Type) -> Value:
        return self._add(builder, type, is_fresh=False).result


class Splat(VectorOp, of="vector.splat"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        type = Vector.draw(builder)
        return self.emit(builder, [produced(builder, type.element)], [type])


class Transpose(VectorOp, of="vector.transpose"):
    weight = 5
    fed_by = f"transpose insert insert {_RESHAPES}"

    def add(self, builder: Builder, source: Value, order: list[int]) -> Operation:
        type = vector_of([dims_of(source)[axis] for axis in order], source.type.element)
        return self.emit(builder, [source], [type], {"permutation": IntArrayAttr(tuple(order))})

    def generate(self, builder: Builder) -> Operation:
        source = self.draw_source(builder, Vector if builder.draw.chance(0.1) else _Matrix)
        order = builder.draw.permutation(len(dims_of(source)))
        is_kept = order != sorted(order) or not builder.draw.chance(0.8)
        return self.add(builder, source, order if is_kept else order[::-1])

    def make(self, builder: Builder, type: Type) -> Value:
        dims = dims_of(type)
        if not self.can_write(builder, dims):
            raise Discard
        order = builder.draw.permutation(len(dims))
        source = vector_of([dims[order.index(axis)] for axis in range(len(dims))], type.element)
        return self.add(builder, produced(builder, source), order).result


class ShapeCast(VectorOp, of="vector.shape_cast"):
    weight = 7
    fed_by = _RESHAPES

    def _reshaped(self, builder: Builder, type: Type) -> VectorType:
        draw, dims = builder.draw, dims_of(type)
        kind, any_shape = draw.below(8), builder.accepts(self.name, OpForm.ANY_SHAPE)
        if kind >= 6 and any_shape and not is_scalable(dims):
            new = list(draw_factors(builder, lane_count(dims)[0]))
        elif kind >= 6 and any_shape:
            new = shuffled(draw, dims)
        elif kind >= 3 and len(dims) < _MAX_RANK:
            new = _split(builder, dims)
        elif kind == 2:
            new = [dim for dim in dims if dim != UNIT or draw.chance(0.2)]
        else:
            new = _merged(builder, dims)
        if kind >= 2 and any_shape and len(new) < _MAX_RANK and draw.chance(0.25):
            new.insert(draw.integer(0, len(new)), UNIT)
        if not self.can_write(builder, tuple(new)):
            raise Discard
        return vector_of(new, type.element)

    def generate(self, builder: Builder) -> Operation:
        source = self.draw_source(builder)
        return self.emit(builder, [source], [self._reshaped(builder, source.type)])

    def make(self, builder: Builder, type: Type) -> Value:
        if not self.can_write(builder, dims_of(type)):
            raise Discard
        return self.emit(builder, [produced(builder, self._reshaped(builder, type))], [type]).result


def _split(builder: Builder, dims: Dims) -> list[Dim]:
    if not dims:
        return [UNIT] * builder.draw.integer(1, 2)
    axis = builder.draw.below(len(dims))
    extent, scalable = dims[axis]
    outer = builder.draw.divisor(extent)
    return [*dims[:axis], Dim(outer), Dim(extent // outer, scalable), *dims[axis + 1 :]]


def _merged(builder: Builder, dims: Dims) -> list[Dim]:
    merged = list(dims[:1])
    for dim in dims[1:]:
        if (dim.scalable and merged[-1].scalable) or builder.draw.chance(0.3):
            merged.append(dim)
        else:
            merged[-1] = Dim(merged[-1].extent * dim.extent, merged[-1].scalable or dim.scalable)
    return merged


class BitCast(VectorOp, of="vector.bitcast"):
    on_constants = 0.35
    fed_by = "bitcast bitcast bitcast broadcast"

    def generate(self, builder: Builder) -> Operation:
        source = self.draw_source(builder)
        dims, old = dims_of(source), width_of(source.type.element)
        bits = old * (extents_of(source)[-1] if dims else 1)

        def fits(type: Type) -> bool:
            new = width_of(type)
            is_near = new > 0 and max(old, new) // gcd(old, new) <= _MAX_PIECES
            return is_element(type) and is_near and (bits % new == 0 if dims else bits == new)

        shunned = None if builder.draw.chance(0.1) else source.type.element
        element = builder.element(lambda type: fits(type) and type is not shunned)
        last = [dim._replace(extent=bits // width_of(element)) for dim in dims[-1:]]
        return self.emit(builder, [source], [vector_of([*dims[:-1], *last], element)])


class Shuffle(VectorOp, of="vector.shuffle"):
    fed_by = "broadcast shuffle from_elements"
    on_constants = 0.25

    def generate(self, builder: Builder) -> Operation:
        draw = builder.draw
        is_point = builder.accepts(self.name, OpForm.RANK_ZERO) and draw.chance(0.15)
        first = self.draw_source(builder, _Point if is_point else FixedVector)
        dims, element = dims_of(first), first.type.element
        other = (Dim(builder.extent()), *dims[1:]) if dims and draw.chance(0.4) else dims
        second = produced(builder, vector_of(other, element), first)
        if draw.chance(0.3):
            first, second = second, first
        mask = self._draw_mask(builder, *[(extents_of(v) or [1])[0] for v in (first, second)])
        type = vector_of((Dim(len(mask)), *dims[1:]), element)
        return self.emit(builder, [first, second], [type], {"mask": IntArrayAttr(tuple(mask))})

    def _draw_mask(self, builder: Builder, left: int, right: int) -> list[int]:
        """Any rows, or a regular pattern of them, at times with one entry changed."""
        draw, count = builder.draw, left + right
        if not draw.chance(0.5):
            mask = [draw.below(count) for _ in range(builder.extent())]
        else:
            alternating = [n + side * left for n in range(min(left, right)) for side in (0, 1)]
            runs = [range(left), range(left, count), range(count), range(draw.below(count), count)]
            mask = list(draw.pick([*runs, alternating]))[:_MAX_EXTENT]
        if draw.chance(0.3):
            is_poison = builder.accepts(self.name, OpForm.POISON_POSITION) and draw.chance(0.6)
            mask[draw.below(len(mask))] = POISON_POSITION if is_poison else draw.below(count)
        return mask


class Interleave(VectorOp, of="vector.interleave"):
    weight = 2
    fed_by = "deinterleave broadcast"

    def generate(self, builder: Builder) -> Operation:
        last = self.draw_source(builder)
        dims = doubled(dims_of(last))
        if dims[-1].extent > _MAX_EXTENT:
            raise Discard
        pair = [produced(builder, last.type, last), last]
        return self.emit(
            builder,
            pair[::-1] if builder.draw.chance(0.3) else pair,
            [vector_of(dims, last.type.element)],
        )


class Deinterleave(VectorOp, of="vector.deinterleave"):
    weight = 1
    fed_by = "interleave"

    def generate(self, builder: Builder) -> Operation:
        source = self.draw_source(builder, RankedVector)
        *outer, last = dims_of(source)
        if last.extent % 2:
            raise Discard
        type = vector_of([*outer, last._replace(extent=last.extent // 2)], source.type.element)
        return self.emit(builder, [source], [type, type])
