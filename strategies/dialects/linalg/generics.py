"""The structured ops whose body is the user's: `generic`, `map` and `reduce`."""

from collections.abc import Sequence

from foldcheck.dialects import Builder
from foldcheck.dialects.linalg.generics import PARALLEL, REDUCTION
from foldcheck.dialects.linalg.structured import Axes, projection
from foldcheck.dialects.tensor.signatures import type_of
from foldcheck.ir import INDEX, ArrayAttr, Attribute, IntArrayAttr, Operation, Value, integer_attr
from foldcheck.strategies.dialects.linalg.drawing import Loops, anchor, emit, followed
from foldcheck.strategies.dialects.tensor.bodies import drawn_lane
from foldcheck.strategies.dialects.tensor.drawing import Drawing, Extents
from foldcheck.strategies.generator import Generator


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
        axes = [axes[n] for n in draw.permutation(len(axes))] if len(axes) > 2 else axes[::-1]
    return [axis for axis in axes if not draw.chance(drops)]


def maps_attribute(count: int, maps: Sequence[Axes]) -> dict[str, Attribute]:
    return {"indexing_maps": ArrayAttr(tuple([projection(count, axes) for axes in maps]))}


class Generic(Generator, of="linalg.generic"):
    weight = 16

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        value = anchor(drawing, cls.name)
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

        return followed(drawing, emit(drawing, cls.name, inputs, outputs, body, attributes))


class Map(Generator, of="linalg.map"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        value = anchor(drawing)
        axes, count = range(type_of(value).rank), builder.draw.pick((2, 3, 1))
        loops = Loops(drawing, len(axes), value, axes, exact=True)
        *inputs, output = loops.operands([axes] * count, [value.type.element] * count, 0)

        def body(lanes: list[Value]) -> list[Value]:
            # MLIR takes it that the body does not read the output.
            return _drawn_lanes(drawing, lanes[:-1], [output], loops.extents)

        return followed(drawing, emit(drawing, cls.name, inputs, [output], body))


class Reduce(Generator, of="linalg.reduce"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        value = anchor(drawing, "linalg.broadcast", "linalg.transpose", ranks=(1, None))
        rank = type_of(value).rank
        reduced = sorted({builder.draw.below(rank) for _ in range(builder.draw.integer(1, 2))})
        loops = Loops(drawing, rank, value, range(rank), exact=True)
        output = loops.output([n for n in range(rank) if n not in reduced], value.type.element)

        def body(lanes: list[Value]) -> list[Value]:
            return _drawn_lanes(drawing, lanes, [output], loops.extents)

        attributes = {"dimensions": IntArrayAttr(tuple(reduced))}
        return followed(drawing, emit(drawing, cls.name, [value], [output], body, attributes))
