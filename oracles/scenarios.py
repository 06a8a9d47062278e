"""Judges a pair by its terms: tries one scenario after another, for a proof or for a witness."""

from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from foldcheck.errors import TooLarge, Unsupported
from foldcheck.ir import Program
from foldcheck.limits import MAX_LANE_BITS, MAX_STEPS, MAX_TERMS
from foldcheck.oracles.attempts import Attempt
from foldcheck.oracles.kernel.refines import Refinement
from foldcheck.oracles.prove.decider import Decider
from foldcheck.oracles.prove.witness import Witness
from foldcheck.reasons import Ground
from foldcheck.semantics.loop_plans import LoopPlan, Method
from foldcheck.semantics.scenario import QUICK, Options, Scenario
from foldcheck.terms import FALSE, TRUE, Term, forget
from foldcheck.verdicts import NOTHING_TRIED, Judgement, Verdict, unsupported

if TYPE_CHECKING:
    from foldcheck.oracles.prove.queries import Guesser

_QUICK_SHARE = 25
"""A search gives up on a pair at this fraction of the limits: it has others to try."""
_GLANCE_SHARE = 10
_WANT_EFFORT = (Ground.SOLVER_LIMIT, Ground.NOTHING_TRIED)
_SAMPLES = 3
_MAX_ATTEMPTS = 6


@cache
def _guesser() -> "Guesser":
    from foldcheck.oracles.refute.guesses import Guesses

    return Guesses()


def decider_for(effort: int) -> Decider:
    return Decider(effort, _guesser)


def small_value(term: Term, possible: Term, turn: int, decider: Decider) -> int:
    """A small value that `term` can take while `possible` holds: another on each turn."""
    target = (2, 3, 1, 4, 0)[turn % 5] & term.mask
    near = (term - 1).ult(min(8, term.mask))
    for wish in (term.eq(target), near, term.ult(min(256, term.mask)), TRUE):
        if wish is not FALSE and isinstance(found := decider.satisfy(possible & wish), Witness):
            return found.value(term)
    return target


def is_settled(judgement: Judgement) -> bool:
    is_final = judgement.verdict is Verdict.WRONG or judgement.verdict is Verdict.PROVED
    return is_final or judgement.ground is Ground.INTERNAL_ERROR


class Scenarios:
    """`best` is the verdict so far. A `tested` one has yet to be earned, with `evidence`."""

    def __init__(self, before: Program, after: Program, options: Options, width: int) -> None:
        self.sides, self.options, self.index_width = (before, after), options, width
        self.is_thorough = options.effort > QUICK
        self.best = NOTHING_TRIED
        self.evidence: list[tuple[Refinement, Term]] = []
        self._effort = 0
        self._done: dict[Method, tuple[Judgement, LoopPlan]] = {}
        """What more effort would not change."""
        self._wants_effort = False

    def judge(self, effort: int, *, unrolls: bool) -> Judgement:
        """With `unrolls`, long loops are followed as far as can be afforded."""
        self._effort = effort
        self.best = self._by_loop_plans(unrolls)
        return self.best

    def _by_loop_plans(self, unrolls: bool) -> Judgement:
        """A search takes no further a pair that a few iterations could test."""
        best, first = self._by_method(Method.SHORT)
        if best.verdict is Verdict.UNSUPPORTED and self.best is not NOTHING_TRIED:
            best = self.best
        if not first.was_cut or is_settled(best):
            return best
        is_enough = best.verdict is Verdict.TESTED or best.ground is Ground.TOO_LARGE
        if not self.is_thorough and (is_enough or not first.counted_loop_was_cut):
            return best
        for method in (Method.INDUCTION, Method.LONG)[not first.counted_loop_was_cut : 1 + unrolls]:
            judgement, plan = self._by_method(method)
            is_tested = judgement.verdict is Verdict.TESTED
            if is_settled(judgement) or (is_tested and plan.was_summarised and not plan.was_cut):
                return judgement
            if best.verdict is Verdict.UNSUPPORTED and (
                is_tested or (judgement.op and not best.op)
            ):
                best = judgement
        return best

    def _by_method(self, method: Method) -> tuple[Judgement, LoopPlan]:
        if method in self._done:
            return self._done[method]
        plan, self._wants_effort = LoopPlan(method, self.is_thorough), False
        found = self._by_samples(plan), plan
        if not self._wants_effort and found[0].ground not in _WANT_EFFORT:
            self._done[method] = found
        return found

    def _by_samples(self, loops: LoopPlan) -> Judgement:
        judgement, first = self._attempt(loops, full_width=True)
        if is_settled(judgement):
            return judgement
        if first.scenario.can_regroup:
            other, _ = self._attempt(loops, full_width=True, regroups=True)
            if other.verdict is Verdict.PROVED:
                return other
        best, tried, attempt = NOTHING_TRIED, 0, first
        for number in range(_MAX_ATTEMPTS):
            # Where there was no size to sample, the first attempt was this one.
            if number or first.scenario.is_wide:
                judgement, attempt = self._attempt(loops, attempt=number)
            is_open = number == 0 and not is_settled(judgement)
            for wider in self._wider(first, attempt) if is_open else ():
                if is_settled(other := self._attempt(loops, **wider)[0]):
                    return other
            if is_settled(judgement) or not attempt.scenario.varies:
                return judgement
            if judgement.verdict is Verdict.TESTED:
                best, tried = judgement, tried + 1
            elif judgement is not NOTHING_TRIED:
                # Other samples are no excuse for a difference that could not be judged.
                return judgement if judgement.op or not tried else best
            if tried == _SAMPLES:
                break
        return best

    def _wider(self, at_full_width: Attempt, attempt: Attempt) -> Iterator[dict[str, Any]]:
        """Dearer scenarios, for the inputs that a first attempt left out."""
        if attempt.mixes_types:
            yield {"by_bytes": True}
        if (attempt.left_out_large_extents or at_full_width.may_differ) and self.is_thorough:
            yield {"extent_bits": MAX_LANE_BITS}

    def _attempt(self, loops: LoopPlan, **settings: Any) -> tuple[Judgement, Attempt]:
        share, decider = 1 if self.is_thorough else _QUICK_SHARE, decider_for(self._effort)
        share = share if self._effort == self.options.effort else _GLANCE_SHARE
        # A new graph for each attempt makes every query, and so every answer, repeatable.
        forget(MAX_TERMS // share)
        scenario = Scenario(
            self.options,
            partial(small_value, decider=decider),
            index_width=self.index_width,
            loops=loops,
            max_steps=MAX_STEPS // share,
            **settings,
        )
        attempt = Attempt(*self.sides, scenario, decider)
        try:
            return attempt.judge(), attempt
        except Unsupported as missing:
            self._wants_effort |= isinstance(missing, TooLarge)
            return unsupported(missing), attempt
        except RecursionError:
            return unsupported(TooLarge.of_recursion()), attempt
        finally:
            self._wants_effort |= attempt.was_undecided
            self.evidence += filter(None, [attempt.evidence])
            attempt.close()
