"""Transfers, most often much like one that the program has already."""

from collections.abc import Sequence

from foldcheck.dialects import Builder, Op
from foldcheck.dialects.vector.base import Vector
from foldcheck.dialects.vector.shapes import Dim, Dims, dims_of, is_scalable, vector_of
from foldcheck.dialects.vector.storage import Bases, type_of
from foldcheck.dialects.vector.transfer_parts import (
    READ,
    WRITE,
    Axes,
    Plan,
    known_index,
    mask_order,
    plan_of,
)
from foldcheck.ir import (
    I1,
    INDEX,
    AffineMap,
    AffineVariable,
    ArrayAttr,
    Operation,
    TensorType,
    Type,
    Value,
    integer_attr,
    tensor_type,
)
from foldcheck.protocol.forms import OpForm
from foldcheck.strategies.dialects.vector.accesses import draw_base, draw_start, old_base, room_in
from foldcheck.strategies.dialects.vector.base import mask_of, produced
from foldcheck.strategies.dialects.vector.masks import Draft, Maskable
from foldcheck.strategies.operands.parts import earlier, grow_one_of
from foldcheck.strategies.operands.values import leaf

_MASK_CHANCE = 0.3
_READ = "vector.transfer_read"


def _permutes_scalable(builder: Builder) -> bool:
    return builder.accepts(_READ, OpForm.SCALABLE_PERMUTATION)


def add_writes(builder: Builder, write: type[Op]) -> None:
    """Two or three writes of one vector type into one tensor, side by side or overlapping."""
    draw, type = builder.draw, _draw_type(builder, scalable=0.35)
    dims = dims_of(type)
    axes = _draw_axes(builder, len(dims), len(dims))
    sizes = [dims[axes.index(n)].extent for n in range(len(dims))]
    is_dynamic = draw.chance(0.5)
    base = builder.argument(
        tensor_type([None if is_dynamic else 3 * n for n in sizes], type.element)
    )
    for _ in range(draw.integer(2, 3)):
        starts = [draw.pick((0, 0, n, n, 2 * n, 1)) for n in sizes]
        plan = Plan(base, [builder.constant(INDEX, start) for start in starts], axes, dims)
        operands: list[Value | list[Value]] = [builder.argument(type), base, plan.indices]
        draft = _finished(builder, plan, operands, [base.type], mask_chance=0.1)
        base = write.emit(builder, draft.operands, draft.types, draft.attributes).result


def draft_read(builder: Builder, mask_chance: float) -> Draft:
    draw = builder.draw
    if (others := _transfers(builder)) and draw.chance(0.8):
        plan = _like(builder, draw.pick(others), moving=0.2)
    elif base := old_base(builder, Bases, None, 0):
        plan = _in(builder, base)
    else:
        type = _draw_type(builder)
        plan = _around(builder, dims_of(type), type.element)
    if draw.chance(0.15) and 0 < len(plan.dims) < 4:
        # One more dimension, or one of the old ones, is broadcast.
        place, replaced = draw.below(len(plan.dims)), draw.below(2)
        axes = (*plan.axes[:place], None, *plan.axes[place + replaced :])
        dim = plan.dims[place] if replaced else Dim(builder.extent())
        dims = (*plan.dims[:place], dim, *plan.dims[place + replaced :])
        if _permutes_scalable(builder) or not is_scalable(dims):
            plan = plan._replace(axes=axes, dims=dims)
    padding = leaf(builder, plan.base.type.element)
    return _finished(
        builder, plan, [plan.base, plan.indices, padding], [plan.vector_type], mask_chance
    )


def draft_write(builder: Builder, mask_chance: float) -> Draft:
    draw, vector = builder.draw, None
    others = [op for op in _transfers(builder) if None not in plan_of(op).axes]
    if others and draw.chance(0.75):
        other = draw.pick(others[:1] + others)
        plan = _like(builder, other, moving=0.6 if other.name == WRITE else 0.2)
        if other.name == READ and other.result.type is plan.vector_type and draw.chance(0.85):
            vector = other.result
    else:
        vector = builder.existing(lambda value: Vector.accepts(value.type))
        type = vector.type if vector else _draw_type(builder)
        plan = _around(builder, dims_of(type), type.element)
    vector = vector or produced(builder, plan.vector_type)
    types = [plan.base.type] if isinstance(plan.base.type, TensorType) else []
    return _finished(builder, plan, [vector, plan.base, plan.indices], types, mask_chance)


def _draw_type(builder: Builder, scalable: float = 0.1) -> Type:
    """Scalable more often than elsewhere: how far a transfer reaches then depends on `vscale`."""
    type = Vector.draw(builder)
    if not (dims := dims_of(type)) or not builder.draw.chance(scalable):
        return type
    return vector_of([*dims[:-1], dims[-1]._replace(scalable=True)], type.element)


def _transfers(builder: Builder) -> list[Operation]:
    return earlier(builder, READ, WRITE)


def _like(builder: Builder, other: Operation, moving: float) -> Plan:
    """The same transfer, on what `other` leaves behind, with a thing or two changed at times.

    `moving` is the chance of another index.
    """
    draw, plan = builder.draw, plan_of(other)
    if other.name == WRITE and other.results and draw.chance(0.92):
        latest = other.result
        for write in reversed(earlier(builder, WRITE)):
            latest = write.result if write.operands[1] is latest else latest
        plan = plan._replace(base=latest)
    elif draw.chance(0.5):
        plan = plan._replace(base=builder.argument(plan.base.type))
    if draw.chance(0.08):
        return _in(builder, plan.base)._replace(indices=plan.indices)
    if plan.indices and draw.chance(moving):
        along = [axis for axis in plan.axes if axis is not None]
        indices, axis = list(plan.indices), draw.pick([*along, *along, *range(len(plan.indices))])
        indices[axis] = _draw_index(builder, plan, axis)
        start = known_index(plan.indices[axis])
        if start is not None and axis in plan.axes and draw.chance(0.6):
            size = plan.size_along(axis)
            indices[axis] = builder.constant(INDEX, start + draw.pick((size, size, size - 1, 1)))
        plan = plan._replace(indices=indices)
    if len(plan.axes) > 1 and draw.chance(0.25):
        order = draw.permutation(len(plan.axes))
        plan = plan._replace(axes=tuple(plan.axes[n] for n in order))
        if draw.chance(0.7) and (_permutes_scalable(builder) or not plan.dims[-1].scalable):
            plan = plan._replace(dims=tuple(plan.dims[n] for n in order))
    return plan


def _draw_axes(builder: Builder, count: int, rank: int) -> Axes:
    order = builder.draw.permutation(rank) if builder.draw.chance(0.3) else range(rank)
    return tuple(order[rank - count :])


def _in(builder: Builder, base: Value) -> Plan:
    shape = type_of(base).shape
    count = builder.draw.integer(0, len(shape)) if builder.draw.chance(0.3) else len(shape)
    axes = _draw_axes(builder, min(count, 3), len(shape))
    dims = tuple(room_in(builder, shape[axis or 0]) for axis in axes)
    return _with_indices(builder, Plan(base, [], axes, dims))


def _around(builder: Builder, dims: Dims, element: Type) -> Plan:
    if builder.draw.chance(0.4):
        return _whole(builder, dims, element)
    base = old_base(builder, Bases, element, len(dims)) if builder.draw.chance(0.5) else None
    rank = type_of(base).rank if base else len(dims) + builder.draw.pick((0, 0, 0, 1, 1, 2))
    axes = _draw_axes(builder, len(dims), rank)
    sizes = [dims[axes.index(n)] if n in axes else Dim(builder.extent()) for n in range(rank)]
    base = base or draw_base(builder, sizes, element, tensors=0.7)
    return _with_indices(builder, Plan(base, [], axes, dims))


def _whole(builder: Builder, dims: Dims, element: Type) -> Plan:
    """Of all of a tensor, at a `vscale` of 1."""
    axes = _draw_axes(builder, len(dims), len(dims))
    type = tensor_type([dims[axes.index(n)].extent for n in range(len(dims))], element)
    return Plan(builder.argument(type), [builder.constant(INDEX, 0) for _ in dims], axes, dims)


def _with_indices(builder: Builder, plan: Plan) -> Plan:
    axes = range(type_of(plan.base).rank)
    if builder.draw.chance(0.35):
        return plan._replace(indices=[builder.constant(INDEX, 0) for _ in axes])
    return plan._replace(indices=[_draw_index(builder, plan, axis) for axis in axes])


def _draw_index(builder: Builder, plan: Plan, axis: int) -> Value:
    extent = type_of(plan.base).shape[axis]
    start = draw_start(builder, extent, plan.size_along(axis), 0.2 if axis in plan.axes else 0.0)
    # A negative start leaves nothing defined.
    is_negative = (known_index(start) or 0) < 0
    return builder.constant(INDEX, 2**63 - 1) if is_negative and builder.draw.chance(0.7) else start


def _may_be_inside(plan: Plan, axis: int) -> bool:
    start, extent = known_index(plan.indices[axis]) or 0, type_of(plan.base).shape[axis]
    return 0 <= start <= (extent or 2**10) - plan.size_along(axis)


def _finished(
    builder: Builder,
    plan: Plan,
    operands: Sequence[Value | Sequence[Value]],
    types: Sequence[Type],
    mask_chance: float,
) -> Draft:
    draw, order = builder.draw, mask_order(plan.axes)
    promising = draw.pick((0.0, 0.0, 1.0, 1.0, 1.0, 0.5))
    in_bounds = [
        axis is None or (_may_be_inside(plan, axis) and draw.chance(promising))
        for axis in plan.axes
    ]
    results = tuple(0 if axis is None else AffineVariable("d", axis) for axis in plan.axes)
    attributes = {
        "permutation_map": AffineMap(len(plan.indices), 0, results),
        "in_bounds": ArrayAttr(tuple(integer_attr(flag, I1) for flag in in_bounds)),
    }
    dims = tuple(plan.dims[n] for n in order)
    forms = [OpForm.SCALABLE_MASK] * is_scalable(dims) + [OpForm.PERMUTED_MASK] * (
        order != sorted(order)
    )
    if not all(builder.accepts(_READ, form) for form in forms):
        dims = ()
    mask = mask_of(builder, dims) if dims and draw.chance(mask_chance) else None
    return Draft([*operands, mask], types, attributes, dims)


class TransferRead(Maskable, of="vector.transfer_read"):
    weight = 9
    fed_by = "transfer_write"

    def draft(self, builder: Builder, masked: bool) -> Draft:
        if builder.draw.chance(0.25):
            add_writes(builder, TransferWrite.op)
        else:
            self.feed(builder)
        return draft_read(builder, 0.0 if masked else _MASK_CHANCE)


class TransferWrite(Maskable, of="vector.transfer_write"):
    weight = 9
    fed_by = "transfer_read transfer_write transfer_write"

    def draft(self, builder: Builder, masked: bool) -> Draft:
        if builder.draw.chance(0.3):
            read = draft_read(builder, _MASK_CHANCE)
            TransferRead().emit(builder, read.operands, read.types, read.attributes)
        else:
            self.feed(builder)
        return draft_write(builder, 0.0 if masked else _MASK_CHANCE)

    def generate(self, builder: Builder) -> Operation:
        op = super().generate(builder)
        if op.results and builder.draw.chance(0.06):
            grow_one_of(builder, ["tensor.insert_slice"])
        return op
