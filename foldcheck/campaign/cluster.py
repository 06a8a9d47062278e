"""The workers of a Dask cluster. Dask itself runs again a task whose worker died."""

import hashlib
import threading
import time
import uuid
from concurrent.futures import CancelledError
from functools import cache
from pathlib import Path
from typing import Any

import distributed

import foldcheck
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.tasks import Harvest, Task
from foldcheck.campaign.workers import Done, Workers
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
        self._running: dict[Any, Task] = {}
        self._run = uuid.uuid4().hex
        try:
            self._client: Any = distributed.Client(  # type: ignore[no-untyped-call]
                address, timeout=_SECONDS_TO_CONNECT, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise FoldcheckError(
                f"cannot reach a Dask scheduler at {address}: {error}; check the address"
            ) from None
        self._workers = 0
        self._counted = -float(_SECONDS_BETWEEN_COUNTS)
        self._last_staffed = time.monotonic()

    def has_room(self) -> bool:
        now = time.monotonic()
        if now - self._counted > _SECONDS_BETWEEN_COUNTS:
            self._workers, self._counted = len(self._client.nthreads()), now
        if self._workers:
            self._last_staffed = now
        elif now - self._last_staffed > _SECONDS_WITHOUT_WORKERS:
            raise FoldcheckError(
                f"the scheduler at {self._address} has no worker; start some with `dask worker`"
            )
        return len(self._running) < max(1, self._workers)

    def is_busy(self) -> bool:
        return bool(self._running)

    def submit(self, task: Task) -> None:
        key = f"foldcheck-{self._run}-{task.number}"
        self._running[self._client.submit(_work, task, self._identity, key=key)] = task

    def collect(self, timeout: float) -> list[Done]:
        end = time.monotonic() + timeout
        while not any(future.done() for future in self._running) and time.monotonic() < end:
            time.sleep(0.01)
        done = []
        for future in [future for future in self._running if future.done()]:
            task = self._running.pop(future)
            try:
                done.append((task, future.result()))
            except distributed.KilledWorker:
                done.append((task, task.abandoned("it killed each worker that ran it")))
            except CancelledError:
                raise FoldcheckError(
                    f"lost the scheduler at {self._address}; the findings so far are saved"
                ) from None
        return done

    def close(self) -> None:
        self._client.close()


def identity(setup: Setup) -> str:
    """What must be the same on every machine for their verdicts to add up."""
    engine = setup.bench().engine
    return f"foldcheck source {_source_digest()} and {engine.name} {engine.version}"


@cache
def _source_digest() -> str:
    """A version number would not tell two checkouts apart."""
    root = Path(foldcheck.__file__).parent
    folders = [path for path in root.iterdir() if path.is_dir()]
    files = [*root.glob("*.py"), *(file for folder in folders for file in folder.rglob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:12]


def _work(task: Task, expected: str) -> Harvest:
    with _ONE_AT_A_TIME:
        if (own := identity(task.setup)) != expected:
            raise FoldcheckError(
                f"the worker {distributed.get_worker().address} has {own}, and this machine "
                f"{expected}; install the same on each"
            )
        return task.run()
