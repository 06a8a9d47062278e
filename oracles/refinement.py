"""Judges a pair of functions: tries one scenario after another, for a proof or for a witness."""

import sys
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from foldcheck.errors import TooLarge, Unsupported
from foldcheck.ir import INDEX, Program, StringAttr
from foldcheck.ir.modules import index_width
from foldcheck.limits import MAX_LANE_BITS, MAX_STEPS, MAX_TERMS
from foldcheck.oracles.attempts import NOTHING_TRIED, Attempt, unsupported
from foldcheck.oracles.kernel.verdict import unchanged
from foldcheck.oracles.local.proof import LocalProof, is_large
from foldcheck.oracles.prove.decider import Decider
from foldcheck.oracles.prove.witness import Witness
from foldcheck.reasons import Ground
from foldcheck.semantics.loop_plans import LoopPlan, Method
from foldcheck.semantics.scenario import QUICK as QUICK
from foldcheck.semantics.scenario import THOROUGH as THOROUGH
from foldcheck.semantics.scenario import Options as Options
from foldcheck.semantics.scenario import Scenario
from foldcheck.terms import FALSE, TRUE, Term, forget
from foldcheck.verdicts import Judgement, Verdict

if TYPE_CHECKING:
    from foldcheck.oracles.prove.queries import Guesser

_QUICK_SHARE = 25
"""A search gives up on a pair at this fraction of the limits: it has others to try."""
_SAMPLES = 3
_MAX_ATTEMPTS = 6
_DEFAULTS = Options()


def judge(before: Program, after: Program, options: Options = _DEFAULTS) -> Judgement:
    """Whether `after` does only what `before` may do, for all arguments."""
    if judgement := unchanged(before, after) or _other_signature(before, after):
        return judgement
    own = index_width(before.function)
    first = _by_parts_or_whole(before, after, options, own)
    is_portable = own == INDEX.width and _is_index_dialect(before)
    width = options.index_width or (32 if is_portable else own)
    if width == own or first.verdict.is_finding or first.verdict is Verdict.UNSUPPORTED:
        return first
    second = _by_parts_or_whole(before, after, options, width)
    return first if second.verdict is Verdict.PROVED else second


def _by_parts_or_whole(before: Program, after: Program, options: Options, width: int) -> Judgement:
    """What changed is proved alone: first in a large function, and last in a user's small one."""
    by_parts = LocalProof(before, after, options, width, decider_for(options.effort)).judge
    is_thorough = options.effort > QUICK
    if (is_first := is_thorough and is_large(before, options)) and (proof := by_parts()):
        return proof
    whole = _Pair(before, after, options, width).by_loop_plans()
    return whole if _is_settled(whole) or is_first or not is_thorough else by_parts() or whole


def _other_signature(before: Program, after: Program) -> Judgement | None:
    old, new = before.function, after.function
    if old.name != new.name:
        reason, verdict = f"the {old.name} became a {new.name}", Verdict.UNSUPPORTED
    elif before.type is not after.type:
        is_private = old.attributes.get("sym_visibility") == StringAttr("private")
        is_fixed = old.name == "func.func" and not is_private
        reason = f"the signature changed from {before.type} to {after.type}"
        verdict = Verdict.INVALID if is_fixed else Verdict.UNSUPPORTED
    else:
        return None
    return Judgement(verdict, reason, blocker="a changed signature", ground=Ground.SIGNATURE)


def _is_index_dialect(program: Program) -> bool:
    """Whether all that it computes is of the dialect whose folders promise both widths."""
    found = False
    for op in program.function.walk():
        if op.dialect == "index":
            found = True
        elif op.operands and op is not program.entry.operations[-1]:
            return False
    return found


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


def _is_settled(judgement: Judgement) -> bool:
    return judgement.verdict is Verdict.WRONG or judgement.verdict is Verdict.PROVED


class _Pair:
    def __init__(self, before: Program, after: Program, options: Options, width: int) -> None:
        self.sides, self.options, self.index_width = (before, after), options, width
        self.is_thorough = options.effort > QUICK

    def by_loop_plans(self) -> Judgement:
        """A search takes no further a pair that a few iterations could test."""
        first = LoopPlan(Method.SHORT, self.is_thorough)
        best = self._by_samples(first)
        if not first.was_cut or _is_settled(best):
            return best
        is_enough = best.verdict is Verdict.TESTED or best.ground is Ground.TOO_LARGE
        if not self.is_thorough and (is_enough or not first.counted_loop_was_cut):
            return best
        for method in (Method.INDUCTION, Method.LONG)[not first.counted_loop_was_cut :]:
            plan = LoopPlan(method, self.is_thorough)
            judgement = self._by_samples(plan)
            is_tested = judgement.verdict is Verdict.TESTED
            if _is_settled(judgement) or (is_tested and plan.was_summarised and not plan.was_cut):
                return judgement
            if best.verdict is Verdict.UNSUPPORTED and (
                is_tested or (judgement.op and not best.op)
            ):
                best = judgement
        return best

    def _by_samples(self, loops: LoopPlan) -> Judgement:
        judgement, first = self._attempt(loops, full_width=True)
        if _is_settled(judgement):
            return judgement
        best, tried, attempt = NOTHING_TRIED, 0, first
        for number in range(_MAX_ATTEMPTS):
            # Where there was no size to sample, the first attempt was this one.
            if number or first.scenario.is_wide:
                judgement, attempt = self._attempt(loops, attempt=number)
            is_open = number == 0 and not _is_settled(judgement)
            for wider in self._wider(first, attempt) if is_open else ():
                if _is_settled(other := self._attempt(loops, **wider)[0]):
                    return other
            if _is_settled(judgement) or not attempt.scenario.varies:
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
        share, decider = 1 if self.is_thorough else _QUICK_SHARE, decider_for(self.options.effort)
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
            return unsupported(missing), attempt
        except RecursionError:
            return unsupported(TooLarge(sys.getrecursionlimit(), "nested calls")), attempt
        finally:
            attempt.close()
