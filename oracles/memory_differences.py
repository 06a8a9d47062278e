"""How the memory that the caller can see may differ between the two sides."""

from typing import TYPE_CHECKING

from foldcheck.dialects.runtime.context import Context
from foldcheck.dialects.runtime.memory import MemRef
from foldcheck.ir import Type
from foldcheck.terms import Shaped, Term
from foldcheck.terms.shaped import same

if TYPE_CHECKING:
    from foldcheck.oracles.outcomes import Comparison


def contents(ctx: Context, memref: MemRef, *, at_entry: bool) -> Shaped:
    """What a memref holds when the function starts, or when it ends."""
    memory = type(ctx.memory)() if at_entry else ctx.memory
    return Shaped(memref.shape, lambda at: memory.read(ctx, memref.element, memref.address(at)))


def compare_memrefs(
    comparison: "Comparison", label: str, type: Type, old: MemRef, new: MemRef, when: Term
) -> None:
    alike = same((old.base, *old.shape), (new.base, *new.shape)) & ~new.poison
    comparison.add(when & ~old.poison & ~alike, lambda _: f"{label} is another buffer")


def compare_memory(comparison: "Comparison") -> None:
    sides = (comparison.before.ctx, comparison.after.ctx)
    written = {(w.element, w.address): None for ctx in sides for w in ctx.memory.writes}
    for element, address in written:
        old, new = (ctx.memory.read(ctx, element, address) for ctx in sides)
        comparison.compare_lanes(element, old, new, comparison.both_return, lambda _: "memory")
