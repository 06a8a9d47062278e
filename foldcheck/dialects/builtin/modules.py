"""A module inside a function: a graph region, whose ops never run."""

from foldcheck.dialects import (
    AnyInteger,
    Builder,
    Context,
    Discard,
    Op,
    attribute,
    instance_of,
    region,
)
from foldcheck.dialects.scf import drawing
from foldcheck.ir import Block, Operation, StringAttr, Value

_BINARY = ("addi", "andi", "ori", "xori", "muli", "subi", "maxsi", "minui")


class Module(Op, name="builtin.module"):
    generated = False
    sym_name = attribute(instance_of(StringAttr), default=None)
    sym_visibility = attribute(instance_of(StringAttr), default=None)
    body = region()

    def meaning(self, ctx: Context) -> None:
        pass


def tie_knot(builder: Builder, block: Block) -> None:
    """Adds ops that depend on their own results, as they may where no dominance is checked."""
    draw, type = builder.draw, AnyInteger.draw(builder)
    drawn = builder.constant(type).owner
    if drawn is None:
        raise Discard
    constant = builder.emit(drawn.name, (), [type], drawn.attributes).result
    knot: list[Value] = []
    for _ in range(draw.integer(1, 2)):
        knot.append(drawing.binary(builder, draw.pick(_BINARY), constant, constant))
    for place, op in enumerate(block.operations[-len(knot) :]):
        op.operands = [knot[place - 1], draw.pick([constant, *knot])]


def add_graph_region(builder: Builder) -> Operation:
    block = Block()
    with builder.inside(block) as body:
        tie_knot(builder, block)
    return Module.emit(builder, [], (), regions=[body])
