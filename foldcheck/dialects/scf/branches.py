"""Structured branches."""

from collections.abc import Sequence

from foldcheck.dialects import (
    Builder,
    Context,
    Integers,
    Op,
    Unit,
    attribute,
    operand,
    operands,
    region,
    results,
)
from foldcheck.dialects.scf import drawing
from foldcheck.errors import Unsupported
from foldcheck.ir import I1, INDEX, Block, IntArrayAttr, Operation, Value
from foldcheck.semantics.control.unrolling import or_poison, run_one_of
from foldcheck.terms import Datum, Int, any_of


class Yield(Op, name="scf.yield"):
    terminator = True
    values = operands()


class If(Op, name="scf.if"):
    lanewise = False
    weight = 8
    condition = operand(I1)
    outs = results()
    then, otherwise = region(), region()

    def meaning(self, ctx: Context, condition: Int) -> list[Datum]:
        cases = [(condition.bits, self.then), (~condition.bits, self.otherwise)]
        return run_one_of(ctx, cases, condition.poison, self.outs)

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
        return cls.emit(builder, [condition], drawing.types_of(outer), regions=[then, otherwise])


class IndexSwitch(Op, name="scf.index_switch"):
    lanewise = False
    selector = operand(INDEX)
    outs = results()
    cases = attribute(Integers)
    default = region()

    def meaning(self, ctx: Context, selector: Int) -> list[Datum]:
        regions = self.operation.regions[1:]
        if len(regions) != len(self.cases):
            raise Unsupported("scf.index_switch does not have a region for each case")
        hits = [selector.bits.eq(case) for case in self.cases]
        cases = [(~any_of(hits), self.default), *zip(hits, regions, strict=True)]
        return run_one_of(ctx, cases, selector.poison, self.outs)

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
        return cls.emit(builder, [selector], drawing.types_of(outer), attributes, regions)


class ExecuteRegion(Op, name="scf.execute_region"):
    lanewise = False
    outs = results()
    no_inline = attribute(Unit, default=False)
    body = region()

    def meaning(self, ctx: Context) -> list[Datum]:
        return or_poison(ctx, ctx.run(self.body), self.outs)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        from foldcheck.dialects.cf.drawing import add_graph

        outer = drawing.carried(builder)
        with builder.inside(Block()) as body:
            if builder.knows("cf.br") and builder.draw.chance(0.5):
                add_graph(builder)
            drawing.fill(builder)
            builder.emit(Yield.name, drawing.passed_on(builder, outer))
        return cls.emit(builder, [], drawing.types_of(outer), regions=[body])
