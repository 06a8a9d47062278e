"""Calls and returns."""

from foldcheck.dialects import (
    AnyAttribute,
    Context,
    Op,
    Unit,
    attribute,
    instance_of,
    operand,
    operands,
    result,
    results,
)
from foldcheck.ir import SymbolAttr
from foldcheck.semantics.control import calls
from foldcheck.semantics.undef import note_steering
from foldcheck.terms import Datum
from foldcheck.terms.tokens import Token


class Return(Op, name="func.return"):
    terminator = True
    values = operands()


class Calling(Op):
    takes_any_rank = True
    lanewise = False
    outs = results()
    arg_attrs = attribute(AnyAttribute, default=None)
    res_attrs = attribute(AnyAttribute, default=None)


class Call(Calling, name="func.call"):
    arguments = operands()
    callee = attribute(instance_of(SymbolAttr))
    no_inline = attribute(Unit, default=False)

    def meaning(self, ctx: Context, arguments: list[Datum]) -> list[Datum]:
        return calls.call(ctx, self.operation, self.callee.name, arguments)


class Constant(Op, name="func.constant"):
    out = result()
    value = attribute(instance_of(SymbolAttr))

    def meaning(self, ctx: Context) -> Token:
        return calls.pointer_to(ctx, self.value.name)


class CallIndirect(Calling, name="func.call_indirect"):
    callee, arguments = operand(), operands()

    def meaning(self, ctx: Context, callee: Token, arguments: list[Datum]) -> list[Datum]:
        note_steering(ctx, [callee])
        ctx.undefined_if(callee.poison)
        return calls.call_through(ctx, self.operation, callee.bits, arguments)
