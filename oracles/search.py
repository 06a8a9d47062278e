"""Looks for an assignment that makes a formula true, by the cheapest means first."""

from collections.abc import Callable, Sequence

from foldcheck.oracles.smtlib import encode
from foldcheck.oracles.solver import NoModel, solve
from foldcheck.oracles.witness import Witness
from foldcheck.terms import FALSE, TRUE, Symbol, Term, all_of, constant
from foldcheck.terms.term import UNKNOWN, ordered, rewrite

_CHEAP_TO_ENUMERATE = 1 << 17
"""Rows times terms below which trying every value is quicker than the solver."""
_CELLS_PER_EFFORT = 40
_GLANCES = 16
_LEAST_EFFORT = 100_000
_SMALL_EXTENT = 4
_ROUNDS = 8


def satisfy(formula: Term, effort: int) -> Witness | NoModel:
    """Every witness has been through the interpreter."""
    if formula.known is not None:
        return Witness() if formula is TRUE else NoModel.IMPOSSIBLE
    from foldcheck.oracles import samples

    order = ordered([formula])
    cells = len(order) << min(64, sum([term.width for term in order if term.op is UNKNOWN]))
    if cells > _CHEAP_TO_ENUMERATE:
        if witness := samples.first_true(order, samples.sampled(order)):
            return witness
        can_enumerate = cells <= max(effort, _LEAST_EFFORT) * _CELLS_PER_EFFORT
        answer = _by_solver(order, min(effort, cells // _CELLS_PER_EFFORT))
        if not can_enumerate or answer is NoModel.IMPOSSIBLE or isinstance(answer, Witness):
            return answer
    for batch in samples.every_value(order):
        if witness := samples.first_true(order, batch):
            return witness
    return NoModel.IMPOSSIBLE


def _by_solver(order: Sequence[Term], effort: int) -> Witness | NoModel:
    from foldcheck.oracles.interpreter import column
    from foldcheck.oracles.samples import first_true
    from foldcheck.oracles.sweeping import swept

    glance = max(effort // _GLANCES, min(effort, _LEAST_EFFORT))
    if _is_impossible_abstractly(order, glance):
        return NoModel.IMPOSSIBLE
    query = encode(order)
    model = solve(query, glance)
    if model is NoModel.UNDECIDED and glance < effort:
        merged = ordered([swept(order, lambda term: _is_impossible(ordered([term]), glance))])
        # The merged formula may have lost unknowns, so it only proves.
        if merged[-1] is not order[-1] and _is_impossible(merged, effort // 2):
            return NoModel.IMPOSSIBLE
        if merged[-1] is order[-1] and _is_impossible_abstractly(order, effort // 2):
            return NoModel.IMPOSSIBLE
        model = solve(query, effort)
    if isinstance(model, NoModel):
        return model
    values = dict(zip(query.unknowns, model, strict=True))
    return first_true(order, lambda term: column([values[term]], term.width)) or NoModel.SPURIOUS


def _is_impossible_abstractly(order: Sequence[Term], effort: int) -> bool:
    """Most rewrites leave the products and quotients around them alone."""
    has_hard = any(term.op.hard for term in order)
    return has_hard and solve(encode(order, abstract=True), effort) is NoModel.IMPOSSIBLE


def _is_impossible(order: Sequence[Term], effort: int) -> bool:
    if order[-1].known is not None:
        return order[-1] is FALSE
    return (
        _is_impossible_abstractly(order, effort)
        or solve(encode(order), effort) is NoModel.IMPOSSIBLE
    )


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
