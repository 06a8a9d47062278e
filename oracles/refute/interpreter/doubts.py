"""Says, as further terms, how far a term may be from the one value that a run gives it.

A run takes each choice as 0 and rounds each float to the nearest. A *doubt* holds where another
choice or reading might give other bits. A *radius* bounds how far a float may lie from the real
number that it stands for, given the error that each `near` allows.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import product
from typing import NamedTuple

from foldcheck.terms import FALSE, TRUE, Symbol, Term, all_of, any_of, constant, float_terms
from foldcheck.terms.comparisons import LESS, SELECT
from foldcheck.terms.float_layout import Layout
from foldcheck.terms.float_terms import FloatPrimitive, absolute, at_most, less, negate
from foldcheck.terms.logic import AND, OR
from foldcheck.terms.term import UNKNOWN

_NO_STEEPER_THAN_ONE = frozenset(["negate", "absolute", "sin", "cos", "tanh", "max", "min"])
_MONOTONIC = frozenset(
    [
        "acos",
        "acosh",
        "asin",
        "asinh",
        "atan",
        "atanh",
        "cbrt",
        "ceil",
        "div",
        "erf",
        "erfc",
        "exp",
        "exp2",
        "expm1",
        "floor",
        "log",
        "log10",
        "log1p",
        "log2",
        "pow",
        "round",
        "roundeven",
        "rsqrt",
        "sinh",
        "sqrt",
        "trunc",
    ]
)
_POLES = {"div": 1, "pow": 0, "rsqrt": 0}
"""The operand that must keep its sign for the function to be monotonic."""


class Ball(NamedTuple):
    layout: Layout
    radius: Term


class Shadow(NamedTuple):
    doubt: Term = FALSE
    ball: Ball | None = None

    @property
    def on_bits(self) -> Term:
        """When the bits may be others, for whichever reason."""
        return self.doubt if self.ball is None else self.doubt | self.ball.radius.ne(0)


_EXACT = Shadow()


class Doubts:
    """`is_open` picks the unknowns that might have had another value.

    An infinity or a NaN has no last place. In an output it is what it is. In an input it may be an
    overflow that another order avoids, so that nothing is known of what is made of it.
    """

    def __init__(self, is_open: Callable[[Symbol], bool], *, is_target: bool) -> None:
        self.is_open, self.is_target = is_open, is_target
        self.known: dict[Term, Shadow] = {}

    def attach(self, term: Term, ball: Ball) -> None:
        self.known[term] = Shadow(self.of(term).doubt, ball)

    def forget(self) -> None:
        """Keeps only what cannot be worked out again."""
        self.known = {term: x for term, x in self.known.items() if x.ball and not term.args}

    def of(self, root: Term) -> Shadow:
        if root.known is not None:
            return _EXACT
        known, stack = self.known, [root]
        while stack:
            term = stack[-1]
            if term not in known and (missing := [x for x in term.args if x not in known]):
                stack += missing
            elif stack.pop() not in known:
                known[term] = self._shadow(term, [known[arg] for arg in term.args])
        return known[root]

    def _shadow(self, term: Term, args: Sequence[Shadow]) -> Shadow:
        op = term.op
        if op is UNKNOWN and self.is_open(term.value):
            return Shadow(TRUE)
        if isinstance(op, FloatPrimitive) and op.name == "near" and op.target:
            return _widened(op.target, term, args[0], self.is_target)
        if all(arg == _EXACT for arg in args):
            return _EXACT
        if op.compute is SELECT.compute:
            return _selected(term, *args)
        doubt = any_of([arg.doubt for arg in args])
        if term.width == 1 and op in (AND, OR):
            pairs = zip(term.args, args, strict=True)
            undecided = [shadow.doubt | (x if op is AND else ~x) for x, shadow in pairs]
            return Shadow(doubt & all_of(undecided))
        layouts = {arg.ball.layout for arg in args if arg.ball}
        if len(layouts) == 1 and (found := _on_balls(layouts.pop(), term, args)):
            return Shadow(doubt | found.doubt, found.ball)
        return Shadow(any_of([arg.on_bits for arg in args]))


def _sum(layout: Layout, *terms: Term) -> Term:
    parts = [term for term in terms if term.known != 0] or [terms[0]]
    return reduce(partial(float_terms.operate, "add", layout), parts)


def _times(layout: Layout, value: Term, radius: Term) -> Term:
    if radius.known == 0:
        return radius
    return float_terms.operate("mul", layout, absolute(layout, value), radius)


def _distance(layout: Layout, a: Term, b: Term) -> Term:
    return absolute(layout, float_terms.operate("add", layout, a, negate(layout, b)))


def _radius(layout: Layout, shadow: Shadow) -> Term:
    return shadow.ball.radius if shadow.ball else constant(0, layout.width)


def _widened(layout: Layout, term: Term, inner: Shadow, only_if_finite: bool) -> Shadow:
    """A sum of sizes stands for the largest of them."""
    if not layout.is_ieee or (inner.ball and inner.ball.layout is not layout):
        return Shadow(TRUE)
    value, _, *scales = term.args
    size = _sum(layout, *[absolute(layout, x) for x in scales or [value]])
    if only_if_finite:
        size = less(layout, size, float_terms.number(layout, math.inf)).select(size, size.lift(0))
    error = _times(layout, size, float_terms.number(layout, term.value * 2.0**-layout.places))
    # It stands for the last place of a tiny value. numpy is far slower on smaller ones.
    least = constant(layout.unpacked(False, 1 << layout.places), layout.width)
    return Shadow(inner.doubt, Ball(layout, _sum(layout, _radius(layout, inner), error, least)))


def _selected(term: Term, condition: Shadow, first: Shadow, second: Shadow) -> Shadow:
    chosen, a, b = term.args
    doubt, ball = chosen.select(first.doubt, second.doubt), first.ball or second.ball
    if ball is None or (second.ball and second.ball.layout is not ball.layout):
        either = first.on_bits | second.on_bits | a.ne(b)
        return Shadow(chosen.select(first.on_bits, second.on_bits) | (condition.doubt & either))
    layout = ball.layout
    radii = _radius(layout, first), _radius(layout, second)
    radius = chosen.select(*radii)
    if condition.doubt is not FALSE:
        radius = condition.doubt.select(_sum(layout, _distance(layout, a, b), *radii), radius)
    return Shadow(doubt | (condition.doubt & (first.doubt | second.doubt)), Ball(layout, radius))


def apart(layout: Layout, a: Term, b: Term, *radii: Term) -> Term:
    """When two floats differ by clearly more than the radii, which were themselves rounded."""
    reach = _sum(layout, *radii)
    return less(layout, _sum(layout, reach, reach), _distance(layout, a, b))


def _on_balls(layout: Layout, term: Term, args: Sequence[Shadow]) -> Shadow | None:
    op, values, zero = term.op, term.args, constant(0, layout.width)
    radii = [_radius(layout, arg) for arg in args]

    def near(a: Term, b: Term) -> Shadow:
        return Shadow(_sum(layout, *radii).ne(0) & ~apart(layout, a, b, *radii))

    def within(*parts: Term) -> Shadow:
        return Shadow(FALSE, Ball(layout, _sum(layout, *parts)))

    if op is LESS and values[1].known == 0:
        return near(values[0], zero)
    if not isinstance(op, FloatPrimitive) or op.source is not layout:
        return None
    if op.name in ("less", "at_most"):
        return near(*values)
    if op.name == "exceeds":
        edge = constant(layout.unpacked(False, min(term.value, layout.top)), layout.width)
        return near(absolute(layout, values[0]), edge)
    if op.name == "convert" and op.target and op.target.is_ieee:
        radius = float_terms.convert(layout, op.target, radii[0], "up")
        return Shadow(FALSE, Ball(op.target, radius))
    if op.name == "add" or op.name in _NO_STEEPER_THAN_ONE:
        return within(*radii)
    if op.name in ("mul", "fma"):
        (a, b, *_), (r, s, *rest) = values, radii
        size = _sum(layout, absolute(layout, b), s)
        return within(_times(layout, a, s), _times(layout, size, r), *rest)
    if op.name not in _MONOTONIC:
        return None
    ends = [
        [x] if r.known == 0 else [_sum(layout, x, r), _sum(layout, x, negate(layout, r))]
        for x, r in zip(values, radii, strict=True)
    ]
    moves = [_distance(layout, op.rebuild(term, *corner), term) for corner in product(*ends)]
    pole = _POLES.get(op.name)
    crosses = (
        FALSE if pole is None else at_most(layout, absolute(layout, values[pole]), radii[pole])
    )
    largest = reduce(partial(float_terms.operate, "max", layout), moves)
    return Shadow(crosses & radii[pole or 0].ne(0), Ball(layout, largest))
