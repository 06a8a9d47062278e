"""Folds of the vector ops that rearrange lanes, and of the reduction that combines none."""

from foldcheck.dialects.vector.shapes import dims_of, extents_of
from foldcheck.engines.embedded.folds.integer_identities import producer
from foldcheck.engines.embedded.rules import Answer, fold, planted, removable
from foldcheck.ir import (
    INDEX,
    Attribute,
    IntegerType,
    OpaqueAttr,
    Operation,
    Value,
    integer_list,
    integers_of,
)
from foldcheck.protocol.constants import Adaptor, constant_attr
from foldcheck.protocol.results import IN_PLACE
from foldcheck.semantics.constraints import width_of

_INSERT_SLICE, _EXTRACT_SLICE = "vector.insert_strided_slice", "vector.extract_strided_slice"
_NEUTRAL = {"add": 0, "or": 0, "xor": 0, "maxui": 0, "mul": 1}

removable("vector")


def numbers(op: Operation, key: str) -> tuple[int, ...]:
    return (integers_of(op.attributes[key]) if key in op.attributes else None) or ()


def reading(op: Operation, source: Value, **attributes: Attribute) -> Answer:
    """Gives `op` another first operand, in place."""
    op.operands[0] = source
    op.attributes = {**op.attributes, **attributes}
    return IN_PLACE


@fold("vector.broadcast", "vector.shape_cast", "vector.bitcast", _INSERT_SLICE, _EXTRACT_SLICE)
def same_type(op: Operation, constants: Adaptor) -> Answer:
    return op.operands[0] if op.operands[0].type is op.result.type else None


@fold("vector.broadcast", "vector.splat", "vector.transpose")
def splat_constant(op: Operation, constants: Adaptor) -> Answer:
    bits = constants[0].bits if constants[0] else None
    return None if bits is None else constant_attr(bits, op.result.type)


@fold("vector.transpose")
def transpose_identity(op: Operation, constants: Adaptor) -> Answer:
    order = numbers(op, "permutation")
    return op.operands[0] if list(order) == sorted(order) else None


@fold("vector.shape_cast", "vector.bitcast")
def cast_of_cast(op: Operation, constants: Adaptor) -> Answer:
    inner = producer(op.operands[0], op.name)
    if inner is None or inner is op:
        return None
    source = inner.operands[0]
    return source if source.type is op.result.type else reading(op, source)


@fold("vector.shape_cast")
def shape_cast_broadcast(op: Operation, constants: Adaptor) -> Answer:
    inner = producer(op.operands[0], "vector.broadcast")
    return inner.operands[0] if inner and inner.operands[0].type is op.result.type else None


@fold("vector.bitcast")
def bitcast_widens_splat(op: Operation, constants: Adaptor) -> Answer:
    source, elements = constants[0], (op.operands[0].type.element, op.result.type.element)
    if source is None or source.bits is None or INDEX in elements:
        return None
    count, rest = divmod(width_of(elements[1]), source.width)
    bits = sum(source.bits << n * source.width for n in range(count))
    return None if rest else constant_attr(bits, op.result.type)


@fold("vector.shuffle")
def shuffle_of_one_operand(op: Operation, constants: Adaptor) -> Answer:
    start, mask = 0, numbers(op, "mask")
    for operand in op.operands if dims_of(op.operands[0]) else ():
        end = start + extents_of(operand)[0]
        if mask == tuple(range(start, end)):
            return operand
        start = end
    return None


@fold("vector.shuffle")
def shuffle_constants(op: Operation, constants: Adaptor) -> Answer:
    first, second = (constant and constant.lanes for constant in constants)
    if not first or not second or len(dims_of(op.operands[0])) != 1:
        return None
    # Any lane will do for a poison one.
    lanes = [*first, *second]
    return constant_attr([lanes[max(n, 0)] for n in numbers(op, "mask")], op.result.type)


@fold(_EXTRACT_SLICE)
@planted(
    "extract-slice-insert-slice",
    "a slice passes over an insert that begins inside it, and ignores unlisted dimensions",
    is_careful=False,
)
def extract_slice_insert_slice(
    op: Operation, constants: Adaptor, is_careful: bool = True
) -> Answer:
    starts, sizes = numbers(op, "offsets"), extents_of(op.result)
    listed = len(starts)
    if is_careful:
        starts += (0,) * (len(sizes) - listed)
    insert, seen = producer(op.operands[0], _INSERT_SLICE), set()
    while insert and insert not in seen and len(dims_of(insert.operands[0])) == len(sizes):
        seen.add(insert)
        part, dest = insert.operands
        within = [n - offset for n, offset in zip(starts, numbers(insert, "offsets"), strict=False)]
        rows = list(zip(within, sizes, extents_of(part), strict=False))
        if all(0 <= n <= extent - size for n, size, extent in rows):
            return reading(op, part, offsets=integer_list(within[:listed]))
        if all(-(size if is_careful else 1) < n < extent for n, size, extent in rows):
            return None
        insert = producer(dest, _INSERT_SLICE)
    return None


@fold("vector.multi_reduction")
@planted(
    "multi-reduction-no-dims",
    "a reduction over no dimension drops its accumulator",
    checks_acc=False,
)
def multi_reduction_no_dims(op: Operation, constants: Adaptor, checks_acc: bool = True) -> Answer:
    source, acc, kind = op.operands[0], constants[1], op.attributes.get("kind")
    if len(dims_of(source)) != 1 or numbers(op, "reduction_dims"):
        return None
    is_integer = isinstance(source.type.element, IntegerType)
    neutral = _NEUTRAL.get(kind.body) if isinstance(kind, OpaqueAttr) and is_integer else None
    is_neutral = acc is not None and neutral is not None and acc.bits == neutral
    return source if is_neutral or not checks_acc else None
