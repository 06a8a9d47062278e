"""A module inside a function: a graph region, whose ops never run."""

from foldcheck.dialects import Context, Op, attribute, instance_of, region
from foldcheck.ir import StringAttr
from foldcheck.semantics.uninterpreted import pass_over


class Module(Op, name="builtin.module"):
    sym_name = attribute(instance_of(StringAttr), default=None)
    sym_visibility = attribute(instance_of(StringAttr), default=None)
    body = region()

    def meaning(self, ctx: Context) -> None:
        pass_over(ctx, self.operation)
