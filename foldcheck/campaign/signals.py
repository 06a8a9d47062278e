"""Ctrl-C and SIGTERM end a run alike, and never halfway through the saving of a finding."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STOPS = (signal.SIGINT, signal.SIGTERM)


class _Stops(threading.local):
    """Only the main thread hears signals. Deferring sets no handler: each verdict does it."""

    are_deferred = has_arrived = False

    def handle(self, number: int, frame: object) -> None:
        if not self.are_deferred:
            raise KeyboardInterrupt
        self.has_arrived = True


_stops = _Stops()


@contextmanager
def stops_raised() -> Iterator[None]:
    """Within this, either signal raises `KeyboardInterrupt`, so engines are cleaned up."""
    in_main = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, _stops.handle) for number in _STOPS if in_main}
    try:
        yield
    finally:
        for number, old in previous.items():
            # `None` stands for a handler that was not set from Python, and cannot be put back.
            signal.signal(number, signal.SIG_DFL if old is None else old)


@contextmanager
def stops_deferred() -> Iterator[None]:
    """Within `stops_raised`, a stop waits until the end of this."""
    was_deferred, _stops.are_deferred = _stops.are_deferred, True
    try:
        yield
    finally:
        _stops.are_deferred = was_deferred
        is_due = _stops.has_arrived and not was_deferred
        _stops.has_arrived &= was_deferred
    if is_due:
        raise KeyboardInterrupt
