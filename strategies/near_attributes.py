"""The mutator's changes to one attribute: numbers, lists, permutations and affine maps."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from foldcheck.dialects import Discard, Draw
from foldcheck.ir import (
    DYNAMIC,
    AffineBinary,
    AffineExpr,
    AffineMap,
    AffineSet,
    AffineVariable,
    ArrayAttr,
    Attribute,
    DenseAttr,
    FloatAttr,
    IntArrayAttr,
    IntegerAttr,
    integer_attr,
)
from foldcheck.strategies.constant_values import draw_constant, has_constants

STRUCTURAL = re.compile(r"SegmentSizes|_segments|reassociation|memoized")
"""Names of attributes that must fit the op's operands or types, and cannot change alone."""

_T = TypeVar("_T")
_DRAWS = 3
_OPERATORS = ("+", "+", "*", "mod", "floordiv", "ceildiv")


def near_attributes(old: Attribute, draw: Draw) -> list[Attribute]:
    """Other values of its kind: some that are drawn, and those that folds single out."""
    found: list[Attribute] = []
    if isinstance(old, IntegerAttr | FloatAttr | DenseAttr):
        found += [
            draw_constant(draw, old.type, [old]) for _ in range(_DRAWS) if has_constants(old.type)
        ]
    for _ in range(_DRAWS):
        with suppress(Discard):
            found.append(_nudged(old, draw))
    if isinstance(old, IntegerAttr):
        found += [integer_attr(old.value + step, old.type) for step in (1, -1)]
    elif isinstance(old, IntArrayAttr) and DYNAMIC not in old.values:
        shuffled = [old.values[n] for n in draw.permutation(len(old.values))]
        rows = [shuffled, sorted(old.values), *([n] * len(old.values) for n in (0, 1))]
        found += [replace(old, values=tuple(row)) for row in rows]
    return [value for value in dict.fromkeys(found) if value != old]


def _nudged(attribute: Attribute, draw: Draw) -> Attribute:
    if isinstance(attribute, IntegerAttr):
        return integer_attr(_near(attribute.value, draw), attribute.type)
    if isinstance(attribute, ArrayAttr):
        return ArrayAttr(_one_changed(attribute.items, _nudged, draw))
    if isinstance(attribute, IntArrayAttr):
        return IntArrayAttr(_one_changed(attribute.values, _near, draw), attribute.element)
    if isinstance(attribute, AffineMap | AffineSet):
        variables = [
            AffineVariable(kind, n)
            for kind, count in (("d", attribute.dimensions), ("s", attribute.symbols))
            for n in range(count)
        ]
        nudged = partial(_nudged_expression, variables)
        if isinstance(attribute, AffineMap):
            return replace(attribute, results=_one_changed(attribute.results, nudged, draw))
        rows = _one_changed(attribute.constraints, lambda r, d: (nudged(r[0], d), r[1]), draw)
        return replace(attribute, constraints=rows)
    raise Discard


def _one_changed(
    items: tuple[_T, ...], change: Callable[[_T, Draw], _T], draw: Draw
) -> tuple[_T, ...]:
    changed, place = list(items), draw.integer(0, len(items) - 1)
    if draw.chance(0.15):
        changed[place : place + 1] = draw.pick(([], [items[place], change(items[place], draw)]))
    elif len(items) > 1 and draw.chance(0.4):
        other = (place + draw.integer(1, len(items) - 1)) % len(items)
        changed[place], changed[other] = items[other], items[place]
    else:
        changed[place] = change(items[place], draw)
    return tuple(changed)


def _near(number: int, draw: Draw) -> int:
    if number == DYNAMIC:
        raise Discard
    return draw.pick((number + 1, number - 1, 0, 1, 2, -1, 2 * number))


def _nudged_expression(variables: Sequence[AffineExpr], old: AffineExpr, draw: Draw) -> AffineExpr:
    if isinstance(old, int) and draw.chance(0.7):
        return _near(old, draw)
    if not isinstance(old, AffineBinary):
        other = draw.pick([*variables, 0, draw.pick((1, 2, 3, -1))])
        return AffineBinary(draw.pick(_OPERATORS), old, other) if draw.chance(0.25) else other
    kind = draw.below(8)
    if kind < 2:
        return old._replace(kind=draw.pick(_OPERATORS)) if kind else draw.pick(old[1:])
    if kind < 5:
        return old._replace(lhs=_nudged_expression(variables, old.lhs, draw))
    return old._replace(rhs=_nudged_expression(variables, old.rhs, draw))
