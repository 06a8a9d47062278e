"""Runs each finding again by itself, to tell whether it varies, and whether it is really new."""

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
    own, other = Baseline(harness.alone, harness.engine), harness.baseline
    if not other:
        # A hang has had its run alone while it shrank.
        if finding.kind is not Verdict.HANG and _verdicts(own, finding, 1) != [finding.kind]:
            finding.notes.append(VARIES)
        return
    runs = _RUNS_BESIDE_A_BASELINE.get(finding.kind, _RUNS_OTHERWISE)
    is_sure = _verdicts(own, finding, runs).count(finding.kind) == runs
    if not is_sure:
        finding.notes.append(VARIES)
        runs *= _MORE_RUNS
        is_sure = _verdicts(own, finding, runs).count(finding.kind) >= _LEAST_SHARE * runs
    if not is_sure or any(verdict.is_finding for verdict in _verdicts(other, finding, runs)):
        finding.trial = finding.trial._replace(standing=Standing.SHARED)


def _verdicts(build: Baseline, finding: Finding, runs: int) -> list[Verdict]:
    verdicts, judged = [], {str(finding.after): finding.kind} if finding.after else {}
    for _ in range(runs):
        build.fold([finding.before])
        text = str(build.answer(finding.before))
        judged[text] = judged.get(text) or build.trial(finding.before).verdict
        verdicts.append(judged[text])
    return verdicts
