"""Comparisons, and the choice between two terms."""

from typing import Any

from foldcheck.terms import arithmetic, bits, logic
from foldcheck.terms.term import CONSTANT, FALSE, TRUE, Primitive, Term, constant, node, rules


def _less_value(term: Term, a: Any, b: Any) -> Any:
    sign = 1 << (term.args[0].width - 1)
    return a ^ sign < b ^ sign


def _comparison(name: str, compute: Any) -> Primitive:
    return Primitive(name, compute, lambda term, a, b: f"({name} {a} {b})", boolean=True)


EQUAL = _comparison("=", lambda term, a, b: a == b)
BELOW = _comparison("bvult", lambda term, a, b: a < b)
LESS = _comparison("bvslt", _less_value)
SELECT = Primitive(
    "select",
    lambda term, condition, a, b: b ^ (a ^ b) * condition,
    lambda term, condition, a, b: f"(ite {condition} {a} {b})",
    boolean=True,
)


def equal(a: Term, b: Term) -> Term:
    if a is b:
        return TRUE
    if a.op is CONSTANT or (b.op is not CONSTANT and a.serial > b.serial):
        a, b = b, a
    if a.op is CONSTANT:
        return TRUE if a.value == b.value else FALSE
    if a.width == 1:
        return ~(a ^ b)
    if b.op is CONSTANT:
        if b.value > a.maximum:
            return FALSE
        if a.op is bits.ZEXT:
            return a.args[0].eq(b.value)
        if a.op is SELECT and a.args[1].op is a.args[2].op is CONSTANT:
            return select(a.args[0], equal(a.args[1], b), equal(a.args[2], b))
    elif arithmetic.SUM in (a.op, b.op) and (difference := (a - b).known) is not None:
        return FALSE if difference else TRUE
    return node(EQUAL, (a, b), 1)


def below(a: Term, b: Term) -> Term:
    if a is b or b.maximum <= (a.known or 0) or a.known == a.mask:
        return FALSE
    if a.maximum < (b.known or 0):
        return TRUE
    return ~a & b if a.width == 1 else node(BELOW, (a, b), 1)


def less(a: Term, b: Term) -> Term:
    if a.width == 1:
        return a & ~b
    if arithmetic.neither_negative(a, b):
        return below(a, b)
    if a is b or b.known == 1 << (a.width - 1) or a.known == a.mask >> 1:
        return FALSE
    return node(LESS, (a, b), 1)


def select(condition: Term, a: Term, b: Term) -> Term:
    if condition.width != 1:
        raise TypeError(f"a condition has width 1, not {condition.width}")
    if condition.op is CONSTANT or a is b:
        return a if condition.maximum else b
    if condition.op is logic.NOT:
        condition, a, b = condition.args[0], b, a
    if a.op is SELECT and a.args[0] is condition:
        return select(condition, a.args[1], b)
    if b.op is SELECT and b.args[0] is condition:
        return select(condition, a, b.args[2])
    if a.width == 1 and a.op is CONSTANT:
        return condition | b if a.value else ~condition & b
    if a.width == 1 and b.op is CONSTANT:
        return ~condition | a if b.value else condition & a
    if condition.op is EQUAL and condition.args in ((a, b), (b, a)):
        return b
    maximum = a.maximum
    if condition.op is BELOW and condition.args[0] is a:
        maximum = min(maximum, condition.args[1].maximum - 1)
    return node(SELECT, (condition, a, b), a.width, None, max(maximum, b.maximum))


def extreme(a: Term, b: Term, *, signed: bool, largest: bool) -> Term:
    """The minimum or maximum, as one term whichever operand comes first."""
    if a.op is CONSTANT or (b.op is not CONSTANT and a.serial > b.serial):
        a, b = b, a
    compare = less if signed else below
    a_wins = compare(b, a) if largest else compare(a, b)
    b_wins = compare(a, b) if largest else compare(b, a)
    return a if b_wins is FALSE else select(a_wins, a, b)


def clamped(position: Term, extent: Term) -> Term:
    """`position` if it is below `extent`, else 0."""
    return select(below(position, extent), position, constant(0, position.width))


EQUAL.rebuild = lambda old, a, b: equal(a, b)
BELOW.rebuild = lambda old, a, b: below(a, b)
LESS.rebuild = lambda old, a, b: less(a, b)
SELECT.rebuild = lambda old, condition, a, b: select(condition, a, b)

rules.equal, rules.below, rules.less, rules.select = equal, below, less, select
