"""Concrete arguments for the interpreter: edge values, or every value. The same on every run."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random

import numpy as np

from foldcheck.ir import INDEX, FloatType, Type
from foldcheck.oracles.prove.evaluation import (
    CELLS_PER_BATCH,
    Column,
    cells_per_row,
    column,
    first_true,
)
from foldcheck.oracles.prove.witness import Witness
from foldcheck.terms.data import lane_class
from foldcheck.terms.integers import edge_integers
from foldcheck.terms.term import CONSTANT, UNKNOWN, Term

_BAND = 48
"""Rows come in bands, simplest first: tiny, small, edge, borrowed, random and mixed values."""
_BORROWED = slice(3 * _BAND, 4 * _BAND)
_SCOUTS = slice(0, 5 * _BAND, _BAND // 4)
_MIXED_ROWS = 4096
_STREAMS = 61


@lru_cache(maxsize=2048)
def _base_column(role: str, width: int, type: Type | None, stream: int) -> Column:
    random = Random(stream)
    mask = (1 << width) - 1
    if role in ("poison", "undef"):
        return column([0] * (5 * _BAND) + [random.random() < 0.3 for _ in range(_BAND)], width)
    edges = lane_class(type).edges(type) if type is not None else edge_integers(width)
    anything = [random.getrandbits(width) for _ in range(_BAND)]
    tiny, small = (edges[:3], edges[:12]) if isinstance(type, FloatType) else ((0, 1, 2), range(10))
    if role == "extent":
        tiny, small, edges, anything = (2,), (1, 2, 3), range(6), [1, 2, 3, 4, 8]
    elif role == "block":
        own, common = mask - stream, mask >> 1
        tiny, small, edges, anything = (own,), (own, common), (common,), [own, 0, 0, 1]
    elif role == "address":
        tiny, small, edges, anything = (0,), (0,), range(7), [0, 0, 1, 2]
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
    rows = min(_MIXED_ROWS, CELLS_PER_BATCH // 8 // cells_per_row(order) + 1)

    def mix(term: Term) -> Column:
        values = propose(term)
        kept = values[:1] if term.value.role == "poison" else np.unique(values[: _BORROWED.stop])
        return random.choice(kept, rows)

    return mix
