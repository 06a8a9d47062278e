"""Evaluates terms with numpy, on a whole batch of arguments at once."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldcheck.oracles.prove.witness import Witness
from foldcheck.semantics.deadline import check_deadline
from foldcheck.terms.arithmetic import SUM
from foldcheck.terms.term import CONSTANT, UNKNOWN, Symbol, Term

Column = NDArray[Any]
"""A term's value in each row of a batch. A column of one entry holds for all rows."""
_MANY_APPLICATIONS = 64
"""Each application is compared with those of all other families, which may then take seconds."""
_BY_ROWS_CELLS = 1 << 10
CELLS_PER_BATCH = 1 << 23


def column(values: Sequence[int], width: int) -> Column:
    return np.array(values, dtype=np.uint64 if width <= 64 else object)


def cells_per_row(order: Sequence[Term]) -> int:
    """What one row costs, where a plain numpy operation costs 1."""
    return sum([_BY_ROWS_CELLS if term.op.is_by_rows else 1 for term in order])


def evaluate(order: Sequence[Term], proposed: Callable[[Term], Column]) -> dict[Term, Column]:
    """The column of each term of `order`, in which operands come first.

    `proposed` gives each unknown's column. It is overruled in rows where the same function was
    already applied to equal operands, so that every row describes true functions.
    """
    values: dict[Term, Column] = {}
    applied: dict[Symbol, dict[object, list[Term]]] = {}
    for term in order:
        op = term.op
        if op is CONSTANT:
            value = column([term.value], term.width)
        elif op is UNKNOWN:
            value = proposed(term)
            if term.args:
                families, own = applied.setdefault(term.value, {}), _family(term)
                others = [t for key, terms in families.items() if key != own for t in terms]
                if len(others) > _MANY_APPLICATIONS:
                    check_deadline()
                for earlier in others:
                    again = _same_operands(term, earlier, values)
                    if again is not None:
                        value = np.where(again, values[earlier], value)
                families.setdefault(own, []).append(term)
        else:
            value = computed(term, [values[arg] for arg in term.args])
        values[term] = value
    return values


def computed(term: Term, args: list[Column]) -> Column:
    if term.width > 64 or max([arg.width for arg in term.args]) > 64:
        args = [arg.astype(object) for arg in args]
    value: Column = term.op.compute(term, *args)
    return value.astype(np.uint64 if term.width <= 64 else object, copy=False)


def _family(term: Term) -> object:
    """Applications of one family differ only by constant offsets, so never coincide."""
    return tuple(
        [
            None if a.op is CONSTANT else (a.args, a.value[0]) if a.op is SUM else ((a,), (1,))
            for a in term.args
        ]
    )


def _same_operands(first: Term, second: Term, values: dict[Term, Column]) -> Column | None:
    """The rows in which two applications have equal operands; `None` if there can be none."""
    pairs = [(a, b) for a, b in zip(first.args, second.args, strict=True) if a is not b]
    if any(a.op is b.op is CONSTANT and a.value != b.value for a, b in pairs):
        return None
    again: Column = np.ones(1, dtype=bool)
    for a, b in pairs:
        again = again & (values[a] == values[b])
    return again


def entry(values: Column, row: int) -> int:
    return int(values[row if len(values) > 1 else 0])


def every_value(order: Sequence[Term]) -> Iterator[Callable[[Term], Column]]:
    """Batches that together hold every assignment, those without poison first."""
    unknowns = sorted((t for t in order if t.op is UNKNOWN), key=lambda t: t.value.role == "poison")
    places, total = {}, 0
    for term in unknowns:
        places[term] = total
        total += term.width
    step = min(1 << total, 1 << 14, max(1, CELLS_PER_BATCH // len(order)))
    for start in range(0, 1 << total, step):
        rows = np.arange(start, min(start + step, 1 << total), dtype=np.uint64)
        yield lambda term, rows=rows: rows >> places[term] & term.mask  # type: ignore[misc]


def first_true(order: Sequence[Term], propose: Callable[[Term], Column]) -> Witness | None:
    """The first row in which the last term of `order` holds."""
    values = evaluate(order, propose)
    row = int(values[order[-1]].argmax())
    if not values[order[-1]][row]:
        return None
    witness = Witness()
    for term in order:
        if term.op is UNKNOWN:
            key = tuple([entry(values[arg], row) for arg in term.args])
            witness.tables.setdefault(term.value, {})[key] = entry(values[term], row)
    return witness
