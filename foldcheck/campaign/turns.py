"""Runs in several threads of one process take turns.

They would share engines, the table of terms and the limit on memory. A run uses processes for
its own parallel work, so threads have nothing to gain.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.RLock()


def _free_in_fork() -> None:
    """The thread that holds the lock may not exist in a fork."""
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_free_in_fork)


@contextmanager
def own_turn() -> Iterator[None]:
    with _lock:
        yield
