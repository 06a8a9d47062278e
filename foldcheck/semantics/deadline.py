"""A last bound on the CPU time that one pair may take.

Every other limit counts work, so that a verdict does not depend on the machine. This one is set
above what those allow on a usual machine, and can only turn a verdict into `unsupported`.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from foldcheck.errors import TooLarge
from foldcheck.limits import MAX_SECONDS

_end = ContextVar("end", default=math.inf)


@contextmanager
def within(seconds: float) -> Iterator[None]:
    token = _end.set(min(_end.get(), time.thread_time() + seconds))
    try:
        yield
    finally:
        _end.reset(token)


def seconds_left() -> float:
    return _end.get() - time.thread_time()


def check_deadline() -> None:
    if seconds_left() < 0:
        raise TooLarge(MAX_SECONDS, "CPU-seconds")
