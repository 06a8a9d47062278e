"""A ceiling on memory, so that one runaway program costs its verdict and not the machine."""

import resource
from collections.abc import Callable
from typing import TypeVar

HEADROOM = 2**30

_T = TypeVar("_T")


def within_headroom(work: Callable[[], _T]) -> _T:
    """Raises `MemoryError` if `work` maps that much more. Only Linux can tell, and enforces it.

    A process that `work` starts inherits the ceiling, so engines are to be run outside it.
    """
    try:
        with open("/proc/self/statm", "rb", buffering=0) as sizes:
            ceiling = int(sizes.read(64).split()[0]) * resource.getpagesize() + HEADROOM
    except FileNotFoundError:
        return work()
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if soft != resource.RLIM_INFINITY and soft <= ceiling:
        return work()
    resource.setrlimit(resource.RLIMIT_AS, (ceiling, hard))
    try:
        return work()
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
