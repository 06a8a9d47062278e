"""What a value holds under a witness, as a person reads it."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

from foldcheck.ir import Type
from foldcheck.ir.aggregates import is_pointer, member_types
from foldcheck.ir.declarations import stored
from foldcheck.oracles.prove.decider import is_excuse
from foldcheck.oracles.prove.witness import Witness
from foldcheck.semantics.memory.state import Memory
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.run import Run
from foldcheck.semantics.undef import UNDEF
from foldcheck.semantics.unknowns import Excuse
from foldcheck.terms import Lane, Position, Shaped
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.comparisons import SELECT
from foldcheck.terms.pointers import show_pointer
from foldcheck.terms.shaped import positions
from foldcheck.terms.term import UNKNOWN, ordered

MAX_SHOWN_LANES = 64
FIRST_LANES = 6


def shown(
    run: Run,
    memory: Memory | None,
    datum: Any,
    type: Type,
    witness: Witness,
    *,
    most: int = MAX_SHOWN_LANES,
    first: int = 0,
) -> str:
    """With no type after it. Of more than `most` lanes, it has the `first` few."""
    if isinstance(datum, Aggregate):
        members = zip(datum.members, member_types(type) or (), strict=True)
        return f"({', '.join(shown(run, memory, *each, witness) for each in members)})"
    if is_pointer(type) and isinstance(datum, MemRef):
        return show_pointer(datum.block, datum.base, datum.poison, witness.value)
    if isinstance(datum, MemRef) and memory:
        datum = memory.contents(run, datum)
    if isinstance(datum, Lane):
        return _lane(run, datum, type, witness)
    if not isinstance(datum, Shaped):
        return "some value"
    extents = [witness.value(extent) for extent in datum.shape]
    is_whole = 0 < math.prod(extents) <= most
    places = first_positions(extents, most if is_whole else first)
    rows = [_lane(run, datum.at(at), type.element.element, witness) for at in places]
    return nested(rows, extents) if is_whole else abridged(rows, extents)


def first_positions(extents: Sequence[int], count: int) -> list[Position]:
    return list(islice(positions([min(extent, count) for extent in extents]), count))


def nested(rows: list[str], extents: Sequence[int]) -> str:
    for extent in reversed(extents):
        rows = [f"[{', '.join(rows[n : n + extent])}]" for n in range(0, len(rows), extent)]
    return rows[0]


def abridged(first: Sequence[str], extents: Sequence[int]) -> str:
    lanes = f": {', '.join(first)}, ..." if first else ""
    return f"[{'x'.join(map(str, extents))} lanes{lanes}]"


def _lane(run: Run, lane: Lane, type: Type, witness: Witness) -> str:
    """What comes of an op with no meaning has no value to show."""
    if (bits := lane.parts()[0][0]).op is SELECT and not witness.value(lane.poison):
        flag = bits.args[0]
        if flag.op is UNKNOWN and flag.value.role == UNDEF and witness.value(flag):
            return UNDEF
    terms = ordered([bits for bits, _ in lane.parts()]) if run.record.uninterpreted else ()
    symbols = [term.value for term in terms if term.op is UNKNOWN and is_excuse(term.value)]
    if any(
        isinstance(symbol.name, tuple) and isinstance(symbol.name[0], Excuse) for symbol in symbols
    ):
        return "some value"
    return lane.show(stored(type), witness.value)
