"""The loop, and who runs its tasks: this process, a pool of processes, or a cluster."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from foldcheck.campaign.signals import stops_deferred
from foldcheck.campaign.tasks import Harvest, Task

_TICK = 0.2
# A pool costs its forks and cold caches, which a job shorter than this does not win back.
_SECONDS_BEFORE_POOL = 0.4
# A long job of one process moves to a worker too, which can retire or die and be replaced.
SECONDS_IN_PROCESS = 20.0

Done = tuple[Task, Harvest]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Plan(ABC):
    """A source of tasks, which may learn from those that are done."""

    @abstractmethod
    def next_task(self) -> Task | None:
        """`None` at the end, and also while the next task must wait for a running one."""

    @abstractmethod
    def absorb(self, task: Task, harvest: Harvest) -> None: ...

    @abstractmethod
    def share_done(self) -> float: ...

    def leftovers(self) -> list[Harvest]:
        """For a run that ends early: findings not yet handed over, and work that is lost."""
        return []


class Workers(ABC):
    @abstractmethod
    def has_room(self) -> bool: ...

    @abstractmethod
    def is_busy(self) -> bool: ...

    @abstractmethod
    def submit(self, task: Task) -> None: ...

    @abstractmethod
    def collect(self, timeout: float) -> list[Done]:
        """The tasks that have ended, each exactly once."""

    @abstractmethod
    def close(self) -> None:
        """Ends whatever still runs."""


def run(
    plan: Plan, workers: Workers, keep: Callable[[Harvest], None], tick: Callable[[], None]
) -> None:
    try:
        while True:
            while workers.has_room() and (task := plan.next_task()):
                workers.submit(task)
            if not workers.is_busy():
                return
            for task, harvest in workers.collect(_TICK):
                with stops_deferred():
                    keep(harvest)
                    plan.absorb(task, harvest)
            tick()
    finally:
        with stops_deferred():
            workers.close()
            for harvest in plan.leftovers():
                keep(harvest)


class LocalWorkers(Workers):
    """Runs tasks in this process until the job proves long enough for `jobs` processes."""

    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs or available_cores()
        self._pool: Workers | None = None
        self._next: Task | None = None
        self._seconds = 0.0
        self._programs = 0

    def has_room(self) -> bool:
        return self._pool.has_room() if self._pool else self._next is None

    def is_busy(self) -> bool:
        return self._pool.is_busy() if self._pool else self._next is not None

    def submit(self, task: Task) -> None:
        is_due = self._is_long(task) if self._jobs > 1 else self._seconds > SECONDS_IN_PROCESS
        if not self._pool and is_due:
            from foldcheck.campaign.pool import ProcessWorkers

            self._pool = ProcessWorkers(self._jobs)
        if self._pool:
            self._pool.submit(task)
        else:
            self._next = task

    def _is_long(self, task: Task) -> bool:
        seconds_each = self._seconds / max(1, self._programs)
        long_so_far = self._seconds > _SECONDS_BEFORE_POOL
        return task.is_part_of_long_job or (long_so_far and task.is_worth_sending(seconds_each))

    def collect(self, timeout: float) -> list[Done]:
        if self._pool:
            return self._pool.collect(timeout)
        assert self._next
        task, self._next, start = self._next, None, time.monotonic()
        harvest = task.attempt()
        self._seconds += time.monotonic() - start
        self._programs += harvest.tally.counts.total()
        return [(task, harvest)]

    def close(self) -> None:
        if self._pool:
            self._pool.close()
