"""What the reshapes of tensors and of memrefs share."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from foldcheck.dialects import Discard
from foldcheck.dialects.tensor.signatures import Groups, type_of
from foldcheck.ir import ArrayAttr, Attribute, Shape, Value, integer_list
from foldcheck.strategies.dialects.tensor.drawing import Drawing, Extents, made_by, split
from foldcheck.strategies.dialects.tensor.forms import OfContainer


class RegroupOp(OfContainer):
    weight = 6


class Regrouping(NamedTuple):
    """A drawn reshape: the result's shape as its type states it, and as it is planned."""

    groups: Groups
    shape: Shape
    extents: Extents
    sizes: Sequence[Value]
    attributes: dict[str, Attribute]


def _reassociation(groups: Groups) -> dict[str, Attribute]:
    return {"reassociation": ArrayAttr(tuple(map(integer_list, groups)))}


def drawn_collapse(drawing: Drawing, source: Value) -> Regrouping:
    draw, stated, old = drawing.draw, type_of(source).shape, drawing.shape(source)
    if set(stated) == {1} and (len(stated) == 1 or draw.chance(0.3)):
        return Regrouping((), (), (), (), _reassociation(()))
    if len(old) < 2:
        raise Discard
    joined = draw.integer(1, len(old) - 1)
    starts = [0, *(axis for axis in range(1, len(old)) if axis != joined and not draw.chance(0.3))]
    groups = tuple(tuple(range(a, b)) for a, b in zip(starts, [*starts[1:], len(old)], strict=True))
    planned = tuple([math.prod(old[axis] for axis in group) for group in groups])
    is_dynamic = [any(stated[axis] is None for axis in group) for group in groups]
    shape = tuple([None if dynamic else n for n, dynamic in zip(planned, is_dynamic, strict=True)])
    return Regrouping(groups, shape, planned, (), _reassociation(groups))


def drawn_expansion(drawing: Drawing, source: Value, name: str) -> Regrouping:
    draw, stated, old = drawing.draw, type_of(source).shape, drawing.shape(source)
    states_shape = drawing.builder.accepts(name, "static_output_shape")
    factors = [[extent] for extent in old]
    collapse = made_by(source, name.replace("expand", "collapse"))
    wanted = type_of(collapse.operands[0]).rank if collapse and draw.chance(0.7) else 0
    added = max(wanted - len(old), 0) or draw.pick((1, 1, 1, 2))
    for _ in range(added if old else 0):
        row = draw.pick(factors)
        place = draw.below(len(row))
        first = draw.divisor(row[place] or 1)
        row[place : place + 1] = first, row[place] // first
    shape: list[int | None] = []
    groups = []
    for row, extent in zip(factors, stated, strict=True):
        groups.append(tuple(range(len(shape), len(shape) + len(row))))
        dynamic = {draw.below(len(row)) for _ in range(1 + states_shape)} if extent is None else ()
        shape += [None if place in dynamic else n for place, n in enumerate(row)]
    planned = tuple([n for row in factors for n in row]) or (1,) * added
    shape = shape or list(planned)
    attributes, sizes = _reassociation(tuple(groups)), list[Value]()
    if states_shape or None not in shape:
        entries = [
            drawing.index(n) if s is None else n for s, n in zip(shape, planned, strict=True)
        ]
        attributes["static_output_shape"], sizes = split(entries)
    return Regrouping(tuple(groups), tuple(shape), planned, sizes, attributes)


def drawn_factors(drawing: Drawing, old: Extents) -> Extents:
    """Other extents with the same product."""
    left, shape = math.prod(old), []
    for _ in range(drawing.draw.pick((1, 0, 1, 2, len(old) - 1))):
        shape.append(drawing.draw.divisor(left))
        left //= shape[-1]
    return (*shape, left)
