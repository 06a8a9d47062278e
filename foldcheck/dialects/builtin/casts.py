"""Casts that stand for a conversion still to be made."""

from foldcheck.dialects import Context, Op, operands, results
from foldcheck.ir import types_of
from foldcheck.semantics.uninterpreted import as_function
from foldcheck.terms import Datum


class UnrealizedConversionCast(Op, name="builtin.unrealized_conversion_cast"):
    """A cast to the same types changes nothing, and a cast back undoes one. No more is known."""

    lanewise = False
    inputs, outs = operands(), results()

    def meaning(self, ctx: Context, inputs: list[Datum]) -> list[Datum]:
        given, wanted = types_of(self.inputs), types_of(self.outs)
        if given == wanted:
            return inputs
        origins = ctx.record.notes.setdefault(self.name, {})
        if undone := origins.get((tuple(map(id, inputs)), *wanted)):
            return list(undone[0])
        ctx.scenario.unknown_ops.setdefault(self.name, f"{self.name} may give any value")
        outs = as_function(ctx, self.operation, inputs, may_be_undefined=False)
        origins[(tuple(map(id, outs)), *given)] = (inputs, outs)
        return outs
