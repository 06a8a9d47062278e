"""Runs each finding again, to tell whether it varies, is really new, or is really fixed."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from foldcheck.findings.finding import Finding
from foldcheck.findings.trials import Baseline, Harness, Standing, Trial
from foldcheck.ir import Program
from foldcheck.protocol.engine import Failure
from foldcheck.verdicts import Verdict

VARIES = "it varies: the engine did not fail alike each time that it ran this alone"

# One build can fail at random, when it reads freed memory. Two copies of it differ in all of n
# runs with a chance of at most 4**-n. Hangs are dear, and seldom random.
_RUNS_BESIDE_A_BASELINE = {Verdict.CRASH: 10, Verdict.HANG: 2}
_RUNS_OTHERWISE = 6
_MORE_RUNS, _LEAST_SHARE = 4, 0.3
_RUNS_TO_BE_FIXED = 3


def repeat(harness: Harness, findings: Sequence[Finding]) -> None:
    """A fault that cannot be told from chance beside the baseline becomes one that both have."""
    own = [f for f in findings if not (f.is_text_only or f.trial.standing is Standing.SHARED)]
    if harness.baseline:
        for finding in own:
            _contrast(harness.alone, harness.baseline, finding)
        return
    # A hang has had its run alone while it shrank. What kills no process can share one.
    shared = [finding for finding in own if not finding.trial.is_deadly]
    for batch in filter(None, [shared, *([f] for f in own if f.kind is Verdict.CRASH)]):
        # One that is likely to fail gets a module of its own.
        likely = [Verdict.INVALID] * len(shared) if batch is shared else []
        answers = harness.fold([finding.before for finding in batch], likely)
        for finding, answer in zip(batch, answers, strict=True):
            _compare(harness, finding, answer)


def _compare(harness: Harness, finding: Finding, answer: Program | Failure) -> None:
    if finding.after and str(answer) == str(finding.after):
        return
    again = harness.trial(finding.before, answer)
    finding.notes += [VARIES] * (again.verdict is not finding.kind)
    _name_frames(finding, again)


def _name_frames(finding: Finding, again: Trial) -> None:
    """Only a crash that was not expected gets its stack looked up, which takes long."""
    if again.verdict is Verdict.CRASH and again.fault[:3] == finding.trial.fault[:3]:
        finding.trial = finding.trial._replace(judgement=again.judgement)


def _contrast(harness: Harness, baseline: Baseline, finding: Finding) -> None:
    own = _trials(Baseline(harness, harness.engine), finding)
    if finding.kind is Verdict.CRASH:
        _name_frames(finding, first := next(own))
        own = chain([first], own)
    runs = ((trial.verdict for trial in each) for each in (own, _trials(baseline, finding)))
    standing, varies = standing_of(finding.kind, *runs)
    if standing is Standing.SHARED:
        finding.trial = finding.trial._replace(standing=standing)
    finding.notes += [VARIES] * varies


def rerun(harness: Harness, finding: Finding) -> Trial:
    """An engine that reads stray memory can survive a run by luck, which is no fix."""
    for _ in range(_RUNS_TO_BE_FIXED if finding.kind is Verdict.CRASH else 1):
        (trial,) = harness.run([finding.before])
        if trial.verdict.is_finding:
            break
    return trial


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


def _trials(build: Baseline, finding: Finding) -> Iterator[Trial]:
    judged = {str(finding.after): finding.trial} if finding.after else {}
    while True:
        build.fold([finding.before])
        text = str(build.answer(finding.before))
        judged[text] = judged.get(text) or build.trial(finding.before)
        yield judged[text]
