"""Drivers of the grammar that record their decisions, so that a program can be made again."""

from collections.abc import Sequence
from random import Random

from foldcheck.semantics.building import Draw


class Retraced(Draw):
    """Follows `prefix`, and then `source`."""

    def __init__(self, source: Draw, prefix: Sequence[int] = ()) -> None:
        self.source, self.prefix = source, prefix
        self.choices: list[int] = []

    def below(self, limit: int) -> int:
        made = len(self.choices)
        is_planned = made < len(self.prefix) and self.prefix[made] < limit
        self.choices.append(self.prefix[made] if is_planned else self.source.below(limit))
        return self.choices[-1]


class SeededDraw(Draw):
    """Follows `prefix`, then decides at random. With no seed it then takes the simplest way.

    Any list of numbers is a valid prefix. `choices` are the decisions that were really made.
    """

    def __init__(self, seed: int | None, prefix: Sequence[int] = ()) -> None:
        self.random = None if seed is None else Random(seed)
        self.pending = list(reversed(prefix))
        self.choices: list[int] = []

    def below(self, limit: int) -> int:
        if limit <= 1:
            return 0
        if self.pending:
            choice = self.pending.pop() % limit
        elif self.random is None:
            choice = 0
        elif limit < 1 << 32:
            choice = int(self.random.random() * limit)
        else:
            choice = self.random.randrange(limit)
        self.choices.append(choice)
        return choice
