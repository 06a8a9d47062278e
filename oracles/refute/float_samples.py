"""A second, larger batch of arguments for formulas with floats, where a solver costs most."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random

import numpy as np

from foldcheck.ir import FloatType, Type
from foldcheck.oracles.prove.evaluation import Column, cells_per_row, column
from foldcheck.oracles.refute import samples
from foldcheck.terms import Term
from foldcheck.terms.float_edges import edge_floats
from foldcheck.terms.float_layout import Layout, layout_of
from foldcheck.terms.term import UNKNOWN

_ROWS = 1024
_FEWEST_ROWS = 64
_CELLS = 1 << 19
_STREAMS = 7
_PRECISIONS = (2, 3, 7, 10, 23, 52)


def _near_tie(random: Random, places: int) -> int:
    """A fraction of `places` bits that lies at or beside a tie of a narrower format."""
    kept = random.choice([n for n in _PRECISIONS if n < places] or [0])
    tie = (2 * random.randrange(4) + 1) << max(0, places - kept - 1)
    return (tie + random.choice((0, 1, -1))) % (1 << places)


def _float(random: Random, layout: Layout) -> int:
    kind, places = random.randrange(4), layout.places
    if kind < 2:
        return random.choice(edge_floats(layout))
    fraction = random.getrandbits(places) if kind == 2 else _near_tie(random, places)
    packed = layout.packed(layout.one) + (random.randint(-3, 4) << places) + fraction
    return layout.unpacked(random.random() < 0.3, min(max(packed, 0), layout.top))


def _integer(random: Random, width: int) -> int:
    places = random.choice((width - 1, max(width - 2, 0), random.randrange(width)))
    value = 1 << places | _near_tie(random, places)
    return (-value if random.random() < 0.3 else value) % (1 << width)


@lru_cache(maxsize=512)
def _values(type: Type, width: int, stream: int) -> Column:
    random = Random(stream)
    if isinstance(type, FloatType):
        return column([_float(random, layout_of(type.format)) for _ in range(_ROWS)], width)
    return column([_integer(random, width) for _ in range(_ROWS)], width)


def sampled(order: Sequence[Term]) -> Callable[[Term], Column]:
    """Proposes every edge, ties in rounding, and floats of like size with full fractions."""
    rows = min(_ROWS, max(_FEWEST_ROWS, _CELLS // cells_per_row(order)))
    numbers = {term: n for n, term in enumerate(t for t in order if t.op is UNKNOWN)}
    usual = samples.sampled(order)

    def propose(term: Term) -> Column:
        symbol, number = term.value, numbers[term]
        if symbol.role == "poison":
            return column([0], 1)
        others = np.resize(np.roll(usual(term), 37 * number), rows)
        if symbol.role != "data" or symbol.type is None:
            return others
        own = np.roll(_values(symbol.type, symbol.width, number % _STREAMS), number // _STREAMS)
        is_own = isinstance(symbol.type, FloatType) | (np.arange(rows) % 2 == 0)
        return np.where(is_own, own[:rows], others)

    return propose
