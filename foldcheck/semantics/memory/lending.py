"""Buffers that may be one with a tensor, or with each other.

MLIR does not say what a write to such a *lent* buffer does. No finding rests on one. A proof needs
the target to keep each lent buffer to itself, and only to read it: nothing then tells a copy from
shared memory.
"""

from foldcheck.ir import MemRefType
from foldcheck.semantics.context import Context
from foldcheck.semantics.memory.layouts import layout_of
from foldcheck.semantics.memory.liveness import SHARED_WITH_A_TENSOR, Loan
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.memory.writes import Fill
from foldcheck.semantics.threads import Use
from foldcheck.terms import TRUE, Shaped, Symbol, Term, unknown
from foldcheck.terms.shaped import index

_SOME_OFFSET = 3


def lend(ctx: Context, memref: MemRef, *, may_be_freed: bool = False) -> MemRef:
    memory = ctx.memory
    # Where one run stands for many, or runs beside others, an earlier write may come later too.
    is_repeated = bool(ctx.origin.rounds or ctx.threads or ctx.is_late or ctx.rehearsal_depth)
    is_fleeting = memory.exports.is_public(memref.block) | memory.is_on_stack(memref.block)
    ctx.left_open(SHARED_WITH_A_TENSOR, TRUE if is_repeated else is_fleeting)
    memory.lent += (Loan(ctx.path, memref.block, may_be_freed),)
    return memref


def buffer_of(ctx: Context, tensor: Shaped, type: MemRefType) -> MemRef:
    """A new one. If its layout is open, a proof holds for any, and a witness has one with gaps."""
    layout = layout_of(type)
    is_open = not layout.plain and None in layout.numbers
    is_any = is_open and ctx.scenario.widens()
    if is_open and not is_any:
        ctx.sampled("one layout was tried for the buffer of a tensor")

    def number(stated: int | None, usual: Term) -> Term:
        if stated is None and is_any:
            width = ctx.index_width - 1
            return unknown(Symbol(ctx.scenario.fresh_name(), width, "extent")).zext(64)
        return usual if stated is None else index(stated)

    strides, usual = [], index(1)
    for extent, stride in reversed([*zip(tensor.shape, layout.strides, strict=True)]):
        strides.append(number(stride, usual + is_open))
        usual = strides[-1] * extent
    places = number(layout.offset, index(_SOME_OFFSET)), tensor.shape, tuple(reversed(strides))
    made = ctx.memory.allocate(ctx, type.element, *places, None, on_stack=False)
    if is_any:
        ctx.memory.writes += (Fill(ctx.path, made, tensor, is_nested=False),)
    else:
        ctx.memory.fill(ctx, made, tensor)
    return made


def tensor_of(ctx: Context, memref: MemRef) -> Shaped:
    ctx.undefined_if(memref.poison)
    ctx.memory.access_all(ctx, memref, Use.READ)
    return ctx.memory.contents(ctx, memref)
