"""The search of `foldcheck protocol`: workers run batches, and this process shrinks what fails."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from weakref import WeakValueDictionary

from foldcheck.campaign.fold_protocol.breaches import (
    HOLDS,
    Breach,
    breach_on,
    finding_of,
    seeded_configurations,
    shrunk,
)
from foldcheck.campaign.fold_protocol.subjects import Subject
from foldcheck.campaign.results import Finding
from foldcheck.campaign.search import Limits
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.tasks import Harvest, Task
from foldcheck.campaign.triage import Memory
from foldcheck.campaign.trials import Fault
from foldcheck.campaign.workers import Plan
from foldcheck.protocol.engine import Engine
from foldcheck.protocol.verdicts import Judgement

_BATCH = 500
_LEAST_SHRINKING_SECONDS = 0.5

# A user's engine may not survive pickling. Workers are forks, so they find it here.
_subjects: WeakValueDictionary[int, Subject] = WeakValueDictionary()


@dataclass
class _Breaches(Harvest):
    by_fault: dict[Fault, list[Breach]] = field(default_factory=dict)


@dataclass(kw_only=True)
class _Configurations(Task):
    subject_id: int
    seed: str
    size: int

    def run(self) -> Harvest:
        subject, harvest = _subjects[self.subject_id], _Breaches()
        batch = list(islice(seeded_configurations(self.seed), self.size))
        for configuration in subject.prepare(batch):
            breach = breach_on(subject, configuration)
            harvest.tally.count_judgement(Judgement(*breach.failure[:2]) if breach else HOLDS)
            if breach and breach.failure.verdict.is_finding:
                harvest.by_fault.setdefault(breach.fault, []).append(breach)
            if time.time() > self.deadline:
                break
        return harvest

    def abandoned(self, why: str) -> Harvest:
        return _Breaches(notes=[f"a batch of {self.size} was dropped: {why}"])


class ProtocolSearch(Plan):
    """Batches are taken in the order of their numbers, so the count of workers changes nothing."""

    def __init__(
        self,
        engine: Engine,
        subject: Subject,
        seed: int,
        limits: Limits,
        record: Callable[[Finding], None],
    ) -> None:
        self._engine, self._subject, self._seed = engine, subject, seed
        self._limits, self._record = limits, record
        self._start = time.time()
        self._total = limits.programs or 2**62
        self._issued = self._taken = 0
        self._waiting: dict[int, _Breaches] = {}
        self._findings: dict[Fault, Finding] = {}
        _subjects[id(subject)] = subject

    def next_task(self) -> Task | None:
        number, deadline = self._issued, self._limits.deadline
        size = min(_BATCH, self._total - number * _BATCH)
        if size <= 0 or (number and time.time() > deadline):
            return None
        self._issued += 1
        return _Configurations(
            number,
            Setup(),
            Memory(),
            deadline,
            subject_id=id(self._subject),
            seed=f"{self._seed}/{number}",
            size=size,
        )

    def absorb(self, task: Task, harvest: Harvest) -> None:
        assert isinstance(harvest, _Breaches)
        self._waiting[task.number] = harvest
        until = max(self._limits.deadline, self._start + _LEAST_SHRINKING_SECONDS)
        while self._taken in self._waiting:
            self._take(self._waiting.pop(self._taken), until)
            self._taken += 1

    def leftovers(self) -> list[Harvest]:
        for harvest in self._waiting.values():
            self._take(harvest, until=0)
        return []

    def _take(self, harvest: _Breaches, until: float) -> None:
        for fault, breaches in harvest.by_fault.items():
            if fault not in self._findings:
                smallest = shrunk(self._subject, breaches[0], until)
                self._findings[fault] = finding_of(self._engine, smallest)
            self._record(replace(self._findings[fault], count=len(breaches), places=[]))

    def share_done(self) -> float:
        by_time = self._limits.share_of_time(self._start)
        return min(1.0, max(by_time, self._taken * _BATCH / self._total))
