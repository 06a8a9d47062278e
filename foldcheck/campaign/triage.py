"""From failing trials to causes, without shrinking the ten-thousandth hit of a bug to the end."""

import time
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from foldcheck.findings.causes import Cause, cause_of, is_of_a_pattern, sketch_of
from foldcheck.findings.features import computing_ops
from foldcheck.findings.finding import Finding, Place, finding_on
from foldcheck.findings.trials import Fault, Harness, Trial
from foldcheck.reduce.reducer import Reduction
from foldcheck.reduce.rounds import Folds, Shrinking, run_together
from foldcheck.verdicts import Verdict

UNSHRUNK = "there was no time to shrink this fully"
_HITS_TO_TRUST_UNCUT = 3
_HITS_SHRUNK_AGAIN = (8, 32, 128, 512)


class Hit(NamedTuple):
    trial: Trial
    place: Place | None = None


class TriagedHit(NamedTuple):
    """A hit with its cause. `finding` is set where the cause was new.

    `sketches` are the forms that the hit took on its way there, at which a later one can stop.
    """

    cause: Cause
    place: Place | None = None
    sketches: tuple[str, ...] = ()
    finding: Finding | None = None


class Memory:
    """The causes met so far, and the sketches that led to them."""

    def __init__(self, known: Iterable[Cause] = ()) -> None:
        self.hits: dict[Cause, int] = dict.fromkeys(known, 0)
        self.sketches: dict[str, tuple[Cause, int]] = {}
        self._forms = {_form(cause): cause for cause in self.hits}
        """One cause may show as several faults, such as crashes in different places."""

    def copy(self) -> "Memory":
        copy = Memory()
        copy.hits, copy.sketches = dict(self.hits), dict(self.sketches)
        copy._forms = dict(self._forms)
        return copy

    def learn(self, triaged: TriagedHit) -> None:
        self.hits[triaged.cause] = self.hits.get(triaged.cause, 0) + 1
        self._forms.setdefault(_form(triaged.cause), triaged.cause)
        for sketch in triaged.sketches:
            _, count = self.sketches.get(sketch, (None, 0))
            self.sketches[sketch] = triaged.cause, count + 1

    def cause_behind(self, sketch: str, least_hits: int = 1) -> Cause | None:
        """Now and then `None` for a sketch that is known too, since two faults can share one."""
        cause, count = self.sketches.get(sketch, (None, 0))
        return None if count < least_hits or count in _HITS_SHRUNK_AGAIN else cause

    def cause_within(self, trial: Trial) -> Cause | None:
        return next((cause for cause in self._forms.values() if cause.explains(trial)), None)


def _form(cause: Cause) -> Hashable:
    return cause, cause.fault, cause.ops


def triage(
    harness: Harness, hits: Sequence[Hit], memory: Memory, deadline: float
) -> list[TriagedHit]:
    """Each hit with its cause. `memory` learns them."""
    session = _Triage(harness, memory, deadline)
    by_size = sorted(hits, key=lambda hit: len(computing_ops(hit.trial.before)))
    cases = [_Case(Reduction(harness, hit.trial, deadline), hit.place) for hit in by_size]
    run_together(harness, map(session.follow, cases), deadline)
    for case in cases:
        if case.cause is None and case.leader is None:
            session.give_up(case)
    return session.triaged_hits


class _Case:
    """A hit on its way. One that takes the form of another waits for that `leader`'s cause."""

    def __init__(self, reduction: Reduction, place: Place | None) -> None:
        self.reduction = reduction
        self.place = place
        self.sketches: list[str] = []
        self.cause: Cause | None = None
        self.leader: _Case | None = None
        self.followers: list[_Case] = []


def _anew(case: _Case, reduction: Reduction | None) -> Shrinking[None]:
    if reduction:
        case.reduction = reduction
        yield from reduction.blame()
        yield from reduction.cut()
        yield from reduction.simplify()
        yield from reduction.polish()
        yield from reduction.confirm_culprit()


class _Triage:
    def __init__(self, harness: Harness, memory: Memory, deadline: float) -> None:
        self.harness = harness
        self.memory = memory
        self.deadline = deadline
        self.triaged_hits: list[TriagedHit] = []
        self._leaders: dict[str, _Case] = {}
        self._being_cut: dict[Fault, Reduction] = {}
        self._cut: list[tuple[Cause, _Case]] = []

    def follow(self, case: _Case) -> Shrinking[None]:
        """Shrinks a hit only for as long as its cause may be new."""
        reduction = case.reduction
        yield from reduction.blame()
        if is_of_a_pattern(reduction.best) and self._joins(case, sketch_of(reduction.best)):
            return
        if reduction.best.verdict is Verdict.WRONG:
            yield from reduction.cut(partial(self._is_familiar, reduction.best))
        elif (yield from self._is_explained(case)):
            return
        yield from reduction.blame()
        if self._joins(case, sketch_of(reduction.best)):
            return
        yield from reduction.simplify()
        if self._is_settled(case) or self._joins(case, cause_of(reduction.best).digest):
            return
        yield from reduction.polish(self._is_known)
        if self._is_settled(case):
            return
        yield from reduction.confirm_culprit()
        yield from _anew(case, reduction.strictly())
        if case.place and (own := case.reduction.with_own_ops()):
            # What a user wrote stays recognizable.
            yield from _anew(case, own)
            yield from _anew(case, own.strictly())
        if time.time() < self.deadline:
            self._finish(case)

    def _is_explained(self, case: _Case) -> Shrinking[bool]:
        """Cuts the hit, unless it has the fault and the ops of a cause.

        Only `wrong` says too little to be matched so. The other faults name a frame, a message or
        a rule, and are dear to repeat, so one of each is cut at a time.
        """
        reduction = case.reduction
        fault = reduction.best.fault
        if cause := self.memory.cause_within(reduction.best):
            self._settle(case, cause)
            return True
        while fault in self._being_cut:
            yield Folds((), fault.kind)
        for cause, leader in self._cut:
            if cause.explains(reduction.best):
                self._wait_for(leader, case)
                return True
        self._being_cut[fault] = reduction
        yield from reduction.cut()
        del self._being_cut[fault]
        self._cut.append((cause_of(reduction.best), case))
        return False

    def _is_familiar(self, hit: Trial, trial: Trial) -> bool:
        sketch = sketch_of(trial)
        if is_of_a_pattern(trial):
            return sketch != sketch_of(hit) and self._is_known(trial)
        if trial is hit:
            return bool(self.memory.cause_behind(sketch, _HITS_TO_TRUST_UNCUT))
        return sketch in self._leaders or bool(self.memory.cause_behind(sketch))

    def _is_known(self, trial: Trial) -> bool:
        return cause_of(trial) in self.memory.hits

    def _is_settled(self, case: _Case) -> bool:
        if is_known := self._is_known(case.reduction.best):
            self._settle(case, cause_of(case.reduction.best))
        return is_known

    def _joins(self, case: _Case, sketch: str) -> bool:
        """Whether another hit has had this sketch, and so stands for this one."""
        if sketch in case.sketches:
            return False
        case.sketches.append(sketch)
        if cause := self.memory.cause_behind(sketch):
            self._settle(case, cause)
        elif (leader := self._leaders.setdefault(sketch, case)) is not case:
            self._wait_for(leader, case)
        return bool(case.cause or case.leader)

    def _wait_for(self, leader: _Case, case: _Case) -> None:
        while leader.leader and not leader.cause:
            leader = leader.leader
        if leader.cause:
            self._settle(case, leader.cause)
        elif leader is not case:
            case.leader = leader
            leader.followers.append(case)

    def give_up(self, case: _Case) -> None:
        if cause := self.memory.cause_within(case.reduction.best):
            case.sketches.clear()
            self._settle(case, cause)
        else:
            case.reduction.notes.insert(0, UNSHRUNK)
            self._finish(case)

    def _finish(self, case: _Case) -> None:
        finding = finding_on(self.harness.engine, case.reduction.stop())
        finding.notes += dict.fromkeys(case.reduction.notes)
        self._settle(case, finding.cause, None if finding.cause in self.memory.hits else finding)

    def _settle(self, case: _Case, cause: Cause, finding: Finding | None = None) -> None:
        case.cause = cause
        triaged = TriagedHit(cause, case.place, tuple(case.sketches), finding)
        self.memory.learn(triaged)
        self.triaged_hits.append(triaged)
        for follower in case.followers:
            self._settle(follower, cause)
