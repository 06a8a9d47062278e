"""Draws the scalar bodies of ops that compute a tensor lane by lane."""

from collections.abc import Callable, Sequence

from foldcheck.ir import INDEX, FloatType, Type, Value
from foldcheck.semantics.constraints import is_integer
from foldcheck.strategies.dialects.tensor.drawing import Drawing, Extents, container

_INTEGER_OPS = ("addi", "subi", "muli", "xori", "maxsi")
_FLOAT_OPS = ("addf", "subf", "mulf")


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
        lane = drawing.emit(f"arith.{draw.pick(names)}", [lane, other], type).result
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
        return place if type is INDEX else drawing.emit("arith.index_cast", [place], type).result
    if kind >= 6:
        axes = [axis for axis in range(len(extents)) if draw.chance(0.7)]
        shape = tuple([extents[axis] for axis in axes])
        name, keyword = (("tensor.extract", "tensor"), ("memref.load", "memref"))[kind - 6]
        source = builder.argument(container(keyword, shape, type))
        return drawing.emit(name, [source, *map(coordinate, axes)], type).result
    return builder.constant(type) if kind >= 2 else builder.argument(type)
