"""What an op promises of a buffer, and when a promise of the input covers one of the output."""

from enum import IntEnum

from foldcheck.ir import Type
from foldcheck.reasons import Reading
from foldcheck.semantics.context import Context
from foldcheck.semantics.memory.blocks import is_allocated
from foldcheck.semantics.memory.views import MemRef, byte_size
from foldcheck.semantics.trace import Label
from foldcheck.terms import FALSE, TRUE, Term, any_of
from foldcheck.terms.shaped import index


class Promise(IntEnum):
    """Each lets later passes do more with a buffer, so an output may not add one."""

    RESTRICT, APART, WRITABLE, WRITABLE_THOUGH_LENT = range(4)

    def make(self, ctx: Context, *views: MemRef, when: Term = TRUE) -> None:
        about, exports = [index(self.value)], ctx.memory.exports
        for view in views:
            name = is_allocated(view.block).select(exports.name(view.block), view.block)
            form = index(byte_size(view.element)), index(len(view.shape))
            about += name, view.origin, *form, *view.shape, *view.strides
        is_false = ctx.doubted(Reading.LENT_BUFFER, about)
        # Of a block with no name, nothing tells whether the other side means the same one.
        is_nameless = any_of([_is_nameless(ctx, view) for view in views])
        is_false = is_nameless.select(FALSE if ctx.stance.is_source else TRUE, is_false)
        ctx.perhaps_undefined_if(when & is_false, Reading.LENT_BUFFER)


def _is_nameless(ctx: Context, view: MemRef) -> Term:
    return is_allocated(view.block) & ~ctx.memory.exports.is_public(view.block)


def name_for_a_promise(ctx: Context, buffer: MemRef, type: Type) -> None:
    """Names an own buffer for a promise. Only a second attempt does, as the output may drop it."""
    if ctx.stance.is_witness or _is_nameless(ctx, buffer) is FALSE:
        return
    ctx.scenario.can_regroup = True
    if ctx.scenario.regroups:
        label = Label("a promise on a buffer", (type,), touches_memory=True, is_checkpoint=True)
        ctx.emit(label, [buffer])
