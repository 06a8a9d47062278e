"""A limit on the CPU time of a call into a user's Python code."""

import signal
import threading
from collections.abc import Callable
from typing import TypeVar

from foldcheck.engines.embedded.rules import NeverSettles
from foldcheck.engines.rule_paths import recorded

_T = TypeVar("_T")
_FIRST_HANG_SECONDS, _LATER_HANG_SECONDS = 5.0, 0.05
_hung: set[object] = set()


def expect_hang(method: object) -> None:
    """For a method that has looped in another process."""
    _hung.add(method)


def in_time(method: Callable[..., _T], *arguments: object) -> _T:
    """Ends a call that loops. Later calls of that method get less time, so that shrinking ends."""
    if threading.current_thread() is not threading.main_thread():
        return recorded(method, *arguments)

    def interrupt(*_: object) -> None:
        _hung.add(method)
        raise NeverSettles

    previous = signal.signal(signal.SIGVTALRM, interrupt)
    seconds = _LATER_HANG_SECONDS if method in _hung else _FIRST_HANG_SECONDS
    callers_timer = signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return recorded(method, *arguments)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
        signal.setitimer(signal.ITIMER_VIRTUAL, *callers_timer)
