"""Hits that wait to be shrunk together: a round costs one start of the engine, for any number."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from foldcheck.campaign.setup import Setup
from foldcheck.campaign.tasks import Task, TaskResult
from foldcheck.campaign.triage import Hit, Memory
from foldcheck.oracles.prove.solver import start_afresh

HITS_PER_TASK = 64
_SECONDS_WHEN_STOPPED = 1.0


@dataclass(kw_only=True)
class ShrinkTask(Task):
    hits: Sequence[Hit]

    def run(self) -> TaskResult:
        start_afresh()
        return TaskResult(triaged_hits=self.settle(self.setup.harness(), self.hits))

    def abandoned(self, why: str) -> TaskResult:
        """With no time to shrink in, triage only groups the hits."""
        return replace(self, deadline=0, memory=self.memory.copy()).run()

    def hurried(self) -> TaskResult:
        """For a run that is stopped. A moment tells most repeats from new causes."""
        deadline = min(self.deadline, time.time() + _SECONDS_WHEN_STOPPED)
        return replace(self, deadline=deadline).attempt()

    def is_worth_sending(self, seconds_each: float) -> bool:
        return len(self.hits) > HITS_PER_TASK // 4


class Backlog:
    """A plan's hits: those that are `waiting`, by their setup, and those that a task has."""

    def __init__(self, memory: Memory, deadline: float) -> None:
        self._memory, self._deadline = memory, deadline
        self.waiting: dict[Setup, list[Hit]] = {}
        self._tasks: dict[int, ShrinkTask] = {}

    def add(self, hits: Iterable[tuple[Setup, Hit]]) -> None:
        for setup, hit in hits:
            self.waiting.setdefault(setup, []).append(hit)

    def task(self, number: int, setup: Setup, kind: type[ShrinkTask] = ShrinkTask) -> ShrinkTask:
        hits = self.waiting.pop(setup)
        self._tasks[number] = kind(number, setup, self._memory.copy(), self._deadline, hits=hits)
        return self._tasks[number]

    def ends(self, task: Task) -> bool:
        """Whether `task`, which is done, was one of these."""
        return self._tasks.pop(task.number, None) is not None

    def recalled(self) -> list[Setup]:
        """For a run that is stopped: the hits of unfinished tasks wait again."""
        self.add((task.setup, hit) for task in self._tasks.values() for hit in task.hits)
        self._tasks.clear()
        return [*self.waiting]
