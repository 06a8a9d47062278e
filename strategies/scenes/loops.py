"""Counted loops of each kind, with bounds that keep their counters inside a small buffer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from foldcheck.dialects import Builder
from foldcheck.ir import (
    I32,
    INDEX,
    AffineMap,
    AffineVariable,
    Attribute,
    IntArrayAttr,
    Value,
    index_attr,
    types_of,
)
from foldcheck.semantics.fields import SEGMENTS
from foldcheck.strategies.operands.parts import Entry, block_of

Body = Callable[[Sequence[Value], Sequence[Value]], Sequence[Value]]
"""Given the counters and the carried values, it gives those to carry on."""


class Range(NamedTuple):
    low: int
    high: Entry
    step: int


def draw_range(builder: Builder, count: int) -> Range:
    """Mostly all of `count` iterations."""
    draw = builder.draw
    if draw.chance(0.6):
        return Range(0, count, 1)
    high = builder.argument(INDEX) if draw.chance(0.35) else draw.pick((count, count, count - 1))
    return Range(draw.pick((0, 0, 1, count - 1)), high, draw.pick((1, 1, 2, 2, 3)))


def as_value(builder: Builder, entry: Entry) -> Value:
    return entry if isinstance(entry, Value) else builder.constant(INDEX, entry)


def nest(
    builder: Builder, kind: str, ranges: Sequence[Range], initial: Sequence[Value], body: Body
) -> Sequence[Value]:
    """A perfect nest. A parallel one is a single op, and carries nothing."""
    if kind == "scf.parallel":
        bounds = [
            as_value(builder, entry) for column in zip(*ranges, strict=True) for entry in column
        ]
        with builder.inside(block := block_of([INDEX] * len(ranges))) as region:
            body(block.arguments, ())
            builder.emit("scf.reduce")
        segments = {SEGMENTS: IntArrayAttr((*[len(ranges)] * 3, 0), I32)}
        return builder.emit(kind, bounds, (), segments, [region]).results
    if not ranges:
        return body((), initial)
    with builder.inside(block := block_of([INDEX, *types_of(initial)])) as region:
        counter, *carried = block.arguments
        given = nest(builder, kind, ranges[1:], carried, lambda at, old: body([counter, *at], old))
        builder.emit(kind.replace("for", "yield"), given)
    bounds, attributes = _bounds(builder, kind, ranges[0], len(initial))
    return builder.emit(kind, [*bounds, *initial], types_of(initial), attributes, [region]).results


def _bounds(
    builder: Builder, kind: str, own: Range, carried: int
) -> tuple[list[Value], dict[str, Attribute]]:
    if kind == "scf.for":
        return [as_value(builder, entry) for entry in own], {}
    symbols = [own.high] if isinstance(own.high, Value) else []
    high = own.high if isinstance(own.high, int) else AffineVariable("s", 0)
    return symbols, {
        "lowerBoundMap": AffineMap(0, 0, (own.low,)),
        "upperBoundMap": AffineMap(0, len(symbols), (high,)),
        "step": index_attr(own.step),
        SEGMENTS: IntArrayAttr((0, len(symbols), carried), I32),
    }
