"""Likely values for the unknowns of a formula, from the cheapest to find to the dearest."""

from collections.abc import Callable, Sequence

from foldcheck.oracles.prove.evaluation import Column, first_true
from foldcheck.oracles.prove.queries import has_floats
from foldcheck.oracles.prove.solver import NoModel
from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refute import samples
from foldcheck.oracles.refute.sizes import is_size, with_sizes_solved
from foldcheck.terms import Term, all_of
from foldcheck.terms.term import ordered, rewrite


class Guesses:
    def first_guess(self, order: Sequence[Term]) -> Witness | None:
        return samples.first_sampled(order) or with_sizes_solved(
            order[-1], lambda term: samples.first_sampled(ordered([term]))
        )

    def second_guess(self, order: Sequence[Term]) -> Witness | None:
        if not has_floats(order):
            return None
        from foldcheck.oracles.refute import float_samples

        return first_true(order, float_samples.sampled(order))

    def last_guess(
        self, order: Sequence[Term], solve: Callable[[Term], Witness | NoModel]
    ) -> Witness | None:
        if witness := first_true(order, samples.edge_mixes(order)):
            return witness
        small = _with_small_sizes(order[-1])
        found = solve(small) if small is not order[-1] and small.known is None else None
        return found if isinstance(found, Witness) else None

    def samples(self, order: Sequence[Term]) -> Callable[[Term], Column]:
        return samples.sampled(order)


def _with_small_sizes(formula: Term) -> Term:
    """`formula`, for indices and extents below 8 alone: their products are then small circuits."""
    bounds = []

    def narrow(term: Term) -> Term:
        if term.width <= 3 or not is_size(term):
            return term
        bounds.append(term.ult(8))
        return term.extract(0, 3).zext(term.width)

    return all_of([rewrite(formula, narrow), *bounds])
