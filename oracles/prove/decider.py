"""Finds an assignment that makes a formula true, or shows that none does, by the cheapest means.

`IMPOSSIBLE` comes only from a constant, from the solver, or from trying every value. A guesser may
be anything at all: what it offers is evaluated before it counts.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from foldcheck.oracles.prove.solver import NoModel
from foldcheck.oracles.prove.witness import Witness
from foldcheck.semantics.deadline import check_deadline
from foldcheck.semantics.run import EXCUSE
from foldcheck.semantics.scenario import QUICK
from foldcheck.terms import TRUE, Symbol, Term, all_of, constant
from foldcheck.terms.term import UNKNOWN, ordered, substitute

if TYPE_CHECKING:
    from foldcheck.oracles.prove.queries import Guesser

_CHEAP_TO_ENUMERATE = 1 << 17
"""Rows times terms below which trying every value is quicker than the solver."""
_CELLS_PER_EFFORT = 40
_WORTH_ENUMERATING = 1 << 22
_ROUNDS = 8
_HUNTING_SHARE = 10


def is_excuse(symbol: Symbol) -> bool:
    return symbol.role == EXCUSE


class Decider(NamedTuple):
    """`guesser` is called for only once a formula needs it, since it loads numpy."""

    effort: int
    guesser: "Callable[[], Guesser]"

    def satisfy(self, formula: Term, *, hunts: bool = False) -> Witness | NoModel:
        """Every witness has been evaluated. One who `hunts` has no use for a proof."""
        if formula.known is not None:
            return Witness() if formula is TRUE else NoModel.IMPOSSIBLE
        from foldcheck.oracles.prove import evaluation, queries

        check_deadline()
        effort = self.for_hunting().effort if hunts else self.effort
        order, guesser = ordered([formula]), self.guesser()
        bits = sum([term.width for term in order if term.op is UNKNOWN])
        cells = evaluation.cells_per_row(order) << min(64, bits)
        if cells > _CHEAP_TO_ENUMERATE:
            if witness := guesser.first_guess(order):
                return witness
            if cells > max(effort * _CELLS_PER_EFFORT, _WORTH_ENUMERATING):
                return guesser.second_guess(order) or queries.by_solver(
                    order, effort, guesser, hunts
                )
            # With floats, trying every value beats the solver.
            if not queries.has_floats(order):
                answer = queries.by_solver(order, min(effort, cells // _CELLS_PER_EFFORT), guesser)
                if answer is NoModel.IMPOSSIBLE or isinstance(answer, Witness):
                    return answer
        for batch in evaluation.every_value(order):
            if witness := evaluation.first_true(order, batch):
                return witness
        return NoModel.IMPOSSIBLE

    def for_hunting(self) -> "Decider":
        return self._replace(effort=min(self.effort, max(QUICK, self.effort // _HUNTING_SHARE)))

    def is_possible(self, condition: Term, effort: int | None = None) -> bool | None:
        """`None` where that could not be decided."""
        if condition.known is not None:
            return condition is TRUE
        found = self._replace(effort=effort or self.effort).example(condition)
        return isinstance(found, Witness) or (False if found is NoModel.IMPOSSIBLE else None)

    def example(self, condition: Term) -> Witness | NoModel:
        """As `satisfy`, for a condition that the plainest values are likely to meet."""
        plain = (witness for witness in map(Witness, (1, 0)) if witness.value(condition))
        return next(plain, None) or self.satisfy(condition)

    def is_impossible(self, condition: Term, effort: int | None = None) -> bool:
        return self.is_possible(condition, effort) is False

    def satisfy_for_all(
        self, formula: Term, satisfy: Callable[[Term], Witness | NoModel] | None = None
    ) -> Witness | NoModel:
        """An assignment of the other unknowns that makes `formula` true whatever the excuses are.

        Each candidate that some excuses escape adds their values as a case that the next candidate
        must meet too. `satisfy` finds the candidates, and a query with a quantifier the last one.
        """
        order, satisfy = ordered([formula]), satisfy or self.satisfy
        free = [term for term in order if term.op is UNKNOWN and is_excuse(term.value)]
        if not free:
            return satisfy(formula)
        from foldcheck.oracles.prove.inversion import solutions

        bound: dict[Term, None] = {}
        for term in order:
            is_free = term.op is UNKNOWN and is_excuse(term.value)
            if not is_free and all(arg in bound for arg in term.args):
                bound[term] = None

        def case(values: Sequence[Term]) -> Term:
            return substitute(formula, dict(zip(free, values, strict=True)))

        cases = [case([constant(fill, term.width) for term in free]) for fill in (0, -1)]
        for number in range(_ROUNDS + 1):
            candidate = (
                satisfy(all_of(cases)) if number < _ROUNDS else self._quantified(order, free)
            )
            if isinstance(candidate, NoModel):
                return candidate
            rest = candidate.fix(formula, lambda symbol: not is_excuse(symbol))
            escape = self.satisfy(~rest)
            if isinstance(escape, NoModel):
                return candidate if escape is NoModel.IMPOSSIBLE else escape
            both = candidate.overlaid(escape, is_excuse)
            values = [constant(both.value(term), term.width) for term in free]
            # An excuse that equals a term here may be that term for every input.
            alike = {
                (t.width, candidate.value(t)): t for t in bound if t.width > 1 and t.known is None
            }
            cases += [case(values), case([alike.get((v.width, v.value), v) for v in values])]
            if number == 0 and (solved := solutions(order, free)):
                cases.append(case(solved))
        return NoModel.UNDECIDED

    def _quantified(self, order: Sequence[Term], free: Sequence[Term]) -> Witness | NoModel:
        """Cases may never run out where an excuse must solve an equation, as `undef` must."""
        from foldcheck.oracles.prove import queries

        check_deadline()
        return queries.for_all(order, set(free), self.for_hunting().effort)
