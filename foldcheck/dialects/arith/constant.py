"""Constants."""

from foldcheck.dialects import AnyAttribute, Context, Op, attribute, result
from foldcheck.dialects.runtime.values import constant_value
from foldcheck.errors import Unsupported
from foldcheck.terms import Datum


class Constant(Op, name="arith.constant"):
    lanewise = False
    out = result()
    value = attribute(AnyAttribute)

    def meaning(self, ctx: Context) -> Datum:
        value = self.value
        if getattr(value, "type", self.out.type) is not self.out.type:
            raise Unsupported("arith.constant has a value of another type than its result")
        return constant_value(ctx, value)
