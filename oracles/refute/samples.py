"""Concrete arguments for the interpreter: edge values, or every value. The same on every run."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from random import Random

import numpy as np

from foldcheck.ir import INDEX, FloatType, Type
from foldcheck.oracles.refute.interpreter import Column, cells_per_row, column, entry, evaluate
from foldcheck.oracles.refute.witness import Witness
from foldcheck.terms.data import lane_class
from foldcheck.terms.integers import edge_integers
from foldcheck.terms.term import CONSTANT, UNKNOWN, Term

_BAND = 48
"""Rows come in bands, simplest first: tiny, small, edge, borrowed, random and mixed values."""
_BORROWED = slice(3 * _BAND, 4 * _BAND)
_SCOUTS = slice(0, 5 * _BAND, _BAND // 4)
_MIXED_ROWS = 4096
_STREAMS = 61
_CELLS_PER_BATCH = 1 << 23


@lru_cache(maxsize=2048)
def _base_column(role: str, width: int, type: Type | None, stream: int) -> Column:
    random = Random(stream)
    mask = (1 << width) - 1
    if role == "poison":
        return column([0] * (5 * _BAND) + [random.random() < 0.3 for _ in range(_BAND)], width)
    edges = lane_class(type).edges(type) if type is not None else edge_integers(width)
    anything = [random.getrandbits(width) for _ in range(_BAND)]
    tiny, small = (edges[:3], edges[:12]) if isinstance(type, FloatType) else ((0, 1, 2), range(10))
    if role == "extent":
        tiny, small, edges, anything = (2,), (1, 2, 3), range(6), [1, 2, 3, 4, 8]
    elif role == "address":
        far = (stream + 1) << 32
        tiny, small, edges, anything = (far,), (far, 0), range(-3, 4), [far, 0, 1, -1]
    elif type is INDEX:
        tiny, small = (0, 0, 1), range(4)
    mixed = [*tiny, *small, *edges[:8]]
    bands = (tiny, small, edges, mixed, anything, mixed)
    return column(
        [value & mask for band in bands for value in random.choices(band, k=_BAND)], width
    )


@lru_cache(maxsize=_STREAMS)
def _picks(stream: int) -> Column:
    return np.array(Random(-1 - stream).choices(range(1 << 16), k=_BAND))


def sampled(order: Sequence[Term]) -> Callable[[Term], Column]:
    """Proposes edge values, and the formula's own constants with their neighbours."""
    constants: dict[int, list[int]] = {}
    streams: dict[Term, int] = {}
    for term in order:
        if term.op is CONSTANT and term.width > 1:
            constants.setdefault(term.width, []).append(term.value)
        elif term.op is UNKNOWN:
            streams[term] = len(streams) % _STREAMS
    near = {
        width: column([v % (1 << width) for c in found[:16] for v in (c, c - 1, c + 1, -c)], width)
        for width, found in constants.items()
    }

    def propose(term: Term) -> Column:
        symbol, stream = term.value, streams[term]
        values = _base_column(symbol.role, symbol.width, symbol.type, stream)
        if symbol.role == "data" and symbol.width in near:
            values = values.copy()
            values[_BORROWED] = near[symbol.width][_picks(stream) % len(near[symbol.width])]
        return values

    return propose


def first_sampled(order: Sequence[Term]) -> Witness | None:
    """Where rows are dear, a few go ahead: a formula that holds at all mostly holds on many."""
    propose = sampled(order)
    is_dear = any(term.op.is_by_rows for term in order)
    early = is_dear and first_true(order, lambda term: propose(term)[_SCOUTS])
    return early or first_true(order, propose)


def edge_mixes(order: Sequence[Term]) -> Callable[[Term], Column]:
    """Many more rows, each unknown's drawn apart from the values that `sampled` gives it."""
    propose, random = sampled(order), np.random.default_rng(0)
    rows = min(_MIXED_ROWS, _CELLS_PER_BATCH // 8 // cells_per_row(order) + 1)

    def mix(term: Term) -> Column:
        values = propose(term)
        kept = values[:1] if term.value.role == "poison" else np.unique(values[: _BORROWED.stop])
        return random.choice(kept, rows)

    return mix


def every_value(order: Sequence[Term]) -> Iterator[Callable[[Term], Column]]:
    """Batches that together hold every assignment, those without poison first."""
    unknowns = sorted((t for t in order if t.op is UNKNOWN), key=lambda t: t.value.role == "poison")
    places, total = {}, 0
    for term in unknowns:
        places[term] = total
        total += term.width
    step = min(1 << total, 1 << 14, max(1, _CELLS_PER_BATCH // len(order)))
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
