"""Follows every way through a function that makes choices, the plainest way first."""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from typing import TypeVar

_T = TypeVar("_T")


class Choices:
    """One way: `planned` at first, then always the first option. A key is decided only once.

    `sampled` names what has more values than were offered, so that no proof may rest on them.
    """

    def __init__(self, planned: Sequence[int] = ()) -> None:
        self.planned = planned
        self.made: list[tuple[int, int]] = []
        self.sampled: str | None = None
        self._decided: dict[Hashable, int] = {}

    def pick(self, key: Hashable, options: Sequence[_T]) -> _T:
        if key not in self._decided:
            place = len(self.made)
            self._decided[key] = self.planned[place] if place < len(self.planned) else 0
            self.made.append((self._decided[key], len(options)))
        return options[self._decided[key]]

    def has_decided(self, key: Hashable) -> bool:
        return key in self._decided

    def again(self) -> "Choices":
        return Choices([taken for taken, _ in self.made])


def every_way() -> Iterator[Choices]:
    """Each must have made its choices before the next is asked for."""
    pending = deque[Sequence[int]]([()])
    while pending:
        choices = Choices(pending.popleft())
        yield choices
        taken = [option for option, _ in choices.made]
        for place in range(len(choices.planned), len(taken)):
            pending += ([*taken[:place], option] for option in range(1, choices.made[place][1]))
