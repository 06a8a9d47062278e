"""The queries that a formula is put to a solver as, from the cheapest to the exact one."""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from foldcheck.oracles.prove.evaluation import Column, column, first_true
from foldcheck.oracles.prove.float_solver import decide
from foldcheck.oracles.prove.index_arithmetic import (
    Answer,
    at_once,
    by_cases,
    is_wide_size,
    prefers_integers,
    suits_integers,
)
from foldcheck.oracles.prove.lemmas import lemmas
from foldcheck.oracles.prove.long_constants import with_constants_compared
from foldcheck.oracles.prove.propagation import propagated
from foldcheck.oracles.prove.smtlib import encode
from foldcheck.oracles.prove.solver import NoModel, solve
from foldcheck.oracles.prove.sweeping import swept
from foldcheck.oracles.prove.witness import Witness
from foldcheck.semantics.scenario import QUICK
from foldcheck.terms import FALSE, Term, all_of
from foldcheck.terms.arithmetic import DIVISIONS
from foldcheck.terms.float_terms import FloatPrimitive
from foldcheck.terms.term import UNKNOWN, ordered

_EFFORT_PER_TERM = 40
_CELLS_PER_EFFORT = 100
_GLANCES = 16
_LEAST_GLANCE = 100_000
_MAX_QUICK_BITS = 4000


class Guesser(Protocol):
    """Tries likely values on the last term of `order`, at rising cost."""

    def first_guess(self, order: Sequence[Term]) -> Witness | None: ...

    def second_guess(self, order: Sequence[Term]) -> Witness | None: ...

    def last_guess(
        self, order: Sequence[Term], solve: Callable[[Term], Witness | NoModel]
    ) -> Witness | None: ...

    def samples(self, order: Sequence[Term]) -> Callable[[Term], Column]: ...


def has_floats(order: Sequence[Term]) -> bool:
    return any(isinstance(term.op, FloatPrimitive) for term in order)


def by_solver(
    order: Sequence[Term], effort: int, guesser: Guesser, hunts: bool = False
) -> Witness | NoModel:
    """About the last term of `order`. One who `hunts` has little use for a proof."""
    glance = max(effort // _GLANCES, min(effort, _LEAST_GLANCE))
    if (formula := with_constants_compared(order, effort * _CELLS_PER_EFFORT)) is not order[-1]:
        if formula.known is not None:
            return NoModel.IMPOSSIBLE if formula is FALSE else Witness()
        order = ordered([formula])
    is_affordable = len(order) * _EFFORT_PER_TERM <= glance
    is_quick = effort < _LEAST_GLANCE
    is_hopeless = is_quick and any(_is_wide_division(term) for term in order)
    if is_affordable and prefers_integers(order) and not (hunts and is_quick):
        simpler = propagated(order[-1])
        guess = at_once(simpler, glance)
        if decided := _settled(order, guess):
            return decided
        if is_quick and any(map(is_wide_size, order)):
            return NoModel.UNDECIDED
        is_hopeless |= is_quick and guess is NoModel.UNDECIDED
        is_other = simpler is not order[-1] and not is_quick
        if is_other and _is_impossible_abstractly(ordered([simpler]), glance):
            return NoModel.IMPOSSIBLE
    if _is_impossible_abstractly(order, glance):
        return NoModel.IMPOSSIBLE
    answer = NoModel.UNDECIDED if is_hopeless else _exactly(order, glance)
    if answer is NoModel.UNDECIDED and (
        witness := guesser.last_guess(order, lambda term: _exactly(ordered([term]), glance))
    ):
        return witness
    if answer is not NoModel.UNDECIDED or glance == effort:
        return answer
    is_arithmetic = not hunts and is_affordable and suits_integers(order)
    if is_arithmetic and (decided := _settled(order, by_cases(order[-1], glance))):
        return decided
    if not hunts and _is_impossible_once_merged(order, guesser, glance, effort // 2):
        return NoModel.IMPOSSIBLE
    return _exactly(order, effort)


def _settled(order: Sequence[Term], answer: Answer) -> Witness | NoModel | None:
    if isinstance(answer, NoModel):
        return answer if answer is NoModel.IMPOSSIBLE else None
    return first_true(order, lambda term: column([answer.get(term, 0)], term.width))


def _is_impossible_once_merged(
    order: Sequence[Term], guesser: Guesser, glance: int, effort: int
) -> bool:
    """The merged formula may have lost unknowns, so it only proves."""
    merged = swept(
        order, guesser.samples(order), lambda term: _is_impossible(ordered([term]), glance)
    )
    if merged is order[-1]:
        return _is_impossible_abstractly(order, effort)
    return _is_impossible(ordered([merged]), effort)


def _is_wide_division(term: Term) -> bool:
    """Its circuit alone takes longer to build than a quick query may."""
    return term.op in DIVISIONS and term.args[0].maximum >> 48 > 0


def _decided(
    order: Sequence[Term], effort: int, abstract: bool = False
) -> dict[Term, int] | NoModel:
    """Z3 does not count the building of circuits, and a search has other pairs to try."""
    is_wide = effort <= QUICK and sum([term.width for term in order]) > _MAX_QUICK_BITS
    if is_wide and any(term.op.hard or (term.op is UNKNOWN and term.args) for term in order):
        return NoModel.UNDECIDED
    return decide(order, effort, abstract=abstract)


def _exactly(order: Sequence[Term], effort: int) -> Witness | NoModel:
    model = _decided(order, effort)
    if isinstance(model, NoModel):
        return model
    return first_true(order, lambda term: column([model[term]], term.width)) or NoModel.SPURIOUS


def _is_impossible_abstractly(order: Sequence[Term], effort: int) -> bool:
    """Most rewrites leave the products and quotients around them alone."""
    if not any(term.op.hard for term in order):
        return False
    if facts := list(lemmas(order)):
        order = ordered([all_of([order[-1], *facts])])
    return _decided(order, effort, abstract=True) is NoModel.IMPOSSIBLE


def _is_impossible(order: Sequence[Term], effort: int) -> bool:
    if order[-1].known is not None:
        return order[-1] is FALSE
    return _is_impossible_abstractly(order, effort) or decide(order, effort) is NoModel.IMPOSSIBLE


def for_all(order: Sequence[Term], bound: Collection[Term], effort: int) -> Witness | NoModel:
    """Values under which the last term of `order` holds for all of `bound`, yet to be checked."""
    applied = [arg for term in order if term.op is UNKNOWN for arg in term.args]
    is_applied = any(term.args for term in bound) or any(x in bound for x in ordered(applied))
    if is_applied or any(term.op.hard and isinstance(term.op, FloatPrimitive) for term in order):
        return NoModel.UNDECIDED
    query = encode(order, bound=bound)
    if isinstance(model := solve(query, effort), NoModel):
        return model
    witness = Witness()
    for term, value in zip(query.unknowns, model, strict=True):
        witness.tables.setdefault(term.value, {})[tuple(map(witness.value, term.args))] = value
    return witness
