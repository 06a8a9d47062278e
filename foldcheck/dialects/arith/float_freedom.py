"""What a float op is free to do: pick a NaN or a zero's sign, and give an approximate result.

Approximation is judged by `oracles/relaxed.py`, which runs both sides again in a mode of its own.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import count
from typing import Literal

from foldcheck.dialects import Context
from foldcheck.terms import FALSE, Primitive, Symbol, Term, any_of, unknown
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

_IN_ANY_ORDER = "float order"
_UNCONSTRAINED = "unconstrained"
_UNFOLDED = Symbol("approximate", 1, "choice")


def choose(ctx: Context, width: int, *key: object) -> Term:
    """As `ctx.choice`, at less cost for the lanes of large shapes.

    A lane that is read at two spellings of one position may then choose twice. That is harmless
    where the input copies one op of the output, and where more freedom only excuses a difference.
    """
    counted = ctx.record.choices
    choice = ctx.choice(width, *key)
    if not ctx.side or mode(ctx) or (ctx.lenient and ctx.side == "before"):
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


def or_signalled(ctx: Context, result: Float, operands: Sequence[Float]) -> Term:
    """An op that ignores a quiet NaN may still give NaN for a signalling one (C8)."""
    if not ctx.lenient or ctx.side == "after":
        return result.value
    signals = any_of(
        x.free | (x.is_nan & ~x.value.extract(x.layout.places - 1, 1))
        for x in operands
        if x.layout.is_ieee
    )
    if signals is not FALSE:
        signals &= ctx.contested("C8") & choose(ctx, 1, "C8")
    return signals.select(result.like(math.nan).value, result.value)


def forbidden(flags: Flags, lanes: Sequence[Float]) -> Term:
    """When one of `lanes` is a value that `nnan` or `ninf` rules out."""
    found = FALSE
    for lane in lanes:
        found |= lane.is_nan if "nnan" in flags else FALSE
        found |= lane.is_infinite if "ninf" in flags else FALSE
    return found


def permit(ctx: Context, *reasons: str) -> None:
    ctx.record.notes.setdefault(PERMITS, set()).update(reasons)


@contextmanager
def any_order(ctx: Context) -> Iterator[None]:
    """The sums and products inside are steps of a reduction whose order is free (C19)."""
    notes = ctx.record.notes
    outer, notes[_IN_ANY_ORDER] = order_flags(ctx), ANY_ORDER
    try:
        yield
    finally:
        notes[_IN_ANY_ORDER] = outer


def order_flags(ctx: Context) -> Flags:
    found: Flags = ctx.record.notes.get(_IN_ANY_ORDER, NO_FLAGS)
    return found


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
    """A value that no counterexample may rest on. Each is new, so that no two cancel."""
    number = next(ctx.scenario.shared.setdefault(_UNCONSTRAINED, count()))
    return unknown(Symbol((_UNCONSTRAINED, number), layout.width, "reading"))


def is_inexact(symbol: Symbol) -> bool:
    """Whether a term shows by this unknown that it is not exact."""
    name = symbol.name
    return symbol == _UNFOLDED or (isinstance(name, tuple) and name[0] == _UNCONSTRAINED)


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


def rewritable(ctx: Context, x: Float, flags: Flags) -> Float:
    """An operand or result of an op that never rounds, and whose flags may permit a rewrite."""
    if not flags & REWRITING:
        return x
    value = loosened(ctx, x.layout, x.value, flags)
    return x if value is x.value else Float(x.layout, value, x.poison)


def approximate(ctx: Context, exact: Float, key: object, *operands: Term) -> Term:
    """What the library gives for `exact`: any value, but the same on both sides.

    The search for a counterexample starts from the correctly rounded value instead.
    """
    permit(ctx, LIBRARY)
    if ctx.lenient:
        return exact.value
    layout = exact.layout
    error = Symbol((LIBRARY, key, layout.format.name), layout.width, "choice")
    return exact.value ^ unknown(error, operands)


def is_tolerant(ctx: Context) -> bool:
    """Whether library functions have their tolerance. The output is held to their true values."""
    return mode(ctx) == "wide" or (mode(ctx) == "strict" and ctx.side == "before")


def tolerance(layout: Layout, ulps: int, flags: Flags) -> int:
    return max(ulps, 1 << (layout.places + 2) // 2) if "afn" in flags else ulps
