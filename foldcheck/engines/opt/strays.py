"""Crashes that did not come again when the engine was run anew.

Each function still gets its own answer, so these reach the run by another way.
"""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from foldcheck.engines.processes import Exit
from foldcheck.protocol.engine import Failure

NOT_REPEATED = "not repeated"
"""Starts the key of such a crash. Saved findings hold it, so it is never reworded."""

_FROM_OUTSIDE = [status for n in (signal.SIGKILL, signal.SIGTERM) for status in (-n, 128 + n)]


class Stray(NamedTuple):
    """The `output` of `failure` is the text that the engine had been given."""

    engine: str
    pipeline: str
    failure: Failure


_strays: ContextVar[list[Stray] | None] = ContextVar("strays", default=None)


@contextmanager
def watching() -> Iterator[None]:
    """Keeps the stray crashes of all engines during the block, for `taken`."""
    token = _strays.set([])
    try:
        yield
    finally:
        _strays.reset(token)


def taken() -> list[Stray]:
    """Those of the innermost `watching` block since the last call."""
    kept = _strays.get() or []
    strays, kept[:] = list(kept), []
    return strays


def record(
    engine: str,
    pipeline: str,
    exit: Exit,
    crash: Failure,
    text: str,
    how: str = "when it was run again",
) -> None:
    """A process that someone else ended has not crashed."""
    strays = _strays.get()
    if strays is not None and exit.status not in _FROM_OUTSIDE:
        reason, key = f"{crash.reason} (not repeated {how})", f"{NOT_REPEATED}: {crash.key}"
        strays.append(Stray(engine, pipeline, Failure(crash.verdict, reason, key, output=text)))
