"""Carries what a formula forces into the rest of it.

Ops on dynamic shapes are defined only where many extents agree. With one term for each, both sides
often build the same lanes, and nothing is left for a solver.
"""

from collections.abc import Iterator

from foldcheck.terms import FALSE, TRUE, Term, all_of
from foldcheck.terms.bits import ZEXT
from foldcheck.terms.comparisons import EQUAL
from foldcheck.terms.logic import AND, NOT, OR
from foldcheck.terms.term import UNKNOWN, ordered, rebuilt

_ROUNDS = 12


def forced(formula: Term) -> dict[Term, bool]:
    """The truth values that the formula's being true implies, by unit propagation."""
    known: dict[Term, bool] = {}
    pending: list[tuple[Term, bool]] = [(formula, True)]
    clauses: list[tuple[Term, bool]] = []
    while pending:
        while pending:
            term, truth = pending.pop()
            if term not in known:
                known[term] = truth
                if term.op is NOT:
                    pending.append((term.args[0], not truth))
                elif term.op is (AND if truth else OR):
                    pending += [(arg, truth) for arg in term.args]
                elif term.op in (AND, OR):
                    clauses.append((term, truth))
        for clause, truth in clauses:
            left = [arg for arg in clause.args if _truth(arg, known) in (None, truth)]
            if len(left) == 1 and left[0] not in known:
                pending.append((left[0], truth))
    return known


def _truth(term: Term, known: dict[Term, bool]) -> bool | None:
    if term.op is NOT and term.args[0] in known:
        return not known[term.args[0]]
    return known.get(term)


def propagated(formula: Term) -> Term:
    """A formula that holds wherever this one does, and is seldom any weaker."""
    for _ in range(_ROUNDS):
        before, formula = formula, _once(formula)
        if formula is before or formula.known is not None:
            break
    return formula


def cases(formula: Term) -> list[Term]:
    """Formulas of which one holds wherever this one does: one for each way to meet a clause.

    There are none if it has no clause.
    """
    facts = forced(formula)
    clauses = [
        [arg if truth else ~arg for arg in term.args]
        for term, truth in facts.items()
        if term.op is (OR if truth else AND)
    ]
    # What is to be refuted is mostly the clause with the most parts.
    clause = max(clauses, key=lambda parts: (len(parts), len(ordered(parts))), default=[])
    # That the simpler parts fail is often what it takes to refute the others.
    parts = sorted(clause, key=lambda part: len(ordered([part])))
    return [all_of([formula, part, *[~x for x in parts[:n]]]) for n, part in enumerate(parts)]


def _once(formula: Term) -> Term:
    """Where the formula holds, each replacement has the value of what it replaces."""
    facts = forced(formula)
    equals = dict(_replacements(facts))
    new: dict[Term, Term] = {}
    kept = []
    for term in ordered([formula, *equals.values()]):
        built = rebuilt(term, new)
        if term in facts:
            kept.append(built if facts[term] else ~built)
            built = TRUE if facts[term] else FALSE
        if term in equals:
            # It may have had a range or a structure that its replacement must have too.
            kept.append(built.eq(equals[term]))
        new[term] = equals.get(term, built)
    return all_of(kept)


def _replacements(facts: dict[Term, bool]) -> Iterator[tuple[Term, Term]]:
    """Terms, each with a simpler one that it must equal. None is part of such a one."""
    replaced: set[Term] = set()
    used: set[Term] = set()
    equalities = [term for term, truth in facts.items() if truth and term.op is EQUAL]
    for equality in sorted(equalities, key=lambda term: term.args[1].known is None):
        simple, old = sorted(equality.args, key=_weight)
        parts = set(ordered([simple]))
        if old in parts:
            simple, old, parts = old, simple, set(ordered([old]))
        if old not in replaced and old not in used and parts.isdisjoint(replaced):
            replaced.add(old)
            used |= parts
            yield old, simple


def _weight(term: Term) -> tuple[int, int, int]:
    """An unknown gives way to what defines it, and a term to one that is known to be smaller."""
    leaf = term.args[0] if term.op is ZEXT else term
    return (
        0 if term.known is not None else 2 if leaf.op is UNKNOWN else 1,
        term.maximum,
        term.serial,
    )
