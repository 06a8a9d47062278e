"""Repeats a seeded search, and writes the programs that it generated as one module.

Prints how many there were, how many of them the engine finished, and how many of those were both
distinct and rewritten. A program that crashes the engine would end the bare run, so it is left out.
"""

import sys
from pathlib import Path

import foldcheck
from foldcheck.campaign import search, workers
from foldcheck.campaign.trials import Trial
from foldcheck.ir import Program, StringAttr


def main(module: str, engine: str, programs: str, seed: str, *targets: str) -> None:
    trials: list[Trial] = []
    count = search._count
    search._count = lambda trial, *rest: (trials.append(trial), count(trial, *rest))[1]
    workers.SECONDS_IN_PROCESS = float("inf")
    foldcheck.fuzz(
        *targets, engine=engine, programs=int(programs), seed=int(seed), jobs=1, out=None
    )
    finished = [trial for trial in trials if trial.after]
    rewritten = {str(trial.before) for trial in finished if trial.verdict != "unchanged"}
    texts = []
    for number, trial in enumerate(finished):
        function = trial.before.function
        function.attributes = {**function.attributes, "sym_name": StringAttr(f"f{number}")}
        text = str(Program(function, trial.before.symbols))
        texts.append(f"module {{\n{text}}}\n" if trial.before.symbols else text)
    Path(module).write_text("".join(texts))
    print(len(trials), len(finished), len(rewritten))


if __name__ == "__main__":
    main(*sys.argv[1:])
