"""The structured ops that move lanes: `fill`, `copy`, `transpose` and `broadcast`."""

from foldcheck.dialects import Builder, Integers, attribute, spelled
from foldcheck.dialects.linalg.drawing import (
    Loops,
    anchor,
    converted,
    emit,
    filled,
    followed,
    is_number,
)
from foldcheck.dialects.linalg.structured import Maps, Structured, projection
from foldcheck.dialects.tensor.drawing import Drawing
from foldcheck.dialects.tensor.signatures import Containers, is_permutation, type_of
from foldcheck.ir import Attribute, IntArrayAttr, Operation, Value

Cast = spelled("#linalg.type_fn<{}>", "cast_signed", "cast_unsigned")
"""How a named op converts its inputs. The body shows the conversion itself."""


def drawn_cast(drawing: Drawing) -> tuple[dict[str, Attribute], bool]:
    """The attribute, if any, and whether it asks for unsigned conversions."""
    kind = drawing.draw.pick((None, None, 0, 1, 1))
    return ({} if kind is None else {"cast": Cast.options[kind]}), kind == 1


class Move(Structured):
    weight = 8

    def implied_body(self) -> str:
        return "0"


class Fill(Move, name="linalg.fill"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        output = drawing.source(Containers("tensor", "memref"), "tensor.empty", "linalg.copy")
        return followed(drawing, filled(drawing, builder.value(output.type.element), output), 0.4)


class Copy(Move, name="linalg.copy"):
    cast = attribute(Cast, default=None)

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


class Transpose(Move, name="linalg.transpose"):
    permutation = attribute(Integers)

    def fits(self) -> bool:
        is_valid = len(self.values) == 2 and is_permutation(self.permutation, len(self.shapes[0]))
        return is_valid and super().fits()

    def maps(self) -> Maps:
        rank = len(self.permutation)
        return [projection(rank, range(rank)), projection(rank, self.permutation)]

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


class Broadcast(Move, name="linalg.broadcast"):
    dimensions = attribute(Integers)

    def maps(self) -> Maps:
        rank = len(self.shapes[-1])
        kept = [axis for axis in range(rank) if axis not in self.dimensions]
        return [projection(rank, kept), projection(rank, range(rank))]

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
