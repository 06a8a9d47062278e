"""Generators for the `shape` dialect. Its own types have no `arith` constants."""

from foldcheck.dialects import Builder
from foldcheck.dialects.shape import constraints, shapes, sizes
from foldcheck.dialects.shape.base import Shapes, Sizes
from foldcheck.dialects.tensor.signatures import Tensors
from foldcheck.ir import (
    I1,
    INDEX,
    Block,
    DenseAttr,
    Operation,
    StringAttr,
    Type,
    Value,
    index_attr,
    tensor_type,
    types_of,
)
from foldcheck.ir.types import SHAPE, SIZE, WITNESS
from foldcheck.strategies.generator import Generator

_EXTENTS = tensor_type([None], INDEX)
_NUMBERS = (1, 2, 3, 0, 1, 5)


def _constant_shape(builder: Builder) -> Operation:
    extents = tuple(builder.draw.pick(_NUMBERS) for _ in range(builder.draw.below(4)))
    stated = tensor_type([len(extents)], INDEX)
    type = builder.draw.pick([stated, SHAPE])
    return builder.emit("shape.const_shape", (), [type], {"shape": DenseAttr(extents, stated)})


def _shape_of(builder: Builder) -> Operation:
    source = builder.value(Tensors.ranked[0])
    types = [tensor_type([getattr(source.type, "rank", None)], INDEX), SHAPE]
    return builder.emit("shape.shape_of", [source], [builder.draw.pick(types)])


def _shape(builder: Builder) -> Value:
    draw = builder.draw
    if draw.chance(0.6) and (found := builder.existing(lambda value: Shapes.accepts(value.type))):
        return found
    if draw.chance(0.3):
        return builder.argument(draw.pick([tensor_type([draw.below(3)], INDEX), _EXTENTS, SHAPE]))
    return (_shape_of if draw.chance(0.4) else _constant_shape)(builder).result


def _size(builder: Builder) -> Value:
    draw = builder.draw
    if draw.chance(0.5) and (found := builder.existing(lambda value: Sizes.accepts(value.type))):
        return found
    if draw.chance(0.3):
        return builder.argument(draw.pick([INDEX, SIZE]))
    if draw.chance(0.5):
        return builder.constant(INDEX, draw.integer(-3, 4) % (1 << INDEX.width))
    return builder.emit("shape.const_size", (), [SIZE], {"value": index_attr(draw.below(5))}).result


def _witness(builder: Builder) -> Value:
    found = (
        builder.existing(lambda value: value.type is WITNESS) if builder.draw.chance(0.4) else None
    )
    name = builder.draw.pick(["shape.cstr_broadcastable", "shape.cstr_eq"])
    return found or builder.emit(name, [_shape(builder), _shape(builder)], [WITNESS]).result


def _able_to_fail(builder: Builder, given: list[Value], own: Type, plain: Type) -> Type:
    """Only the dialect's own types can pass an error on."""
    return own if {SHAPE, SIZE} & {*types_of(given)} or builder.draw.chance(0.2) else plain


class ConstShape(Generator, of="shape.const_shape"):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        return _constant_shape(builder)


class ShapeOf(Generator, of="shape.shape_of"):
    def generate(self, builder: Builder) -> Operation:
        return _shape_of(builder)


class ByFields(
    Generator,
    of=[
        *(sizes.Binary, sizes.Rank, sizes.NumElements, sizes.GetExtent, sizes.SizeToIndex),
        *(shapes.OfShapes, shapes.Concat, shapes.SplitAt, shapes.FromExtents),
        *(constraints.Predicate, constraints.OfShapes),
    ],
):
    def generate(self, builder: Builder) -> Operation:
        given = [
            (_shape if field.constraint is Shapes else _size)(builder)
            for field in self.op.operand_fields
            for _ in range(1 if field.count == "one" else builder.draw.pick([2, 2, 3]))
        ]
        kinds = {Shapes: (SHAPE, _EXTENTS), Sizes: (SIZE, INDEX)}
        types = [
            _able_to_fail(builder, given, *kinds[wanted])
            if wanted in kinds
            else wanted.draw(builder)
            for wanted in (field.constraint for field in self.op.result_fields)
        ]
        return builder.emit(self.name, given, types)


class Dim(Generator, of="shape.dim"):
    def generate(self, builder: Builder) -> Operation:
        given = [builder.value(Tensors.ranked[0]), _size(builder)]
        return builder.emit(self.name, given, [_able_to_fail(builder, given, SIZE, INDEX)])


class FromExtentTensor(Generator, of="shape.from_extent_tensor"):
    def generate(self, builder: Builder) -> Operation:
        extents = builder.emit("shape.to_extent_tensor", [_shape(builder)], [_EXTENTS])
        return builder.emit(self.name, extents.results, [SHAPE])


class ToExtentTensor(Generator, of="shape.to_extent_tensor"):
    def generate(self, builder: Builder) -> Operation:
        return builder.emit(self.name, [_shape(builder)], [_EXTENTS])


class Pairwise(Generator, of=shapes.Pairwise):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        type = builder.draw.pick([SIZE, SHAPE])
        given = [builder.existing(lambda value: value.type is type) or builder.argument(type)]
        given.append(builder.argument(type) if builder.draw.chance(0.5) else given[0])
        return builder.emit(self.name, given, [type])


class CstrRequire(Generator, of="shape.cstr_require"):
    def generate(self, builder: Builder) -> Operation:
        return builder.emit(
            self.name, [builder.value(I1)], [WITNESS], {"msg": StringAttr("failed")}
        )


class AssumingAll(Generator, of="shape.assuming_all"):
    def generate(self, builder: Builder) -> Operation:
        given = [_witness(builder) for _ in range(builder.draw.integer(1, 3))]
        return builder.emit(self.name, given, [WITNESS])


class Assuming(Generator, of="shape.assuming"):
    def generate(self, builder: Builder) -> Operation:
        witness = _witness(builder)
        with builder.inside(Block()) as body:
            builder.grow(builder.draw.below(2))
            given = [_shape(builder) for _ in range(builder.draw.below(3))]
            builder.emit("shape.assuming_yield", given)
        return builder.emit(self.name, [witness], types_of(given), regions=[body])


class Reduce(Generator, of="shape.reduce"):
    weight = 1

    def generate(self, builder: Builder) -> Operation:
        shape, first = _shape(builder), builder.argument(SIZE)
        block = Block([Value(INDEX), Value(SIZE if shape.type is SHAPE else INDEX), Value(SIZE)])
        with builder.inside(block) as body:
            name = builder.draw.pick(["shape.add", "shape.mul"])
            builder.emit("shape.yield", builder.emit(name, block.arguments[1:], [SIZE]).results)
        return builder.emit(self.name, [shape, first], [SIZE], regions=[body])
