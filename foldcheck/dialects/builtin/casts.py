"""Casts that stand for a conversion still to be made."""

from foldcheck.dialects import Context, Op, operands, results
from foldcheck.ir import types_of
from foldcheck.semantics.uninterpreted import converted
from foldcheck.terms import Datum


class UnrealizedConversionCast(Op, name="builtin.unrealized_conversion_cast"):
    """A cast to the same types changes nothing, and a cast back undoes one. No more is known."""

    lanewise = False
    inputs, outs = operands(), results()

    def meaning(self, ctx: Context, inputs: list[Datum]) -> list[Datum]:
        given, wanted = types_of(self.inputs), types_of(self.outs)
        if given == wanted:
            return inputs
        earlier = self.inputs[0].owner if self.inputs else None
        is_undone = earlier and earlier.name == self.name and earlier.results == self.inputs
        if earlier and is_undone and types_of(earlier.operands) == wanted:
            return ctx.get(earlier.operands)
        return converted(ctx, self.operation, inputs)
