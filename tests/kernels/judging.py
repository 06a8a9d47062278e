"""Judges pairs as `compare --assume distinct-arguments` does, and tabulates the verdicts."""

import time
from collections import Counter
from typing import NamedTuple

import numpy as np

from foldcheck.campaign.setup import Setup
from foldcheck.oracles import run
from foldcheck.reasons import Assumption
from foldcheck.report.summary import table_text
from foldcheck.verdicts import Verdict
from tests.kernels.native import are_apart
from tests.kernels.pairs import Pair, runs

_SETUP = Setup("mlir-opt-22", assumptions=frozenset([Assumption.DISTINCT_ARGUMENTS]))
_SLOWEST = 5


class Judged(NamedTuple):
    pair: Pair
    verdict: Verdict
    reason: str | None
    seconds: float

    def __str__(self):
        return f"{self.seconds:5.1f} s  {self.verdict:12}{self.pair.name}  {self.reason or ''}"


def judged(pair):
    harness, programs = _SETUP.harness(), pair.programs()
    start = time.process_time()
    trial = harness.trial(*programs)
    return Judged(pair, trial.verdict, trial.reason, time.process_time() - start)


def summary(title, rows):
    groups = {}
    for row in rows:
        groups.setdefault(row.pair.path.parent.name, []).append(row)
    verdicts = [verdict for verdict in Verdict if any(row.verdict is verdict for row in rows)]
    table = [[title, "pairs", *verdicts, "most CPU"]]
    for name, own in [*groups.items(), ("all", rows)] if rows else ():
        counts, slowest = Counter(row.verdict for row in own), max(row.seconds for row in own)
        table.append([name, str(len(own)), *(str(counts[v]) for v in verdicts), f"{slowest:.1f} s"])
    slow = sorted(rows, key=lambda row: -row.seconds)[:_SLOWEST]
    return "\n".join([table_text(table), *map(str, slow), ""])


def disagreements(folder, chosen=None):
    """The kernels, and their right versions, whose outputs are not the runner's."""
    for name, program, arguments, expected in runs(folder, chosen):
        outcome = run(program, *[x if x.shape else int(x) for x in arguments], arrays=True)
        outputs = outcome.results or outcome.memrefs
        actual = [new.view(old.dtype) for old, new in zip(expected, outputs, strict=False)]
        if outcome.undefined or any(map(np.ma.is_masked, actual)) or are_apart(expected, actual):
            yield name
