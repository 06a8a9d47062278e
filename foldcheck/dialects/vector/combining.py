"""The kinds by which reductions and products combine lanes."""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

from foldcheck.dialects import Context, spelled
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.ir import FloatType, Type
from foldcheck.reasons import Reading
from foldcheck.semantics.rounding import ANY_ORDER, NO_FLAGS, Flags, forbidden
from foldcheck.terms import FALSE, TRUE, Int, Lane
from foldcheck.terms.floats import Float

_ON_INTEGERS: dict[str, tuple[Callable[[Int, Int], Int], Callable[[int], int]]] = {
    "add": (operator.add, lambda top: 0),
    "mul": (operator.mul, lambda top: 1),
    "and": (operator.and_, lambda top: -1),
    "or": (operator.or_, lambda top: 0),
    "xor": (operator.xor, lambda top: 0),
    "minui": (Int.umin, lambda top: -1),
    "maxui": (Int.umax, lambda top: 0),
    "minsi": (Int.smin, lambda top: top - 1),
    "maxsi": (Int.smax, lambda top: top),
}
"""Each operation, and its identity given the sign bit."""
_ON_FLOATS: dict[str, tuple[Callable[..., Float], float]] = {
    "add": (floats.add, 0.0),
    "mul": (floats.mul, 1.0),
    "minimumf": (floats.minimum, math.inf),
    "maximumf": (floats.maximum, -math.inf),
    "minnumf": (floats.minnum, math.nan),
    "maxnumf": (floats.maxnum, math.nan),
    "minimumnumf": (floats.minimum_number, math.nan),
    "maximumnumf": (floats.maximum_number, math.nan),
}
_NUMBER_WINS = {"minimumf": floats.minnum, "maximumf": floats.maxnum}

KINDS = tuple(_ON_INTEGERS | _ON_FLOATS)
Kinds = spelled("#vector.kind<{}>", *KINDS)


def suits(kind: str, element: Type) -> bool:
    return kind in (_ON_FLOATS if isinstance(element, FloatType) else _ON_INTEGERS)


def combined(ctx: Context, kind: str, a: Any, b: Any, flags: Flags = NO_FLAGS) -> Any:
    if isinstance(a, Int):
        return _ON_INTEGERS[kind][0](a, b)
    lane = _ON_FLOATS[kind][0](ctx, a, b, flags)
    if kind in _NUMBER_WINS and (other := ctx.contested(Reading.NUMBER_WINS)) is not FALSE:
        return _NUMBER_WINS[kind](ctx, a, b, flags).merge(other, lane)
    return lane


def in_any_order(kind: str, count: int) -> Flags:
    """The flags of each step in a reduction of `count` lanes. Two have only one order."""
    return ANY_ORDER if count > 2 and kind in ("add", "mul") else NO_FLAGS


def reduced(
    ctx: Context,
    kind: str,
    start: Lane | None,
    lanes: Iterable[tuple[Int, Lane]],
    flags: Flags = NO_FLAGS,
) -> Lane:
    """`start`, if there is one, combined with each lane that is on."""
    pairs = list(lanes)
    ctx.spend(len(pairs))
    flags |= in_any_order(kind, len(pairs) + (start is not None))
    total: Any = _identity(ctx, kind, pairs[0][1]) if start is None else start
    # A float's identity is not quite one: adding it changes -0.0, and frees a NaN.
    begun = FALSE if start is None and isinstance(total, Float) else TRUE
    for on, lane in pairs:
        step = lane
        if begun is not TRUE and isinstance(lane, Float):
            step = lane.poison_if(forbidden(flags, [lane]))
        if begun is not FALSE:
            step = combined(ctx, kind, total, lane, flags).merge(begun, step)
        total, begun = on.select(step, total), begun | on.bits
    if (
        start is None
        and kind == "add"
        and isinstance(total, Float)
        and (is_free := ctx.contested(Reading.ORDER)) is not FALSE
    ):
        # The sum may start from a zero of either sign.
        other = total.like(0.0).merge(begun, total.like(-0.0)).poison_if(total.poison)
        total = other.merge(is_free & total.is_zero, total)
    found: Lane = total
    return found


def _identity(ctx: Context, kind: str, like: Any) -> Lane:
    if isinstance(like, Int):
        return Int.of(_ON_INTEGERS[kind][1](1 << (like.width - 1)), like.width)
    number: Float = like.like(_ON_FLOATS[kind][1])
    return floats.finished(ctx, number, (), NO_FLAGS) if number.is_nan is TRUE else number


def multiplied_into(
    ctx: Context, kind: str, a: Any, b: Any, total: Any, flags: Flags, fused: bool
) -> Any:
    """`total`, combined with the product of `a` and `b`."""
    if kind == "add" and isinstance(a, Float):
        return floats.multiply_add(ctx, a, b, total, flags, fused=fused)
    return combined(ctx, kind, total, combined(ctx, "mul", a, b, flags - ANY_ORDER), flags)
