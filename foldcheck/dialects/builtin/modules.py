"""A module inside a function: a graph region, whose ops never run."""

from foldcheck.dialects import Context, Op, attribute, instance_of, region
from foldcheck.ir import StringAttr
from foldcheck.ir.printer import print_operation
from foldcheck.ir.symbols import references
from foldcheck.semantics.uninterpreted import pin


class Module(Op, name="builtin.module"):
    sym_name = attribute(instance_of(StringAttr), default=None)
    sym_visibility = attribute(instance_of(StringAttr), default=None)
    body = region()

    def meaning(self, ctx: Context) -> None:
        # An op with no meaning around it, such as an executable, may run them all the same.
        if ctx.is_foreign:
            pin(ctx, self.operation, print_operation(self.operation), ())
            for op in self.operation.walk():
                ctx.record.unread_symbols.update(references(op))
