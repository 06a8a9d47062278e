"""A place that control never gets to."""

from foldcheck.dialects import Context, Op
from foldcheck.semantics.control.graphs import Edge
from foldcheck.terms import TRUE


class Unreachable(Op, name="ub.unreachable"):
    terminator = True

    def meaning(self, ctx: Context) -> list[Edge]:
        ctx.undefined_if(TRUE)
        return []
