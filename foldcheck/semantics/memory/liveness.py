"""Whether a block is still there, and whether the run may change it."""

from typing import NamedTuple

from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.memory import blocks
from foldcheck.semantics.memory.blocks import is_outside
from foldcheck.semantics.memory.placement import Placement
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.run import EVENT_BITS, Run
from foldcheck.semantics.threads import Use
from foldcheck.terms import FALSE, TRUE, Symbol, Term, any_of, constant, unknown

SHARED_WITH_A_TENSOR = Reason(
    Ground.UNMODELLED, "a buffer that a tensor or a clone may share is not both private and fixed"
)


class Loan(NamedTuple):
    """`when` a tensor or a clone may share the block."""

    when: Term
    block: Term
    may_be_freed: bool


class Liveness(Placement):
    def __init__(self) -> None:
        super().__init__()
        self.releases: tuple[tuple[Term, Term], ...] = ()
        """When a block was freed, and which."""
        self.epoch = constant(0, EVENT_BITS)
        """Changes with each event, at which other code may free what it can reach."""
        self.lent: tuple[Loan, ...] = ()
        self.read_only: tuple[Term, ...] = ()
        """The allocations that an op has promised not to write."""
        self.markers: tuple[tuple[Term, Term, bool], ...] = ()
        """When a lifetime starts or ends, of which block, and whether that is then alive."""

    def is_freed(self, block: Term) -> Term:
        return any_of([guard & freed.eq(block) for guard, freed in self.releases])

    def is_dormant(self, block: Term) -> Term:
        """When it is outside the lifetime that its markers give it."""
        found = FALSE
        for guard, marked, is_alive in self.markers:
            found = (guard & marked.eq(block)).select(FALSE if is_alive else TRUE, found)
        return found

    def may_be_freed(self, ctx: Run, block: Term) -> Term:
        """When a proof must allow that it is, by this run or at an event."""
        is_lost = self.exports.has_escaped(block) & self.epoch.ne(0)
        if is_lost is not FALSE:
            is_lost &= ~self.is_on_stack(block) & ~blocks.is_global(block)
            is_lost &= ctx.doubted(Reading.LIVE_MEMORY, [self.exports.name(block), self.epoch])
        return self.is_freed(block) | is_lost | self.is_dormant(block)

    def leave_scope(self, first: int = 0, when: Term = TRUE) -> None:
        """Ends the life of what is on the stack, from allocation number `first` on."""
        self.releases += tuple((when, x.number) for x in self.allocations[first:] if x.on_stack)

    def _is_lent(self, block: Term, use: Use = Use.WRITE) -> Term:
        loans = [x for x in self.lent if not (use is Use.FREE and x.may_be_freed)]
        return any_of([loan.when & loan.block.eq(block) for loan in loans])

    def note_sharing(self, ctx: Run, block: Term) -> None:
        """Of a use that would show whether a tensor or a clone shares the block."""
        if self.lent:
            ctx.left_open(SHARED_WITH_A_TENSOR, self._is_lent(block))

    def beside(self, ctx: Run, given: MemRef, other: MemRef) -> MemRef:
        if self.lent:
            with ctx.branch(self._is_lent(other.block) | ~blocks.is_allocated(other.block)):
                self.note_sharing(ctx, given.block)
        return super().beside(ctx, given, other)

    def place_of(self, ctx: Run, memref: MemRef) -> Term:
        self.note_sharing(ctx, memref.block)
        return super().place_of(ctx, memref)

    def _note_change_of_lent(self, ctx: Run, block: Term, use: Use) -> None:
        self.note_sharing(ctx, block)
        if ctx.stance.is_witness and (is_lent := self._is_lent(block, use)) is not FALSE:
            ctx.undefined_if(is_lent & ctx.unsettled(Reading.LENT_BUFFER))

    def _note_liveness(self, ctx: Run, block: Term, use: Use) -> None:
        """What other code can reach may be freed by now, and what it owns may be read-only."""
        if ctx.stance.is_lenient or (shared := self.exports.has_escaped(block)) is FALSE:
            return
        name = self.exports.name(block)
        bad = unknown(Symbol("freed", 1, "choice"), [name, self.epoch]) & ~self.is_on_stack(block)
        ctx.perhaps_undefined_if(shared & bad, Reading.LIVE_MEMORY)
        if use is not Use.READ:
            read_only = unknown(Symbol("read-only", 1, "choice"), [name])
            ctx.perhaps_undefined_if(is_outside(block) & read_only, Reading.LIVE_MEMORY)
