"""Folds of the vector ops that read and write memrefs and tensors."""

from foldcheck.dialects.vector.shapes import is_scalable
from foldcheck.dialects.vector.storage import has_unit_stride, type_of
from foldcheck.dialects.vector.transfer_parts import READ, WRITE, Plan, known_index, plan_of
from foldcheck.engines.embedded.folds.integer_identities import producer
from foldcheck.engines.embedded.folds.vector_moves import numbers
from foldcheck.engines.embedded.rules import Answer, fold, planted, removable
from foldcheck.ir import I1, ArrayAttr, MemRefType, Operation, TensorType, integer_attr
from foldcheck.protocol.constants import Adaptor
from foldcheck.protocol.results import IN_PLACE
from foldcheck.semantics.fields import SEGMENTS

removable("memref.cast", "tensor.cast")


def _is_masked(op: Operation) -> bool:
    return numbers(op, SEGMENTS)[-1:] == (1,)


def _is_in_bounds(op: Operation) -> bool:
    return all(numbers(op, "in_bounds"))


def _is_disjoint(first: Plan, second: Plan) -> bool:
    if (first.axes, first.dims) != (second.axes, second.dims) or is_scalable(first.dims):
        return False
    starts = zip(map(known_index, first.indices), map(known_index, second.indices), strict=True)
    return any(
        a is not None and b is not None and abs(a - b) >= first.size_along(axis)
        for axis, (a, b) in enumerate(starts)
    )


def _covers_the_same(first: Plan, second: Plan) -> bool:
    return (first.indices, first.axes, first.dims) == (second.indices, second.axes, second.dims)


@fold(READ)
def read_after_write(op: Operation, constants: Adaptor) -> Answer:
    if _is_masked(op) or not _is_in_bounds(op):
        return None
    read, seen = plan_of(op), set()
    write = producer(read.base, WRITE)
    while write and write not in seen:
        seen.add(write)
        written = plan_of(write)
        if _covers_the_same(read, written):
            return write.operands[0] if _is_in_bounds(write) and not _is_masked(write) else None
        write = producer(written.base, WRITE) if _is_disjoint(read, written) else None
    return None


@fold(WRITE)
@planted(
    "transfer-write-whole-copy",
    "a copy of a whole tensor becomes its source though a mask leaves lanes out",
    checks_masks=False,
)
def write_whole_copy(op: Operation, constants: Adaptor, checks_masks: bool = True) -> Answer:
    read = producer(op.operands[0], READ)
    if read is None or not op.results or read.operands[0].type is not op.result.type:
        return None
    shape = type_of(op.result).shape
    for transfer in (read, op):
        plan = plan_of(transfer)
        is_whole = tuple(dim.extent for dim in plan.dims) == shape and not is_scalable(plan.dims)
        if not (shape and is_whole and plan.axes == tuple(range(len(shape)))):
            return None
        if any(known_index(i) != 0 for i in plan.indices) or not _is_in_bounds(transfer):
            return None
        if checks_masks and _is_masked(transfer):
            return None
    return read.operands[0]


@fold(WRITE)
def write_after_read(op: Operation, constants: Adaptor) -> Answer:
    read = producer(op.operands[0], READ)
    if read is None or not op.results or _is_masked(read) or _is_masked(op):
        return None
    return op.operands[1] if plan_of(read) == plan_of(op) else None


def _marked_in_bounds(op: Operation, is_careful: bool) -> Answer:
    plan, old = plan_of(op), numbers(op, "in_bounds")
    new = list(old)
    for n, (axis, dim) in enumerate(zip(plan.axes, plan.dims, strict=False)):
        if axis is not None:
            start, extent = known_index(plan.indices[axis]), type_of(plan.base).shape[axis]
            if start is not None and extent is not None and start + dim.extent <= extent:
                new[n] |= not (is_careful and (dim.scalable or start < 0))
    if tuple(new) == old:
        return None
    marks = ArrayAttr(tuple(integer_attr(mark, I1) for mark in new))
    op.attributes = {**op.attributes, "in_bounds": marks}
    return IN_PLACE


@fold(READ)
@planted("transfer-read-in-bounds", "a scalable read is marked in bounds", is_careful=False)
def read_in_bounds(op: Operation, constants: Adaptor, is_careful: bool = True) -> Answer:
    return _marked_in_bounds(op, is_careful)


@fold(WRITE)
@planted("transfer-write-in-bounds", "a scalable write is marked in bounds", is_careful=False)
def write_in_bounds(op: Operation, constants: Adaptor, is_careful: bool = True) -> Answer:
    return _marked_in_bounds(op, is_careful)


@fold(READ, WRITE, "vector.maskedload", "vector.maskedstore")
def memref_cast(op: Operation, constants: Adaptor, needs_unit_stride: bool = False) -> Answer:
    for place, operand in enumerate(op.operands):
        cast = producer(operand, "memref.cast")
        if cast and isinstance(type := cast.operands[0].type, MemRefType):
            if needs_unit_stride and not has_unit_stride(type):
                return None
            op.operands[place] = cast.operands[0]
            return IN_PLACE
    return None


@fold("vector.load")
@planted("load-memref-cast", "a load takes a memref whose last stride is unknown", checks=False)
def load_memref_cast(op: Operation, constants: Adaptor, checks: bool = True) -> Answer:
    return memref_cast(op, constants, needs_unit_stride=checks)


@fold("vector.store")
@planted("store-memref-cast", "a store takes a memref whose last stride is unknown", checks=False)
def store_memref_cast(op: Operation, constants: Adaptor, checks: bool = True) -> Answer:
    return memref_cast(op, constants, needs_unit_stride=checks)


@fold(READ)
def read_tensor_cast(op: Operation, constants: Adaptor) -> Answer:
    cast = producer(op.operands[0], "tensor.cast")
    if cast is None or not isinstance(type := cast.operands[0].type, TensorType):
        return None
    pairs = zip(type.shape, type_of(cast.result).shape, strict=True)
    if any(old is None and new is not None for old, new in pairs):
        return None
    op.operands[0] = cast.operands[0]
    return IN_PLACE
