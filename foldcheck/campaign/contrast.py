"""How a build differs from its baseline: the faults that it fixed, and the folds that it lost."""

from collections import Counter
from collections.abc import Iterator

from foldcheck.campaign.learning import Answer
from foldcheck.campaign.results import Contrast, LostFold, Tally
from foldcheck.findings.features import computing_ops
from foldcheck.findings.trials import Baseline, Harness, Standing, Trial
from foldcheck.ir import Program
from foldcheck.protocol.engine import Failure
from foldcheck.verdicts import Verdict


def is_alike(answer: Answer, other: Answer) -> bool:
    if isinstance(answer, Failure) and isinstance(other, Failure):
        return answer.verdict is other.verdict
    return isinstance(answer, Program) and isinstance(other, Program) and answer.same_as(other)


def swapped(harness: Harness) -> Harness:
    """The baseline under test. A fault that only it has is fixed."""
    assert harness.baseline
    old = harness.baseline.harness
    return old._replace(baseline=Baseline(harness.alone, old.engine, Standing.FIXED))


def contrasted(baseline: Baseline, trial: Trial, answer: Answer, tally: Tally) -> Iterator[Trial]:
    """Counts how the baseline's answer compares with `answer`. Gives a fault that is fixed."""
    other = baseline.answer(trial.before)
    if trial.standing is Standing.SHARED:
        tally.contrasts[Contrast.BOTH_FAIL] += 1
    elif is_alike(answer, other):
        tally.contrasts[Contrast.SAME] += 1
    elif isinstance(other, Failure) and other.verdict is Verdict.REJECTED:
        tally.contrasts[Contrast.NOT_RUN] += 1
    else:
        tally.contrasts[Contrast.DIFFERENT] += 1
        if trial.verdict in (Verdict.UNCHANGED, Verdict.PROVED, Verdict.TESTED):
            old = baseline.trial(trial.before)
            if old.verdict.is_finding:
                yield old._replace(standing=Standing.FIXED)
            elif old.verdict.is_judged and (lost := _lost_fold(trial, old)):
                tally.note_lost_fold(lost)


def differing_op(before: Program, answer: Answer, other: Answer) -> str:
    """The op that most likely makes two builds answer differently."""
    ops = [op.name for op in computing_ops(before)]
    new, old = (_op_counts(each) for each in (answer, other))
    return next((name for name in ops if new[name] != old[name]), ops[-1] if ops else "")


def _op_counts(answer: Answer) -> Counter[str]:
    return Counter(op.name for op in (computing_ops(answer) if isinstance(answer, Program) else ()))


def _lost_fold(new: Trial, old: Trial) -> LostFold | None:
    """Where the baseline left fewer ops, or rewrote what the new build leaves alone."""
    assert new.after and old.after
    left, fewer = _op_counts(new.after), _op_counts(old.after)
    is_left_alone = new.verdict is Verdict.UNCHANGED and left.total() == fewer.total()
    if not (left.total() > fewer.total() or is_left_alone):
        return None
    op = differing_op(new.after, new.after, old.after)
    return LostFold(op, 1, str(new.before), str(old.after), str(new.after))
