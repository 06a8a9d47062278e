"""A limit on memory, so that one runaway program costs its verdict and not the machine."""

import os
import resource
import time
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from foldcheck.errors import FoldcheckError

HEADROOM = 2**30

_READINGS_PER_SECOND = 50
_T = TypeVar("_T")


class PastMemoryLimit(FoldcheckError):
    """A limit that foldcheck sets on purpose, and so no internal error."""


def within_memory_limit(work: Callable[[], _T]) -> _T:
    """Raises `PastMemoryLimit` if `work` maps that much more, where the system can tell.

    A process that `work` starts inherits the limit, so engines are to be run outside it.
    """
    mapped = _mapped_at(int(time.monotonic() * _READINGS_PER_SECOND))
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if mapped is None or (soft != resource.RLIM_INFINITY and soft <= mapped + HEADROOM):
        return work()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + HEADROOM, hard))
    try:
        return work()
    except MemoryError:
        raise PastMemoryLimit(f"it needs over {HEADROOM >> 30} GiB of memory") from None
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


@lru_cache(maxsize=1)
def _mapped_at(moment: int) -> int | None:
    """A reading costs a tenth of a small verdict, so those of one moment share it."""
    return mapped_bytes()


def mapped_bytes() -> int | None:
    """The address space of this process. Only Linux can tell, and enforces a limit on it."""
    try:
        with open("/proc/self/statm", "rb", buffering=0) as sizes:
            return int(sizes.read(64).split()[0]) * os.sysconf("SC_PAGE_SIZE")
    except FileNotFoundError:
        return None
