"""Runs Python code that may loop, die or eat memory, in a fork of this process.

A fork sees the user's classes wherever they were defined. It holds itself to its limits, with
timers that the kernel enforces, so it also ends when foldcheck is killed.
"""

import faulthandler
import gc
import os
import pickle
import resource
import signal
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO, NoReturn, TypeVar

from foldcheck.engines.processes import MAX_MEMORY_BYTES, Stop, ending
from foldcheck.engines.text_engine import CUT_SHORT
from foldcheck.memory_limit import mapped_bytes
from foldcheck.protocol.engine import Failure
from foldcheck.verdicts import Verdict

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_WALL_PER_CPU = 200
_HANGS_BEFORE_HURRY = 2
_HURRIED_SECONDS = 0.03
_HUNG = Failure(Verdict.HANG, f"the engine {Stop.TIME.value}")


def isolated(
    work: Callable[[_In], _Out],
    items: Sequence[_In],
    seconds: Callable[[_In], float],
    may_hurry: bool = False,
) -> list[_Out | Failure]:
    """`work(item)` for each item, within `seconds(item)` of CPU time.

    With `may_hurry`, a few hangs leave the other items so little time that a miss proves nothing.
    """
    answers: list[_Out | Failure] = []
    while rest := items[len(answers) :]:
        if may_hurry and sum(answer is _HUNG for answer in answers) >= _HANGS_BEFORE_HURRY:
            hurried = _until_death(work, rest, lambda _: _HURRIED_SECONDS)
            answers += [CUT_SHORT if answer is _HUNG else answer for answer in hurried]
        else:
            answers += _until_death(work, rest, seconds)
    return answers


def _until_death(
    work: Callable[[_In], _Out], items: Sequence[_In], seconds: Callable[[_In], float]
) -> Iterator[_Out | Failure]:
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        os.close(reading)
        _serve(work, items, seconds, os.fdopen(writing, "wb"))
    answers = []
    try:
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                answers.append(pickle.load(pipe))
    finally:
        os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    yield from answers
    if len(answers) < len(items):
        if -status in (signal.SIGPROF, signal.SIGALRM):
            yield _HUNG
        else:
            yield Failure(Verdict.CRASH, f"the engine {ending(status)}", ending(status))


def _serve(
    work: Callable[[_In], _Out],
    items: Sequence[_In],
    seconds: Callable[[_In], float],
    pipe: BinaryIO,
) -> NoReturn:
    try:
        _confine()
        for item in items:
            limit = seconds(item)
            signal.setitimer(signal.ITIMER_PROF, limit)
            signal.setitimer(signal.ITIMER_REAL, limit * _WALL_PER_CPU)
            pickle.dump(work(item), pipe)
            pipe.flush()
    finally:
        os._exit(1)


def _confine() -> None:
    # Out of the terminal's group, so that Ctrl-C does not look like a crash.
    os.setpgid(0, 0)
    for number in (signal.SIGPROF, signal.SIGALRM, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    faulthandler.disable()
    gc.freeze()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if mapped := mapped_bytes():
        # A lower hard limit stands.
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (mapped + MAX_MEMORY_BYTES,) * 2)
