"""The structured ops that move lanes: `fill`, `copy`, `transpose` and `broadcast`."""

from foldcheck.dialects import Builder
from foldcheck.dialects.linalg.moves import Cast
from foldcheck.dialects.tensor.signatures import Containers, type_of
from foldcheck.ir import Attribute, IntArrayAttr, Operation, Value
from foldcheck.strategies.dialects.linalg.drawing import (
    Loops,
    anchor,
    converted,
    emit,
    filled,
    followed,
    is_number,
)
from foldcheck.strategies.dialects.tensor.drawing import Drawing
from foldcheck.strategies.generator import Generator


def drawn_cast(drawing: Drawing) -> tuple[dict[str, Attribute], bool]:
    """The attribute, if any, and whether it asks for unsigned conversions."""
    kind = drawing.draw.pick((None, None, 0, 1, 1))
    return ({} if kind is None else {"cast": Cast.options[kind]}), kind == 1


class Move(Generator):
    weight = 8


class Fill(Move, of="linalg.fill"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        output = drawing.source(Containers("tensor", "memref"), "tensor.empty", "linalg.copy")
        return followed(drawing, filled(drawing, builder.value(output.type.element), output), 0.4)


class Copy(Move, of="linalg.copy"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        value = anchor(drawing, cls.name)
        axes, place = range(type_of(value).rank), builder.draw.below(2)
        elements = [value.type.element] * 2
        if is_number(elements[0]) and builder.draw.chance(0.5):
            elements[1 - place] = builder.element(
                lambda type: is_number(type) and type is not elements[place]
            )
        source, target = Loops(drawing, len(axes), value, axes).operands(
            [axes] * 2, elements, place
        )
        attributes, unsigned = drawn_cast(drawing)

        def body(lanes: list[Value]) -> list[Value]:
            return [converted(drawing, lanes[0], elements[1], unsigned=unsigned)]

        return followed(drawing, emit(drawing, cls.name, [source], [target], body, attributes))


class Transpose(Move, of="linalg.transpose"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        # MLIR 22 cannot verify a transpose of rank 0: it crashes.
        value = anchor(drawing, cls.name, "linalg.broadcast", ranks=(1, None))
        rank = type_of(value).rank
        order = builder.draw.permutation(rank)
        output = Loops(drawing, rank, value, range(rank), exact=True).output(
            order, value.type.element
        )
        attributes = {"permutation": IntArrayAttr(tuple(order))}
        op = emit(drawing, cls.name, [value], [output], lambda lanes: lanes[:1], attributes)
        return followed(drawing, op)


class Broadcast(Move, of="linalg.broadcast"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        value = anchor(drawing, cls.name, "linalg.transpose", ranks=(0, 3))
        rank = type_of(value).rank
        count = min(rank + draw.pick((1, 1, 1, 2, 0)), 4)
        added = draw.permutation(count)[rank:]
        kept = [axis for axis in range(count) if axis not in added]
        output = Loops(drawing, count, value, kept, exact=True).output(
            range(count), value.type.element
        )
        attributes = {
            "dimensions": IntArrayAttr(tuple(added if draw.chance(0.2) else sorted(added)))
        }
        op = emit(drawing, cls.name, [value], [output], lambda lanes: lanes[:1], attributes)
        return followed(drawing, op)
