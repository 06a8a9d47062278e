"""Which of the target's choices the source may copy.

A proof needs the source to match every choice of the target. Giving both one unknown shows that
with no quantifier: the source "chooses" whatever the target did. That is sound only if the source
really has a choice to make each time that the target does. Where one run of an op stands for many,
it may not: an op that runs once cannot copy one that chooses anew on each iteration of a loop, and
the lanes of one op cannot copy those of two. This file keeps such pairs from sharing a name.
"""

from collections.abc import Hashable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from foldcheck.terms import Symbol


class Origin(NamedTuple):
    """`rounds` names the regions around a choice, outermost first, whose one run stands for all.

    `lanes` numbers the run of the op whose lanes are built late, if it is made in one.
    """

    rounds: tuple[Hashable, ...] = ()
    lanes: int | None = None

    def repeats_with(self, other: "Origin") -> bool:
        """Whether a choice made here is made at least as often as one made at `other`."""
        return self.rounds[: len(other.rounds)] == other.rounds


ONCE = Origin()
NESTED = -1
"""The `lanes` of such an op in the body of another. Its choices are never shared."""


class Origins:
    """Of the choices of one run."""

    def __init__(self) -> None:
        self.repeating: set[tuple[Hashable, ...]] = set()
        """The rounds whose values may reach further ones."""
        self._own: dict[Hashable, Origin] = {}
        self._others: dict[Hashable, Origin] | None = None
        self._partners: dict[int | None, int | None] = {}
        self._is_target = False

    def share_with(self, target: "Origins") -> None:
        self._others, target._others = target._own, self._own
        target._partners, target._is_target = self._partners, True

    def name(self, name: tuple[Hashable, ...], origin: Origin) -> tuple[Hashable, ...]:
        """`name`, or one that the other side lacks, for a choice that stands for many."""
        if self._others is not None and not self._can_share(origin, self._others.get(name)):
            return (*name, self._is_target)
        self._own[name] = origin
        return name

    def _can_share(self, own: Origin, other: Origin | None) -> bool:
        if NESTED in (own.lanes, other and other.lanes):
            return False
        if other is None:
            # The source has run, and only its lanes are still to come.
            return not self._is_target or own.lanes is not None
        old, new = (other, own) if self._is_target else (own, other)
        return (
            old.repeats_with(new) and self._partners.setdefault(old.lanes, new.lanes) == new.lanes
        )

    def serves_many(self, name: Hashable) -> bool:
        """Whether this choice may be used on each iteration of a loop that it is made outside."""
        return self._own.get(name, ONCE).rounds in self.repeating


class Life(Enum):
    """How long the bits that a use picks for undef stay as they are."""

    LIVE = auto()
    """The next use picks again."""
    SEEN = auto()
    """For good, by an op that is undefined if other picks would have made a difference."""
    FROZEN = auto()


class Pick(NamedTuple):
    """Bits for undef: any, or one of the values that the unknown `root` stands for."""

    life: Life
    root: Symbol | None = None


class Deviation(NamedTuple):
    """A result that the terms cannot describe, such as a sum in another order. It names an unknown.

    `key` holds all that the result may depend on, and `licences` what allows it to deviate.
    `hint` only helps to pick one of several that could be copied.
    """

    key: Hashable
    licences: frozenset[str]
    origin: Origin
    hint: Hashable
    number: int


Deviations = Mapping[Hashable, Sequence[Deviation]]


class Copier:
    """Picks, for each op of the source that may deviate, the target's deviation that it copies.

    The target's are those of an earlier run. Were they stale, only a proof would be lost.
    """

    def __init__(self, targets: Deviations) -> None:
        self._targets = targets
        self._uses: dict[Hashable, int] = {}
        self._partners: dict[int, Origin | None] = {}

    def copy(self, own: Deviation) -> Deviation | None:
        """`None` where the op keeps to its plain result."""
        options = [
            other
            for other in self._targets.get(own.key, ())
            if other.licences <= own.licences
            and own.origin.repeats_with(other.origin)
            and NESTED not in (own.origin.lanes, other.origin.lanes)
        ]
        alike = [other for other in options if other.hint == own.hint]
        options, use = alike or options, (own.key, own.hint if alike else None)
        if (lanes := own.origin.lanes) is not None:
            # One unknown position stands for all lanes, so they must all follow one op, or none.
            partner = self._partners.setdefault(lanes, options[0].origin if options else None)
            options = [other for other in options if other.origin == partner]
            if partner and not options:
                return own
        uses = self._uses[use] = self._uses.get(use, 0) + 1
        return options[min(uses, len(options)) - 1] if options else None
