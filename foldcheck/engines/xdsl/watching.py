"""Holds xDSL's folders to their contract, which xDSL does not: a fold leaves the IR as it is."""

from functools import cache

from xdsl.folder import Folder
from xdsl.ir import Operation, OpResult, SSAValue

from foldcheck.protocol.results import ProtocolError

_try_fold = Folder.try_fold


@cache
def watch_folders() -> None:
    """Changes xDSL for the rest of the process, so only a fork calls it."""
    Folder.try_fold = _watched  # type: ignore[method-assign]


def _state(op: Operation) -> object:
    return op.parent, tuple(op.operands), op.result_types, {**op.properties, **op.attributes}


def _watched(self: Folder, op: Operation) -> tuple[list[SSAValue], list[Operation]] | None:
    near = [op, *(value.op for value in op.operands if isinstance(value, OpResult))]
    before, neighbours = list(map(_state, near)), (op.prev_op, op.next_op)
    folded = _try_fold(self, op)
    values, constants = folded or ((), ())
    makers = [value.op for value in values if isinstance(value, OpResult)]
    is_loose = any(maker.parent is None and maker not in constants for maker in makers)
    who = f"the fold of {op.name}"
    if is_loose or neighbours != (op.prev_op, op.next_op):
        raise ProtocolError("tryfold-creates-nothing", f"{who} created an op; only a pattern may")
    if before != list(map(_state, near)):
        rule = "result-in-place-is-reported" if folded else "result-failure-is-pure"
        raise ProtocolError(rule, f"{who} changed the IR; in xDSL only a pattern may")
    return folded
