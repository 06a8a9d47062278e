"""The lines and branches of a user's folds and patterns that no program reached."""

import inspect
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import pairwise
from types import CodeType
from typing import NamedTuple


class Unreached(NamedTuple):
    """With `is_run`, the line ran, and one of the ways on from it was never taken."""

    file: str
    line: int
    is_run: bool

    def __str__(self) -> str:
        return f"{os.path.basename(self.file)}:{self.line}"


def unreached(
    codes: Mapping[str, Iterable[CodeType]], replay: Callable[[], object]
) -> dict[str, list[Unreached]]:
    """What `replay` leaves out of each op's `codes`. `# pragma: no cover` excuses a line."""
    bodies = {op: {line for code in own for line in _body(code)} for op, own in codes.items()}
    files = sorted({file for body in bodies.values() for file, _ in body})
    if not files:
        return {}
    import coverage

    if tracer := sys.gettrace():
        # Tracing has hidden these calls from a tool that measures the user's whole suite.
        replay()
    measure = coverage.Coverage(data_file=None, branch=True, config_file=False, include=files)
    missing: list[Unreached] = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", coverage.exceptions.CoverageWarning)
        with measure.collect():
            replay()
        # Only another `Coverage` is put back by the library. A debugger is not.
        sys.settrace(sys.gettrace() or tracer)
        for file in files:
            with suppress(coverage.CoverageException):
                _, statements, _, lines, _ = measure.analysis2(file)
                forks = measure.branch_stats(file).items()
                missing += [Unreached(file, line, False) for line in lines]
                missing += _partial(file, forks, lines, statements)
    return {op: sorted(m for m in missing if m[:2] in body) for op, body in bodies.items()}


def _partial(
    file: str, forks: Iterable[tuple[int, tuple[int, int]]], missing: list[int], lines: list[int]
) -> list[Unreached]:
    """A fork into a line that never ran is told by that line."""
    following = dict(pairwise(lines))
    return [
        Unreached(file, line, True)
        for line, (ways, taken) in forks
        if 0 < taken < ways and following.get(line) not in missing
    ]


def _body(code: CodeType) -> set[tuple[str, int]]:
    """Its first line is left out, since that runs when the function is defined."""
    if not os.path.isfile(code.co_filename):
        return set()
    lines = {line for *_, line in code.co_lines() if line and line > code.co_firstlineno}
    inner = (line for each in code.co_consts if inspect.iscode(each) for line in _body(each))
    return {*((code.co_filename, line) for line in lines), *inner}
