"""The search of `foldcheck protocol`: workers run batches, and this process triages what fails."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple
from weakref import WeakValueDictionary

from foldcheck.campaign.fold_protocol.breaches import (
    HOLDS,
    Breach,
    breach_in,
    finding_of,
    seeded_configurations,
)
from foldcheck.campaign.fold_protocol.history import History
from foldcheck.campaign.fold_protocol.subjects import FIRST_CASES, Subject
from foldcheck.campaign.fold_protocol.triage import Triage
from foldcheck.campaign.loop import Plan
from foldcheck.campaign.search import Limits
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.tasks import Task, TaskResult
from foldcheck.campaign.triage import Memory
from foldcheck.findings.finding import Finding
from foldcheck.protocol.configurations import FoldConfiguration
from foldcheck.protocol.engine import Engine
from foldcheck.verdicts import Judgement

_BATCH = 500
_LEAST_TRIAGE_SECONDS = 3.0
_BATCHES_REMEMBERED = 40

# A user's engine may not survive pickling. Workers are forks, so they find it here.
_searches: "WeakValueDictionary[int, ProtocolSearch]" = WeakValueDictionary()


class _Batch(NamedTuple):
    seed: str
    size: int

    def cases(self) -> History:
        return tuple(islice(seeded_configurations(self.seed), self.size))


@dataclass
class _Breaches(TaskResult):
    """`batches` are the last that the worker's engine has run, up to and with this one."""

    failed: list[Breach] = field(default_factory=list)
    batches: list[_Batch] = field(default_factory=list)

    def histories(self, case: FoldConfiguration) -> Iterator[History]:
        own = self.batches[-1].cases()
        recent = own[: len(own) - 1 - own[::-1].index(case)]
        yield recent
        before = [each for batch in self.batches[:-1] for each in batch.cases()]
        yield (*FIRST_CASES, *before, *recent)


@dataclass(kw_only=True)
class _Configurations(Task):
    search_id: int
    batch: _Batch

    def run(self) -> TaskResult:
        search = _searches[self.search_id]
        search.batches_run.append(self.batch)
        result = _Breaches(batches=search.batches_run[-_BATCHES_REMEMBERED:])
        for configuration in search.subject.prepare(self.batch.cases()):
            breach = breach_in(configuration, search.subject.observe(configuration))
            result.tally.count_judgement(Judgement(*breach.failure[:2]) if breach else HOLDS)
            if breach and breach.failure.verdict.is_finding:
                result.failed.append(breach)
            if time.time() > self.deadline:
                break
        return result

    def abandoned(self, why: str) -> TaskResult:
        result = _Breaches()
        result.tally.lost[why] = self.batch.size
        return result


class ProtocolSearch(Plan):
    """Batches are taken in the order of their numbers, so the count of workers changes nothing.

    Each process has its own `subject`, and `batches_run` says what that one has been through.
    """

    def __init__(
        self,
        engine: Engine,
        subject: Subject,
        seed: int,
        limits: Limits,
        record: Callable[[Finding], None],
    ) -> None:
        self.subject = subject
        self.batches_run: list[_Batch] = []
        self._engine, self._seed = engine, seed
        self._limits, self._record = limits, record
        self._start = time.time()
        self._total = limits.programs or 2**62
        self._issued = self._taken = 0
        self._waiting: dict[int, _Breaches] = {}
        self._triage = Triage(subject)
        self._triage_deadline: float | None = None
        self._findings: dict[Breach, Finding] = {}
        _searches[id(self)] = self

    def next_task(self) -> Task | None:
        number, deadline = self._issued, self._limits.deadline
        size = min(_BATCH, self._total - number * _BATCH)
        if size <= 0 or (number and time.time() > deadline):
            return None
        self._issued += 1
        batch = _Batch(f"{self._seed}/{number}", size)
        return _Configurations(number, Setup(), Memory(), deadline, search_id=id(self), batch=batch)

    def absorb(self, task: Task, result: TaskResult) -> None:
        assert isinstance(result, _Breaches)
        self._waiting[task.number] = result
        if result.failed and self._triage_deadline is None:
            self._triage_deadline = max(self._limits.deadline, time.time() + _LEAST_TRIAGE_SECONDS)
        while self._taken in self._waiting:
            self._take(self._waiting.pop(self._taken), self._triage_deadline or 0)
            self._taken += 1

    def leftovers(self) -> list[TaskResult]:
        for result in self._waiting.values():
            self._take(result, deadline=0)
        return []

    def _take(self, result: _Breaches, deadline: float) -> None:
        # With no time left to follow it, a case would pass for a new slip.
        if not result.failed or (self._findings and time.time() > deadline):
            return
        slips = self._triage.slips(result.failed, result.histories, deadline)
        for slip, count in slips.items():
            if slip not in self._findings:
                self._findings[slip] = finding_of(self._engine, slip)
            self._record(replace(self._findings[slip], count=count, places=[]))

    def share_done(self) -> float:
        by_time = self._limits.share_of_time(self._start)
        return min(1.0, max(by_time, self._taken * _BATCH / self._total))
