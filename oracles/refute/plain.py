"""Makes a witness plain: ordinary numbers, and no poison or overlap that its fault does not need.

This only evaluates the formula on other values, so it costs no query, and cannot lose a witness.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from random import Random

from foldcheck.ir import FloatFormat, FloatType, signed
from foldcheck.oracles.prove.evaluation import cells_per_row, column, first_true
from foldcheck.oracles.prove.witness import Witness
from foldcheck.terms import Term
from foldcheck.terms.term import UNKNOWN

_ROWS = 16
_MAX_TRIES = 32
_MAX_CELLS = 1 << 21
_CELLS_PER_TERM = 100
"""What a call of numpy costs, however few its rows."""
_SMALL = (1, 2, 3, 0, 4, 5, 7, 8)
_INTEGERS = (*_SMALL, -1, -2, -3, 10, -10, 16, 32, 64)
_FLOATS = (1.0, 2.0, 3.0, 0.5, -1.0, -2.0, 1.5, 0.0, 0.1, 0.3, -0.7, 10.0)
_LARGEST_ORDINARY = 100
_LARGEST_SIZE = 8
_POWERS = (2, 3, 4, 6, 9, 12, 15, 18, 24, 30, 100, 300)


def made_plain(order: Sequence[Term], witness: Witness) -> Witness:
    """The last term of `order` holds for both. Odd values go together, or else half by half."""
    unknowns = [term for term in order if term.op is UNKNOWN]
    blocks = Counter(witness.value(term) for term in unknowns if term.value.role == "block")
    odd = [term for term in unknowns if _is_odd(term, witness.value(term), blocks)]
    if not odd:
        return witness
    cost = 2 * _ROWS * cells_per_row(order) + _CELLS_PER_TERM * len(order)
    groups = [odd]
    needed: list[list[Term]] = []
    for _ in range(max(1, min(_MAX_TRIES, _MAX_CELLS // cost))):
        if not groups:
            break
        group = groups.pop(0)
        if better := _with_other_values(order, witness, group):
            # What was needed beside the old values may not be beside these.
            witness, groups = better, groups + needed
            is_climbing = len(group) == 1 and _is_odd(group[0], better.value(group[0]), Counter())
            needed = [group] if is_climbing else []
        elif len(group) > 1:
            groups += group[: len(group) // 2], group[len(group) // 2 :]
        else:
            needed.append(group)
    return witness


def _is_odd(term: Term, value: int, blocks: Counter[int]) -> bool:
    role, type = term.value.role, term.value.type
    if role == "block":
        # The low numbers are those of globals.
        return blocks[value] > 1 or value <= term.mask >> 2
    if role == "data" and isinstance(type, FloatType):
        return value not in _floats(type.format)[0]
    if role == "data":
        return abs(signed(value, term.width)) > _LARGEST_ORDINARY
    if role == "extent":
        return value > _LARGEST_SIZE
    return role in ("poison", "undef", "address") and value > 0


def _with_other_values(order: Sequence[Term], old: Witness, group: list[Term]) -> Witness | None:
    """Draws the group anew, then the ordinary data with it. A lone value then climbs its ladder.

    In even rows, what was alike is drawn alike.
    """
    random, members = Random(0), set(group)
    unknowns = [term for term in order if term.op is UNKNOWN]
    taken = {old.value(term) for term in unknowns if term.value.role == "block"}
    larger = _ladder(group[0], old.value(group[0]))[1] if len(group) == 1 else ()
    drawn: dict[object, int] = {}

    def draws(term: Term, rows: range) -> list[int]:
        ordinary, twins = _ladder(term, 0)[0], (term.value[1:], old.value(term))
        keys = [(row, term if row % 2 else twins) for row in rows]
        return [drawn.setdefault(key, random.choice(ordinary)) for key in keys]

    def values(term: Term) -> list[int]:
        role, value = term.value.role, old.value(term)
        if term in members and role == "block":
            taken.add(free := next(n for n in range(term.mask, 0, -1) if n not in taken))
            return [free]
        if term in members:
            return [*draws(term, range(2 * _ROWS)), *larger]
        if role == "data" and not _is_odd(term, value, Counter()):
            return [*[value] * _ROWS, *draws(term, range(_ROWS, 2 * _ROWS)), *[value] * len(larger)]
        return [value]

    return first_true(order, lambda term: column(values(term), term.width))


def _ladder(term: Term, value: int) -> tuple[Sequence[int], Sequence[int]]:
    """The ordinary values of an unknown, and then round ones that are still plainer than this."""
    role, type = term.value.role, term.value.type
    if role == "data" and isinstance(type, FloatType):
        ordinary, larger = _floats(type.format)
        return ordinary, larger[: larger.index(value)] if value in larger else larger
    if role not in ("data", "extent"):
        return (0,), [n for n in (1, 2, 4, 8) if n < value]
    size, signs = (abs(signed(value, term.width)), (1, -1)) if role == "data" else (value, (1,))
    rounds = [sign * 10**power for power in _POWERS for sign in signs if 10**power < size]
    small = _INTEGERS if role == "data" else _SMALL
    return [n & term.mask for n in small], [n & term.mask for n in rounds]


@cache
def _floats(format: FloatFormat) -> tuple[list[int], list[int]]:
    """The ordinary ones, and then those that are ever less so. None is denormal, huge or NaN."""

    def normal(values: Sequence[float]) -> list[int]:
        largest, least = format.decode(format.largest), 2.0 ** max(1 - format.bias, -1000)
        fitting = [x for x in values if format.signed or x > 0]
        fitting = [x for x in fitting if (least <= abs(x) <= largest if x else format.has_zero)]
        return list(dict.fromkeys(map(format.encode, fitting)))

    rounds = [sign * 10.0**n for power in _POWERS for n in (power, -power) for sign in (1, -1)]
    infinity = [] if format.infinity is None else [format.infinity]
    return normal(_FLOATS), [*normal([-0.0, *rounds]), *infinity]
