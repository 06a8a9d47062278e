"""The ops whose body is the user's, and those that only move lanes."""

from collections.abc import Sequence

from foldcheck.dialects import Builder
from foldcheck.dialects.linalg.generics import PARALLEL, REDUCTION
from foldcheck.dialects.linalg.moves import Cast
from foldcheck.dialects.linalg.structured import Axes, projection
from foldcheck.dialects.tensor.signatures import Containers, type_of
from foldcheck.ir import INDEX, ArrayAttr, Attribute, IntArrayAttr, Operation, Value, integer_attr
from foldcheck.strategies.dialects.linalg.nests import (
    Loops,
    anchor,
    converted,
    emit,
    filled,
    followed,
    is_number,
)
from foldcheck.strategies.dialects.tensor.elements import drawn_lane
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import shuffled
from foldcheck.strategies.operands.shaped import Drawing, Extents


def _drawn_lanes(
    drawing: Drawing, usable: Sequence[Value], outputs: Sequence[Value], extents: Extents
) -> list[Value]:
    def coordinate(axis: int) -> Value:
        return drawing.builder.emit("linalg.index", (), [INDEX], {"dim": integer_attr(axis)}).result

    return [drawn_lane(drawing, out.type.element, usable, coordinate, extents) for out in outputs]


def drawn_axes(drawing: Drawing, axes: Axes, *, turns: float = 0.3, drops: float = 0) -> Axes:
    """The same loops. `turns` is the chance of another order, `drops` that of each to go."""
    draw = drawing.draw
    if draw.chance(turns):
        axes = shuffled(draw, axes) if len(axes) > 2 else axes[::-1]
    return [axis for axis in axes if not draw.chance(drops)]


def maps_attribute(count: int, maps: Sequence[Axes]) -> dict[str, Attribute]:
    return {"indexing_maps": ArrayAttr(tuple([projection(count, axes) for axes in maps]))}


class Generic(Generator, of="linalg.generic"):
    weight = 16

    def generate(self, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        value = anchor(drawing, self.name)
        rank, element = type_of(value).rank, value.type.element
        count = rank + draw.chance(0.1)
        reduced = [axis for axis in range(rank) if draw.chance(0.12)]
        parallel = [axis for axis in range(count) if axis not in reduced]
        is_plain = not draw.chance(0.5)
        own = list(range(rank)) if is_plain else drawn_axes(drawing, range(rank))
        loops = Loops(drawing, count, value, own)
        ins, outs = [own], []
        for _ in range(draw.pick((0, 0, 0, 1, 1, 2))):
            ins.append(own if is_plain else drawn_axes(drawing, range(count), drops=0.2))
        for _ in range(draw.pick((1, 1, 1, 2))):
            outs.append(parallel if is_plain else drawn_axes(drawing, parallel))
        inputs = [value, *(loops.input(axes, element) for axes in ins[1:])]
        outputs = [loops.output(axes, element) for axes in outs]
        if count == rank and not reduced and draw.chance(0.15):
            inputs, ins, outputs[0], outs[0] = inputs[1:], ins[1:], value, own
        kinds = tuple([REDUCTION if axis in reduced else PARALLEL for axis in range(count)])
        attributes = maps_attribute(count, ins + outs) | {"iterator_types": ArrayAttr(kinds)}

        def body(lanes: list[Value]) -> list[Value]:
            return _drawn_lanes(drawing, lanes, outputs, loops.extents)

        return followed(drawing, emit(drawing, self.name, inputs, outputs, body, attributes))


class Map(Generator, of="linalg.map"):
    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        value = anchor(drawing)
        axes, count = range(type_of(value).rank), builder.draw.pick((2, 3, 1))
        loops = Loops(drawing, len(axes), value, axes, exact=True)
        *inputs, output = loops.operands([axes] * count, [value.type.element] * count, 0)

        def body(lanes: list[Value]) -> list[Value]:
            # MLIR takes it that the body does not read the output.
            return _drawn_lanes(drawing, lanes[:-1], [output], loops.extents)

        return followed(drawing, emit(drawing, self.name, inputs, [output], body))


class Reduce(Generator, of="linalg.reduce"):
    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        value = anchor(drawing, "linalg.broadcast", "linalg.transpose", ranks=(1, None))
        rank = type_of(value).rank
        reduced = sorted({builder.draw.below(rank) for _ in range(builder.draw.integer(1, 2))})
        loops = Loops(drawing, rank, value, range(rank), exact=True)
        output = loops.output([n for n in range(rank) if n not in reduced], value.type.element)

        def body(lanes: list[Value]) -> list[Value]:
            return _drawn_lanes(drawing, lanes, [output], loops.extents)

        attributes = {"dimensions": IntArrayAttr(tuple(reduced))}
        return followed(drawing, emit(drawing, self.name, [value], [output], body, attributes))


def drawn_cast(drawing: Drawing) -> tuple[dict[str, Attribute], bool]:
    """The attribute, if any, and whether it asks for unsigned conversions."""
    kind = drawing.draw.pick((None, None, 0, 1, 1))
    return ({} if kind is None else {"cast": Cast.options[kind]}), kind == 1


class Move(Generator):
    weight = 8


class Fill(Move, of="linalg.fill"):
    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        output = drawing.source(Containers("tensor", "memref"), "tensor.empty", "linalg.copy")
        return followed(drawing, filled(drawing, builder.value(output.type.element), output), 0.4)


class Copy(Move, of="linalg.copy"):
    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        value = anchor(drawing, self.name)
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

        return followed(drawing, emit(drawing, self.name, [source], [target], body, attributes))


class Transpose(Move, of="linalg.transpose"):
    def generate(self, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        # MLIR 22 cannot verify a transpose of rank 0: it crashes.
        value = anchor(drawing, self.name, "linalg.broadcast", ranks=(1, None))
        rank = type_of(value).rank
        order = builder.draw.permutation(rank)
        output = Loops(drawing, rank, value, range(rank), exact=True).output(
            order, value.type.element
        )
        attributes = {"permutation": IntArrayAttr(tuple(order))}
        op = emit(drawing, self.name, [value], [output], lambda lanes: lanes[:1], attributes)
        return followed(drawing, op)


class Broadcast(Move, of="linalg.broadcast"):
    def generate(self, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        value = anchor(drawing, self.name, "linalg.transpose", ranks=(0, 3))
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
        op = emit(drawing, self.name, [value], [output], lambda lanes: lanes[:1], attributes)
        return followed(drawing, op)
