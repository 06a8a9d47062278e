"""Ctrl-C and SIGTERM end a run alike, and never halfway through the saving of a finding."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STOPS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def _handled(handler: "signal._HANDLER") -> Iterator[None]:
    in_main = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handler) for number in _STOPS if in_main}
    try:
        yield
    finally:
        for number, old in previous.items():
            # `None` stands for a handler that was not set from Python, and cannot be put back.
            signal.signal(number, signal.SIG_DFL if old is None else old)


@contextmanager
def stops_raised() -> Iterator[None]:
    """Within this, either signal raises `KeyboardInterrupt`, so engines are cleaned up."""
    with _handled(signal.default_int_handler):
        yield


@contextmanager
def stops_deferred() -> Iterator[None]:
    arrived: list[int] = []
    with _handled(lambda number, frame: arrived.append(number)):
        yield
    if arrived:
        raise KeyboardInterrupt
