"""And, or and xor, kept flat and sorted so that equal formulas are one term."""

import operator
from collections.abc import Iterable, Sequence
from functools import partial, reduce
from typing import Any

from foldcheck.terms.term import CONSTANT, FALSE, TRUE, Primitive, Term, constant, node, rules

MAX_FLAT = 12
"""A node with more operands is not merged into its user: long chains would take quadratic time."""

by_serial = operator.attrgetter("serial")


def _bitwise(name: str, combine: Any) -> Primitive:
    return Primitive(
        name,
        lambda term, *args: reduce(combine, args),
        lambda term, *args: f"({name if term.width == 1 else 'bv' + name} {' '.join(args)})",
        boolean=True,
    )


AND = _bitwise("and", operator.and_)
OR = _bitwise("or", operator.or_)
XOR = _bitwise("xor", operator.xor)
NOT = Primitive(
    "not",
    lambda term, a: a ^ term.mask,
    lambda term, a: f"({'not' if term.width == 1 else 'bvnot'} {a})",
    boolean=True,
)


def invert(a: Term) -> Term:
    if a.op is NOT:
        return a.args[0]
    if a.op is XOR and a.args[-1].op is CONSTANT:
        return xor(a, constant(-1, a.width))
    return node(NOT, (a,), a.width)


def join(op: Primitive, operands: Sequence[Term]) -> Term:
    """The `AND` or the `OR` of one or more terms."""
    width = operands[0].width
    mask = (1 << width) - 1
    dual, neutral = (OR, mask) if op is AND else (AND, 0)
    known = neutral
    parts: set[Term] = set()
    for operand in operands:
        flat = operand.op is op and len(operand.args) <= MAX_FLAT
        for part in operand.args if flat else (operand,):
            if part.op is not CONSTANT:
                parts.add(part)
            else:
                known = known & part.value if op is AND else known | part.value
    if known == mask ^ neutral or not parts:
        return constant(known, width)
    args = []
    for part in parts:
        if part.op is NOT:
            inner = part.args[0]
            if inner in parts or (inner.op is op and parts.issuperset(inner.args)):
                return constant(~neutral, width)
        if part.op is not dual or parts.isdisjoint(part.args):
            args.append(part)
    args.sort(key=by_serial)
    maximum = None
    if width > 1:
        maxima = [arg.maximum for arg in args]
        reach = (1 << (min(maxima) if op is AND else max(maxima)).bit_length()) - 1
        if op is AND and known & reach == reach:
            known = neutral
        maximum = min(known, *maxima) if op is AND else reach | (1 << known.bit_length()) - 1
    if known != neutral:
        args.append(constant(known, width))
    return args[0] if len(args) == 1 else node(op, tuple(args), width, None, maximum)


def xor(*operands: Term) -> Term:
    width = operands[0].width
    mask = (1 << width) - 1
    known = 0
    parts: set[Term] = set()
    for operand in operands:
        if operand.op is NOT:
            known, operand = known ^ mask, operand.args[0]
        flat = operand.op is XOR and len(operand.args) <= MAX_FLAT
        for part in operand.args if flat else (operand,):
            if part.op is CONSTANT:
                known ^= part.value
            else:
                parts ^= {part}
    if not parts:
        return constant(known, width)
    args = sorted(parts, key=by_serial)
    if known not in (0, mask):
        args.append(constant(known, width))
    reach = (1 << max([arg.maximum for arg in args]).bit_length()) - 1
    term = args[0] if len(args) == 1 else node(XOR, tuple(args), width, None, reach)
    return node(NOT, (term,), width) if known == mask else term


def any_of(conditions: Iterable[Term]) -> Term:
    open = [condition for condition in conditions if condition is not FALSE]
    return join(OR, open) if len(open) > 1 else open[0] if open else FALSE


def all_of(conditions: Iterable[Term]) -> Term:
    open = [condition for condition in conditions if condition is not TRUE]
    return join(AND, open) if len(open) > 1 else open[0] if open else TRUE


def unless(condition: Term, excuse: Term) -> Term:
    """`condition & ~excuse`, less the alternatives that the two plainly share."""
    if condition is excuse or condition is FALSE or excuse is TRUE:
        return FALSE
    if excuse is FALSE:
        return condition
    excused = _alternatives(excuse)
    left = any_of([term for term in _alternatives(condition) if term not in excused])
    return left if left is FALSE else left & ~excuse


def _alternatives(condition: Term) -> dict[Term, None]:
    found: dict[Term, None] = {}
    pending, seen = [condition], set()
    for term in pending:
        if term.op is not OR:
            found[term] = None
        elif term not in seen:
            seen.add(term)
            pending += term.args
    return found


AND.rebuild = OR.rebuild = lambda old, *args: join(old.op, args)
XOR.rebuild = lambda old, *args: xor(*args)
NOT.rebuild = lambda old, a: invert(a)

rules.bitwise_and, rules.bitwise_or = partial(join, AND), partial(join, OR)
rules.xor, rules.invert = xor, invert
