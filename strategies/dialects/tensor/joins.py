"""Ops that make a larger tensor: `pad` and `concat`."""

from foldcheck.dialects import Builder
from foldcheck.dialects.tensor.signatures import Containers, type_of
from foldcheck.ir import INDEX, Block, Operation, Region, Value, integer_attr, tensor_type
from foldcheck.semantics.memory.layouts import plus
from foldcheck.strategies.dialects.tensor.drawing import Drawing, made_by, split, static_part
from foldcheck.strategies.dialects.tensor.elements import drawn_body
from foldcheck.strategies.generator import Generator


class Pad(Generator, of="tensor.pad"):
    weight = 6

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        source = drawing.source(Containers("tensor", min_rank=1), cls.name, "tensor.extract_slice")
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
        op = cls.emit(
            builder,
            [source, lows, highs],
            [tensor_type(stated, type.element)],
            {"static_low": static_low, "static_high": static_high},
            [_same_padding(drawing, source) or drawn_body(drawing, type.element, shape)],
        )
        return drawing.planned(op, shape)


def _same_padding(drawing: Drawing, source: Value) -> Region | None:
    """At times a body that yields a value which an op on the way to `source` already spreads."""
    value = source
    while value.owner and value.owner.name in ("tensor.extract_slice", "tensor.cast"):
        value = value.owner.operands[0]
    if pad := made_by(value, Pad.name):
        *body, end = pad.regions[0][0].operations
        spread = None if body or end.operands[0] in pad.regions[0][0].arguments else end.operands[0]
    else:
        fill = made_by(value, "linalg.fill", "tensor.splat")
        spread = fill.operands[0] if fill else None
    if not spread or not drawing.draw.chance(0.7):
        return None
    arguments = [Value(INDEX) for _ in drawing.shape(source)]
    return [Block(arguments, [Operation("tensor.yield", [spread])])]


class Concat(Generator, of="tensor.concat"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        first = drawing.source(Containers("tensor", min_rank=1), cls.name)
        shape = list(drawing.shape(first))
        dim, inputs = draw.below(len(shape)), [first]
        for _ in range(draw.pick((1, 1, 0, 2))):
            extents = (*shape[:dim], 0 if draw.chance(0.1) else builder.extent(), *shape[dim + 1 :])
            inputs.insert(draw.below(len(inputs) + 1), drawing.like(first, extents))
        shape[dim] = sum(drawing.shape(value)[dim] for value in inputs)
        type = tensor_type(drawing.blurred(shape), first.type.element)
        return drawing.planned(
            cls.emit(builder, [inputs], [type], {"dim": integer_attr(dim)}), shape
        )
