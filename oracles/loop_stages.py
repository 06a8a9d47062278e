"""Judges a pair with loops by the cheapest way of following them that settles it."""

from collections.abc import Callable

from foldcheck.dialects.runtime.loop_plans import LoopPlan
from foldcheck.protocol.verdicts import Judgement, Verdict


def by_loop_plans(judge: Callable[[LoopPlan], Judgement]) -> Judgement:
    first = LoopPlan("short")
    best = judge(first)
    plans = [LoopPlan("induction")] if first.counted_loop_was_cut else []
    if plans or first.constant_loop_was_cut:
        plans.append(LoopPlan("long"))
    for plan in plans:
        if best.verdict in (Verdict.PROVED, Verdict.WRONG):
            break
        judgement = judge(plan)
        if judgement.verdict is Verdict.WRONG:
            return judgement
        if plan.only_refutes:
            continue
        if judgement.verdict is Verdict.PROVED or best.verdict is Verdict.UNSUPPORTED:
            best = judgement
    return best
