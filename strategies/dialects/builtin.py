"""Generators for the `builtin` dialect."""

from foldcheck.dialects import AnyInteger, AnyType, Builder
from foldcheck.dialects.builtin.modules import Module
from foldcheck.ir import Block, Operation, Value, types_of
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.parts import binary, definition


class UnrealizedConversionCast(Generator, of="builtin.unrealized_conversion_cast"):
    def generate(self, builder: Builder) -> Operation:
        inputs = [builder.value(AnyType) for _ in range(builder.draw.integer(1, 2))]
        between = [AnyType.draw(builder) for _ in range(builder.draw.integer(1, 2))]
        there = self.emit(builder, [inputs], between)
        return self.emit(builder, [there.results], types_of(inputs))


_BINARY = ("addi", "andi", "ori", "xori", "muli", "subi", "maxsi", "minui")


def make_use_def_cycle(builder: Builder, block: Block) -> None:
    """Adds ops that depend on their own results, as they may where no dominance is checked."""
    draw, type = builder.draw, AnyInteger.draw(builder)
    drawn = definition(builder.constant(type))
    constant = builder.emit(drawn.name, (), [type], drawn.attributes).result
    cycle: list[Value] = []
    for _ in range(draw.integer(1, 2)):
        cycle.append(binary(builder, draw.pick(_BINARY), constant, constant))
    for place, op in enumerate(block.operations[-len(cycle) :]):
        op.operands = [cycle[place - 1], draw.pick([constant, *cycle])]


def add_graph_region(builder: Builder) -> Operation:
    block = Block()
    with builder.inside(block) as body:
        make_use_def_cycle(builder, block)
    return Module.emit(builder, [], (), regions=[body])
