"""Judges a pair with loops by the cheapest way of following them that settles it."""

from collections.abc import Callable

from foldcheck.protocol.verdicts import Judgement, Verdict
from foldcheck.semantics.loop_plans import LoopPlan

_SETTLED = (Verdict.PROVED, Verdict.WRONG)


def by_loop_plans(judge: Callable[[LoopPlan], Judgement], thorough: bool = True) -> Judgement:
    """Unless it is `thorough`, a pair that a few trips could test is taken no further."""
    first = LoopPlan("short", thorough)
    best = judge(first)
    if not first.was_cut or best.verdict in _SETTLED:
        return best
    is_too_large = (best.reason or "").startswith("its meaning takes")
    is_enough = best.verdict is Verdict.TESTED or is_too_large or not first.counted_loop_was_cut
    if is_enough and not thorough:
        return best
    plans = [LoopPlan("induction", thorough)] if first.counted_loop_was_cut else []
    for plan in (*plans, LoopPlan("long", thorough)):
        judgement = judge(plan)
        if plan.summarised and judgement.verdict is Verdict.WRONG:
            reason = f"a difference may lie in a long {plan.summarised}"
            judgement = Judgement(Verdict.UNSUPPORTED, reason, blocker=plan.summarised)
        if plan.only_refutes and judgement.verdict is not Verdict.WRONG:
            continue
        covers_all = judgement.verdict is Verdict.TESTED and plan.summarised and not plan.was_cut
        if judgement.verdict in _SETTLED or covers_all:
            return judgement
        says_more = judgement.verdict is Verdict.TESTED or (judgement.blocker and not best.blocker)
        if best.verdict is Verdict.UNSUPPORTED and says_more:
            best = judgement
    return best
