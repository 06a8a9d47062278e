"""Branches, calls and returns."""

from typing import Any

from foldcheck.dialects import (
    AnyAttribute,
    Context,
    Integers,
    Kind,
    Op,
    Unit,
    attribute,
    instance_of,
    operands,
    results,
)
from foldcheck.dialects.cf import branches
from foldcheck.dialects.llvm.library import LIBRARY, is_as_in_c
from foldcheck.ir import SymbolAttr
from foldcheck.ir.aggregates import llvm_function_type
from foldcheck.ir.symbols import is_declaration
from foldcheck.semantics.control import calls
from foldcheck.semantics.control.graphs import Edge
from foldcheck.semantics.function_attributes import OF_ARGUMENTS, OF_RESULTS, trusting
from foldcheck.semantics.memory.pointers import is_null
from foldcheck.semantics.trace import Label
from foldcheck.semantics.undef import definite
from foldcheck.terms import TRUE, Datum, Int

_Annotation = Kind(lambda given: None if "parallelAccesses" in str(given) else given, [])
"""A hint, unless it says that iterations are independent."""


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


class Branch(branches.Branch, name="llvm.br"):
    loop_annotation = attribute(_Annotation, default=None)


class CondBranch(branches.CondBranch, name="llvm.cond_br"):
    loop_annotation = attribute(_Annotation, default=None)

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
    """Where an attribute has no meaning, the call is an event with that attribute."""

    lanewise = False
    arguments = operands()
    outs = results()
    callee = attribute(instance_of(SymbolAttr), default=None)
    convention = attribute(AnyAttribute, name="CConv", default=None)
    tail_call = attribute(AnyAttribute, name="TailCallKind", default=None)
    fastmath = attribute(AnyAttribute, name="fastmathFlags", default=None)
    op_bundle_sizes = attribute(Integers, default=())
    arg_attrs = attribute(AnyAttribute, default=None)
    res_attrs = attribute(AnyAttribute, default=None)
    var_callee_type = attribute(AnyAttribute, default=None)
    memory_effects = attribute(AnyAttribute, default=None)
    no_inline = attribute(Unit, default=False)
    no_unwind, will_return = attribute(Unit, default=False), attribute(Unit, default=False)

    def is_valid(self) -> bool:
        return not self.op_bundle_sizes

    def meaning(self, ctx: Context, arguments: list[Datum]) -> list[Datum]:
        if self.callee is None:
            pointer: Any = definite(ctx, arguments[0], or_poison=False)
            ctx.undefined_if(is_null(pointer))
            return calls.call_pointer(ctx, self.operation, pointer, arguments[1:])
        name, op = self.callee.name, self.operation
        callee = ctx.symbol(name)
        if name in LIBRARY and callee and is_declaration(callee):
            type, meaning = LIBRARY[name]
            declared: Any = callee.attributes.get("function_type")
            is_plain = all(is_as_in_c(x, name) for x in (op, callee))
            if is_plain and str(llvm_function_type(declared.value)) == type:
                given = trusting(
                    ctx, callee, OF_ARGUMENTS, trusting(ctx, op, OF_ARGUMENTS, arguments)
                )
                results = trusting(ctx, op, OF_RESULTS, meaning(ctx, *given))
                return trusting(ctx, callee, OF_RESULTS, results)
        return calls.call(ctx, op, name, arguments)
