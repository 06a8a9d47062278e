"""Worker processes on this machine. A task whose worker dies runs again on a new one.

`ProcessPoolExecutor` does not fit: one death breaks all its tasks, and it cannot stop a task.
"""

import multiprocessing
import resource
import signal
import sys
import time
import traceback
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from foldcheck.campaign.signals import stops_deferred
from foldcheck.campaign.tasks import Task
from foldcheck.campaign.workers import Done, Workers
from foldcheck.errors import FoldcheckError

_SECONDS_OF_GRACE = 60
_MAX_DEATHS = 2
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
            answer, is_spent = worker.pipe.recv() if worker.pipe.poll() else (None, True)
        except (EOFError, OSError):
            answer, is_spent = None, True
        if isinstance(answer, Exception):
            raise answer
        task = self._running.pop(worker)
        if is_spent:
            worker.stop()
        else:
            self._idle.append(worker)
        if answer:
            return [(task, answer)]
        self._deaths[task.number] += 1
        if self._deaths[task.number] == _MAX_DEATHS:
            return [(task, task.abandoned("its worker died twice"))]
        self.submit(task)
        return []

    def _end_overdue(self, waited: float) -> list[Done]:
        """A task minds its deadline between verdicts, so only a stuck one is very late.

        Waits are added up, and not read off the clock, so that a suspended run loses nothing.
        """
        for worker, task in self._running.items():
            worker.overdue += waited if time.time() > task.deadline else 0
            if worker.overdue > _SECONDS_OF_GRACE:
                del self._running[worker]
                worker.process.terminate()
                worker.stop()
                return [(task, task.abandoned("it was stuck long past the budget"))]
        return []

    def close(self) -> None:
        workers = [*self._idle, *self._running]
        for worker in workers:
            worker.process.terminate()
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self) -> None:
        # A fork starts warm, and spares users' scripts the `__main__` guard.
        context = multiprocessing.get_context("fork")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, self.pipe))
        self.process.start()
        theirs.close()
        self.overdue = 0.0

    def is_alive(self) -> bool:
        return self.process.is_alive()

    def stop(self) -> None:
        """SIGTERM lets a task end its engine, but one deep in the solver does not hear it."""
        self.process.join(_SECONDS_TO_STOP)
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(pipe: Connection, parents_end: Connection) -> None:
    parents_end.close()
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        signal.signal(signal.SIGINT, lambda number, frame: None)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        ceiling, is_spent = _peak_bytes() + _MAX_GROWTH, False
        while not is_spent:
            task = pipe.recv()
            try:
                answer = task.run()
            except FoldcheckError as error:
                answer = error
            except Exception:
                answer = RuntimeError(f"a worker failed:\n{traceback.format_exc()}")
            is_spent = _peak_bytes() > ceiling
            pipe.send((answer, is_spent))


def _peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024
