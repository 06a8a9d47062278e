"""From failing trials to causes, without shrinking the ten-thousandth hit of a bug to the end."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from foldcheck.campaign.causes import Cause, cause_of, computing_ops, names_frames, traits_of
from foldcheck.campaign.reducer import Reduction, reduce
from foldcheck.campaign.results import Finding, Place, finding_on
from foldcheck.campaign.trials import Bench, Fault, Trial
from foldcheck.ir import Program
from foldcheck.protocol.verdicts import Verdict

UNSHRUNK = "time ran out before this was fully shrunk"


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
        alike = [cause for cause in self.hits if cause.may_show_as(trial.fault)]
        fitting = [cause for cause in alike if names_frames(cause.fault)]
        fitting = fitting or causes_within(trial.before, alike)
        return next(iter(fitting), None)


def causes_within(program: Program, causes: Sequence[Cause]) -> list[Cause]:
    names = [op.name for op in program.function.walk()]
    present = set(names)
    causes = [cause for cause in causes if present.issuperset(cause.ops)]
    if not causes:
        return []
    ops, traits = Counter(names), traits_of(program)
    return [cause for cause in causes if cause.is_part_of(ops, traits)]


def triage(bench: Bench, hits: Sequence[Hit], memory: Memory, deadline: float) -> list[Sighting]:
    """A sighting for each hit. `memory` learns them."""
    session = _Triage(bench, memory, deadline)
    pending = sorted(hits, key=lambda hit: len(computing_ops(hit.trial.before)))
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
        for sketch, (hit, reduction) in sorted(fresh.items(), key=lambda i: not i[1][1].done):
            self._finish(reduction, hit.place, sketch)
        for hit, sketch in repeats:
            self._settle(Sighting(self.memory.sketches[sketch][0], hit.place, sketch))

    def _finish(self, reduction: Reduction, place: Place | None, sketch: str) -> None:
        finding = finding_on(self.bench.engine, reduction.best)
        if not reduction.done:
            if cause := self.memory.cause_within(reduction.best):
                self._settle(Sighting(cause, place, sketch))
                return
            finding.notes.append(UNSHRUNK)
        finding.notes += [f"shrinking met an {reduction.error}"] if reduction.error else []
        is_new = finding.cause not in self.memory.hits
        self._settle(Sighting(finding.cause, place, sketch, finding if is_new else None))

    def _settle(self, sighting: Sighting) -> None:
        self.memory.learn(sighting)
        self.sightings.append(sighting)
