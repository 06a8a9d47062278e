"""When LLVM's allocations are alive: lifetime markers, and a `malloc` that fails.

An `alloca` holds poison while it is dead, and undef once it starts.
"""

from foldcheck.ir import I8
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.context import Context
from foldcheck.semantics.memory.pointers import null_pointer, view_at
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.memory.writes import Fill, Overwrite, Place
from foldcheck.semantics.run import Run
from foldcheck.semantics.undef import undef_lane
from foldcheck.terms import FALSE, TRUE, Lane, Shaped, Symbol, unknown
from foldcheck.terms.data import poison_lane

_NOT_RUN = Reason(Ground.UNMODELLED, "a real run has no lifetime markers")


def set_alive(ctx: Context, pointer: MemRef, *, is_alive: bool) -> None:
    def lane(ctx: Run, place: Place) -> Lane:
        return undef_lane(ctx, place.scalar) if is_alive else poison_lane(place.scalar)

    ctx.assume(FALSE if ctx.stance.is_concrete else TRUE, _NOT_RUN)
    memory = ctx.memory
    # The second write serves reads of any type. Only the first has its places compared.
    row = view_at(pointer, I8, (memory.size_of(pointer.block),))
    memory.writes += (
        Fill(ctx.path, row, Shaped.of(row.shape, [poison_lane(I8)])),
        Overwrite(pointer.block.eq, lane, None, ctx.path, is_own=True),
    )
    memory.mark(ctx, pointer.block, is_alive=is_alive)


def or_null(ctx: Context, made: MemRef) -> MemRef:
    """In an `llvm.func`, the target's allocation may fail, and the source's only if it does."""
    if ctx.program.function.name != "llvm.func" or not (name := ctx.deviation("allocation")):
        return made
    return null_pointer().merge(unknown(Symbol(name, 1, "choice")), made)
