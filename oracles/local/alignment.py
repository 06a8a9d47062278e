"""Pairs the ops that two functions share, in order and in about linear time.

Two ops are paired only if they have one label: all that they are, apart from the values that they
use and from the regions that are aligned in turn. Which of those to pair is a guess.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from operator import is_not
from typing import NamedTuple

from foldcheck.ir import Block, OpaqueAttr, Operation, Region, TensorType, Value, types_of
from foldcheck.ir.operations import captured_by, defined_values, type_of
from foldcheck.oracles.local.anchors import stretches
from foldcheck.oracles.local.regions import built_in_instance, inspected, runs_its_regions
from foldcheck.semantics.scenario import Options

_CONSTANTS = frozenset(
    [
        *("arith.constant", "complex.constant", "index.bool.constant", "index.constant"),
        *("spirv.Constant", "tensor.empty", "tosa.const", "tosa.const_shape", "ub.poison"),
    ]
)
_CANDIDATES = 32
_LONG_RUN = 8
_UNLIKE, _UNPROVED = 1.5, 1.25
"""The costs of pairing ops whose contents differ, or two of whose operands do. A skip costs 1."""


class Match(NamedTuple):
    """`uses` pairs the values that the two ops take from outside themselves.

    One that `is_cut` shares nothing. It ends a gap with these ops, whose results it `uses`.
    """

    old: Operation
    new: Operation
    uses: list[tuple[Value, Value]]
    regions: "list[list[Aligned]]"
    is_cut: bool = False


class Aligned(NamedTuple):
    """Two blocks. The last match is that of their terminators."""

    old: Block
    new: Block
    matches: list[Match]


def structure(op: Operation) -> Hashable:
    """Equal for two ops only if they are the same, but for which values they take from outside."""
    if not op.regions:
        return _head(op)
    places = {x: n for n, x in enumerate([*op.blocks(), *defined_values(op), *captured_by(op)])}
    inner = [(_head(x), *map(places.get, (*x.operands, *x.successors))) for x in op.walk()]
    return _head(op), tuple([len(block.operations) for block in op.blocks()]), *inner


def _head(op: Operation) -> Hashable:
    blocks = [tuple([tuple(map(type_of, b.arguments)) for b in region]) for region in op.regions]
    types = tuple(map(type_of, op.operands)), tuple(map(type_of, op.results))
    return type(op), op.name, frozenset(op.attributes.items()), types, len(op.successors), *blocks


def _with_cuts(matches: list[Match], *bodies: list[Operation]) -> Iterator[Match]:
    """Where a long run of tensor ops was rewritten one for one, each is judged on its own."""
    olds, news = map(iter, bodies)
    for match in matches:
        first, second = (
            list(takewhile(partial(is_not, match.old), olds)),
            list(takewhile(partial(is_not, match.new), news)),
        )
        types = [[types_of(op.results) for op in ops] for ops in (first, second)]
        are_tensors = all(isinstance(type, TensorType) for row in types[0] for type in row)
        if len(first) >= _LONG_RUN and types[0] == types[1] and are_tensors:
            for a, b in zip(first, second, strict=True):
                yield Match(a, b, list(zip(a.results, b.results, strict=True)), [], is_cut=True)
        yield match


class Aligner:
    """`may_share(op, whole)` says if the symbols that an op names allow it, or all in it name."""

    def __init__(self, options: Options, may_share: Callable[[Operation, bool], bool]) -> None:
        self.options, self.may_share = options, may_share
        self.constants: dict[Value, int] = {}
        """Values that are the same wherever they are made. Equal ones have one number."""
        self._numbers: dict[Hashable, int] = {}
        self._labels: dict[Operation, int] = {}
        self._digests: dict[Operation, int] = {}
        self._open: set[Operation] = set()
        self._bodies: dict[Block, list[Operation]] = {}
        self._twins: dict[Value, Value] = {}

    def functions(self, old: Operation, new: Operation) -> list[Aligned] | None:
        """The blocks of their bodies, or `None` if control does not flow alike."""
        first, second = (self._outline(op.regions[0]) for op in (old, new))
        is_alike = first is not None and first == second
        return self._region(old.regions[0], new.regions[0]) if is_alike else None

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def _outline(self, region: Region) -> Hashable | None:
        """Labels the ops of a region, and gives what another must share to be aligned with it."""
        places, rows = {block: place for place, block in enumerate(region)}, []
        for block in region:
            if not block.operations or any(op.successors for op in block.operations[:-1]):
                return None
            *body, last = block.operations
            self._bodies[block] = [op for op in body if not self._is_constant(op)]
            for op in (*self._bodies[block], last):
                self._label(op)
            types = tuple(map(type_of, block.arguments))
            rows.append((types, self._labels[last], *map(places.get, last.successors)))
        return tuple(rows)

    def _is_constant(self, op: Operation) -> bool:
        if op.name not in _CONSTANTS or op.operands or op.regions or len(op.results) != 1:
            return False
        # Two constants whose data was left out look alike.
        if op.name != "ub.poison" and OpaqueAttr in map(type, op.attributes.values()):
            return False
        # The extents of a poison value are chosen anew each time.
        is_static = (
            None not in getattr(op.result.type, "shape", ()) and "*" not in op.result.type.text
        )
        if is_static and self.may_share(op, True) and built_in_instance(op, self.options):
            self.constants[op.result] = self._number(_head(op))
        return op.result in self.constants

    def _label(self, op: Operation) -> None:
        """A digest tells more than a label: the constants that the op uses, and what it holds."""
        label: Hashable = op
        inner: list[int] = []
        if op.regions and runs_its_regions(op, self.options) and self.may_share(op, False):
            outlines = tuple(map(self._outline, op.regions))
            if None not in outlines:
                self._open.add(op)
                label = _head(op), outlines, inspected(op)
                inner = [self._digests[x] for r in op.regions for b in r for x in self._bodies[b]]
        if label is op and self.may_share(op, True):
            label = structure(op)
        number = self._labels[op] = self._number(label)
        self._digests[op] = self._number((number, *map(self.constants.get, op.operands), *inner))

    def _region(self, old: Region, new: Region) -> list[Aligned]:
        return list(map(self._block, old, new))

    def _block(self, old: Block, new: Block) -> Aligned:
        self._pair(old.arguments, new.arguments)
        olds, news = self._bodies[old], self._bodies[new]
        matches, i, j = list[Match](), 0, 0
        for first, second in stretches(*([self._digests[op] for op in x] for x in (olds, news))):
            matches += self._stretch(olds[i : i + first], news[j : j + second])
            i, j = i + first, j + second
        matches.append(self._match(old.operations[-1], new.operations[-1]))
        return Aligned(old, new, list(_with_cuts(matches, olds, news)))

    def _stretch(self, olds: list[Operation], news: list[Operation]) -> list[Match]:
        """Ops that end both alike are kept for each other, so that no repeat is mistaken."""
        ends, most, digest = 0, min(len(olds), len(news)), self._digests
        while ends < most and digest[olds[~ends]] == digest[news[~ends]]:
            ends += 1
        first, second = len(olds) - ends, len(news) - ends
        matches = self._nearest_first(olds[:first], news[:second]) if ends < most else []
        for a, b in zip(olds[first:], news[second:], strict=True):
            if self._doubt(a, b) < math.inf:
                matches.append(self._match(a, b))
        return matches

    def _nearest_first(self, olds: list[Operation], news: list[Operation]) -> list[Match]:
        """Each time, takes the pair that skips the fewest ops. Looking costs no more than that."""
        places: dict[int, list[int]] = {}
        for place, op in enumerate(news):
            places.setdefault(self._labels[op], []).append(place)
        digests = [[*map(self._digests.get, ops), None] for ops in (olds, news)]
        matches, i, j = list[Match](), 0, 0
        while True:
            least, best = math.inf, None
            for a in range(i, len(olds)):
                if a - i >= least:
                    break
                alike = places.get(self._labels[olds[a]], [])
                start = bisect_left(alike, j)
                for b in alike[start : start + _CANDIDATES]:
                    if (cost := float(a - i + b - j)) >= least:
                        break
                    if all(digests[0][a + n] != digests[1][b + n] for n in (0, 1)):
                        cost += _UNLIKE
                    if cost < least and (cost := cost + self._doubt(olds[a], news[b])) < least:
                        least, best = cost, (a, b)
            if best is None:
                return matches
            matches.append(self._match(olds[best[0]], news[best[1]]))
            i, j = best[0] + 1, best[1] + 1

    def _uses(self, old: Operation, new: Operation) -> list[tuple[Value, Value]]:
        uses = list(zip(old.operands, new.operands, strict=True))
        if old.regions and old not in self._open:
            uses += zip(captured_by(old), captured_by(new), strict=True)
        return uses

    def _doubt(self, old: Operation, new: Operation) -> float:
        """The cost of their using different values. Two that both sides share are surely unlike."""
        twins, constants, cost = self._twins, self.constants, 0.0
        for a, b in self._uses(old, new):
            if twins.get(a) is not b and constants.get(a, a) != constants.get(b, b):
                cost += math.inf if all(x in twins or x in constants for x in (a, b)) else _UNPROVED
        return cost

    def _match(self, old: Operation, new: Operation) -> Match:
        regions = list(map(self._region, old.regions, new.regions)) if old in self._open else []
        self._pair(old.results, new.results)
        return Match(old, new, self._uses(old, new), regions)

    def _pair(self, olds: Sequence[Value], news: Sequence[Value]) -> None:
        for old, new in zip(olds, news, strict=True):
            self._twins[old], self._twins[new] = new, old
