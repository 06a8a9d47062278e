"""Guesses terms for unknowns that would make the equations of a formula hold.

A guess only serves as one more case of a formula that must hold for all values, so any is sound.
"""

from collections.abc import Sequence

from foldcheck.terms import Term
from foldcheck.terms.arithmetic import SUM, UDIV
from foldcheck.terms.bits import ASHR, CONCAT, EXTRACT, LSHR, SHL
from foldcheck.terms.comparisons import EQUAL, SELECT
from foldcheck.terms.float_terms import FloatPrimitive
from foldcheck.terms.logic import NOT, XOR
from foldcheck.terms.term import substitute


def solutions(order: Sequence[Term], free: Sequence[Term]) -> list[Term] | None:
    """A term for each of `free` that holds none of them. `None` if no equation gives any."""
    dependent = set(free)
    for term in order:
        if not dependent.isdisjoint(term.args):
            dependent.add(term)
    found: dict[Term, Term] = {}
    for equation in (term for term in reversed(order) if term.op is EQUAL):
        term, wanted = sorted(equation.args, key=lambda side: side not in dependent)
        while term in dependent and wanted not in dependent and term not in free:
            term, wanted = _undone(term, wanted, dependent)
        if term in free and wanted not in dependent:
            found.setdefault(term, wanted)
    return [found.get(term, term.lift(0)) for term in free] if found else None


def _undone(term: Term, wanted: Term, dependent: set[Term]) -> tuple[Term, Term]:
    """An operand, and what it should be for `term` to be `wanted`. Other such operands are 0."""
    op, args = term.op, term.args
    inner = [arg for arg in args[op is SELECT :] if arg in dependent] or [args[0]]
    zeros = {arg: arg.lift(0) for arg in inner}
    operand, last = inner[0], zeros.get(args[-1], args[-1])
    if op is SUM and (factor := term.value[0][args.index(operand)]) & 1:
        return operand, (wanted - substitute(term, zeros)) * pow(factor, -1, term.mask + 1)
    if op in (XOR, NOT):
        return operand, wanted ^ substitute(term, zeros)
    if op in (SHL, LSHR, ASHR, UDIV) and operand is args[0]:
        return operand, {SHL: wanted >> last, UDIV: wanted * last}.get(op, wanted << last)
    if op is EXTRACT:
        return operand, wanted.zext(operand.width) << term.value
    if op is CONCAT and operand is args[0]:
        return operand, wanted.extract(last.width, operand.width)
    if isinstance(op, FloatPrimitive) and op.name == "negate":
        return operand, op.rebuild(term, wanted)
    return operand, wanted.zext(operand.width)
