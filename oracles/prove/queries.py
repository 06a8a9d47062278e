"""The queries that a formula is put to a solver as, from the cheapest to the exact one."""

from collections.abc import Sequence

from foldcheck.oracles.prove.float_solver import decide
from foldcheck.oracles.prove.lemmas import lemmas
from foldcheck.oracles.prove.solver import NoModel
from foldcheck.oracles.prove.sweeping import swept
from foldcheck.oracles.refute.interpreter import column
from foldcheck.oracles.refute.samples import edge_mixes, first_true
from foldcheck.oracles.refute.sizes import is_size
from foldcheck.oracles.refute.witness import Witness
from foldcheck.terms import FALSE, Term, all_of
from foldcheck.terms.arithmetic import SDIV, SREM, UDIV, UREM
from foldcheck.terms.term import ordered, rewrite

_GLANCES = 16
_LEAST_GLANCE = 100_000


def by_solver(order: Sequence[Term], effort: int, hunts: bool = False) -> Witness | NoModel:
    """About the last term of `order`. One who `hunts` has little use for a proof."""
    glance = max(effort // _GLANCES, min(effort, _LEAST_GLANCE))
    if _is_impossible_abstractly(order, glance):
        return NoModel.IMPOSSIBLE
    is_hopeless = effort < _LEAST_GLANCE and any(_is_wide_division(term) for term in order)
    answer = NoModel.UNDECIDED if is_hopeless else _exactly(order, glance)
    if answer is NoModel.UNDECIDED:
        if witness := first_true(order, edge_mixes(order)):
            return witness
        small = _with_small_sizes(order[-1])
        is_new = small is not order[-1] and small.known is None
        if is_new and isinstance(found := _exactly(ordered([small]), glance), Witness):
            return found
    if answer is not NoModel.UNDECIDED or glance == effort:
        return answer
    if not hunts and _is_impossible_once_merged(order, glance, effort // 2):
        return NoModel.IMPOSSIBLE
    return _exactly(order, effort)


def _is_impossible_once_merged(order: Sequence[Term], glance: int, effort: int) -> bool:
    """The merged formula may have lost unknowns, so it only proves."""
    merged = swept(order, lambda term: _is_impossible(ordered([term]), glance))
    if merged is order[-1]:
        return _is_impossible_abstractly(order, effort)
    return _is_impossible(ordered([merged]), effort)


def _is_wide_division(term: Term) -> bool:
    """Its circuit alone takes longer to build than a quick query may."""
    return term.op in (UDIV, UREM, SDIV, SREM) and term.args[0].maximum >> 48 > 0


def _with_small_sizes(formula: Term) -> Term:
    """`formula`, for indices and extents below 8 alone: their products are then small circuits."""
    bounds = []

    def narrow(term: Term) -> Term:
        if term.width <= 3 or not is_size(term):
            return term
        bounds.append(term.ult(8))
        return term.extract(0, 3).zext(term.width)

    return all_of([rewrite(formula, narrow), *bounds])


def _exactly(order: Sequence[Term], effort: int) -> Witness | NoModel:
    model = decide(order, effort)
    if isinstance(model, NoModel):
        return model
    return first_true(order, lambda term: column([model[term]], term.width)) or NoModel.SPURIOUS


def _is_impossible_abstractly(order: Sequence[Term], effort: int) -> bool:
    """Most rewrites leave the products and quotients around them alone."""
    if not any(term.op.hard for term in order):
        return False
    if facts := list(lemmas(order)):
        order = ordered([all_of([order[-1], *facts])])
    return decide(order, effort, abstract=True) is NoModel.IMPOSSIBLE


def _is_impossible(order: Sequence[Term], effort: int) -> bool:
    if order[-1].known is not None:
        return order[-1] is FALSE
    return _is_impossible_abstractly(order, effort) or decide(order, effort) is NoModel.IMPOSSIBLE
