"""Sees what xDSL changes, and holds its folders to their contract: a fold changes nothing."""

from collections.abc import Iterable
from functools import cache
from operator import is_

from xdsl.folder import Folder
from xdsl.ir import Operation, OpResult, SSAValue

from foldcheck.protocol.results import ProtocolError

_try_fold = Folder.try_fold


@cache
def watch_folders() -> None:
    """Changes xDSL for the rest of the process, so only a fork calls it."""
    Folder.try_fold = _watched  # type: ignore[method-assign]


def parts_of(ops: Iterable[Operation]) -> list[object]:
    """The objects that these ops are made of, in order."""
    parts: list[object] = []
    for op in ops:
        parts += (op, op.parent, *op.operands, None, *op.result_types, *op.successors)
        for named in (op.properties, op.attributes):
            parts += (None, *named, *named.values())
        for region in op.regions:
            parts += (part for block in region.blocks for part in (block, *block.arg_types))
    return parts


def is_untouched(module: Operation, parts: list[object]) -> bool:
    """Whether `module` still has these very parts. Equality may take `-0.0` for `0.0`."""
    now = parts_of(module.walk())
    return len(now) == len(parts) and all(map(is_, now, parts))


def _watched(self: Folder, op: Operation) -> tuple[list[SSAValue], list[Operation]] | None:
    near = [op, *(value.op for value in op.operands if isinstance(value, OpResult))]
    before, neighbours = parts_of(near), (op.prev_op, op.next_op)
    folded = _try_fold(self, op)
    values, constants = folded or ((), ())
    makers = [value.op for value in values if isinstance(value, OpResult)]
    is_loose = any(maker.parent is None and maker not in constants for maker in makers)
    who = f"the fold of {op.name}"
    if is_loose or neighbours != (op.prev_op, op.next_op):
        raise ProtocolError("tryfold-creates-nothing", f"{who} created an op; only a pattern may")
    if before != parts_of(near):
        rule = "result-in-place-is-reported" if folded else "result-failure-is-pure"
        raise ProtocolError(rule, f"{who} changed the IR; in xDSL only a pattern may")
    return folded
