"""Worker processes on this machine. A task whose worker dies runs again on a new one.

`ProcessPoolExecutor` does not fit: one death breaks all its tasks, and it cannot stop a task.
Nor does `multiprocessing.Process`, which refuses to start inside a worker of the user's own pool.
"""

import os
import resource
import signal
import sys
import time
import warnings
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import NoReturn

from foldcheck.campaign.loop import Done, Workers
from foldcheck.campaign.signals import stops_deferred
from foldcheck.campaign.tasks import Task, TaskResult

_SECONDS_OF_GRACE = 60
_MAX_DEATHS = 3
_SECONDS_TO_STOP = 1
# The solver keeps the memory of its largest query, so a worker that has grown this much retires.
_MAX_GROWTH = 150 * 2**20


class ProcessWorkers(Workers):
    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._idle: list[_Worker] = []
        self._running: dict[_Worker, Task] = {}
        self._deaths: Counter[int] = Counter()

    def has_room(self) -> bool:
        return len(self._running) < self._jobs

    def is_busy(self) -> bool:
        return bool(self._running)

    def submit(self, task: Task) -> None:
        # A fork keeps the handlers that defer a stop, until it has set its own.
        with stops_deferred():
            worker = self._idle.pop() if self._idle else _Worker()
            self._running[worker] = task
        with suppress(OSError):  # `collect` meets the death too.
            worker.pipe.send(task)

    def collect(self, timeout: float) -> list[Done]:
        ready = wait([worker.pipe for worker in self._running], timeout)
        worker = next((w for w in self._running if w.pipe in ready or not w.is_alive()), None)
        if worker is None:
            return self._end_overdue(timeout)
        try:
            result, is_spent = worker.pipe.recv() if worker.pipe.poll() else (None, True)
        except (EOFError, OSError):
            result, is_spent = None, True
        if result and result.is_partial:
            self._take_part(worker, result)
            return []
        task = self._running.pop(worker)
        if is_spent:
            worker.stop()
        else:
            self._idle.append(worker)
        if result:
            return [(task, result)]
        self._deaths[task.number] += 1
        if self._deaths[task.number] == _MAX_DEATHS:
            return [(task, task.abandoned(f"its worker died {_MAX_DEATHS} times"))]
        if time.time() > task.deadline:
            return [(task, task.abandoned("its worker died, with no time left to try again"))]
        self.submit(task)
        return []

    def _take_part(self, worker: "_Worker", part: TaskResult) -> None:
        task, worker.overdue = self._running[worker], 0.0
        task.note_part(part)
        if self.on_part:
            self.on_part(task, part)

    def _end_overdue(self, waited: float) -> list[Done]:
        """A task minds its deadline between verdicts, so only a stuck one is very late.

        Waits are added up, and not read off the clock, so that a suspended run loses nothing.
        """
        for worker, task in self._running.items():
            worker.overdue += waited if time.time() > task.deadline else 0
            if worker.overdue > _SECONDS_OF_GRACE:
                del self._running[worker]
                worker.send_signal(signal.SIGTERM)
                worker.stop()
                return [(task, task.abandoned("it was stuck long past the budget"))]
        return []

    def close(self) -> None:
        workers = [*self._idle, *self._running]
        for worker in workers:
            worker.send_signal(signal.SIGTERM)
        for worker in workers:
            worker.stop()


class _Worker:
    """A fork, which starts warm, and spares users' scripts the `__main__` guard."""

    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        _flush_streams()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._pid = os.fork()
        if self._pid == 0:
            _serve(theirs, self.pipe)
        theirs.close()
        self._has_ended = False
        self.overdue = 0.0

    def is_alive(self, options: int = os.WNOHANG) -> bool:
        try:
            self._has_ended = self._has_ended or os.waitpid(self._pid, options)[0] != 0
        except ChildProcessError:  # The caller ignores SIGCHLD, so the system has reaped it.
            self._has_ended = True
        return not self._has_ended

    def send_signal(self, number: int) -> None:
        if self.is_alive():
            with suppress(ProcessLookupError):
                os.kill(self._pid, number)

    def stop(self) -> None:
        """SIGTERM lets a task end its engine, but one deep in the solver does not hear it."""
        end = time.monotonic() + _SECONDS_TO_STOP
        while self.is_alive() and time.monotonic() < end:
            time.sleep(0.002)
        self.send_signal(signal.SIGKILL)
        self.is_alive(options=0)
        self.pipe.close()


def _serve(pipe: Connection, parents_end: Connection) -> NoReturn:
    """However this ends, it must not return into the parent's code."""
    try:
        parents_end.close()
        signal.signal(signal.SIGINT, lambda number, frame: None)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        memory_limit, is_spent = _peak_bytes() + _MAX_GROWTH, False
        while not is_spent:
            result = pipe.recv().attempt(lambda part: pipe.send((part, False)))
            _flush_streams()
            is_spent = _peak_bytes() > memory_limit
            pipe.send((result, is_spent))
    finally:
        os._exit(0)


def _flush_streams() -> None:
    """What a user's dialect has printed is to appear exactly once."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()


def _peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024
