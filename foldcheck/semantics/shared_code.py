"""An op that stands for code that both sides share, in a proof of what lies between such code.

It may do anything: stop, choose, and touch or free all that it can reach. It may run its region at
any time, on any number of threads. Both sides go on from the same unknown results and memory, so
what it is given must be the same to the bit.
"""

from dataclasses import replace
from typing import Any

from foldcheck.errors import Unsupported
from foldcheck.ir import I1, I8, Operation, Type, UnrankedType, types_of
from foldcheck.ir.operations import captured_by
from foldcheck.semantics.attribute_kinds import Unit
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.forks import concurrently
from foldcheck.semantics.fields import attribute, operands, results
from foldcheck.semantics.memory.views import MemRef, blocks_in
from foldcheck.semantics.op import Op
from foldcheck.semantics.trace import Label
from foldcheck.terms import Datum, Int


class SharedOperation(Operation):
    """It is known by its class, so that no text can spell one."""

    __slots__ = ()


class SharedCode(Op):
    """Its results may be all that an op can give, which is more than a caller can pass."""

    name = "shared code"
    lanewise = False
    given = operands()
    outs = results()
    misaligns = attribute(Unit, default=False)
    """Whether a memref may start at any byte of its block."""

    def meaning(self, ctx: Context, given: list[Datum]) -> list[Datum]:
        op, types = self.operation, types_of(self.outs)
        reached = blocks_in(ctx.get(captured_by(op)))
        taken, made = tuple(types_of(op.operands)), (I1, *types, *[I8] * len(types))
        label = Label(self.name, taken, made, touches_memory=True, resumes=True)
        runs, *data = ctx.emit(label, given, reached)
        for region in op.regions:
            with ctx.branch(runs.bits), concurrently(ctx, (self.name, ctx.trace.count)):
                ctx.run(region)
        return list(map(self._any_value, types, data, data[len(types) :]))

    def _any_value(self, type: Type, datum: Any, byte: Int) -> Any:
        """A further unknown `byte` says how far a memref is misaligned."""
        if isinstance(type, UnrankedType):
            raise Unsupported(f"an unknown {type} has only some of the shapes")
        if isinstance(datum, MemRef) and self.misaligns:
            return replace(datum, base=datum.base + byte.bits.zext(64))
        return datum
