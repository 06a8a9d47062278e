"""Repeats a seeded search, and writes the programs that it generated as one module.

Prints how many there were, how many of them the engine finished, and how many of those were both
distinct and rewritten. A program that crashes the engine would end the bare run, so it is left out.
"""

import math
import sys
from pathlib import Path
from unittest.mock import patch

import foldcheck
from foldcheck.campaign.results import Tally
from foldcheck.campaign.workers import local
from foldcheck.findings.trials import Trial


def main(module: str, engine: str, programs: str, seed: str, *targets: str) -> None:
    texts: list[str] = []
    rewritten: set[str] = set()
    count = Tally.count

    def recorded(tally: Tally, trial: Trial) -> None:
        count(tally, trial)
        if trial.after:
            text = str(trial.before)
            if trial.verdict != "unchanged":
                rewritten.add(text)
            text = text.replace('sym_name = "f"', f'sym_name = "f{len(texts)}"')
            texts.append(f"module {{\n{text}}}\n" if trial.before.symbols else text)

    with (
        patch.object(Tally, "count", recorded),
        patch.object(local, "SECONDS_IN_PROCESS", math.inf),
    ):
        report = foldcheck.fuzz(
            *targets, engine=engine, programs=int(programs), seed=int(seed), jobs=1, out=None
        )
    Path(module).write_text("".join(texts))
    print(report.total, len(texts), len(rewritten))


if __name__ == "__main__":
    main(*sys.argv[1:])
