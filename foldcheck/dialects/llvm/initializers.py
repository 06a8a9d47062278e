"""What a constant global holds if a region builds it, of numbers alone."""

from collections.abc import Iterator
from typing import Any

from foldcheck.dialects import Context
from foldcheck.dialects.llvm.values import constant_of, zero_of
from foldcheck.errors import Unsupported
from foldcheck.ir import I8, Operation, Type, Value, integers_of, tensor_type
from foldcheck.ir.aggregates import member_types
from foldcheck.semantics.memory.cells import from_bytes, to_bytes
from foldcheck.semantics.memory.llvm_layout import layout_of
from foldcheck.semantics.memory.views import byte_size
from foldcheck.terms import Lane, Shaped
from foldcheck.terms.aggregates import Aggregate
from foldcheck.terms.shaped import index

_MOST_BYTES = 4096


def initial_row(ctx: Context, declared: Operation, name: str, scalar: Type, size: int) -> Shaped:
    """Its padding is unknown, and the same on both sides."""
    (whole,) = declared.regions[0][0].operations[-1].operands
    if size > _MOST_BYTES:
        raise _unknown()
    padding: Any = ctx.unknown(tensor_type([size], I8), ("padding", name))
    row = [padding.at((index(n),)) for n in range(size)]
    for start, type, lane in _lanes(ctx, _built(ctx, whole), whole.type, 0):
        row[start : start + byte_size(type)] = to_bytes(ctx, lane, type)
    step = byte_size(scalar)
    lanes = [from_bytes(ctx, row[n : n + step], scalar) for n in range(0, size, step)]
    return Shaped.of([len(lanes)], lanes)


def _unknown() -> Unsupported:
    return Unsupported("what a global holds has no meaning", cause="the value of a global")


def _built(ctx: Context, value: Value) -> Any:
    """A member that nothing has set is left as poison, which `_lanes` refuses."""
    op = value.owner
    if op and op.name == "llvm.insertvalue":
        container, member = (_built(ctx, x) for x in op.operands)
        return container.replacing(integers_of(op.attributes["position"]), member)
    if op and op.name == "llvm.mlir.constant":
        return constant_of(ctx, op.attributes["value"], value.type)
    is_zero = op and op.name == "llvm.mlir.zero"
    return zero_of(ctx, value.type) if is_zero else ctx.poison(value.type)


def _lanes(ctx: Context, datum: Any, type: Type, start: int) -> Iterator[tuple[int, Type, Lane]]:
    if isinstance(datum, Aggregate):
        offsets = layout_of(ctx, type).offsets
        for n, member in enumerate(member_types(type) or ()):
            offset = offsets[n] if offsets else n * layout_of(ctx, member).size
            yield from _lanes(ctx, datum.members[n], member, start + offset)
    elif isinstance(datum, Lane) and datum.poison.known == 0 and _fills_bytes(type):
        yield start, type, datum
    else:
        raise _unknown()


def _fills_bytes(type: Type) -> bool:
    return getattr(type, "width", 0) == 8 * byte_size(type)
