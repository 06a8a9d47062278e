"""How a view lies in the argument, global or allocation that it comes from."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from foldcheck.dialects.runtime.memory_views import OUTSIDE, MemRef
from foldcheck.terms import FALSE, Term, any_of
from foldcheck.terms.shaped import index

if TYPE_CHECKING:
    from foldcheck.dialects.runtime.context import Context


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
