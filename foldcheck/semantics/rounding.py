"""What a float op is free to do: pick a NaN or a zero's sign, and give an approximate result.

A proof treats an approximate result as unknown. A witness is checked by `oracles.refute.relaxed`,
which runs both sides again under another `Rounding`.
"""

import math
from collections.abc import Sequence
from functools import cache

from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.run import EXCUSE, Rounding, Run
from foldcheck.terms import FALSE, Primitive, Symbol, Term, any_of, unknown
from foldcheck.terms.float_layout import Layout
from foldcheck.terms.float_terms import FloatPrimitive, is_nan
from foldcheck.terms.floats import Float
from foldcheck.terms.term import node

Flags = frozenset[str]
"""A verdict's reason quotes them, so each is a fastmath flag or says its case in words."""
NO_FLAGS: Flags = frozenset()
ANY_ORDER: Flags = frozenset(["a reduction in any order: C19"])
"""Marks a step of a reduction whose order and grouping are free."""
FUSED_OR_NOT: Flags = frozenset(["a multiply-add fused or not: C20"])
IMPRECISE: Flags = frozenset(["SPIR-V functions"])
"""In the input, its result may be another. In the output it is held to the true value."""
LOOSE: Flags = frozenset(["SPIR-V arithmetic"])
"""As `IMPRECISE`, and in the output too it is only an op on real numbers."""
FASTMATH_REWRITES: Flags = frozenset(["reassoc", "contract", "arcp", "afn"])
REWRITING: Flags = FASTMATH_REWRITES | ANY_ORDER | FUSED_OR_NOT | IMPRECISE | LOOSE
LIBRARY = "library"
STATED = "stated"
"""A tolerance that an op's specification states."""

_TWO_NANS = Reason(Ground.ROUNDING, "one lane may have been given two NaNs")
_UNCONSTRAINED = "unconstrained"
_UNFOLDED = Symbol("approximate", 1, "choice")


def choose(ctx: Run, width: int, *key: object) -> Term:
    """As `ctx.choice`, at less cost for the lanes of large shapes.

    A lane that is read at two spellings of one position may then choose twice. That is harmless
    where the input copies one op of the output, and where more freedom only excuses a difference.
    """
    counted = ctx.record.choices
    choice = ctx.choice(width, *key)
    copies_one_op = ctx.stance.shares_choices and not (
        ctx.runs_late_body or ctx.stance.chooses_once
    )
    if copies_one_op or ctx.stance.is_excusing or not _is_exact(ctx):
        ctx.record.choices = counted
    return choice


def with_free_nan(
    ctx: Run, layout: Layout, value: Term, poison: Term, operands: Sequence[Float]
) -> Float:
    free = is_nan(layout, value) if layout.has_many_nans else FALSE
    if free is FALSE:
        return Float(layout, value, poison)
    if ctx.stance.keeps_nans and ctx.stance.is_source and _keeps_nan(ctx, value, operands):
        kept = next((x for x in operands if x.value is value and x.layout is layout), None)
        return Float(layout, value, poison, *((kept.free, kept.payload) if kept else ()))
    return Float(layout, value, poison, free, choose(ctx, layout.width, "nan", value))


def _keeps_nan(ctx: Run, value: Term, operands: Sequence[Float]) -> bool:
    """Whether a result is a constant, an operand, or what an operand was converted from.

    One lane must not keep its NaN at one spelling of its position, and pick one at another.
    """
    keeps = value.known is not None or any(
        value is x.value or (value.width != x.value.width and value in x.value.args)
        for x in operands
    )
    if ctx.runs_late_body or not ctx.origin.lanes:
        ctx.record.choices += keeps
    elif ctx.record.keeps_nans.setdefault(ctx.origin.lanes, keeps) != keeps:
        ctx.approximate(Direction.MORE_BEHAVIOURS, _TWO_NANS)
    return keeps


def either_zero(ctx: Run, x: Float) -> Float:
    """`x`, with a sign of the op's choice if it is a zero."""
    if not x.layout.has_negative_zero or x.is_zero is FALSE:
        return x
    value = (x.is_zero & choose(ctx, 1, "zero", x.value)).select((-x).value, x.value)
    free = is_nan(x.layout, value) if x.free is x.is_nan else x.free
    return Float(x.layout, value, x.poison, free, x.payload)


def or_signalled(ctx: Run, result: Float, operands: Sequence[Float]) -> Term:
    """An op that ignores a quiet NaN may still give NaN for a signalling one (C8)."""
    if not ctx.stance.is_excusing:
        return result.value
    signals = any_of(
        x.free | (x.is_nan & ~x.value.extract(x.layout.places - 1, 1))
        for x in operands
        if x.layout.is_ieee
    )
    if signals is not FALSE:
        signals &= ctx.contested(Reading.SIGNALLING_NAN) & choose(ctx, 1, "signals")
    return signals.select(result.like(math.nan).value, result.value)


def forbidden(flags: Flags, lanes: Sequence[Float]) -> Term:
    """When one of `lanes` is a value that `nnan` or `ninf` rules out."""
    found = FALSE
    for lane in lanes:
        found |= lane.is_nan if "nnan" in flags else FALSE
        found |= lane.is_infinite if "ninf" in flags else FALSE
    return found


class AnyOrder:
    """Provided by an op whose body is one step of a reduction in a free order (C19)."""


def order_flags(ctx: Run) -> Flags:
    return ANY_ORDER if ctx.provided(AnyOrder) is not None else NO_FLAGS


def _is_exact(ctx: Run) -> bool:
    return ctx.stance.rounding is Rounding.EXACT


@cache
def _near(layout: Layout) -> Primitive:
    primitive = FloatPrimitive("near", lambda term, value, *_: value, lambda term, value, *_: value)
    return primitive.between(layout, layout)


def near(layout: Layout, value: Term, ulps: int, scales: Sequence[Term] = ()) -> Term:
    """`value`, which in intervals is widened by `ulps` of the largest of itself and `scales`."""
    return node(_near(layout), (value, unknown(_UNFOLDED), *scales), layout.width, ulps)


def unconstrained(ctx: Run, layout: Layout) -> Term:
    """A value that no counterexample may rest on. Each is new, so that no two cancel."""
    return unknown(Symbol((_UNCONSTRAINED, ctx.scenario.fresh_name()), layout.width, EXCUSE))


def beyond_witness(ctx: Run, x: Float) -> Float:
    """`x` in a proof, and else a value that no counterexample may rest on."""
    return Float(x.layout, unconstrained(ctx, x.layout), x.poison) if ctx.stance.is_lenient else x


def is_inexact(symbol: Symbol) -> bool:
    """Whether a term shows by this unknown that it is not exact."""
    name = symbol.name
    return symbol == _UNFOLDED or (isinstance(name, tuple) and name[0] == _UNCONSTRAINED)


def loosened_operand(ctx: Run, x: Float) -> Float:
    """A constant of the output may itself be a rounded result."""
    if x.value.known is None or ctx.stance.is_source or ctx.stance.rounding is not Rounding.REAL:
        return x
    return x if x.is_nan is not FALSE else Float(x.layout, near(x.layout, x.value, 1), x.poison)


def loosened(
    ctx: Run,
    layout: Layout,
    value: Term,
    flags: Flags,
    scales: Sequence[Term] = (),
    *,
    is_new: bool = True,
) -> Term:
    """The result of an op that rounds, as the run's `Rounding` sees it.

    An op that only passes a value on, as `x * 1` does, lends no flag to the op that made it.
    """
    if ctx.stance.rounding is Rounding.REAL:
        return near(layout, value, 1, scales)
    if not (rewriting := flags & REWRITING):
        return value
    ctx.record.licences |= rewriting
    if not _is_exact(ctx):
        return unconstrained(ctx, layout) if ctx.stance.is_source or flags & LOOSE else value
    # A free order has a reference reading. Fastmath has none: a later pass may use the flags.
    licences = rewriting & FASTMATH_REWRITES
    deviation = licences and ctx.deviation(layout.format.name, value, is_new, licences=licences)
    return unknown(Symbol(deviation, layout.width, "choice")) if deviation else value


def rewritable(ctx: Run, x: Float, flags: Flags) -> Float:
    """An operand or result of an op that never rounds, and whose flags may permit a rewrite."""
    if not flags & REWRITING:
        return x
    value = loosened(ctx, x.layout, x.value, flags, is_new=False)
    return x if value is x.value else Float(x.layout, value, x.poison)


def approximate(ctx: Run, exact: Float, key: object, *operands: Term) -> Term:
    """What the library gives for `exact`: any value, but the same on both sides.

    The search for a counterexample starts from the correctly rounded value instead.
    """
    ctx.record.licences.add(LIBRARY)
    if ctx.stance.is_lenient:
        return exact.value
    layout = exact.layout
    error = Symbol((LIBRARY, key, layout.format.name), layout.width, "choice")
    return exact.value ^ unknown(error, operands)


def is_tolerant(ctx: Run) -> bool:
    """Whether library functions have their tolerance. The output is held to their true values."""
    return ctx.stance.rounding is Rounding.REAL or (ctx.stance.is_source and not _is_exact(ctx))


def within(ctx: Run, x: Float, ulps: int, scales: Sequence[Term] = (), *, when: Term) -> Float:
    """`x` in a proof. A witness must hold if it is off as `near` says, `when` that is allowed."""
    ctx.record.licences.add(STATED)
    if when is FALSE or not is_tolerant(ctx):
        return x
    value = when.select(near(x.layout, x.value, ulps, scales), x.value)
    return Float(x.layout, value, x.poison, x.free, x.payload)


def tolerance(layout: Layout, ulps: int, flags: Flags) -> int:
    is_rough = "afn" in flags or flags & IMPRECISE
    return max(ulps, 1 << (layout.places + 2) // 2) if is_rough else ulps


def licences_of(source: Run, target: Run) -> set[str]:
    """All that lets the floats of a pair differ."""
    return source.record.licences | (target.record.licences & LOOSE)
