"""Rewrites that are right only where the input is undefined or poison.

A counterexample to one is a witness that the input means something, so that a proof about the
input is not vacuous.
"""

from collections.abc import Callable, Collection

from foldcheck.ir import Operation, Program
from foldcheck.verdicts import Judgement, Verdict


def poisoned(program: Program, results: Collection[int]) -> Program:
    """`program`, with poison for the results of these numbers. With none, it is undefined."""
    spoiled = program.clone()
    ops = spoiled.function.regions[0][-1].operations
    for number in results:
        ops.insert(-1, Operation("ub.poison", [], [ops[-1].operands[number].type]))
        ops[-1].operands[number] = ops[-2].result
    if not results:
        ops[-1] = Operation("ub.unreachable")
    return spoiled


def unless_vacuous(
    judgement: Judgement,
    before: Program,
    judge: Callable[[Program, Program], Judgement],
    why: str,
    may_be_poison: bool = False,
) -> Judgement:
    """A rule's proof counts only with a witness: arguments for which `before` gives a value."""
    results = range(0 if may_be_poison else len(before.type.results))
    probe = judge(before, poisoned(before, results)).verdict
    if probe is Verdict.PROVED:
        return Judgement(Verdict.REJECTED, why)
    if probe is not Verdict.WRONG and judgement.verdict is Verdict.PROVED:
        return Judgement(Verdict.UNSUPPORTED, "no arguments were found to which the rule applies")
    return judgement
