"""Branches and loops whose conditions and bounds are affine."""

from dataclasses import replace

from foldcheck.dialects import Builder
from foldcheck.dialects.affine.regions import Yield
from foldcheck.ir import (
    I32,
    INDEX,
    AffineBinary,
    AffineMap,
    AffineSet,
    Attribute,
    Operation,
    Value,
    dense_attr,
    index_attr,
    integer_list,
    tensor_type,
    types_of,
)
from foldcheck.strategies.dialects.affine.drawing import Expressions, counting
from foldcheck.strategies.dialects.scf import drawing
from foldcheck.strategies.generator import Generator

_ADDI = 1


class If(Generator, of="affine.if"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw, drawn = builder.draw, Expressions(builder, semi_affine=0.1)
        rows = tuple((e, draw.chance(0.25)) for e in drawn.map(draw.integer(1, 3)).results)
        outer = drawing.carried(builder)
        then = drawing.yielding(builder, Yield.name, outer)
        has_else = bool(outer) or draw.chance(0.4)
        otherwise = drawing.yielding(builder, Yield.name, outer) if has_else else []
        attributes = {"condition": AffineSet(drawn.dimensions, drawn.symbols, rows)}
        types = types_of(outer)
        return cls.emit(builder, [drawn.operands], types, attributes, [then, otherwise])


def _draw_range(builder: Builder) -> tuple[AffineMap, list[Value], AffineMap, list[Value], int]:
    """The map and the operands of each bound, and a step."""
    drawing.require_room(builder)
    draw = builder.draw
    low, high, step = drawing.constant_range(builder, INDEX.width)
    # The least integer cannot be written in a map.
    low, high = (max(bound, 1 - (1 << 63)) for bound in (low, high))
    lower, upper = AffineMap(0, 0, (low,)), AffineMap(0, 0, (high,))
    kind = draw.below(4)
    if kind < 2:
        return lower, [], upper, [], step
    drawn = Expressions(builder, semi_affine=0.1)
    free = drawn.map(draw.integer(1, 2))
    if kind == 2:
        limited = replace(free, results=(*free.results, high)) if draw.chance(0.5) else free
        return lower, [], limited, drawn.operands, step
    beyond = AffineBinary("+", free.results[0], draw.pick((1, 2, 0, 3, -1)))
    return free, drawn.operands, replace(free, results=(beyond,)), drawn.operands, step


class For(Generator, of="affine.for"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        lower_map, lower, upper_map, upper, step = _draw_range(builder)
        initial = drawing.carried(builder)
        block = drawing.block_of([INDEX, *types_of(initial)])
        with counting(builder, block.arguments[:1]):
            body = drawing.loop_body(builder, Yield.name, block, initial)
        attributes = {
            "lowerBoundMap": lower_map,
            "upperBoundMap": upper_map,
            "step": index_attr(step),
        }
        types = types_of(initial)
        return cls.emit(builder, [lower, upper, initial], types, attributes, [body])


class Parallel(Generator, of="affine.parallel"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        lower_map, lower, upper_map, upper, step = _draw_range(builder)
        block = drawing.block_of([INDEX])
        with counting(builder, block.arguments), builder.inside(block) as body:
            drawing.fill(builder)
            summed = [builder.value(drawing.FixedInteger) for _ in range(builder.draw.below(2))]
            if not summed:
                drawing.effect(builder)
            builder.emit(Yield.name, summed)
        attributes: dict[str, Attribute] = {
            "steps": integer_list([step]),
            "reductions": integer_list([_ADDI] * len(summed)),
        }
        for side, map in (("lower", lower_map), ("upper", upper_map)):
            sizes = dense_attr([len(map.results)], tensor_type([1], I32))
            attributes |= {f"{side}BoundsMap": map, f"{side}BoundsGroups": sizes}
        return cls.emit(builder, [lower + upper], types_of(summed), attributes, [body])
