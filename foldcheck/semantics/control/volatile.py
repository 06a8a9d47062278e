"""A volatile access is an event. In a witness it is also the plain access that it may be."""

from collections.abc import Callable, Sequence
from typing import Any

from foldcheck.ir import Operation, types_of
from foldcheck.semantics.context import Context
from foldcheck.semantics.memory.views import blocks_in
from foldcheck.semantics.trace import Label
from foldcheck.semantics.uninterpreted import emit_unknown, signature
from foldcheck.terms import Datum


def volatile(
    ctx: Context, op: Operation, operands: Sequence[Datum], access: Callable[[], Any]
) -> Any:
    name, types = f"a volatile {op.name}", tuple(types_of(op.operands))
    if ctx.stance.is_witness:
        values = () if blocks_in(operands[:-1]) else operands[:-1]
        ctx.emit(Label(name, types[: len(values)]), values)
        return access()
    # Even the address is seen by others.
    for operand in operands:
        ctx.memory.note_leak(ctx, operand)
    label = Label(name, types, tuple(types_of(op.results)), signature(op), touches_memory=True)
    return emit_unknown(ctx, label, operands)
