"""The named ops that reduce products or windows: matrix products, convolutions and pooling."""

from foldcheck.dialects import Builder
from foldcheck.dialects.linalg.contractions import loops_of
from foldcheck.ir import Operation, Value
from foldcheck.semantics.constraints import is_float
from foldcheck.strategies.dialects.linalg.drawing import (
    Loops,
    anchor,
    converted,
    emit,
    followed,
    is_number,
)
from foldcheck.strategies.dialects.linalg.generics import drawn_axes, maps_attribute
from foldcheck.strategies.dialects.linalg.moves import drawn_cast
from foldcheck.strategies.dialects.tensor.drawing import Drawing
from foldcheck.strategies.generator import Generator

_PRODUCTS = ("matmul", "batch_matmul", "matvec", "vecmat", "dot")


class Product(Generator, of=[f"linalg.{name}" for name in _PRODUCTS]):
    weight = 1

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        count, maps = loops_of(cls.name)
        attributes, unsigned = drawn_cast(drawing) if cls.name == "linalg.matmul" else ({}, False)
        if cls.name.endswith("matmul") and builder.accepts(cls.name, "indexing_maps"):
            maps[:2] = [[*axes[:-2], *drawn_axes(drawing, axes[-2:])] for axes in maps[:2]]
            attributes |= maps_attribute(count, maps)
        place = draw.below(3)
        rank = len(maps[place])
        value = anchor(drawing, "linalg.transpose", ranks=(rank, rank), element=is_number)
        elements = [value.type.element] * 3
        if draw.chance(0.25):
            elements[(place + draw.integer(1, 2)) % 3] = builder.element(is_number)
        *inputs, output = Loops(drawing, count, value, maps[place]).operands(maps, elements, place)

        def body(lanes: list[Value]) -> list[Value]:
            type, suffix = elements[2], "f" if is_float(elements[2]) else "i"
            factors = [converted(drawing, lane, type, unsigned=unsigned) for lane in lanes[:2]]
            product = drawing.emit(f"arith.mul{suffix}", factors, type).result
            return drawing.emit(f"arith.add{suffix}", [lanes[2], product], type).results

        return followed(drawing, emit(drawing, cls.name, inputs, [output], body, attributes))
