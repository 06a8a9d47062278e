"""Making tensors, and reading and writing single lanes."""

from foldcheck.dialects import Builder, Discard
from foldcheck.dialects.tensor.signatures import Tensors
from foldcheck.ir import INDEX, Block, Operation, Region, Type, Value, lane_count
from foldcheck.strategies.dialects.tensor.bodies import drawn_lane
from foldcheck.strategies.dialects.tensor.drawing import Drawing, Extents, Operands, made_by
from foldcheck.strategies.generator import Generator

_MAX_LISTED_LANES = 12


def drawn_body(drawing: Drawing, element: Type, shape: Extents) -> Region:
    block = Block([Value(INDEX) for _ in shape])
    with drawing.builder.inside(block) as body:
        lane = drawn_lane(drawing, element, (), block.arguments.__getitem__, shape)
        drawing.builder.emit("tensor.yield", [lane])
    return body


class Empty(Generator, of="tensor.empty"):
    weight = 2

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        made = drawing.blank(*drawing.new_type("tensor")).owner
        assert made
        return made


class Splat(Generator, of="tensor.splat"):
    weight = 2

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        type, shape = drawing.new_type("tensor")
        if not builder.accepts(cls.name, "dynamicSizes"):
            type = type.with_shape(shape)
        if not hasattr(type.element, "width"):
            raise Discard
        given: Operands = [builder.value(type.element), drawing.sizes_of(type.shape, shape)]
        return drawing.planned(cls.emit(builder, given, [type]), shape)


class FromElements(Generator, of="tensor.from_elements"):
    weight = 2

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        type, shape = Drawing(builder).new_type("tensor")
        type = type.with_shape(shape)
        if lane_count(type) > _MAX_LISTED_LANES:
            raise Discard
        make = builder.constant if builder.draw.chance(0.3) else builder.value
        return cls.emit(builder, [[make(type.element) for _ in range(lane_count(type))]], [type])


class Generate(Generator, of="tensor.generate"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        type, shape = drawing.new_type("tensor")
        sizes = drawing.sizes_of(type.shape, shape)
        body = drawn_body(drawing, type.element, shape)
        return drawing.planned(cls.emit(builder, [sizes], [type], regions=[body]), shape)


def _position_in(drawing: Drawing, tensor: Value) -> list[Value]:
    """Often the position that the tensor was just written at."""
    insert = made_by(tensor, "tensor.insert")
    return (
        insert.operands[2:] if insert and drawing.draw.chance(0.5) else drawing.coordinates(tensor)
    )


class Extract(Generator, of="tensor.extract"):
    weight = 6

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = drawing.source(Tensors, Insert.name, Generate.name, FromElements.name, Splat.name)
        return cls.emit(builder, [source, _position_in(drawing, source)], [source.type.element])


class Insert(Generator, of="tensor.insert"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        dest = drawing.source(Tensors, cls.name)
        given: Operands = [builder.value(dest.type.element), dest, _position_in(drawing, dest)]
        return drawing.planned(cls.emit(builder, given, [dest.type]), drawing.shape(dest))
