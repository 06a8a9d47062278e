"""A struct or an array. Each member has its own poison."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

from foldcheck.terms.data import Datum
from foldcheck.terms.term import FALSE, Term


class Aggregate(Datum):
    __slots__ = ("members",)

    def __init__(self, members: Iterable[Datum]) -> None:
        self.members: tuple[Any, ...] = tuple(members)

    def merge(self, condition: Term, other: Self) -> Self:
        pairs = zip(self.members, other.members, strict=True)
        return type(self)(a if a is b else a.merge(condition, b) for a, b in pairs)

    def poison_if(self, condition: Term) -> Self:
        return self if condition is FALSE else self.map(lambda leaf: leaf.poison_if(condition))

    def map(self, change: Callable[[Any], Datum]) -> Self:
        """Changes each leaf."""
        return type(self)(
            x.map(change) if type(x) is Aggregate else change(x) for x in self.members
        )

    def at(self, path: Sequence[int]) -> Any:
        member = self.members[path[0]]
        return member.at(path[1:]) if path[1:] else member

    def replacing(self, path: Sequence[int], value: Datum) -> Self:
        members = list(self.members)
        members[path[0]] = members[path[0]].replacing(path[1:], value) if path[1:] else value
        return type(self)(members)


def leaves(data: Iterable[Datum]) -> list[Any]:
    """With each aggregate replaced by its members, at any depth."""
    found: list[Datum] = []
    for datum in data:
        found += leaves(datum.members) if type(datum) is Aggregate else [datum]
    return found
