"""Records the way that each call of a user's Python fold or pattern takes through its code.

A way is a set of instructions, and not of lines: most of a fold's decisions are the parts of one
long condition, and a search needs to see each part that it gets past.
"""

import dis
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any, NamedTuple, TypeVar

from foldcheck.errors import is_users_module

_T = TypeVar("_T")
_Tracer = Callable[[FrameType, str, Any], Any]
_MAX_STEPS = 3000
"""Tracing then stops, since it would slow a long loop until that passed for a hang."""


class Call(NamedTuple):
    """`points` stand for instructions. A call that `answered` returned something but `None`."""

    points: frozenset[int]
    answered: bool


class Recorder:
    """`forks` holds, for each conditional jump in the code that has run, the points after it."""

    def __init__(self) -> None:
        self.forks: dict[int, tuple[int, int]] = {}
        self.codes: list[CodeType] = []
        self._calls: list[Call] = []
        self._steps: list[int] = []
        self._tracers: dict[tuple[str, CodeType], _Tracer] = {}
        self._next_point = 0

    @contextmanager
    def recording(self) -> Iterator[list[Call]]:
        self._calls = []
        token = _recorder.set(self)
        try:
            yield self._calls
        finally:
            _recorder.reset(token)

    def call(self, rule: Callable[..., _T], *arguments: object) -> _T:
        answer, previous = None, sys.gettrace()
        self._steps.clear()
        # Python 3.12 reports no instruction unless some frame has asked before tracing starts.
        sys._getframe().f_trace_opcodes = True
        sys.settrace(self._enter)
        try:
            answer = rule(*arguments)
            return answer
        finally:
            sys.settrace(previous)
            sys._getframe().f_trace_opcodes = False
            self._calls.append(Call(frozenset(self._steps), answer is not None))

    def _enter(self, frame: FrameType, event: str, argument: object) -> _Tracer | None:
        if not is_users_module(frame.f_globals):
            return None
        frame.f_trace_opcodes = True
        key = frame.f_code.co_filename, frame.f_code
        return self._tracers.get(key) or self._tracers.setdefault(key, self._tracer(frame.f_code))

    def _tracer(self, code: CodeType) -> _Tracer:
        base, steps = self._next_point, self._steps
        self._next_point += len(code.co_code)
        self.codes.append(code)
        for jump, following in pairwise(dis.get_instructions(code)):
            if "JUMP" in jump.opname and "_IF_" in jump.opname:
                self.forks[base + jump.offset] = base + following.offset, base + jump.argval

        def step(frame: FrameType, event: str, argument: object) -> _Tracer | None:
            steps.append(base + frame.f_lasti)
            if len(steps) > _MAX_STEPS:
                sys.settrace(None)
            return step

        return step


_recorder: ContextVar[Recorder | None] = ContextVar("recorder", default=None)


def recorded(rule: Callable[..., _T], *arguments: object) -> _T:
    """Calls a user's rule, for any `Recorder` that is recording to see."""
    recorder = _recorder.get()
    return recorder.call(rule, *arguments) if recorder else rule(*arguments)
