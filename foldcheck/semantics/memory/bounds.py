"""How a view lies in the argument, global or allocation that it comes from."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from foldcheck.semantics.memory.views import OUTSIDE, MemRef, byte_size
from foldcheck.terms import FALSE, Term, any_of
from foldcheck.terms.shaped import index
from foldcheck.terms.term import UNKNOWN

if TYPE_CHECKING:
    from foldcheck.semantics.context import Context


def end_of(view: MemRef) -> Term:
    """The address after the last element, or 0 if there is none."""
    return view.is_empty.select(index(0), view.origin + view.span)


def is_part(view: MemRef, wholes: Sequence[MemRef]) -> Term:
    """When it shows neither all of its buffer, nor the start as a base memref does."""
    fits = []
    for whole in wholes:
        if (here := whole.buffer.eq(view.buffer) & whole.base.eq(view.base)) is not FALSE:
            shows_all = whole.origin.eq(view.origin) & end_of(whole).eq(end_of(view))
            fits.append(here & (shows_all if view.shape else shows_all | view.offset.eq(0)))
    return ~any_of(fits)


def strays(ctx: "Context", view: MemRef, address: Term, wholes: Sequence[MemRef]) -> Term:
    """When an address is in no argument or global, and the caller has nothing else there."""
    if (outside := view.buffer.eq(OUTSIDE)) is FALSE:
        return FALSE
    if (missing := ctx.doubted("memory past the end of an argument", [address])) is FALSE:
        return FALSE
    within = [
        ~whole.is_empty & (address - whole.base).ult(end_of(whole) - whole.base)
        for whole in wholes
        if whole.buffer is OUTSIDE and whole.scalar is view.scalar
    ]
    return outside & ~any_of(within) & missing


def starts_off(
    ctx: "Context", view: MemRef, alignment: int, stated: Iterable[tuple[Term, int]]
) -> Term:
    """When the view's allocation or global lacks an `alignment` that it does not state."""
    if view.buffer is OUTSIDE and view.base.op is UNKNOWN:
        return FALSE
    return any_of(
        [
            here & ctx.doubted(f"a buffer's alignment to {2 << bit} bytes", [buffer, view.base])
            for buffer, least in stated
            if (here := view.buffer.eq(buffer)) is not FALSE
            for bit in range(alignment.bit_length() - 1)
            if 2 << bit > max(least, byte_size(view.scalar))
        ]
    )
