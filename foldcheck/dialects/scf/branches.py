"""Structured branches."""

from foldcheck.dialects import (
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
from foldcheck.errors import Unsupported
from foldcheck.ir import I1, INDEX
from foldcheck.semantics.control.unrolling import or_poison, run_one_of
from foldcheck.terms import Datum, Int, any_of


class Yield(Op, name="scf.yield"):
    terminator = True
    values = operands()


class If(Op, name="scf.if"):
    lanewise = False
    condition = operand(I1)
    outs = results()
    then, otherwise = region(), region()

    def meaning(self, ctx: Context, condition: Int) -> list[Datum]:
        cases = [(condition.bits, self.then), (~condition.bits, self.otherwise)]
        return run_one_of(ctx, cases, condition.poison, self.outs)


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


class ExecuteRegion(Op, name="scf.execute_region"):
    lanewise = False
    outs = results()
    no_inline = attribute(Unit, default=False)
    body = region()

    def meaning(self, ctx: Context) -> list[Datum]:
        return or_poison(ctx, ctx.run(self.body), self.outs)
