"""Evaluates terms where a float may be any value of an interval, and other bits may be unknown.

A formula that comes out as 1 holds for every choice, and for every error that `near` allows.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import gmpy2

from foldcheck.semantics.run import EXCUSE
from foldcheck.terms import Term
from foldcheck.terms import float_exact as exact
from foldcheck.terms.comparisons import EQUAL, LESS, SELECT
from foldcheck.terms.float_layout import Layout
from foldcheck.terms.float_terms import FloatPrimitive
from foldcheck.terms.logic import AND, OR
from foldcheck.terms.term import UNKNOWN


class Span(NamedTuple):
    """The floats from one rank to another, both included. It holds no NaN."""

    layout: Layout
    low: int
    high: int


Known = int | Span | None
"""Exact bits, an interval, or `None` for anything at all."""

_TURNING = frozenset(["sin", "cos", "tan", "atan2", "pow", "power"])
_SMOOTH_BITS = 4
"""A function that turns is followed only over an interval this many bits smaller than 1."""


class Formula:
    """The last term of `order`. With `finite`, nothing is known past an overflow or a NaN."""

    def __init__(self, order: Sequence[Term], *, finite: bool) -> None:
        self.root, self.finite = order[-1], finite
        self.loose: set[Term] = set()
        """The terms that rest on a choice or an approximation."""
        for term in order:
            is_choice = term.op is UNKNOWN and not is_input(term)
            if is_choice or _is_near(term) or not self.loose.isdisjoint(term.args):
                self.loose.add(term)

    def value(self, given: Callable[[Term], int]) -> Known:
        """`given` has the exact value of each term. Operands that decide nothing are left out."""
        values: dict[Term, Known] = {}
        stack = [self.root]
        while stack:
            term = stack[-1]
            if term not in self.loose:
                values[stack.pop()] = given(term)
            elif (needed := _next_operand(term, values)) is not None:
                stack.append(needed)
            else:
                values[stack.pop()] = self._of(term, [*map(values.get, term.args)], given)
        return values[self.root]

    def _of(self, term: Term, args: list[Known], given: Callable[[Term], int]) -> Known:
        op, is_exact = term.op, {int}.issuperset(map(type, args))
        if op is UNKNOWN:
            return given(term) if is_exact and is_input(term) else None
        if isinstance(op, FloatPrimitive) and op.target and _is_near(term):
            return _widened(op.target, args[0], term.value, args[2:], self.finite)
        if is_exact:
            return int(op.compute(term, *args))
        if isinstance(op, FloatPrimitive):
            return _over_corners(term, op, args)
        return _with_gaps(term, args, self.finite)


def is_input(term: Term) -> bool:
    """Whether it is an unknown that a witness fixes, and that neither side chooses."""
    return term.op is UNKNOWN and term.value.role not in ("choice", EXCUSE)


def _is_near(term: Term) -> bool:
    return term.op.name == "near"


def _next_operand(term: Term, values: dict[Term, Known]) -> Term | None:
    """One that is not evaluated yet, and that could still change the result."""
    op, args = term.op, term.args
    if op.compute is SELECT.compute and type(condition := values.get(args[0])) is int:
        args = (args[1] if condition else args[2],)
    decisive = 0 if op is AND else term.mask if op is OR else -1
    for arg in args:
        if arg not in values:
            return arg
        if values[arg] == decisive:
            break
    return None


def _hull(layout: Layout, values: Sequence[Known]) -> Known:
    if len(set(values)) == 1:
        return values[0]
    ranks = []
    for value in values:
        if value is None or (isinstance(value, int) and layout.is_nan(value)):
            return None
        if isinstance(value, Span) and value.layout is not layout:
            return None
        ranks += [layout.rank(value)] if isinstance(value, int) else [value.low, value.high]
    return Span(layout, min(ranks), max(ranks))


def _ends(layout: Layout, value: int | Span) -> tuple[int, int]:
    return (layout.rank(value),) * 2 if isinstance(value, int) else (value.low, value.high)


def _size(layout: Layout, value: int | Span) -> int:
    """The largest packed magnitude."""
    low, high = _ends(layout, value)
    return max(~low, high)


def _number(layout: Layout, rank: int) -> exact.Number:
    return exact.decode(layout, layout.ranked(rank))


def _padded(layout: Layout, low: int, high: int, margin: exact.Number) -> Known:
    """Rounded outward."""
    below = exact.CONTEXT.sub(_number(layout, low), margin)
    above = exact.CONTEXT.add(_number(layout, high), margin)
    if not layout.sign_bit and below <= 0:
        return None
    ends = exact.encode(layout, below, "down"), exact.encode(layout, above, "up")
    if any(map(layout.is_nan, ends)):
        return None
    low, high = map(layout.rank, ends)
    # Both zeros lie inside if one does.
    return Span(layout, low - (low == 0 and layout.has_negative_zero), high + (high == -1))


def _widened(layout: Layout, value: Known, ulps: int, scales: list[Known], finite: bool) -> Known:
    size = 0
    for part in (value, *scales):
        if part is None or (isinstance(part, int) and layout.is_nan(part)):
            return None
        if isinstance(part, Span) and part.layout is not layout:
            return None
        size = max(size, _size(layout, part))
    if value is None or (size >= layout.top and (finite or not layout.is_ieee)):
        return None
    low, high = _ends(layout, value)
    # An infinity counts as one step past the largest value.
    low, high = min(low, layout.top), max(high, ~layout.top)
    exponent = (min(size, layout.top) >> layout.places) - layout.format.bias
    margin = exact.scaled(ulps, max(exponent, layout.lowest_exponent) - layout.places)
    padded = _padded(layout, low, high, margin)
    overflows = padded is None or _size(layout, padded) >= layout.top
    return None if finite and overflows else padded


def _points(value: int | Span, may_turn: bool) -> list[int]:
    """Between neighbours among these, an operation that does not turn is monotonic."""
    if isinstance(value, int):
        return [value]
    ranks = {value.low, value.high}
    if value.low < 0 <= value.high:
        ranks |= {-1, 0}
    elif may_turn:
        ranks.add((value.low + value.high) // 2)
    return [value.layout.ranked(rank) for rank in ranks]


def _is_narrow(span: Span) -> bool:
    width = exact.CONTEXT.sub(_number(span.layout, span.high), _number(span.layout, span.low))
    return bool(width < exact.scaled(1, -_SMOOTH_BITS))


def _over_corners(term: Term, op: FloatPrimitive, args: list[Known]) -> Known:
    spans = [arg for arg in args if isinstance(arg, Span)]
    if None in args or op.name == "rem" or any(span.layout is not op.source for span in spans):
        return None
    may_turn = op.name in _TURNING or op.name.startswith("complex")
    if may_turn and not all(map(_is_narrow, spans)):
        return None
    corners = product(*[_points(arg, may_turn) for arg in args if arg is not None])
    results = list({int(op.compute(term, *corner)) for corner in corners})
    if op.target is None:
        layout = spans[0].layout
        # Too large for an integer reads as 0, like too small.
        is_unsure = op.name == "to_integer" and _size(layout, spans[0]) >= layout.packed(layout.one)
        return None if len(results) > 1 or (is_unsure and results == [0]) else results[0]
    if may_turn and any(map(op.target.is_nan, results)):
        return None
    hull = _hull(op.target, results)
    if not may_turn or not isinstance(hull, Span):
        return hull
    # It may turn between the corners, though by less than they differ. Across a pole it is lost.
    low, high = _number(op.target, hull.low), _number(op.target, hull.high)
    spread = exact.CONTEXT.sub(high, low)
    if not gmpy2.is_finite(spread) or (low < -1 and high > 1):
        return None
    return _padded(op.target, hull.low, hull.high, spread)


def _with_gaps(term: Term, args: list[Known], finite: bool) -> Known:
    """A primitive on bits, some of whose operands are not exact."""
    op = term.op
    spans = [arg for arg in args if isinstance(arg, Span)]
    if op in (AND, OR):
        decisive = 0 if op is AND else term.mask
        return decisive if decisive in args else None
    if op.compute is SELECT.compute:
        if isinstance(args[0], int):
            return args[1] if args[0] else args[2]
        layout = spans[0].layout if spans else _layout_of(term.args[1], term.args[2])
        return _hull(layout, args[1:]) if layout else args[1] if args[1] == args[2] else None
    if None in args or not spans or any(span.layout is not spans[0].layout for span in spans):
        return None
    layout = spans[0].layout
    (low, high), (other_low, other_high) = (
        [_ends(layout, arg) for arg in args if arg is not None] * 2
    )[:2]
    if op is LESS and args[1] == 0:
        return 1 if high < 0 else 0 if low >= 0 else None
    if op is not EQUAL or (finite and max(~low, high, ~other_low, other_high) > layout.top):
        return None
    return 0 if high < other_low or other_high < low else None


def _layout_of(*terms: Term) -> Layout | None:
    return next((t.op.target for t in terms if isinstance(t.op, FloatPrimitive)), None)
