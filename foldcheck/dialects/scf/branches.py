"""Structured branches."""

from foldcheck.dialects import Context, Op, operand, operands, region, results
from foldcheck.ir import I1
from foldcheck.terms import FALSE, Datum, Int


class Yield(Op, name="scf.yield"):
    terminator = True
    values = operands()


class If(Op, name="scf.if"):
    lanewise = False
    condition = operand(I1)
    outs = results()
    then, otherwise = region(), region()

    def meaning(self, ctx: Context, condition: Int) -> list[Datum]:
        effects = (ctx.memory.version, ctx.events.version)
        with ctx.branch(condition.bits & ~condition.poison):
            taken = ctx.run(self.then)
        with ctx.branch(~condition.bits & ~condition.poison):
            other = ctx.run(self.otherwise)
        if condition.poison is not FALSE:
            pure = effects == (ctx.memory.version, ctx.events.version)
            ctx.undefined_if(condition.poison, or_poison="C13" if pure else None)
        return [a.merge(condition.bits, b) for a, b in zip(taken, other, strict=True)]
