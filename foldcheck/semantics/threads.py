"""The iterations of parallel loops, what each accesses, and when two of them race.

A run takes the iterations in one order. That shows all that the loop can do unless two of them
race, or the order of their events matters: in any order that gives another result, the first pair
of accesses to meet also meets in this one.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from enum import Enum, auto
from itertools import combinations_with_replacement
from typing import NamedTuple

from foldcheck.semantics.hidden_operands import hidden_in
from foldcheck.terms import FALSE, Term, any_of, unknown
from foldcheck.terms.arithmetic import SUM
from foldcheck.terms.term import rewrite

PROBE = "probe"
"""Starts the name of an unknown position that stands for each one of a large shape."""


class Use(Enum):
    READ = auto()
    WRITE = auto()
    ATOMIC = auto()
    FREE = auto()
    """Of the whole block."""

    def conflicts_with(self, other: "Use") -> bool:
        return self is not other or self in (Use.WRITE, Use.FREE)


class Access(NamedTuple):
    """Where `guard` holds, `size` bytes are used. One that `is_probe` stands for many."""

    use: Use
    guard: Term
    block: Term
    address: Term
    size: Term
    is_probe: bool
    epoch: Term
    """Between which events: one may be a barrier, and a race excuses none that came before it."""


class Fork:
    """One run of one parallel dimension. `start` and `end` count the events up to there."""

    def __init__(self, start: Term, *, is_loop: bool) -> None:
        self.is_loop = is_loop
        """If not, it stands for whatever may run beside a region of which little is known."""
        self.start = self.end = start
        self.iterations: set[Hashable] = set()
        self.is_summarised = False
        """Whether one iteration was run in the place of all."""
        self.stops = FALSE
        """When some iteration ends the run."""
        self.is_defined: Callable[[], bool] = lambda: False
        """Whether it is plain that no iteration is undefined, and that none races."""
        self.accesses: list[tuple[Hashable, Access]] = []
        self.updates: list[tuple[Hashable, Term, Term, Term, int]] = []
        """The kind, guard, block, address and size of each atomic update."""

    @property
    def has_several(self) -> bool:
        return self.is_summarised or len(self.iterations) > 1


class Thread(NamedTuple):
    fork: Fork
    iteration: Hashable

    @property
    def identity(self) -> Hashable:
        """Equal on both sides for the same iteration of loops that have the same events."""
        return self.fork.start, self.fork.end, self.iteration


def race(accesses: Sequence[tuple[Hashable, Access]], spend: Callable[[int], None]) -> Term:
    """When two iterations use one byte, and that is no pair of reads or of atomic updates."""
    if all(access.use is Use.READ for _, access in accesses):
        return FALSE
    # Accesses that differ only in a constant offset are compared as numbers, and not as terms.
    families: dict[Access, dict[int, set[Hashable]]] = {}
    for iteration, access in accesses:
        address = access.address
        offset = address.value[1] if address.op is SUM else address.known or 0
        # Iterations race whatever events come between.
        family = families.setdefault(access._replace(address=address - offset, epoch=FALSE), {})
        family.setdefault(offset, set()).add(iteration)
    spend(len(families) ** 2 // 16)
    return any_of(
        clash
        for first, second in combinations_with_replacement(families, 2)
        if first.use.conflicts_with(second.use)
        for clash in _clashes(first, families[first], second, families[second], spend)
    )


def _clashes(
    first: Access,
    firsts: dict[int, set[Hashable]],
    second: Access,
    seconds: dict[int, set[Hashable]],
    spend: Callable[[int], None],
) -> Iterator[Term]:
    if second.is_probe:
        second = _at_another_probe(second)
    both = first.guard & second.guard & first.block.eq(second.block)
    if both is FALSE:
        return
    spend(len(firsts) * len(seconds) // 256)
    distance = first.address - second.address
    gaps = {
        a - b for a, xs in firsts.items() for b, ys in seconds.items() if len(xs) > 1 or xs != ys
    }
    if gaps and Use.FREE in (first.use, second.use):
        yield both
        return
    # The two meet if the last byte of the first lies within reach of the start of the second.
    last, reach = distance + first.size - 1, first.size + second.size - 1
    yield both & any_of([(last + gap).ult(reach) for gap in sorted(gaps)])


def _is_probe(name: Hashable) -> bool:
    return isinstance(name, tuple) and isinstance(name[0], tuple) and name[0][:1] == (PROBE,)


def _at_another_probe(access: Access) -> Access:
    def renamed(term: Term) -> Term:
        symbol = term.value
        if not any(_is_probe(each.name) for each in (symbol, *hidden_in([symbol]))):
            return term
        return unknown(symbol._replace(name=(symbol.name, "another")), term.args)

    guard, block, address, size = (rewrite(term, renamed) for term in access[1:5])
    return Access(access.use, guard, block, address, size, False, access.epoch)
