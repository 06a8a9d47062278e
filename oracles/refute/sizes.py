"""Solves the equalities among a formula's sizes, to find a witness. It proves nothing.

Ops on dynamic shapes are defined only where many extents agree, which samples rarely do by chance.
"""

from collections.abc import Callable, Iterator
from functools import partial

from foldcheck.ir import INDEX
from foldcheck.oracles.prove.propagation import forced
from foldcheck.oracles.prove.witness import Witness
from foldcheck.terms import FALSE, TRUE, Term
from foldcheck.terms.bits import EXTRACT, ZEXT
from foldcheck.terms.comparisons import EQUAL
from foldcheck.terms.term import UNKNOWN, ordered, rewrite

_MAX_SIZES = 64


def is_size(term: Term) -> bool:
    return term.op is UNKNOWN and (term.value.role == "extent" or term.value.type is INDEX)


def _definitions(formula: Term) -> Iterator[tuple[Term, Term]]:
    """Sizes, each with a term that it must equal. None of them is part of such a term."""
    defined: set[Term] = set()
    used: set[Term] = set()
    equalities = [term for term, truth in forced(formula).items() if truth and term.op is EQUAL]
    for equality in sorted(equalities, key=lambda term: term.args[1].known is None):
        for size, other in (equality.args, equality.args[::-1]):
            while size.op is ZEXT or (size.op is EXTRACT and not size.value):
                size = size.args[0]
            if is_size(size) and not size.args and size not in defined and size not in used:
                parts = set(ordered([other]))
                if size not in parts and parts.isdisjoint(defined):
                    defined.add(size)
                    used |= parts
                    yield size, other.zext(size.width)
                    break


def with_sizes_solved(formula: Term, sample: Callable[[Term], Witness | None]) -> Witness | None:
    """A witness that `sample` finds once the equalities among sizes are solved."""
    solved: list[tuple[Term, Term]] = []
    narrow = formula
    while len(solved) < _MAX_SIZES and (found := dict(_definitions(narrow))):
        solved += found.items()
        narrow = rewrite(narrow, partial(_defined_by, found))
    if not solved or narrow is FALSE:
        return None
    witness = Witness() if narrow is TRUE else sample(narrow)
    if witness is None:
        return None
    for size, value in reversed(solved):
        witness.tables[size.value] = {(): witness.value(value)}
    return witness if witness.value(formula) else None


def _defined_by(definitions: dict[Term, Term], term: Term) -> Term:
    return definitions.get(term, term)
