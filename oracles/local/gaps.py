"""Finds what lies between the shared ops of two functions, and which of it belongs together."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from foldcheck.ir import Block, Operation, Value
from foldcheck.ir.operations import used_by
from foldcheck.oracles.local.alignment import Aligned, Match

Place = tuple[tuple[int, int], ...]
"""A step for each block on the way. Gap `n` is `(2n, 0)`, and op `n` holds each `(2n + 1, k)`."""


@dataclass(eq=False, slots=True)
class Gap:
    """The ops of each side before `shared[number]`, in a block that `parent` holds.

    Each pair of values in `outputs` must agree once they have run, for the sake of some `users`.
    """

    place: Place
    shared: Sequence[Match]
    number: int
    parent: Match | None
    ops: tuple[Sequence[Operation], Sequence[Operation]] = ((), ())
    outputs: dict[tuple[Value, Value], list[Match]] = field(default_factory=dict)

    def needs(self, side: int) -> list[Value]:
        used = [value for op in self.ops[side] for value in used_by(op)]
        return [*used, *(pair[side] for pair in self.outputs)]

    def dominates(self, other: "Gap") -> bool:
        *outer, last = self.place
        depth = len(outer)
        return self.place[:depth] == other.place[:depth] and (last,) <= other.place[depth:][:1]


class Gaps:
    """Of aligned functions, if the matches of the input's ops in `unshared` are undone.

    Two values that one gap makes and must show to agree are as good as shared for other gaps,
    unless the op that makes the input's is in `unshared` too.
    """

    def __init__(
        self, body: list[Aligned], constants: Mapping[Value, int], unshared: Collection[Operation]
    ) -> None:
        self.constants, self._unshared = constants, unshared
        self.shared: list[Match] = []
        self.inputs: dict[Value, Value] = {}
        """For each value that shared code gives, on either side, its twin in the input."""
        self._homes: dict[Value, Gap] = {}
        self._agreed: dict[Value, Value] = {}
        self._before: list[Gap] = []
        """The gap before each shared op."""
        self._region(body, (), None)

    def _region(self, region: list[Aligned], outer: Place, parent: Match | None) -> None:
        """A block counts as nested in its dominator: it runs after that, any number of times."""
        ends: dict[Block, tuple[Place, int]] = {}
        aligned = {each.old: each for each in region}
        for number, (block, dominator) in enumerate(_dominators([*aligned])):
            place = outer
            if dominator:
                place = (*ends[dominator][0], (ends[dominator][1], number))
            ends[block] = place, 2 * self._block(aligned[block], place, parent)

    def _block(self, blocks: Aligned, outer: Place, parent: Match | None) -> int:
        shared = [match for match in blocks.matches[:-1] if match.old not in self._unshared]
        shared.append(blocks.matches[-1])
        olds, news = iter(blocks.old.operations), iter(blocks.new.operations)
        given = blocks.old.arguments, blocks.new.arguments
        for number, match in enumerate(shared):
            ops = self._until(olds, match.old), self._until(news, match.new)
            if match.is_cut:
                ops = [*ops[0], match.old], [*ops[1], match.new]
            gap = Gap((*outer, (2 * number, 0)), shared, number, parent, ops)
            for old, new in zip(*given, strict=True):
                self.inputs[old] = self.inputs[new] = old
                self._homes[old] = self._homes[new] = gap
            for op in (*ops[0], *ops[1]):
                self._homes.update(dict.fromkeys(op.results, gap))
            self.shared.append(match)
            self._before.append(gap)
            for index, region in enumerate(match.regions):
                self._region(region, (*outer, (2 * number + 1, index)), match)
            given = ([], []) if match.is_cut else (match.old.results, match.new.results)
        return len(shared)

    def _until(self, ops: Iterator[Operation], end: Operation) -> Sequence[Operation]:
        found = []
        while (op := next(ops)) is not end:
            if not (op.results and op.results[0] in self.constants):
                found.append(op)
        return found or ()

    def groups(self) -> list[list[Gap]]:
        """The gaps that hold anything. Those that use each other's values are in one group."""
        links: dict[Gap, list[Gap]] = {}

        def link(gap: Gap, values: Sequence[Value]) -> None:
            links.setdefault(gap, [])
            for value in values:
                is_given = value in self.inputs or value in self._agreed
                if not is_given and (home := self._homes.get(value, gap)) is not gap:
                    links[gap].append(home)
                    links.setdefault(home, []).append(gap)

        for match, gap in zip(self.shared, self._before, strict=True):
            for pair in match.uses:
                if not self._is_same(*pair):
                    self._demand(pair, match, self._earliest(pair, gap))
        for gap in self._before:
            if any(gap.ops) or gap.outputs:
                link(gap, [*gap.needs(0), *gap.needs(1)])
        groups = []
        for first in list(links):
            group, pending = [], [first]
            while pending:
                if (gap := pending.pop()) in links:
                    group.append(gap)
                    pending += links.pop(gap)
            groups += [sorted(group, key=lambda gap: gap.place)] if group else []
        return groups

    def given(self, value: Value, group: Collection[Gap]) -> Value | None:
        """Its twin in the input, if this group takes it from other code."""
        is_made_elsewhere = value in self._agreed and self._homes[value] not in group
        return self._agreed[value] if is_made_elsewhere else self.inputs.get(value)

    def _demand(self, pair: tuple[Value, Value], user: Match, gap: Gap) -> None:
        gap.outputs.setdefault(pair, []).append(user)
        are_own = all(self._homes.get(x) is gap and x not in self.inputs for x in pair)
        if are_own and self._agreed.keys().isdisjoint(pair) and pair[0].owner not in self._unshared:
            self._agreed |= dict.fromkeys(pair, pair[0])

    def _is_same(self, old: Value, new: Value) -> bool:
        constants = self.constants
        return self.inputs.get(new) is old or constants.get(old, old) == constants.get(new, new)

    def _earliest(self, pair: tuple[Value, Value], use: Gap) -> Gap:
        """The first gap on the way to their use that has both values."""
        homes = [self._homes.get(value, use) for value in pair if value not in self.constants]
        if not all(home.dominates(use) for home in homes):
            return use
        return max(homes, key=lambda gap: gap.place, default=use)


def _dominators(blocks: list[Block]) -> list[tuple[Block, Block | None]]:
    """Each block that can be reached, after its immediate dominator and with it."""
    order, sources = blocks[:1], {block: list[Block]() for block in blocks[:1]}
    for block in order:
        for target in block.operations[-1].successors:
            order += [] if target in sources else [target]
            sources.setdefault(target, []).append(block)
    # Each set is a bit mask of places in `order`, where a block comes after all its dominators.
    masks = dict.fromkeys(order, -1) | dict.fromkeys(order[:1], 1)
    is_stable = False
    while not is_stable:
        is_stable = True
        for place, block in enumerate(order[1:], 1):
            mask = -1
            for source in sources[block]:
                mask &= masks[source]
            is_stable &= masks[block] == (mask := mask | 1 << place)
            masks[block] = mask
    return [
        (block, order[(masks[block] ^ 1 << place).bit_length() - 1] if place else None)
        for place, block in enumerate(order)
    ]
