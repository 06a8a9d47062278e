"""The workers of a Dask cluster. Dask itself runs again a task whose worker died."""

import hashlib
import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import distributed

import foldcheck
from foldcheck.campaign.loop import Done, Workers
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.tasks import Task, TaskResult
from foldcheck.errors import FoldcheckError

_SECONDS_TO_CONNECT = 10
_SECONDS_WITHOUT_WORKERS = 60
_SECONDS_BETWEEN_COUNTS = 1

# Terms and the solver's context belong to a process, and a Dask worker has many threads.
_ONE_AT_A_TIME = threading.Lock()


class ClusterWorkers(Workers):
    def __init__(self, address: str, setup: Setup) -> None:
        self._address = address
        self._identity = identity(setup)
        self._running: dict[int, tuple[Task, Any]] = {}
        self._run = uuid.uuid4().hex
        try:
            self._client: Any = distributed.Client(  # type: ignore[no-untyped-call]
                address, timeout=_SECONDS_TO_CONNECT, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise FoldcheckError(
                f"cannot reach a Dask scheduler at {address}: {error}; check the address"
            ) from None
        self._exits = ExitStack()
        self._exits.enter_context(_client_silenced())
        self._trouble = ""
        """Why the cluster is lost. From then on, every task is abandoned at once."""
        self._workers, self._was_staffed = 0, False
        self._counted = -float(_SECONDS_BETWEEN_COUNTS)
        self._last_staffed = time.monotonic()

    def has_room(self) -> bool:
        now = time.monotonic()
        if not self._trouble and now - self._counted > _SECONDS_BETWEEN_COUNTS:
            with self._watching():
                self._workers, self._counted = len(self._client.nthreads()), now
        if self._workers:
            self._last_staffed, self._was_staffed = now, True
        elif not self._trouble and now - self._last_staffed > _SECONDS_WITHOUT_WORKERS:
            if not self._was_staffed:
                raise FoldcheckError(
                    f"the scheduler at {self._address} has no worker; start some with `dask worker`"
                )
            self._trouble = f"the scheduler at {self._address} has lost all its workers"
        return len(self._running) < max(1, self._workers)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """Dask has no one class for a lost connection: a closed client raises `Exception`."""
        try:
            yield
        except Exception:
            self._trouble = f"the connection to the scheduler at {self._address} broke"

    def is_busy(self) -> bool:
        return bool(self._running)

    def submit(self, task: Task) -> None:
        future, key = None, f"foldcheck-{self._run}-{task.number}"
        if not self._trouble:
            with self._watching():
                future = self._client.submit(_work, task, self._identity, key=key)
        self._running[task.number] = task, future

    def collect(self, timeout: float) -> list[Done]:
        end = time.monotonic() + timeout
        while not (ended := self._ended()) and time.monotonic() < end:
            time.sleep(0.01)
        return [self._outcome(*self._running.pop(number)) for number in ended]

    def _ended(self) -> list[int]:
        return [n for n, (_, future) in self._running.items() if self._trouble or future.done()]

    def _outcome(self, task: Task, future: Any) -> Done:
        if not self._trouble:
            with self._watching():
                try:
                    return task, future.result()
                except distributed.KilledWorker:
                    return task, task.abandoned("it killed each worker that ran it")
                except FoldcheckError as error:
                    return task, task.stopped_by(error)
                except Exception as error:
                    if future.status != "error":
                        raise
                    problem = FoldcheckError(f"a worker of {self._address} failed: {error!r}")
                    return task, task.stopped_by(problem)
        return task, task.abandoned(self._trouble)

    def close(self) -> None:
        with self._exits, self._watching():
            self._client.close(timeout=_SECONDS_TO_CONNECT)


@contextmanager
def _client_silenced() -> Iterator[None]:
    """The client logs tracebacks for a lost connection, which the summary says in one line."""
    loggers = [logging.getLogger(f"distributed.{name}") for name in ("client", "batched", "utils")]

    def refuse(record: logging.LogRecord) -> bool:
        return False

    for logger in loggers:
        logger.addFilter(refuse)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(refuse)


def identity(setup: Setup) -> str:
    """What must be the same on every machine for their verdicts to add up."""
    engine = setup.harness().engine
    return f"foldcheck source {_source_digest()} and {engine.name} {engine.version}"


@cache
def _source_digest() -> str:
    """A version number would not tell two checkouts apart."""
    root = Path(foldcheck.__file__).parent
    folders = [path for path in root.iterdir() if path.is_dir()]
    files = [*root.glob("*.py"), *(file for folder in folders for file in folder.rglob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:12]


def _work(task: Task, expected: str) -> TaskResult:
    with _ONE_AT_A_TIME:
        if (own := identity(task.setup)) != expected:
            raise FoldcheckError(
                f"the worker {distributed.get_worker().address} has {own}, and this machine "
                f"{expected}; install the same on each"
            )
        return task.attempt()
