"""Holds each op to what has been declared of its dialect and its types."""

from collections.abc import Sequence
from functools import partial

from foldcheck.ir import Operation, Value
from foldcheck.semantics import registry
from foldcheck.semantics.custom_dialects import lacks_poison, may_be_poison
from foldcheck.semantics.custom_types import CustomType, declared
from foldcheck.semantics.lanes import for_each
from foldcheck.semantics.op import Op
from foldcheck.semantics.run import Run
from foldcheck.terms import FALSE, Datum, Lane, Position, Shaped


def assume_no_poison(ctx: Run, instance: Op, operands: Sequence[Datum]) -> None:
    """The input never hands poison to a dialect that has none, wherever the value comes from.

    That is a premise about the input, and says nothing of the output. Tensors are left out, since
    a lane that nothing has written counts as poison.
    """
    op = instance.operation
    if ctx.stance.is_source and not registry.is_built_in(type(instance)):
        for value, datum in zip(op.operands, operands, strict=True):
            has_none = lacks_poison(op.dialect) or not may_be_poison(value.type)
            if has_none and isinstance(datum, Lane):
                ctx.undefined_if(datum.poison)


def require_valid(ctx: Run, instance: Op, results: Sequence[Datum]) -> None:
    """An op that gives a value which its type does not allow is undefined.

    So all values that exist are valid, and an unknown one may be taken to be. Built-in ops only
    move the lanes of a tensor.
    """
    op = instance.operation
    for value, datum in zip(op.results, results, strict=True):
        own = declared(value.type.element)
        if own is None or not own.is_restricted:
            continue
        if isinstance(datum, Lane):
            _require(ctx, op, value, own, datum)
        elif isinstance(datum, Shaped) and not registry.is_built_in(type(instance)):
            for_each(ctx, datum.shape, partial(_require_at, op, value, own, datum))


def _require_at(
    op: Operation, value: Value, own: CustomType, tensor: Shaped, ctx: Run, at: Position
) -> None:
    _require(ctx, op, value, own, tensor.at(at))


def _require(ctx: Run, op: Operation, value: Value, own: CustomType, lane: Lane) -> None:
    if (broken := own.violation(lane)) is not FALSE:
        what = f"{op.name} gives a value that {value.type.element} does not allow"
        ctx.record.invalid_values.append((broken & ctx.running, what))
        ctx.undefined_if(broken)
