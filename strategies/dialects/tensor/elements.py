"""Ops that make a tensor from lanes or from other tensors, and that read or write lanes."""

from collections.abc import Callable, Sequence

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.tensor.signatures import Containers, Tensors, type_of
from foldcheck.ir import (
    I32,
    INDEX,
    FloatType,
    IntArrayAttr,
    Operation,
    Region,
    Type,
    Value,
    dense_attr,
    integer_attr,
    lane_count,
    tensor_type,
)
from foldcheck.semantics.constraints import is_integer
from foldcheck.semantics.memory.layouts import plus
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import (
    add,
    binary,
    block_of,
    definition,
    made_by,
    split,
    static_part,
)
from foldcheck.strategies.operands.shaped import Drawing, Extents, Operands, container

_INTEGER_OPS = ("addi", "subi", "muli", "xori", "maxsi")
_FLOAT_OPS = ("addf", "subf", "mulf")
_MAX_LISTED_LANES = 12


def drawn_lane(
    drawing: Drawing,
    type: Type,
    inputs: Sequence[Value],
    coordinate: Callable[[int], Value],
    extents: Extents,
) -> Value:
    """A scalar made of the body's inputs, its position, values from outside, and memory."""
    draw = drawing.draw
    names = _FLOAT_OPS if isinstance(type, FloatType) else _INTEGER_OPS if is_integer(type) else ()
    lane = _leaf(drawing, type, inputs, coordinate, extents)
    while names and draw.chance(0.35):
        other = _leaf(drawing, type, inputs, coordinate, extents)
        lane = binary(drawing.builder, draw.pick(names), lane, other)
    return lane


def _leaf(
    drawing: Drawing,
    type: Type,
    inputs: Sequence[Value],
    coordinate: Callable[[int], Value],
    extents: Extents,
) -> Value:
    builder, draw = drawing.builder, drawing.draw
    fitting = [value for value in inputs if value.type is type]
    if fitting and not draw.chance(0.4):
        return draw.pick(fitting)
    kind = draw.below(8)
    if kind in (4, 5) and extents and is_integer(type):
        place = coordinate(draw.below(len(extents)))
        return (
            place
            if type is INDEX
            else add(drawing.builder, "arith.index_cast", [place], type).result
        )
    if kind >= 6:
        axes = [axis for axis in range(len(extents)) if draw.chance(0.7)]
        shape = tuple([extents[axis] for axis in axes])
        name, keyword = (("tensor.extract", "tensor"), ("memref.load", "memref"))[kind - 6]
        source = builder.argument(container(keyword, shape, type))
        return add(drawing.builder, name, [source, *map(coordinate, axes)], type).result
    return builder.constant(type) if kind >= 2 else builder.argument(type)


def drawn_body(drawing: Drawing, element: Type, shape: Extents) -> Region:
    block = block_of([INDEX] * len(shape))
    with drawing.builder.inside(block) as body:
        lane = drawn_lane(drawing, element, (), block.arguments.__getitem__, shape)
        drawing.builder.emit("tensor.yield", [lane])
    return body


class Empty(Generator, of="tensor.empty"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        return definition(drawing.blank(*drawing.new_type("tensor")))


class Splat(Generator, of="tensor.splat"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        type, shape = drawing.new_type("tensor")
        if not builder.accepts(self.name, "dynamicSizes"):
            type = type.with_shape(shape)
        if not hasattr(type.element, "width"):
            raise Discard
        given: Operands = [builder.value(type.element), drawing.sizes_of(type.shape, shape)]
        return drawing.planned(self.emit(builder, given, [type]), shape)


class FromElements(Generator, of="tensor.from_elements"):
    weight = 2

    def generate(self, builder: Builder) -> Operation:
        type, shape = Drawing(builder).new_type("tensor")
        type = type.with_shape(shape)
        if lane_count(type) > _MAX_LISTED_LANES:
            raise Discard
        make = builder.constant if builder.draw.chance(0.3) else builder.value
        return self.emit(builder, [[make(type.element) for _ in range(lane_count(type))]], [type])


class Generate(Generator, of="tensor.generate"):
    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        type, shape = drawing.new_type("tensor")
        sizes = drawing.sizes_of(type.shape, shape)
        body = drawn_body(drawing, type.element, shape)
        return drawing.planned(self.emit(builder, [sizes], [type], regions=[body]), shape)


def _position_in(drawing: Drawing, tensor: Value) -> list[Value]:
    """Often the position that the tensor was just written at."""
    insert = made_by(tensor, "tensor.insert")
    return (
        insert.operands[2:] if insert and drawing.draw.chance(0.5) else drawing.coordinates(tensor)
    )


class Extract(Generator, of="tensor.extract"):
    weight = 6

    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = drawing.source(Tensors, Insert.name, Generate.name, FromElements.name, Splat.name)
        return self.emit(builder, [source, _position_in(drawing, source)], [source.type.element])


class Insert(Generator, of="tensor.insert"):
    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        dest = drawing.source(Tensors, self.name)
        given: Operands = [builder.value(dest.type.element), dest, _position_in(drawing, dest)]
        return drawing.planned(self.emit(builder, given, [dest.type]), drawing.shape(dest))


class Listed(Generator):
    weight = 1


class Gather(Listed, of="tensor.gather"):
    def generate(self, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        source = drawing.source(Containers("tensor", min_rank=1))
        old = drawing.shape(source)
        axes = sorted({draw.below(len(old)) for _ in range(2)})
        rows = draw.integer(1, 2)
        type = tensor_type([rows, len(axes)], draw.pick((INDEX, I32)))
        numbers = [draw.integer(0, old[axis] - 1) for _ in range(rows) for axis in axes]
        repeats = numbers[: len(axes)] == numbers[len(axes) :]
        is_listed = draw.chance(0.5) and not repeats
        indices = (
            builder.constant(type, dense_attr(numbers, type))
            if is_listed
            else builder.argument(type)
        )
        kept = (
            [n for n in range(len(old)) if n not in axes] if draw.chance(0.5) else range(len(old))
        )
        stated = [rows, *(1 if n in axes else type_of(source).shape[n] for n in kept)]
        attributes = {"gather_dims": IntArrayAttr(tuple(axes))}
        op = self.emit(
            builder, [source, indices], [tensor_type(stated, source.type.element)], attributes
        )
        return drawing.planned(op, [rows, *(1 if n in axes else old[n] for n in kept)])


class Pad(Generator, of="tensor.pad"):
    weight = 6

    def generate(self, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        source = drawing.source(Containers("tensor", min_rank=1), self.name, "tensor.extract_slice")
        type, old = type_of(source), drawing.shape(source)
        amounts = draw.pick(((0, 0, 1, 2), (0,))), (0, 0, 1, 2)
        low, high = (drawing.entries([draw.pick(options) for _ in old]) for options in amounts)
        shape = tuple(
            [
                drawing.number(a) + n + drawing.number(b)
                for a, n, b in zip(low, old, high, strict=True)
            ]
        )
        rows = zip(static_part(low), type.shape, static_part(high), shape, strict=True)
        knows_more = draw.chance(0.25)
        stated = [n if knows_more else plus(plus(a, extent), b) for a, extent, b, n in rows]
        (static_low, lows), (static_high, highs) = split(low), split(high)
        op = self.emit(
            builder,
            [source, lows, highs],
            [tensor_type(stated, type.element)],
            {"static_low": static_low, "static_high": static_high},
            [_same_padding(drawing, source) or drawn_body(drawing, type.element, shape)],
        )
        return drawing.planned(op, shape)


def _same_padding(drawing: Drawing, source: Value) -> Region | None:
    """At times a body that yields one value, often one that an op before `source` spreads."""
    value = source
    while op := made_by(value, "tensor.extract_slice", "tensor.cast"):
        value = op.operands[0]
    if pad := made_by(value, Pad.name):
        *body, end = pad.regions[0][0].operations
        spread = None if body or end.operands[0] in pad.regions[0][0].arguments else end.operands[0]
    else:
        fill = made_by(value, "linalg.fill", "tensor.splat")
        spread = fill.operands[0] if fill else None
    if not spread or not drawing.draw.chance(0.7):
        if not drawing.draw.chance(0.4):
            return None
        spread = drawing.builder.value(source.type.element)
    block = block_of([INDEX] * type_of(source).rank)
    block.operations.append(Operation("tensor.yield", [spread]))
    return [block]


class Concat(Generator, of="tensor.concat"):
    def generate(self, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        first = drawing.source(Containers("tensor", min_rank=1), self.name)
        shape = list(drawing.shape(first))
        dim, inputs = draw.below(len(shape)), [first]
        for _ in range(draw.pick((1, 1, 0, 2))):
            extents = (*shape[:dim], 0 if draw.chance(0.1) else builder.extent(), *shape[dim + 1 :])
            inputs.insert(draw.below(len(inputs) + 1), drawing.like(first, extents))
        shape[dim] = sum(drawing.shape(value)[dim] for value in inputs)
        type = tensor_type(drawing.blurred(shape), first.type.element)
        return drawing.planned(
            self.emit(builder, [inputs], [type], {"dim": integer_attr(dim)}), shape
        )
