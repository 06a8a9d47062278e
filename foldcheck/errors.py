"""The errors that foldcheck raises on purpose."""

import os
import sys
from collections.abc import Iterable, Mapping

from foldcheck.reasons import Ground

_LIBRARIES = sys.stdlib_module_names | {"foldcheck", "numpy", "z3"}


class FoldcheckError(Exception):
    """Bad usage or unreadable input. The message is one line: the cause, the place, what to do."""


class BudgetError(FoldcheckError):
    """The budget ran out before the work could begin. That is work not done, and no bad usage."""


class ReadError(FoldcheckError):
    """Text that is not MLIR's generic form. `line` counts from 1, and is 0 where unknown."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message, line)
        self.message = message
        self.line = line

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}" if self.line else self.message


class LimitError(ReadError):
    """Text that may well be valid, and that goes past one of foldcheck's limits."""


class Unsupported(Exception):
    """Something has no meaning here. `op` is the op at which that was met.

    `cause` is set where the op itself is not to blame. It is the same for all functions that one
    new meaning would unblock, so it holds no extents and no names of the user's.
    """

    ground = Ground.NO_MEANING

    def __init__(self, reason: str, op: str | None = None, cause: str | None = None) -> None:
        super().__init__(reason, op, cause)
        self.reason = reason
        self.op = op
        self.cause = cause

    def __str__(self) -> str:
        return self.reason


class UnknownAttribute(Unsupported):
    """An op carries an attribute that its declaration lacks. MLIR allows that."""


class TooLarge(Unsupported):
    """The meaning of a function passes a limit on its `units`, such as steps or terms."""

    ground = Ground.TOO_LARGE

    def __init__(self, limit: int, units: str) -> None:
        super().__init__(f"its meaning takes more than {limit:,} {units}")
        self.cause, self.args = f"the limit on {units}", (limit, units)

    @classmethod
    def of_recursion(cls) -> "TooLarge":
        return cls(sys.getrecursionlimit(), "nested calls")


def is_users_module(members: Mapping[str, object]) -> bool:
    """Whether code with these globals is neither foldcheck's nor that of a library under it."""
    return str(members.get("__name__")).partition(".")[0] not in _LIBRARIES


_TERMS = "foldcheck.terms"


def place_of(error: BaseException) -> tuple[str, str]:
    """The `file:line` and the function that raised it: in a user's code, if any was running."""
    from traceback import walk_tb

    frames = list(walk_tb(error.__traceback__))
    # The language of terms only refuses what its caller got wrong.
    frames = [each for each in frames if each[0].f_globals.get("__package__") != _TERMS] or frames
    frame, line = ([each for each in frames if is_users_module(each[0].f_globals)] or frames)[-1]
    return f"{os.path.basename(frame.f_code.co_filename)}:{line}", frame.f_code.co_name


def suggestion(name: str, known: Iterable[str], likeness: float = 0.6) -> str:
    """`; did you mean X?` for the nearest known name, or nothing if none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(name, list(known), n=1, cutoff=likeness)
    return f"; did you mean {nearest[0]}?" if nearest else ""
