"""Decides a formula about sizes and indices over the integers."""

from collections.abc import Collection, Sequence

from foldcheck.ir import INDEX
from foldcheck.limits import MAX_LANE_BITS
from foldcheck.oracles.prove.integers import Cast, Translation
from foldcheck.oracles.prove.propagation import cases, propagated
from foldcheck.oracles.prove.solver import NoModel, solve
from foldcheck.terms import FALSE, Term
from foldcheck.terms.arithmetic import DIVISIONS, PRODUCT, SUM
from foldcheck.terms.term import UNKNOWN, ordered
from foldcheck.terms.volumes import FITS

_WIDE = range(32, 257)
_ARITHMETIC = (PRODUCT, *DIVISIONS)
_MAX_CASES = 24
_MAX_FAILURES = 3
_ROUNDS = 3
_LINEAR_SHARES = 4
"""More effort mostly settles a linear query, and seldom another."""
Answer = dict[Term, int] | NoModel
"""Values are only a guess at a witness."""


def prefers_integers(order: Sequence[Term]) -> bool:
    """Whether it has indices, extents, or wide products or quotients, which bits seldom decide."""
    return suits_integers(order) and any(
        (term.op is UNKNOWN and term.value.type is INDEX)
        or is_wide_size(term)
        or (term.width >= _WIDE[0] and term.op in _ARITHMETIC)
        for term in order
    )


def suits_integers(order: Sequence[Term]) -> bool:
    """Whether it has wide arithmetic, and no number too long to write."""
    return max([term.width for term in order]) in _WIDE and any(
        term.op in (SUM, *_ARITHMETIC) or is_wide_size(term) for term in order
    )


def is_wide_size(term: Term) -> bool:
    """Only an attempt at full width has one."""
    is_extent = term.op is UNKNOWN and term.value.role == "extent"
    return term.op is FITS or (is_extent and term.width > MAX_LANE_BITS)


def at_once(formula: Term, effort: int, unwrapped: Collection[Cast] = ()) -> Answer:
    if formula.known is not None:
        return NoModel.IMPOSSIBLE if formula is FALSE else {}
    model = solve(query := Translation(ordered([formula]), unwrapped).query(), effort)
    if isinstance(model, NoModel):
        return model
    return {term: value & term.mask for term, value in zip(query.unknowns, model, strict=True)}


def by_cases(formula: Term, effort: int) -> Answer:
    """Each way in which it can hold forces more, and so leaves fewer places that may wrap."""
    pending, failures = [formula], 0
    for _ in range(_MAX_CASES):
        case = propagated(pending.pop())
        answer = at_once(case, effort)
        if answer is NoModel.UNDECIDED:
            answer = _unwrapped(case, effort)
        failures += answer is NoModel.UNDECIDED
        if answer is NoModel.UNDECIDED and failures < _MAX_FAILURES and (parts := cases(case)):
            pending += parts
        elif answer is not NoModel.IMPOSSIBLE or not pending:
            return answer
    return NoModel.UNDECIDED


def _unwrapped(formula: Term, effort: int) -> Answer:
    """Wraps hide that two polynomials are one, and linear reasoning rules out most of them."""
    order, linear_effort = ordered([formula]), effort * _LINEAR_SHARES
    translation = Translation(order, is_linear=True)
    unwrapped: set[Cast] = set()
    for _ in range(_ROUNDS):
        if solve(translation.query(), linear_effort) is NoModel.IMPOSSIBLE:
            return NoModel.IMPOSSIBLE
        if not (found := _never_wrapped(translation, linear_effort)):
            break
        simpler = Translation(order, {*unwrapped, *found}, is_linear=True)
        # With other terms left unknown, a cast would be of another polynomial.
        if simpler.opaque != translation.opaque:
            break
        translation = simpler
        unwrapped.update(found)
    return at_once(formula, effort, unwrapped) if unwrapped else NoModel.UNDECIDED


def _never_wrapped(translation: Translation, effort: int) -> list[Cast]:
    casts = list(translation.wraps)
    while casts:
        model = solve(translation.query_for_wraps(casts), effort)
        if isinstance(model, NoModel) or not any(model):
            return casts if model is NoModel.IMPOSSIBLE else []
        casts = [cast for cast, wraps in zip(casts, model, strict=True) if not wraps]
    return []
