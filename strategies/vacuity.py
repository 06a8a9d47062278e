"""Rewrites that are right only where the input is undefined or poison.

A counterexample to one is a witness that the input means something, so that a proof about the
input is not vacuous.
"""

from collections.abc import Collection

from foldcheck.ir import Operation, Program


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
