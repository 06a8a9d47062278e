"""`vector.print`."""

from foldcheck.dialects import AnyAttribute, Context, attribute, optional_operand
from foldcheck.dialects.vector.base import ScalarOrVector, VectorOp
from foldcheck.ir import OpaqueAttr
from foldcheck.terms import Datum

_NEWLINE = OpaqueAttr("#vector.punctuation<newline>")


class Print(VectorOp, name="vector.print"):
    source = optional_operand(ScalarOrVector)
    punctuation = attribute(AnyAttribute, default=_NEWLINE)
    text = attribute(AnyAttribute, name="stringLiteral", default=None)

    def meaning(self, ctx: Context, source: Datum | None) -> None:
        types = [value.type for value in self.operation.operands]
        shown = [] if source is None else [source]
        ctx.events.emit(ctx, self.name, shown, types, details=(self.punctuation, self.text))
