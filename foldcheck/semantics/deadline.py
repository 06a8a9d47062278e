"""A last bound on the CPU time that one pair may take.

Every other limit counts work, so that a verdict does not depend on the machine. This one is set
above what those allow on a usual machine, and can only turn a verdict into `unsupported`.
"""

import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from foldcheck.errors import TooLarge
from foldcheck.limits import MAX_SECONDS

_end = ContextVar("end", default=math.inf)
_STALE_SECONDS = 0.02


class _Clock(threading.local):
    """The thread's CPU time is a system call away, which costs as much as a small proof."""

    read_at = -math.inf
    seconds = 0.0

    def now(self) -> float:
        if (wall := time.monotonic()) - self.read_at > _STALE_SECONDS:
            self.read_at, self.seconds = wall, time.thread_time()
        return self.seconds


_clock = _Clock()
os.register_at_fork(after_in_child=lambda: vars(_clock).clear())


@contextmanager
def within(seconds: float) -> Iterator[None]:
    token = _end.set(min(_end.get(), _clock.now() + seconds))
    try:
        yield
    finally:
        _end.reset(token)


def seconds_left() -> float:
    return _end.get() - _clock.now()


def check_deadline() -> None:
    if seconds_left() < 0:
        raise TooLarge(MAX_SECONDS, "CPU-seconds")
