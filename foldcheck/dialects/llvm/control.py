"""Branches, calls and returns."""

from typing import Any

from foldcheck.dialects import (
    AnyAttribute,
    Context,
    Integers,
    Op,
    Unit,
    attribute,
    instance_of,
    operands,
    results,
)
from foldcheck.dialects.cf import branches
from foldcheck.dialects.llvm.library import LIBRARY
from foldcheck.ir import SymbolAttr
from foldcheck.ir.aggregates import llvm_function_type
from foldcheck.ir.symbols import is_declaration
from foldcheck.semantics.control import calls
from foldcheck.semantics.control.graphs import Edge
from foldcheck.semantics.function_attributes import promises_nothing
from foldcheck.semantics.trace import Label
from foldcheck.semantics.undef import definite
from foldcheck.terms import TRUE, Datum, Int


class Return(Op, name="llvm.return"):
    terminator = True
    generated = False
    values = operands()


class Unreachable(Op, name="llvm.unreachable"):
    terminator = True
    generated = False

    def meaning(self, ctx: Context) -> list[Edge]:
        ctx.undefined_if(TRUE)
        ctx.stop_if(TRUE)
        return []


class Trap(Op, name="llvm.intr.trap"):
    generated = False

    def meaning(self, ctx: Context) -> None:
        ctx.emit(Label("a trap"))
        ctx.stop_if(TRUE)


class Branch(branches.Branch, name="llvm.br"): ...


class CondBranch(branches.CondBranch, name="llvm.cond_br"):
    def meaning(
        self, ctx: Context, condition: Int, if_true: list[Datum], if_false: list[Datum]
    ) -> list[Edge]:
        condition = definite(ctx, condition, or_poison=False)
        return super().meaning(ctx, condition, if_true, if_false)


class Switch(branches.Switch, name="llvm.switch"):
    branch_weights = attribute(Integers, default=None)

    def meaning(
        self, ctx: Context, flag: Int, default: list[Datum], given: list[Datum]
    ) -> list[Edge]:
        flag = definite(ctx, flag, or_poison=False)
        return super().meaning(ctx, flag, default, given)


class Call(Op, name="llvm.call"):
    """Where its attributes have other than their defaults, the call is an event with those."""

    lanewise = False
    arguments = operands()
    outs = results()
    callee = attribute(instance_of(SymbolAttr))
    convention = attribute(AnyAttribute, name="CConv", default=None)
    tail_call = attribute(AnyAttribute, name="TailCallKind", default=None)
    fastmath = attribute(AnyAttribute, name="fastmathFlags", default=None)
    op_bundle_sizes = attribute(Integers, default=())
    arg_attrs = attribute(AnyAttribute, default=None)
    res_attrs = attribute(AnyAttribute, default=None)
    no_inline = attribute(Unit, default=False)

    def is_valid(self) -> bool:
        return not self.op_bundle_sizes

    def meaning(self, ctx: Context, arguments: list[Datum]) -> list[Datum]:
        name, op = self.callee.name, self.operation
        callee = ctx.symbol(name)
        if name in LIBRARY and callee and is_declaration(callee):
            type, meaning = LIBRARY[name]
            declared: Any = callee.attributes.get("function_type")
            is_plain = promises_nothing(op) and promises_nothing(callee)
            if is_plain and str(llvm_function_type(declared.value)) == type:
                return meaning(ctx, *arguments)
        return calls.call(ctx, op, name, arguments)
