"""How far a loop is unrolled, and what branches and loops share."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from foldcheck.errors import Unsupported
from foldcheck.ir import Block, Region, Value
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics.context import Context
from foldcheck.semantics.control.progress import never_end
from foldcheck.terms import FALSE, TRUE, Datum, Lane, Term

FEW_ITERATIONS = Reason(
    Ground.LOOP, "only inputs on which its loops take few iterations were tried"
)


def merged(condition: Term, chosen: Sequence[Any], others: Sequence[Any]) -> list[Any]:
    if len(chosen) != len(others):
        raise Unsupported("two paths give different numbers of values")
    if condition.known is not None:
        return list(chosen if condition is TRUE else others)
    return [a if a is b else a.merge(condition, b) for a, b in zip(chosen, others, strict=True)]


def identical(a: Datum, b: Datum) -> bool:
    """Whether the two are plainly equal."""
    return a is b or (isinstance(a, Lane) and isinstance(b, Lane) and a.parts() == b.parts())


def branch_on_poison(ctx: Context, poison: Term, since: Hashable) -> None:
    """Call it after the regions have run. `since` is `ctx.effects` from before they did."""
    ctx.undefined_if(poison, or_poison=Reading.BRANCH_ON_POISON if since == ctx.effects else None)


def run_one_of(
    ctx: Context, cases: Sequence[tuple[Term, Region]], poison: Term, outputs: Sequence[Value]
) -> list[Any]:
    """Runs the region whose condition holds. Exactly one does, unless the choice is `poison`."""
    since, results = ctx.effects, None
    for condition, region in cases:
        with ctx.branch(condition & ~poison):
            if ctx.running is not FALSE:
                given = ctx.run(region)
                results = given if results is None else merged(condition, given, results)
    branch_on_poison(ctx, poison, since)
    return or_poison(ctx, results, outputs)


def or_poison(ctx: Context, results: list[Any] | None, outputs: Sequence[Value]) -> list[Any]:
    """Something for an op to give where no path leads out of it."""
    return results or [ctx.poison(value.type) for value in outputs]


def steps_left(ctx: Context) -> int:
    return ctx.scenario.loops.steps - ctx.record.steps


def open_iterations(ctx: Context) -> int:
    limits = ctx.scenario.loops.open_iterations
    return limits[min(ctx.loop_depth, len(limits) - 1)]


def cut(ctx: Context, condition: Term) -> None:
    """Follows the run no further where `condition` holds."""
    if ctx.running & condition is not FALSE:
        ctx.scenario.loops.was_cut = True
        ctx.assume(~condition, FEW_ITERATIONS)


@contextmanager
def in_loop(ctx: Context) -> Iterator[None]:
    ctx.loop_depth += 1
    try:
        yield
    finally:
        ctx.loop_depth -= 1


class Unrolling:
    """Decides, iteration by iteration, whether a loop with no known count is followed further."""

    def __init__(self, ctx: Context, cycle: Sequence[Block] = ()) -> None:
        self.ctx, self.cycle = ctx, cycle
        self.left = open_iterations(ctx)
        self.condition = TRUE
        self.state: Sequence[Datum] | None = None
        self.mark = self._mark()

    def _mark(self) -> Hashable:
        """It changes with each effect, and with each op that may pick its result."""
        return self.ctx.effects, self.ctx.record.choices, self.ctx.record.open_results

    def goes_on(self, condition: Term, state: Sequence[Datum], is_comparable: bool = True) -> bool:
        """`condition` says when the next iteration is taken. `state` is all that it starts from."""
        ctx = self.ctx
        if ctx.running & condition is FALSE:
            return False
        is_forced = condition is self.condition
        if is_forced and is_comparable and self._stands_still(state):
            with ctx.branch(condition):
                never_end(ctx, self.cycle)
            return False
        self.left -= not is_forced
        if self.left < 0 or (is_forced and self.state is not None and steps_left(ctx) < 0):
            cut(ctx, condition)
            return False
        self.condition, self.state = condition, state
        self.mark = self._mark()
        return True

    def _stands_still(self, state: Sequence[Datum]) -> bool:
        """An iteration that chooses may choose otherwise the next time."""
        if self.state is None or self.mark != self._mark():
            return False
        return len(state) == len(self.state) and all(map(identical, state, self.state))
