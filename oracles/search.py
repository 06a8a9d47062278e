"""Looks for an assignment that makes a formula true, by the cheapest means first."""

from collections.abc import Callable, Sequence

from foldcheck.oracles.prove.solver import NoModel
from foldcheck.oracles.refute.sizes import with_sizes_solved
from foldcheck.oracles.refute.witness import Witness
from foldcheck.terms import FALSE, TRUE, Symbol, Term, all_of, constant
from foldcheck.terms.term import UNKNOWN, ordered, rewrite

_CHEAP_TO_ENUMERATE = 1 << 17
"""Rows times terms below which trying every value is quicker than the solver."""
_CELLS_PER_EFFORT = 40
_WORTH_ENUMERATING = 1 << 22
_SMALL_EXTENT = 4
_ROUNDS = 8


def satisfy(formula: Term, effort: int, hunts: bool = False) -> Witness | NoModel:
    """Every witness has been through the interpreter. `hunts` spares what could only prove."""
    if formula.known is not None:
        return Witness() if formula is TRUE else NoModel.IMPOSSIBLE
    from foldcheck.oracles.refute import interpreter, samples

    order = ordered([formula])
    bits = sum([term.width for term in order if term.op is UNKNOWN])
    cells = interpreter.cells_per_row(order) << min(64, bits)
    if cells > _CHEAP_TO_ENUMERATE:

        def sample(term: Term) -> Witness | None:
            terms = order if term is formula else ordered([term])
            return samples.first_sampled(terms)

        if witness := sample(formula) or with_sizes_solved(formula, sample):
            return witness
        from foldcheck.oracles.prove import queries
        from foldcheck.oracles.refute import float_samples

        can_enumerate = cells <= max(effort * _CELLS_PER_EFFORT, _WORTH_ENUMERATING)
        has_floats = float_samples.has_floats(order)
        if not can_enumerate:
            aimed = has_floats and samples.first_true(order, float_samples.sampled(order))
            return aimed or queries.by_solver(order, effort, hunts)
        # With floats, trying every value beats the solver.
        if not has_floats:
            answer = queries.by_solver(order, min(effort, cells // _CELLS_PER_EFFORT))
            if answer is NoModel.IMPOSSIBLE or isinstance(answer, Witness):
                return answer
    for batch in samples.every_value(order):
        if witness := samples.first_true(order, batch):
            return witness
    return NoModel.IMPOSSIBLE


def plainest(formula: Term, effort: int) -> Witness | NoModel:
    """As `satisfy`, with no poison and with small extents where they will do."""
    found = satisfy(formula, effort)
    if isinstance(found, NoModel) or not (
        found.uses("poison") or found.uses("extent", _SMALL_EXTENT)
    ):
        return found
    unknowns = [term for term in ordered([formula]) if term.op is UNKNOWN]
    clean = all_of([~term for term in unknowns if term.value.role == "poison"])
    small = all_of([term.ule(_SMALL_EXTENT) for term in unknowns if term.value.role == "extent"])
    for wish in dict.fromkeys([clean & small, clean, small]):
        if wish is not TRUE and isinstance(better := satisfy(formula & wish, effort), Witness):
            return better
    return found


def satisfy_for_all(
    formula: Term, is_free: Callable[[Symbol], bool], effort: int
) -> Witness | NoModel:
    """An assignment of the other unknowns that makes `formula` true whatever the free ones are.

    Each candidate that some free values escape adds those values as a case that the next
    candidate must meet too.
    """
    order = ordered([formula])
    free = [term for term in order if term.op is UNKNOWN and is_free(term.value)]
    if not free:
        return plainest(formula, effort)
    bound: dict[Term, None] = {}
    for term in order:
        if all(arg in bound for arg in term.args) and not (
            term.op is UNKNOWN and is_free(term.value)
        ):
            bound[term] = None

    def case(values: Sequence[Term]) -> Term:
        chosen = dict(zip(free, values, strict=True))
        return rewrite(formula, lambda term: chosen.get(term, term))

    cases = [case([constant(fill, term.width) for term in free]) for fill in (0, -1)]
    for _ in range(_ROUNDS):
        candidate = plainest(all_of(cases), effort)
        if isinstance(candidate, NoModel):
            return candidate
        escape = satisfy(~candidate.fix(formula, lambda symbol: not is_free(symbol)), effort)
        if isinstance(escape, NoModel):
            return candidate if escape is NoModel.IMPOSSIBLE else escape
        values = [constant(escape.value(term), term.width) for term in free]
        # A free value that equals a term here may be that term for every input.
        alike = {(t.width, candidate.value(t)): t for t in bound if t.width > 1 and t.known is None}
        cases += [case(values), case([alike.get((v.width, v.value), v) for v in values])]
    return NoModel.UNDECIDED


def small_value(term: Term, possible: Term, turn: int, effort: int) -> int:
    """A small value that `term` can take while `possible` holds: another on each turn."""
    target = (2, 3, 1, 4, 0)[turn % 5] & term.mask
    for wish in (
        term.eq(target),
        (term - 1).ult(min(8, term.mask)),
        term.ult(min(256, term.mask)),
        TRUE,
    ):
        if wish is not FALSE and isinstance(found := satisfy(possible & wish, effort), Witness):
            return found.value(term)
    return target
