"""Shifts, slices and extensions."""

from functools import partial
from typing import Any

from foldcheck.terms.term import CONSTANT, Primitive, Term, constant, node, rules


def _shift_value(term: Term, a: Any, amount: Any) -> Any:
    within = amount < term.width
    amount = amount * within
    if term.op is SHL:
        return (a << amount & term.mask) * within
    fill = (a >> (term.width - 1)) * term.mask if term.op is ASHR else 0
    return ((a ^ fill) >> amount) * within ^ fill


def _shift(name: str) -> Primitive:
    return Primitive(name, _shift_value, lambda term, a, b: f"(bv{name} {a} {b})")


def _extension(name: str, compute: Any) -> Primitive:
    return Primitive(
        name, compute, lambda term, a: f"((_ {name} {term.width - term.args[0].width}) {a})"
    )


SHL, LSHR, ASHR = _shift("shl"), _shift("lshr"), _shift("ashr")
ZEXT = _extension("zero_extend", lambda term, a: a)
SEXT = _extension(
    "sign_extend",
    lambda term, a: a | (a >> (term.args[0].width - 1)) * (term.mask ^ term.args[0].mask),
)
EXTRACT = Primitive(
    "extract",
    lambda term, a: a >> term.value & term.mask,
    lambda term, a: f"((_ extract {term.value + term.width - 1} {term.value}) {a})",
)
CONCAT = Primitive(
    "concat",
    lambda term, high, low: high << term.args[1].width | low,
    lambda term, high, low: f"(concat {high} {low})",
)


def shift(op: Primitive, a: Term, amount: Term) -> Term:
    if amount.maximum == 0 or a.maximum == 0 or (op is ASHR and a.known == a.mask):
        return a
    if op is ASHR and a.maximum >> (a.width - 1) == 0:
        op = LSHR
    places = min(amount.known or 0, a.width)
    if op is SHL and places:
        return a * (1 << places)
    return node(op, (a, amount), a.width, None, a.maximum >> places if op is LSHR else None)


def resize(op: Primitive, a: Term, width: int) -> Term:
    if width <= a.width:
        return extract(a, 0, width)
    if a.maximum >> (a.width - 1) == 0:
        op = ZEXT
    if a.op is op:
        a = a.args[0]
    return node(op, (a,), width, None, a.maximum if op is ZEXT else None)


def extract(a: Term, low: int, width: int) -> Term:
    if low < 0 or width < 1 or low + width > a.width:
        raise ValueError(f"{a.width} bits hold no {width} bits at {low}")
    if width == a.width:
        return a
    if a.op is EXTRACT:
        return extract(a.args[0], a.value + low, width)
    if a.op in (ZEXT, SEXT, CONCAT):
        bottom = a.args[-1]
        if low + width <= bottom.width:
            return extract(bottom, low, width)
        if a.op is CONCAT and low >= bottom.width:
            return extract(a.args[0], low - bottom.width, width)
        if a.op is not CONCAT and low == 0:
            return resize(a.op, bottom, width)
    if a.op in (LSHR, ASHR):
        places = a.args[1].known
        if places is not None and places + low + width <= a.width:
            return extract(a.args[0], places + low, width)
    return node(EXTRACT, (a,), width, low, min(a.maximum >> low, (1 << width) - 1))


def concat(high: Term, low: Term) -> Term:
    width = high.width + low.width
    if high.op is low.op is CONSTANT:
        return constant(high.value << low.width | low.value, width)
    if high.maximum == 0:
        return resize(ZEXT, low, width)
    adjacent = high.op is low.op is EXTRACT and high.value == low.value + low.width
    if adjacent and high.args[0] is low.args[0]:
        return extract(low.args[0], low.value, width)
    return node(CONCAT, (high, low), width, None, high.maximum << low.width | low.maximum)


SHL.rebuild = LSHR.rebuild = ASHR.rebuild = lambda old, a, amount: shift(old.op, a, amount)
ZEXT.rebuild = SEXT.rebuild = lambda old, a: resize(old.op, a, old.width)
EXTRACT.rebuild = lambda old, a: extract(a, old.value, old.width)
CONCAT.rebuild = lambda old, high, low: concat(high, low)

rules.shl, rules.lshr, rules.ashr = partial(shift, SHL), partial(shift, LSHR), partial(shift, ASHR)
rules.zext, rules.sext = partial(resize, ZEXT), partial(resize, SEXT)
rules.extract, rules.concat = extract, concat
