"""Looks for arguments on which a formula holds whatever its approximations are."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from random import Random

import numpy as np

from foldcheck.ir import FloatType
from foldcheck.oracles.prove.evaluation import Column, column, entry, evaluate
from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refute import intervals, samples
from foldcheck.oracles.refute.intervals import is_input
from foldcheck.terms import Term
from foldcheck.terms.term import UNKNOWN, ordered

_CELLS = 20_000
_FEWEST_ROWS = 4
_MODERATE_ROWS = 32
_STREAMS = 251


def disjoint(formula: Term, first: Witness, *, finite: bool) -> Witness | None:
    """Tries `first`, then edge values; or with `finite`, floats of moderate size."""
    if formula.known is not None:
        return first if formula.known else None
    order = ordered([formula])
    in_intervals = intervals.Formula(order, finite=finite)
    for given in _candidates(order, first, finite):
        if in_intervals.value(given) == 1:
            return _witness(order, given)
    return None


def _witness(order: Sequence[Term], given: Callable[[Term], int]) -> Witness:
    witness = Witness()
    for term in filter(is_input, order):
        key = tuple([given(arg) for arg in term.args])
        witness.tables.setdefault(term.value, {})[key] = given(term)
    return witness


def _candidates(
    order: Sequence[Term], first: Witness, finite: bool
) -> Iterator[Callable[[Term], int]]:
    if not finite:
        yield first.value
    values = evaluate(order, _moderate(order) if finite else samples.sampled(order))
    inputs = [*filter(is_input, order)]
    # Intervals hold the exact values, so they can be disjoint only where those differ.
    distinct: dict[tuple[int, ...], int] = {}
    for row in np.flatnonzero(values[order[-1]]).tolist():
        distinct.setdefault(tuple([entry(values[term], row) for term in inputs]), row)
    rows = list(distinct.values())
    for row in rows[:: 1 + len(rows) // max(_FEWEST_ROWS, _CELLS // len(order))]:
        yield lambda term, row=row: entry(values[term], row)  # type: ignore[misc]


def _moderate(order: Sequence[Term]) -> Callable[[Term], Column]:
    others = samples.sampled(order)
    streams = {term: n % _STREAMS for n, term in enumerate(t for t in order if t.op is UNKNOWN)}

    def propose(term: Term) -> Column:
        if isinstance(term.value.type, FloatType):
            return _moderate_floats(term.value.type, streams[term])
        values = others(term)
        return values[:: len(values) // _MODERATE_ROWS][:_MODERATE_ROWS]

    return propose


@lru_cache(maxsize=1024)
def _moderate_floats(type: FloatType, stream: int) -> Column:
    """Small whole numbers first, then fractions. Half are positive, for roots and logarithms."""
    random, quarter = Random(stream), _MODERATE_ROWS // 4
    numbers = [float(random.randint(1, 5)) for _ in range(quarter)]
    numbers += [float(random.choice((-3, -2, -1, 1, 2, 3))) for _ in range(quarter)]
    numbers += [2 ** random.uniform(-2, 2) for _ in range(quarter)]
    numbers += [random.choice((-1, 1)) * 2 ** random.uniform(-4, 4) for _ in range(quarter)]
    return column([type.format.encode(number) for number in numbers], type.width)
