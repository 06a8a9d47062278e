"""A load that promises that its place never changes, before it or after."""

from foldcheck.ir import MemRefType, Operation
from foldcheck.reasons import Reading
from foldcheck.semantics import registry
from foldcheck.semantics.context import Context
from foldcheck.terms import TRUE

_ONLY_READ = frozenset(
    f"memref.{name}"
    for name in (
        "load",
        "dim",
        "cast",
        "subview",
        "reinterpret_cast",
        "expand_shape",
        "collapse_shape",
    )
)


def promise_invariance(ctx: Context) -> None:
    """A later write breaks the promise too, so no witness may rest on a program that has one."""
    if ctx.stance.is_lenient and any(map(_may_write, ctx.program.walk())):
        ctx.undefined_for_a_witness_if(TRUE, Reading.INVARIANT)


def _may_write(op: Operation) -> bool:
    if op.dialect in ("func", "llvm") or registry.lookup(op.name) is None:
        return op.name != "func.return"
    return op.name not in _ONLY_READ and any(isinstance(x.type, MemRefType) for x in op.operands)
