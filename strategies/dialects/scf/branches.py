"""Structured branches."""

from collections.abc import Sequence

from foldcheck.dialects import Builder
from foldcheck.dialects.scf.branches import Yield
from foldcheck.ir import INDEX, Block, IntArrayAttr, Operation, Value, types_of
from foldcheck.strategies.dialects.cf.drawing import add_graph
from foldcheck.strategies.dialects.scf import drawing
from foldcheck.strategies.generator import Generator


class If(Generator, of="scf.if"):
    weight = 8

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        return cls.branch_on(builder, drawing.condition(builder), drawing.carried(builder))

    @classmethod
    def branch_on(cls, builder: Builder, condition: Value, outer: Sequence[Value]) -> Operation:
        """Its results have the types of `outer`, which its branches often yield."""
        if builder.depth < 2 and builder.draw.chance(0.15):
            inner_condition = drawing.condition(builder)
            with builder.inside(Block()) as then:
                builder.emit(Yield.name, cls.branch_on(builder, inner_condition, outer).results)
        else:
            then = drawing.yielding(builder, Yield.name, outer)
        if builder.draw.chance(0.4):
            plain = [builder.argument(v.type) if builder.draw.chance(0.4) else v for v in outer]
            with builder.inside(Block()) as otherwise:
                builder.emit(Yield.name, plain)
        elif outer or builder.draw.chance(0.4):
            otherwise = drawing.yielding(builder, Yield.name, outer)
        else:
            otherwise = []
        return cls.emit(builder, [condition], types_of(outer), regions=[then, otherwise])


class IndexSwitch(Generator, of="scf.index_switch"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        draw = builder.draw
        numbers = (0, 1, 2, -1, 5, 1 << 32, -1 << 63)
        cases = tuple(dict.fromkeys(draw.pick(numbers) for _ in range(draw.below(3))))
        is_constant = draw.chance(0.4)
        selector = (
            builder.constant(INDEX, draw.pick(numbers) % (1 << 64))
            if is_constant
            else drawing.defined(builder, INDEX)
        )
        outer = drawing.carried(builder)
        regions = [drawing.yielding(builder, Yield.name, outer) for _ in (None, *cases)]
        attributes = {"cases": IntArrayAttr(cases)}
        return cls.emit(builder, [selector], types_of(outer), attributes, regions)


class ExecuteRegion(Generator, of="scf.execute_region"):
    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        outer = drawing.carried(builder)
        with builder.inside(Block()) as body:
            if builder.knows("cf.br") and builder.draw.chance(0.5):
                add_graph(builder)
            drawing.fill(builder)
            builder.emit(Yield.name, drawing.passed_on(builder, outer))
        return cls.emit(builder, [], types_of(outer), regions=[body])
