"""The plan of a search: batches from a source, until the budget or the source runs out."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from foldcheck.campaign.avoidance import Deaths
from foldcheck.campaign.guide import Guide
from foldcheck.campaign.loop import Plan
from foldcheck.campaign.results import Sample, Tally
from foldcheck.campaign.search_task import Batch, SearchTask, Source, lost_batch
from foldcheck.campaign.selection import Selection
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.shrinking import HITS_PER_TASK, Backlog, ShrinkTask
from foldcheck.campaign.tasks import Task, TaskResult
from foldcheck.campaign.triage import Memory
from foldcheck.findings.causes import Cause
from foldcheck.protocol.engine import Pattern

_FIRST_BATCH = 100
_LARGEST_BATCH = 3000
_LARGEST_SWEPT_BATCH = 10_000
_MAX_SECONDS_PER_TASK = 5
_MAX_SECONDS_TO_WAIT, _MAX_PROGRAMS_TO_WAIT = 20, 15_000
_SECONDS_PER_CRASH = 3
_MAX_SAMPLES = 400
# After so many lost batches in a row, the workers or the engine are taken to be gone for good.
_MAX_LOST_IN_A_ROW = 6


class Limits(NamedTuple):
    """`deadline` is a `time.time()`. This run is shard `shard[0]`, from 0, of `shard[1]`."""

    deadline: float = math.inf
    programs: int | None = None
    shard: tuple[int, int] = (0, 1)

    def share_of_time(self, start: float) -> float:
        return (time.time() - start) / max(1e-9, self.deadline - start)


class Search(Plan):
    """Given a count of programs, each task learns from a fixed set of others, so runs repeat."""

    def __init__(
        self,
        source: Source,
        setup: Setup,
        seed: int,
        limits: Limits,
        memory: Memory,
        selection: Selection | None = None,
    ) -> None:
        self._source, self._setup, self._seed, self._limits = source, setup, seed, limits
        self._memory, self._guide = memory, Guide((selection or Selection()).asks_for)
        self._start = time.time()
        self._last_call = limits.deadline - min(0.1 * (limits.deadline - self._start), 3)
        shard, shards = limits.shard
        self.indices = range(shard, limits.programs or 2**62, shards)
        self._is_counted = limits.programs is not None
        self._issued = self._tasks = self._batches = self._learnt = self._lost_in_a_row = 0
        self._backlog = Backlog(memory, limits.deadline)
        self._shrunk_at = self._start, 0
        """The time, and the count of programs, when hits were last given out."""
        self._deaths = Deaths()
        self._unlearnt: dict[int, TaskResult] = {}
        self._started: dict[int, float] = {}
        self._rate = 0.0
        self._rewrites: set[int] = set()
        """Their hashes, which take a tenth of the room."""
        self._causes: set[Cause] = set()
        self._has_given_up = False
        self.done = 0
        self.curve = [Sample(0.0, 0, 0, 0)]

    def next_task(self) -> Task | None:
        left = self._last_call - time.time()
        is_over = self._issued >= len(self.indices) or (left < 0.05 and self._tasks > 0)
        is_over |= self._has_given_up
        if not self._learn(is_over):
            return None
        if self._backlog.waiting and (is_over or self._has_waited_enough(left)):
            return self._shrink_task()
        return None if is_over else self._search_task(left)

    def _has_waited_enough(self, left: float) -> bool:
        """The first hits do not wait, and the last ones leave the time to shrink them in."""
        now, (then, issued) = time.time(), self._shrunk_at
        hits = self._backlog.waiting[self._setup]
        reserve = now - then + _SECONDS_PER_CRASH * sum(hit.trial.is_deadly for hit in hits)
        if len(hits) >= HITS_PER_TASK or reserve > left:
            return True
        if self._is_counted:
            return self._issued - issued >= min(2 * issued, _MAX_PROGRAMS_TO_WAIT)
        return now - then >= min(2 * (then - self._start), _MAX_SECONDS_TO_WAIT)

    def _shrink_task(self) -> ShrinkTask:
        task = self._backlog.task(self._tasks, self._setup)
        self._shrunk_at = time.time(), self._issued
        self._tasks += 1
        return task

    def _search_task(self, left: float) -> SearchTask:
        # A sweep has nothing to learn between batches, so it can spare more starts of the engine.
        largest = _LARGEST_SWEPT_BATCH if self._source.is_sweep else _LARGEST_BATCH
        doublings = max(self._batches // 2, 0 if self._is_counted else self._learnt)
        size = min(largest, _FIRST_BATCH << min(doublings, 10))
        if self._rate and not self._is_counted:
            # A task costs a few starts of the engine whatever its size, so tasks grow longer.
            seconds = min(1.5 + (time.time() - self._start) / 8, _MAX_SECONDS_PER_TASK, left)
            size = min(size, max(_FIRST_BATCH // 4, int(self._rate * seconds)))
        indices = self.indices[self._issued : self._issued + size]
        seed = f"{self._seed}/{indices.start}"
        weights = self._guide.weights(Random(seed), len(indices))
        task = SearchTask(
            self._tasks,
            self._setup,
            self._memory.copy(),
            self._limits.deadline,
            is_part_of_long_job=self._tasks > 0 and left > 2 and len(self.indices) > 5000,
            source=self._source.share_of(self._batches, indices),
            batch=Batch(seed, indices, weights),
            last_call=self._last_call,
            must_repeat=self._is_counted,
            deaths=self._deaths,
        )
        self._started[self._tasks] = time.time()
        self._tasks += 1
        self._batches += 1
        self._issued += len(indices)
        return task

    def _learn(self, is_over: bool) -> bool:
        """False while the next task must wait. The lag grows, so long runs can use many workers."""
        if self._is_counted:
            due = range(self._learnt, self._tasks - (0 if is_over else self._tasks // 4))
            if any(number not in self._unlearnt for number in due):
                return False
        for number in due if self._is_counted else list(self._unlearnt):
            self._learn_from(number)
        return True

    def _learn_from(self, number: int) -> None:
        result = self._unlearnt.pop(number)
        self._guide.learn(result.statistics)
        self._backlog.add(result.hits)
        self._deaths = self._deaths.with_more(result.deaths)
        for triaged in result.triaged_hits:
            self._memory.learn(triaged)
        self._learnt += 1

    def absorb(self, task: Task, result: TaskResult) -> None:
        self._unlearnt[task.number] = replace(result, tally=Tally())
        now = time.time()
        if not self._backlog.ends(task):
            self._count(result, now - self._started.pop(task.number))
        self._causes.update(triaged.cause for triaged in result.triaged_hits)
        if len(self.curve) > _MAX_SAMPLES:
            del self.curve[1::2]
        self.curve.append(
            Sample(now - self._start, self.done, len(self._rewrites), len(self._causes))
        )

    def _count(self, result: TaskResult, seconds: float) -> None:
        count = result.tally.counts.total()
        # The best recent rate, since a task that met a new crash spent its time on shrinking.
        self._rate = max(0.8 * self._rate, count / seconds)
        self.done += count
        self._lost_in_a_row = self._lost_in_a_row + 1 if result.tally.lost and not count else 0
        self._has_given_up |= self._lost_in_a_row >= _MAX_LOST_IN_A_ROW
        self._rewrites.update(map(hash, result.statistics.efforts))

    def examples(self) -> Iterator[tuple[Pattern, list[str]]]:
        """For when the search has ended: the programs that met each rule."""
        return self._guide.examples()

    def leftovers(self) -> list[TaskResult]:
        for number in sorted(self._unlearnt):
            self._learn_from(number)
        results = [self._shrink_task().hurried()] if self._backlog.recalled() else []
        left = len(self.indices) - self._issued
        if self._has_given_up and self._is_counted and left:
            why = f"not begun, after {_MAX_LOST_IN_A_ROW} lost batches in a row"
            results.append(lost_batch(left, why))
        return results

    def share_done(self) -> float:
        by_time = self._limits.share_of_time(self._start)
        return min(1.0, max(by_time, self.done / max(1, len(self.indices))))
