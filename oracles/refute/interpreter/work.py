"""Counts what runs cost, so that a limit on them does not depend on the clock."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from foldcheck.errors import TooLarge
from foldcheck.limits import MAX_RUN_BYTES
from foldcheck.semantics.deadline import check_deadline

_BETWEEN_CHECKS = 20_000_000
_LARGE = 1 << 20


class Cost(NamedTuple):
    """Of one line of compiled code: on scalars, on arrays, and for each of their lanes."""

    scalar: float
    batch: float
    lane: float


class Meter:
    """A unit of work is about a nanosecond."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.spent = self._checked = 0.0
        self._held: WeakKeyDictionary[object, int] = WeakKeyDictionary()

    def spend(self, work: float) -> None:
        self.spent += work
        self.foresee(0)
        if self.spent > self._checked + _BETWEEN_CHECKS:
            self._checked = self.spent
            check_deadline()

    def foresee(self, work: float) -> None:
        """Gives up now on what is sure to pass the limit."""
        if self.spent + work > self.limit:
            raise TooLarge(int(self.limit), "units of work")

    def reserve(self, owner: object, size: int) -> None:
        """`owner` holds this many bytes from now on."""
        if size >= _LARGE:
            self._held[owner] = size
            if sum(self._held.values()) > MAX_RUN_BYTES:
                raise TooLarge(MAX_RUN_BYTES, "bytes")
        self.spend(size / 16)
