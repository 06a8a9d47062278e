"""Which of the output's choices the input can copy, where one run of an op stands for many.

An op that runs once chooses once. It cannot copy an op that chooses anew on each trip of a loop,
and its lanes cannot copy those of two ops.
"""

from collections.abc import Hashable
from typing import NamedTuple


class Origin(NamedTuple):
    """`rounds` names the regions around a choice, outermost first, whose one run stands for all.

    `lanes` tells the run of the op whose lanes are built late, if it is made in one.
    """

    rounds: tuple[Hashable, ...] = ()
    lanes: object = None


ONCE = Origin()


class Origins:
    """Of the choices of one run. The output's is given the input's, if the two share choices."""

    def __init__(self) -> None:
        self.repeating: set[tuple[Hashable, ...]] = set()
        """The rounds that hold further ones."""
        self._own: dict[Hashable, Origin] = {}
        self._others: dict[Hashable, Origin] | None = None
        self._partners: dict[object, object] = {}
        self._is_output = False

    def share_with(self, output: "Origins") -> None:
        self._others, output._others = output._own, self._own
        output._partners, output._is_output = self._partners, True

    def name(self, name: tuple[Hashable, ...], origin: Origin) -> tuple[Hashable, ...]:
        """`name`, or one that the other side lacks, for a choice that stands for many."""
        if self._others is not None and not self._can_share(origin, self._others.get(name)):
            return (*name, self._is_output)
        self._own[name] = origin
        return name

    def _can_share(self, own: Origin, other: Origin | None) -> bool:
        if other is None:
            # The input has run, and only its lanes are still to come.
            return not self._is_output or own.lanes is not None
        old, new = (other, own) if self._is_output else (own, other)
        return (
            old.rounds[: len(new.rounds)] == new.rounds
            and self._partners.setdefault(old.lanes, new.lanes) is new.lanes
        )

    def serves_many(self, name: Hashable) -> bool:
        """Whether this choice may be used on each trip of a loop that it is made outside of."""
        return self._own.get(name, ONCE).rounds in self.repeating
