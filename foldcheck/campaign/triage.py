"""From failing trials to causes, without shrinking the ten-thousandth hit of a bug to the end."""

import math
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from foldcheck.campaign.causes import Cause, cause_of
from foldcheck.campaign.reducer import Reduction, reduce
from foldcheck.campaign.results import Finding, Place, finding_on
from foldcheck.campaign.traits import computing_ops
from foldcheck.campaign.trials import Bench, Fault, Trial
from foldcheck.protocol.verdicts import Verdict

UNSHRUNK = "there was no time to shrink this fully"
_SHARE_FOR_HANGS = 0.05


class Hit(NamedTuple):
    trial: Trial
    place: Place | None = None


class Sighting(NamedTuple):
    """One hit, settled. `finding` is set where the cause was new.

    A `sketch` is the digest of the cause that a hit has after cuts alone, which are cheap.
    """

    cause: Cause
    place: Place | None = None
    sketch: str | None = None
    finding: Finding | None = None


class Memory:
    """The causes met so far, and the sketches that led to them."""

    def __init__(self, known: Iterable[Cause] = ()) -> None:
        self.hits: dict[Cause, int] = dict.fromkeys(known, 0)
        self.sketches: dict[str, tuple[Cause, int]] = {}

    def copy(self) -> "Memory":
        copy = Memory()
        copy.hits, copy.sketches = dict(self.hits), dict(self.sketches)
        return copy

    def learn(self, sighting: Sighting) -> None:
        self.hits[sighting.cause] = self.hits.get(sighting.cause, 0) + 1
        if sighting.sketch:
            _, count = self.sketches.get(sighting.sketch, (None, 0))
            self.sketches[sighting.sketch] = sighting.cause, count + 1

    def cause_behind(self, sketch: str) -> Cause | None:
        """Now and then `None` for a sketch that is known too, since two faults can share one."""
        cause, count = self.sketches.get(sketch, (None, 0))
        return None if count in (8, 32, 128, 512) else cause

    def cause_within(self, trial: Trial) -> Cause | None:
        return next((cause for cause in self.hits if cause.explains(trial)), None)


def triage(bench: Bench, hits: Sequence[Hit], memory: Memory, deadline: float) -> list[Sighting]:
    """A sighting for each hit. `memory` learns them."""
    session = _Triage(bench, memory, deadline)
    by_size = sorted(hits, key=lambda hit: len(computing_ops(hit.trial.before)))
    for is_hang in (False, True):
        pending = [hit for hit in by_size if (hit.trial.verdict is Verdict.HANG) == is_hang]
        if is_hang and deadline < math.inf:
            # Each step costs the engine's time limit, so hangs get little of a budget.
            now = time.time()
            session.deadline = min(deadline, now + max(2, _SHARE_FOR_HANGS * (deadline - now)))
        while pending:
            pending = session.wave(pending)
    return session.sightings


class _Triage:
    def __init__(self, bench: Bench, memory: Memory, deadline: float) -> None:
        self.bench = bench
        self.memory = memory
        self.deadline = deadline
        self.sightings: list[Sighting] = []

    def wave(self, hits: Sequence[Hit]) -> list[Hit]:
        """Settles some hits, and gives back those that had better wait for what these teach.

        Only `wrong` says too little to be matched unshrunk. The other faults name a frame, a
        message or a rule, and are dear to repeat, so one of each is shrunk at a time.
        """
        now: list[Hit] = []
        later: list[Hit] = []
        faults: set[Fault] = set()
        for hit in hits:
            if hit.trial.verdict is Verdict.WRONG:
                now.append(hit)
            elif cause := self.memory.cause_within(hit.trial):
                self._settle(Sighting(cause, hit.place))
            else:
                (later if hit.trial.fault in faults else now).append(hit)
                faults.add(hit.trial.fault)
        cut = [Reduction(hit.trial, polish=False) for hit in now]
        reduce(self.bench, cut, self.deadline)
        self._polish([Hit(r.best, hit.place) for hit, r in zip(now, cut, strict=True)])
        return later

    def _polish(self, hits: Sequence[Hit]) -> None:
        fresh: dict[str, tuple[Hit, Reduction]] = {}
        repeats = []
        for hit in hits:
            sketch = cause_of(hit.trial).digest
            if sketch in fresh:
                repeats.append((hit, sketch))
            elif cause := self.memory.cause_behind(sketch):
                self._settle(Sighting(cause, hit.place, sketch))
            else:
                fresh[sketch] = hit, Reduction(hit.trial)
        reduce(self.bench, [reduction for _, reduction in fresh.values()], self.deadline)
        ends = self._from_first_wrong_steps([reduction for _, reduction in fresh.values()])
        for sketch, end in sorted(zip(fresh, ends, strict=True), key=lambda pair: not pair[1].done):
            self._finish(end, fresh[sketch][0].place, sketch)
        for hit, sketch in repeats:
            self._settle(Sighting(self.memory.sketches[sketch][0], hit.place, sketch))

    def _from_first_wrong_steps(self, reductions: Sequence[Reduction]) -> list[Reduction]:
        """Where the engine can tell its first wrong step, shrinks each new cause on from there."""
        firsts: dict[Cause, Reduction] = {}
        ends = [firsts.setdefault(cause_of(reduction.best), reduction) for reduction in reductions]
        for cause, reduction in firsts.items():
            if cause not in self.memory.hits and time.time() < self.deadline:
                reduction.skip_right_steps(self.bench)
        reduce(self.bench, [r for r in firsts.values() if not r.done], self.deadline)
        return ends

    def _finish(self, reduction: Reduction, place: Place | None, sketch: str) -> None:
        finding = finding_on(self.bench.engine, reduction.best)
        if not reduction.done:
            if cause := self.memory.cause_within(reduction.best):
                self._settle(Sighting(cause, place, sketch))
                return
            finding.notes.append(UNSHRUNK)
        finding.notes += reduction.notes
        is_new = finding.cause not in self.memory.hits
        self._settle(Sighting(finding.cause, place, sketch, finding if is_new else None))

    def _settle(self, sighting: Sighting) -> None:
        self.memory.learn(sighting)
        self.sightings.append(sighting)
