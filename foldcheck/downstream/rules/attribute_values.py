"""The values that an attribute of a matched op can have, where the pattern leaves it open."""

from collections.abc import Iterable, Iterator, Set
from functools import cache
from itertools import combinations, permutations, product
from typing import Any, NamedTuple

from foldcheck.downstream.rules.choices import Choices
from foldcheck.errors import ReadError
from foldcheck.ir import (
    Attribute,
    IntArrayAttr,
    IntegerAttr,
    OpaqueAttr,
    Type,
    index_attr,
    integer_attr,
    integer_list,
    parse_attribute,
)
from foldcheck.semantics.attribute_kinds import Kind
from foldcheck.semantics.rounding import FASTMATH_REWRITES
from foldcheck.strategies.constant_values import edge_constants

ONLY_LOOSEN = frozenset(
    ["overflowFlags", "fastmath", "fastmathFlags", "isExact", "isDisjoint", "nonNeg"]
)
"""On a built-in op, these only add to what it may do: poison, or another rounding."""

_LISTS = [
    *(each for n in range(3) for each in product(range(3), repeat=n)),
    *permutations(range(3)),
]


class Values(NamedTuple):
    options: list[Attribute]
    are_all: bool


@cache
def flag_names(kind: Kind[Any]) -> tuple[str, ...]:
    """Empty unless the attribute is a set of flags."""
    read = [kind.read(option) for option in kind.options]
    return tuple(sorted({name for each in read if isinstance(each, frozenset) for name in each}))


@cache
def values_of(kind: Kind[Any], result: Type | None = None) -> Values:
    """A kind that reads by a table has only the table's values. Of any other, these are a few."""
    if isinstance(table := getattr(kind.read, "__self__", None), dict):
        return Values([*(kind.options or table)], True)
    if names := flag_names(kind):
        subsets = (some for n in range(len(names) + 1) for some in combinations(names, n))
        return Values([x for some in subsets if (x := spelt(kind, frozenset(some)))], True)
    guesses = kind.options or [
        *(make(n) for n in (0, 1, 2, -1) for make in (integer_attr, index_attr)),
        *(make(numbers) for numbers in _LISTS for make in (IntArrayAttr, integer_list)),
        *(edge_constants(result) if result else ()),
    ]
    # Of two spellings of one value, the first is that of today's MLIR.
    by_value = {repr(kind.read(x)): x for x in reversed(guesses) if kind.read(x) is not None}
    return Values([x for x in guesses if x in by_value.values()], False)


def spelt(kind: Kind[Any], value: object) -> Attribute | None:
    """The attribute that `kind` reads as `value`, or whose text that is."""
    model = kind.options[0] if kind.options else None
    guesses = [*kind.options]
    if isinstance(value, Set) and isinstance(model, OpaqueAttr):
        listed = ", ".join(name for name in flag_names(kind) if name in value) or "none"
        guesses.append(OpaqueAttr(f"{model.text.partition('<')[0]}<{listed}>"))
    elif isinstance(value, Set | int) and isinstance(model, IntegerAttr):
        guesses.append(integer_attr(value if isinstance(value, int) else 0, model.type))
    elif isinstance(value, list | tuple):
        value = tuple(value)
        guesses.append(IntArrayAttr(value))
    found = next((guess for guess in guesses if kind.read(guess) == value), None)
    try:
        return found or (parse_attribute(value) if isinstance(value, str) else None)
    except ReadError:
        return None


class OpenFlags(Set[str]):
    """Any set of flags. Each flag is decided when something asks for it."""

    def __init__(self, kind: Kind[Any], choices: Choices, key: object) -> None:
        self.kind, self._choices, self._key = kind, choices, key
        self._names = flag_names(kind)
        self._together: dict[str, bool] = {}

    def __contains__(self, name: object) -> bool:
        if name in self._together:
            return self._together[str(name)]
        return name in self._names and self._choices.pick((self._key, name), (False, True))

    def __iter__(self) -> Iterator[str]:
        return filter(self.__contains__, self._names)

    def __len__(self) -> int:
        return sum(name in self for name in self._names)

    @classmethod
    def _from_iterable(cls, names: Iterable[Any]) -> frozenset[Any]:
        return frozenset(names)

    def _is_open(self, name: str) -> bool:
        return name not in self._together and not self._choices.has_decided((self._key, name))

    def fewest(self) -> Attribute | None:
        """With only the flags that something asked for."""
        return spelt(self.kind, {n for n in self._names if not self._is_open(n) and n in self})

    def decided(self) -> Attribute | None:
        """The licences to rewrite are tried all on and all off, as each frees the same result."""
        if alike := [n for n in self._names if n in FASTMATH_REWRITES and self._is_open(n)]:
            self._together = dict.fromkeys(alike, self._choices.pick(self._key, (False, True)))
        return spelt(self.kind, frozenset(self))
