"""Folds of the ops that read or write at a position of a vector."""

from collections.abc import Sequence

from foldcheck.dialects.vector.shapes import UNIT, dims_of, extents_of, is_scalable
from foldcheck.engines.embedded.folds.integer_identities import producer
from foldcheck.engines.embedded.folds.vector_moves import numbers, reading
from foldcheck.engines.embedded.rules import Answer, fold, planted
from foldcheck.ir import IntArrayAttr, Operation, Value, VectorType
from foldcheck.protocol.constants import Adaptor, constant_attr

_EXTRACT, _INSERT = "vector.extract", "vector.insert"
Place = tuple[int, ...]


def _place(op: Operation | None) -> Place | None:
    """The position of an `extract` or `insert`, if it is all numbers and none is poison."""
    if op is None:
        return None
    place = numbers(op, "static_position")
    part, whole = op.operands[:2] if op.name == _INSERT else (op.result, op.operands[0])
    # An old release's vector of one lane, in place of a scalar, is left alone.
    is_exact = dims_of(part) == dims_of(whole)[len(place) :]
    return place if is_exact and min(place, default=0) >= 0 else None


def _through(op: Operation, name: str) -> tuple[Place, Operation] | None:
    """The position of an `extract`, and the op of this name that it reads from."""
    inner, place = producer(op.operands[0], name), _place(op)
    return None if inner is None or inner is op or place is None else (place, inner)


def _moved(op: Operation, source: Value, place: Sequence[int]) -> Answer:
    return reading(op, source, static_position=IntArrayAttr(tuple(place)))


def _ends_with(whole: Value, part: Value) -> bool:
    dims, last = dims_of(whole), dims_of(part)
    return len(last) <= len(dims) and dims[len(dims) - len(last) :] == last


@fold(_EXTRACT, _INSERT)
def no_position(op: Operation, constants: Adaptor) -> Answer:
    first = op.operands[0]
    return first if first.type is op.result.type and not numbers(op, "static_position") else None


@fold(_EXTRACT)
def extract_extract(op: Operation, constants: Adaptor) -> Answer:
    found = _through(op, _EXTRACT)
    if found is None or (outer := _place(found[1])) is None:
        return None
    return _moved(op, found[1].operands[0], outer + found[0])


@fold(_EXTRACT)
def extract_insert(op: Operation, constants: Adaptor) -> Answer:
    """At the same position, at a longer one, or at one that the insert does not touch."""
    found = _through(op, _INSERT)
    if found is None or (written := _place(found[1])) is None:
        return None
    place, (part, dest) = found[0], found[1].operands
    if any(a != b for a, b in zip(place, written, strict=False)):
        return _moved(op, dest, place)
    if place == written:
        return part if part.type is op.result.type else None
    return _moved(op, part, place[len(written) :]) if len(place) > len(written) else None


@fold(_EXTRACT)
@planted(
    "extract-insert-same",
    "extract looks through a transpose of the very dimensions that it gives",
    keeps_order=False,
)
def extract_transpose(op: Operation, constants: Adaptor, keeps_order: bool = True) -> Answer:
    if (found := _through(op, "vector.transpose")) is None:
        return None
    place, order, source = found[0], numbers(found[1], "permutation"), found[1].operands[0]
    kept, last = list(order[len(place) :]), list(range(len(place), len(order)))
    if sorted(kept) != last or not _ends_with(source, op.result):
        return None
    if kept != last and (keeps_order or not producer(source, _INSERT)):
        return None
    return _moved(op, source, [place[order.index(axis)] for axis in range(len(place))])


@fold(_EXTRACT)
@planted(
    "extract-broadcast-inner",
    "extract keeps its position in a dimension that a broadcast stretched",
    resets=False,
)
def extract_broadcast(op: Operation, constants: Adaptor, resets: bool = True) -> Answer:
    if (found := _through(op, "vector.broadcast") or _through(op, "vector.splat")) is None:
        return None
    place, source = found[0], found[1].operands[0]
    if source.type is op.result.type:
        return source
    dims = dims_of(source)
    depth = len(dims) - len(dims_of(op.result))
    if depth <= 0 or not _ends_with(source, op.result):
        return None
    pairs = zip(place[len(place) - depth :], dims, strict=False)
    return _moved(op, source, [0 if resets and dim == UNIT else n for n, dim in pairs])


@fold(_EXTRACT)
def extract_shape_cast(op: Operation, constants: Adaptor) -> Answer:
    if (found := _through(op, "vector.shape_cast")) is None:
        return None
    source = found[1].operands[0]
    if not _ends_with(source, op.result) or is_scalable(dims_of(source)):
        return None
    number = 0
    for n, extent in zip(found[0], extents_of(op.operands[0]), strict=False):
        number = number * extent + n
    place: list[int] = []
    for extent in reversed(extents_of(source)[: len(dims_of(source)) - len(dims_of(op.result))]):
        number, rest = divmod(number, extent)
        place.insert(0, rest)
    return _moved(op, source, place)


@fold(_EXTRACT)
def extract_extract_slice(op: Operation, constants: Adaptor) -> Answer:
    found = _through(op, "vector.extract_strided_slice")
    if found is None or not _ends_with(source := found[1].operands[0], op.result):
        return None
    offsets = numbers(found[1], "offsets") + (0,) * len(found[0])
    return _moved(op, source, [n + offset for n, offset in zip(found[0], offsets, strict=False)])


@fold(_EXTRACT)
def extract_insert_slice(op: Operation, constants: Adaptor) -> Answer:
    if (found := _through(op, "vector.insert_strided_slice")) is None:
        return None
    place, seen = found[0], set()
    insert: Operation | None = found[1]
    while insert is not None and insert not in seen:
        seen.add(insert)
        part, dest = insert.operands
        offsets = numbers(insert, "offsets")
        leading = len(offsets) - len(dims_of(part))
        within = [n - offset for n, offset in zip(place, offsets, strict=False)]
        sizes = [1] * leading + extents_of(part)
        if all(0 <= n < size for n, size in zip(within, sizes, strict=False)):
            spans = _ends_with(part, op.result)
            return _moved(op, part, within[leading:]) if spans else None
        insert = producer(dest, insert.name)
    return None


@fold("vector.extractelement")
def extractelement_of_scalar(op: Operation, constants: Adaptor) -> Answer:
    inner = producer(op.operands[0], "vector.splat", "vector.broadcast")
    if inner is None or len(constants) < 2 or isinstance(inner.operands[0].type, VectorType):
        return None
    return inner.operands[0] if constants[1] or inner.name == "vector.splat" else None


def _lanes_and_position(constants: Adaptor, checks_range: bool) -> tuple[list[int], int] | None:
    """Of the last two operands: a constant of fixed size, and a position."""
    vector, position = constants[-2:]
    if not (vector and position) or vector.lanes is None or position.signed is None:
        return None
    if is_scalable(dims_of(vector.type)) or len(dims_of(vector.type)) != 1:
        return None
    lanes = list(vector.lanes)
    return (
        None if checks_range and not 0 <= position.signed < len(lanes) else (lanes, position.signed)
    )


@fold("vector.extractelement")
@planted(
    "extractelement-constant",
    "extractelement reads past the end of a constant",
    checks_range=False,
)
def extractelement_constant(op: Operation, constants: Adaptor, checks_range: bool = True) -> Answer:
    found = _lanes_and_position(constants, checks_range) if len(constants) == 2 else None
    return None if found is None else constant_attr(found[0][found[1]], op.result.type)


@fold("vector.insertelement")
@planted(
    "insertelement-constant",
    "insertelement writes past the end of a constant",
    checks_range=False,
)
def insertelement_constant(op: Operation, constants: Adaptor, checks_range: bool = True) -> Answer:
    found = _lanes_and_position(constants, checks_range) if len(constants) == 3 else None
    if found is None or constants[0] is None or constants[0].bits is None:
        return None
    lanes, position = found
    lanes[position] = constants[0].bits
    return constant_attr(lanes, op.result.type)
