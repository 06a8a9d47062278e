"""Loops whose trips may come in any order."""

from collections.abc import Sequence

from foldcheck.dialects import AnyInteger, Builder
from foldcheck.dialects.scf.parallel import InParallel, Reduce, ReduceReturn
from foldcheck.ir import (
    DYNAMIC,
    I32,
    INDEX,
    Block,
    IntArrayAttr,
    Operation,
    Region,
    Value,
    tensor_type,
    types_of,
)
from foldcheck.semantics import registry
from foldcheck.semantics.fields import SEGMENTS
from foldcheck.strategies.dialects.scf import drawing
from foldcheck.strategies.generator import Generator

_ORDER_FREE = ("addi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui")
_INSERT = "tensor.parallel_insert_slice"


def split(
    builder: Builder, values: Sequence[Value], may_be_static: bool = True
) -> tuple[IntArrayAttr, list[Value]]:
    """Values as static entries and operands. Some constants stay operands, for folds to find."""
    entries = []
    for value in values:
        known = getattr(value.owner and value.owner.attributes.get("value"), "value", None)
        is_static = may_be_static and builder.draw.chance(0.6)
        entries.append(known if is_static and isinstance(known, int) else DYNAMIC)
    dynamic = [value for value, entry in zip(values, entries, strict=True) if entry == DYNAMIC]
    return IntArrayAttr(tuple(entries)), dynamic


def _draw_bounds(builder: Builder) -> list[tuple[Value, ...]]:
    rows = [drawing.bounds(builder) for _ in range(builder.draw.pick((1, 1, 1, 2, 2, 1, 2, 3)))]
    return list(zip(*rows, strict=True))


class Parallel(Generator, of="scf.parallel"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        bounds = _draw_bounds(builder)
        initial = [builder.value(AnyInteger) for _ in range(builder.draw.pick((1, 0, 0, 1, 2)))]
        with builder.inside(drawing.block_of([INDEX] * len(bounds[0]))) as body:
            if not initial and builder.depth < 2 and builder.draw.chance(0.25):
                cls.generate(builder)
            else:
                drawing.fill(builder)
                if not initial:
                    drawing.effect(builder)
            values = [builder.value(value.type) for value in initial]
            builder.emit(Reduce.name, values, regions=[_combiner(builder, v) for v in values])
        return cls.emit(builder, [*bounds, initial], types_of(initial), regions=[body])


def _combiner(builder: Builder, value: Value) -> Region:
    block = drawing.block_of([value.type] * 2)
    name = builder.draw.pick(("addi", "addi", *_ORDER_FREE))
    with builder.inside(block) as combiner:
        builder.emit(ReduceReturn.name, [drawing.binary(builder, name, *block.arguments)])
    return combiner


class Forall(Generator, of="scf.forall"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw, bounds = builder.draw, _draw_bounds(builder)
        extent = draw.pick((4, 8))
        type = tensor_type([extent], AnyInteger.draw(builder))
        count = draw.below(3) if builder.knows(_INSERT) and registry.lookup(_INSERT) else 0
        shared = [builder.value(type) for _ in range(count)]
        block = drawing.block_of([INDEX] * len(bounds[0]) + [type] * count)
        with builder.inside(block) as body:
            drawing.fill(builder)
            if not shared:
                drawing.effect(builder)
            offset = draw.pick(block.arguments[: len(bounds[0])])
            if shared and not draw.chance(0.15):
                offset = drawing.binary(builder, "remui", offset, builder.constant(INDEX, extent))
            written = [v for v in block.arguments[len(bounds[0]) :] if not draw.chance(0.25)]
            inserts = [_draw_insert(builder, offset, tensor) for tensor in written]
            builder.emit(InParallel.name, regions=[[Block((), inserts)]])
        static, dynamic = zip(*[split(builder, row) for row in bounds], strict=True)
        names = ("staticLowerBound", "staticUpperBound", "staticStep")
        attributes = dict(zip(names, static, strict=True))
        return cls.emit(builder, [*dynamic, shared], [type] * count, attributes, [body])


def _draw_insert(builder: Builder, offset: Value, tensor: Value) -> Operation:
    attributes = {
        SEGMENTS: IntArrayAttr((1, 1, 1, 0, 0), I32),
        "static_offsets": IntArrayAttr((DYNAMIC,)),
        "static_sizes": IntArrayAttr((1,)),
        "static_strides": IntArrayAttr((1,)),
    }
    source = builder.value(tensor_type([1], tensor.type.element))
    return Operation(_INSERT, [source, tensor, offset], (), attributes)
