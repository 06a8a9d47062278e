"""The ops whose regions may be proved apart from them, and those that are dear to run."""

import math
from collections.abc import Hashable

from foldcheck.errors import Unsupported
from foldcheck.ir import MemRefType, Operation
from foldcheck.semantics.op import Op, is_built_in
from foldcheck.semantics.scenario import Options

_LOOPS = frozenset(
    ["affine.for", "affine.parallel", "scf.for", "scf.forall", "scf.parallel", "scf.while"]
)
_RUN_THEIR_REGIONS = _LOOPS | {
    *("affine.if", "scf.execute_region", "scf.if", "scf.index_switch", "memref.alloca_scope"),
    *("linalg.generic", "linalg.map", "linalg.reduce", "tensor.generate", "tensor.pad"),
}
_FEW_LANES = 256


def built_in_instance(op: Operation, options: Options) -> Op | None:
    """The op as foldcheck's own declaration reads it, if that gives it a meaning."""
    declared = options.declaration(op)
    if declared is None or declared.meaning is None or not is_built_in(declared):
        return None
    instance = declared(op)
    try:
        instance.check(has_properties=options.has_properties)
    except Unsupported:
        return None
    return instance


def is_local(op: Operation, options: Options) -> bool:
    declared = options.declaration(op)
    # That an allocation has such a user changes all its others, even if the user never runs.
    return declared is None or (declared(op).is_local and op.name != "llvm.intr.lifetime.start")


def runs_its_regions(op: Operation, options: Options) -> bool:
    """Whether its meaning only runs its regions, but for what `inspected` gives."""
    if op.name not in _RUN_THEIR_REGIONS or not (instance := built_in_instance(op, options)):
        return False
    return instance.unread is None


def inspected(op: Operation) -> Hashable:
    """What the meaning of such an op reads off the text of its region."""
    if op.dialect == "linalg":
        # A buffer is accessed only if the body uses its element.
        used = {value for inner in op.walk() for value in inner.operands}
        pairs = zip(op.operands, op.regions[0][0].arguments, strict=True)
        return tuple([lane in used for x, lane in pairs if isinstance(x.type, MemRefType)])
    return None


def depth_of_loops(op: Operation) -> int:
    inner = (x for region in op.regions for block in region for x in block.operations if x.regions)
    return (op.name in _LOOPS) + max(map(depth_of_loops, inner), default=0)


def is_long_reduction(op: Operation, options: Options) -> bool:
    if op.dialect not in ("linalg", "tosa"):
        return False
    if not getattr(built_in_instance(op, options), "reduces", False):
        return False
    shapes = [getattr(value.type, "shape", ()) for value in op.operands]
    return any(math.prod(n or _FEW_LANES for n in shape) > _FEW_LANES for shape in shapes)
