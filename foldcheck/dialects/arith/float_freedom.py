"""What a float op is free to do: pick a NaN or a zero's sign, and give an approximate result.

Approximation is judged by `oracles/relaxed.py`, which runs both sides again in a mode of its own.
"""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from foldcheck.dialects import Context
from foldcheck.terms import FALSE, Primitive, Symbol, Term, unknown
from foldcheck.terms.float_layout import Layout
from foldcheck.terms.float_terms import FloatPrimitive, is_nan
from foldcheck.terms.floats import Float
from foldcheck.terms.term import node

Flags = frozenset[str]
NO_FLAGS: Flags = frozenset()
ANY_ORDER: Flags = frozenset(["C19"])
"""Marks a step of a reduction whose order and grouping are free."""
FUSED_OR_NOT: Flags = frozenset(["C20"])
REWRITING: Flags = frozenset(["reassoc", "contract", "arcp", "afn"]) | ANY_ORDER | FUSED_OR_NOT
LIBRARY = "library"

Mode = Literal["strict", "wide"]
"""`strict` gives library functions their tolerance, and ops that may be rewritten any value.
`wide` lets every op err a little, so that it stands for the same op on real numbers."""
MODE = "float mode"
"""The key of the mode in `Scenario.shared`."""
PERMITS = "float permits"
"""The key in `Record.notes` of the rewriting flags that a run has met, and of `LIBRARY`."""

_UNFOLDED = Symbol("approximation", 1, "choice")


def choose(ctx: Context, width: int, *key: object) -> Term:
    """As `ctx.choice`, at less cost for the lanes of large shapes."""
    counted = ctx.record.choices
    choice = ctx.choice(width, *key)
    if not ctx.side:
        # Shared choices are tried at every value, so one lane's need not be kept equal.
        ctx.record.choices = counted
    return choice


def with_free_nan(ctx: Context, layout: Layout, value: Term, poison: Term) -> Float:
    free = is_nan(layout, value) if layout.has_many_nans else FALSE
    if free is FALSE:
        return Float(layout, value, poison)
    return Float(layout, value, poison, free, choose(ctx, layout.width, "nan", value))


def either_zero(ctx: Context, x: Float) -> Float:
    """`x`, with a sign of the op's choice if it is a zero."""
    if not x.layout.has_negative_zero or x.is_zero is FALSE:
        return x
    value = (x.is_zero & choose(ctx, 1, "zero", x.value)).select((-x).value, x.value)
    free = is_nan(x.layout, value) if x.free is x.is_nan else x.free
    return Float(x.layout, value, x.poison, free, x.payload)


def forbidden(flags: Flags, lanes: Sequence[Float]) -> Term:
    """When one of `lanes` is a value that `nnan` or `ninf` rules out."""
    found = FALSE
    for lane in lanes:
        found |= lane.is_nan if "nnan" in flags else FALSE
        found |= lane.is_infinite if "ninf" in flags else FALSE
    return found


def permit(ctx: Context, *reasons: str) -> None:
    ctx.record.notes.setdefault(PERMITS, set()).update(reasons)


def mode(ctx: Context) -> Mode | None:
    return ctx.scenario.shared.get(MODE)


@cache
def _near(layout: Layout) -> Primitive:
    primitive = FloatPrimitive("near", lambda term, value, *_: value, lambda term, value, *_: value)
    return primitive.between(layout, layout)


def near(layout: Layout, value: Term, ulps: int, scales: Sequence[Term] = ()) -> Term:
    """`value`, which in intervals is widened by `ulps` of the largest of itself and `scales`."""
    return node(_near(layout), (value, unknown(_UNFOLDED), *scales), layout.width, ulps)


def unconstrained(ctx: Context, layout: Layout) -> Term:
    """A value that no counterexample may rest on, on either side."""
    return unknown(Symbol((ctx.side, "unconstrained"), layout.width, "reading"))


def loosened_operand(ctx: Context, x: Float) -> Float:
    """A constant of the output may itself be a rounded result."""
    if x.value.known is None or ctx.side != "after" or mode(ctx) != "wide":
        return x
    return Float(x.layout, near(x.layout, x.value, 1), x.poison)


def loosened(
    ctx: Context, layout: Layout, value: Term, flags: Flags, scales: Sequence[Term] = ()
) -> Term:
    """The result of an op that rounds, as the current mode sees it."""
    rewriting = flags & REWRITING
    if rewriting:
        permit(ctx, *rewriting)
    current = mode(ctx)
    if current == "wide":
        return near(layout, value, 1, scales)
    return unconstrained(ctx, layout) if current and rewriting and ctx.side == "before" else value
