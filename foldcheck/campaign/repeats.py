"""Runs each finding again by itself, to tell whether it varies, and whether it is really new."""

from collections.abc import Iterator
from itertools import islice

from foldcheck.findings.finding import Finding
from foldcheck.findings.trials import Baseline, Harness, Standing
from foldcheck.verdicts import Verdict

VARIES = "it varies: the engine did not fail alike each time that it ran this alone"

# One build can fail at random, when it reads freed memory. Two copies of it differ in all of n
# runs with a chance of at most 4**-n. Hangs are dear, and seldom random.
_RUNS_BESIDE_A_BASELINE = {Verdict.CRASH: 10, Verdict.HANG: 2}
_RUNS_OTHERWISE = 6
_MORE_RUNS, _LEAST_SHARE = 4, 0.3


def repeat(harness: Harness, finding: Finding) -> None:
    """A fault that cannot be told from chance beside the baseline becomes one that both have."""
    if finding.is_text_only or finding.trial.standing is Standing.SHARED:
        return
    own = _verdicts(Baseline(harness.alone, harness.engine), finding)
    if harness.baseline:
        standing, varies = standing_of(finding.kind, own, _verdicts(harness.baseline, finding))
        if standing is Standing.SHARED:
            finding.trial = finding.trial._replace(standing=standing)
    else:
        # A hang has had its run alone while it shrank.
        varies = finding.kind is not Verdict.HANG and next(own) is not finding.kind
    finding.notes += [VARIES] * varies


def standing_of(
    kind: Verdict, own: Iterator[Verdict | None], baseline: Iterator[Verdict | None]
) -> tuple[Standing, bool]:
    """Whose fault it is, and whether it varies. Each iterator runs the same input anew."""

    def is_shared(runs: int) -> bool:
        return any(verdict and verdict.is_finding for verdict in islice(baseline, runs))

    runs = _RUNS_BESIDE_A_BASELINE.get(kind, _RUNS_OTHERWISE)
    if is_shared(runs):
        return Standing.SHARED, False
    if all(verdict is kind for verdict in islice(own, runs)):
        return Standing.OWN, False
    more = _MORE_RUNS * runs
    is_new = [*islice(own, more)].count(kind) >= _LEAST_SHARE * more and not is_shared(more - runs)
    return Standing.OWN if is_new else Standing.SHARED, True


def _verdicts(build: Baseline, finding: Finding) -> Iterator[Verdict]:
    judged = {str(finding.after): finding.kind} if finding.after else {}
    while True:
        build.fold([finding.before])
        text = str(build.answer(finding.before))
        judged[text] = judged.get(text) or build.trial(finding.before).verdict
        yield judged[text]
