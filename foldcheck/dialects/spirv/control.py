"""Branches, structured constructs, calls and returns."""

from typing import Any

from foldcheck.dialects import (
    Context,
    attribute,
    instance_of,
    operand,
    operands,
    region,
    results,
    spelled,
)
from foldcheck.dialects.cf import branches
from foldcheck.dialects.func.functions import Calling
from foldcheck.dialects.spirv.signatures import Instruction, ScalarInt
from foldcheck.errors import Unsupported
from foldcheck.ir import I1, DenseAttr, SymbolAttr
from foldcheck.ir.program import RETURNS_FROM_ANYWHERE
from foldcheck.semantics.control import calls
from foldcheck.semantics.control.graphs import Edge
from foldcheck.semantics.control.unrolling import or_poison
from foldcheck.terms import TRUE, Datum, Int


class Placed(Instruction):
    """Only the generator of a construct can place one."""

    generated = False


class Leaving(Placed):
    terminator = True
    values = operands()


class Return(Leaving, name="spirv.Return"): ...


class ReturnValue(Leaving, name="spirv.ReturnValue"): ...


class Merge(Leaving, name="spirv.mlir.merge"): ...


class Unreachable(Placed, name="spirv.Unreachable"):
    terminator = True

    def meaning(self, ctx: Context) -> list[Edge]:
        ctx.undefined_if(TRUE)
        ctx.stop_if(TRUE)
        return []


class Branch(Placed, branches.Branch, name="spirv.Branch"): ...


class BranchConditional(Placed, branches.CondBranch, name="spirv.BranchConditional"): ...


class Switch(Placed, branches.Switch, name="spirv.Switch"):
    flag = operand(ScalarInt)
    case_values = attribute(instance_of(DenseAttr), name="literals", default=None)


class AssumeTrue(Placed, name="spirv.KHR.AssumeTrue"):
    lanewise = False
    condition = operand(I1)

    def meaning(self, ctx: Context, condition: Int) -> None:
        ctx.undefined_if(~condition)


class Construct(Instruction):
    """Its region is a graph of blocks. `preparing` dissolves one that returns from the function."""

    lanewise = False
    may_hold_a_return = True
    outs = results()
    body = region()

    @property
    def returns(self) -> bool:
        return any(op.name in RETURNS_FROM_ANYWHERE for op in self.operation.walk())

    def meaning(self, ctx: Context) -> list[Any]:
        if self.returns:
            raise Unsupported(f"{self.name} returns from inside another dialect's region")
        return or_poison(ctx, ctx.run(self.body), self.outs)


class Selection(Construct, name="spirv.mlir.selection"):
    hint = attribute(
        spelled("#spirv.selection_control<{}>", "None", "Flatten", "DontFlatten"),
        name="selection_control",
    )


class Loop(Construct, name="spirv.mlir.loop"):
    hint = attribute(
        spelled("#spirv.loop_control<{}>", "None", "Unroll", "DontUnroll"), name="loop_control"
    )


class FunctionCall(Placed, Calling, name="spirv.FunctionCall"):
    arguments = operands()
    callee = attribute(instance_of(SymbolAttr))

    def meaning(self, ctx: Context, arguments: list[Datum]) -> list[Datum]:
        return calls.call(ctx, self.operation, self.callee.name, arguments)
