"""Runs tasks on this machine: in this process, or in a pool of processes."""

import os
import time
from functools import partial

from foldcheck.campaign.loop import Done, Workers
from foldcheck.campaign.tasks import Task

# A pool costs its forks and cold caches, which a job shorter than this does not win back.
_SECONDS_BEFORE_POOL = 0.4
# A long job of one process moves to a worker too, which can retire or die and be replaced.
SECONDS_IN_PROCESS = 20.0


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalWorkers(Workers):
    """Runs tasks in this process until the job proves long enough for `jobs` processes.

    Unless it `may_fork`, all stay here, so they may hold what cannot be sent, such as a class.
    """

    def __init__(self, jobs: int | None, *, may_fork: bool = True) -> None:
        self._may_fork = may_fork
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
        if not self._pool and is_due and self._may_fork:
            from foldcheck.campaign.workers.pool import ProcessWorkers

            self._pool = ProcessWorkers(self._jobs)
            self._pool.on_part = self.on_part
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
        result = task.attempt(self.on_part and partial(self.on_part, task))
        self._seconds += time.monotonic() - start
        self._programs += task.handed_over + result.tally.counts.total()
        return [(task, result)]

    def close(self) -> None:
        if self._pool:
            self._pool.close()
