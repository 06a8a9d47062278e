"""Steers `verify` by the ways that programs take through an op's folds and patterns.

The smallest program of each way is cut down, and then changed in each small step. If a rule fired
on it, its constants and attributes are swept. Random changes start from the ways that pass a branch
not yet taken, and from those that few programs take.
"""

import math
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from foldcheck.dialects import Discard
from foldcheck.ir import FloatType, Program, Type
from foldcheck.protocol.constants import constant_of
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.editor import Editor, Kit
from foldcheck.strategies.near_values import bits_of
from foldcheck.strategies.neighbours import Edit, cuts, edited, random_edit, steps
from foldcheck.strategies.value_sweeps import outline_of, sweep

Points = frozenset[Hashable]
"""A way: the instructions that one call of a rule ran or, for rules not in Python, its rewrites."""

_Size = tuple[int, int, int, int]
_FEW_WAYS, _MAX_WAYS = 40, 400
_WIRINGS_OF_A_WAY, _KEPT_OF_A_WIRING = 16, 3
_NEAR_WIDTHS = 24
_HITS_OF_A_RARE_WAY = 50
_MAX_EXTRA_OPS = 1
_EASIEST_WIDTH, _EASIEST_FLOAT_WIDTH = 4, 16


@dataclass(eq=False)
class _Sweep:
    programs: Iterator[Program | None]
    ways: int = 0
    is_over: bool = False


@dataclass(eq=False)
class _Way:
    """One that `is_first` reached a new point.

    `others` are recent programs that took it, by their wiring: the smallest may have no room left
    to meet the next condition.
    """

    points: Points
    smallest: Program
    size: _Size
    fires: bool
    is_first: bool
    hits: int = 0
    stepped: _Size | None = None
    sweep: _Sweep | None = None
    others: dict[Hashable, deque[Program]] = field(default_factory=dict)


class Guide:
    """`forks` gives the points that may follow each conditional jump, and grows as code runs."""

    def __init__(self, kit: Kit, forks: Mapping[int, Sequence[int]], seed: int) -> None:
        self.kit, self.forks = kit, forks
        self.random, self.draw = Random(seed), SeededDraw(seed)
        self.discoveries = 0
        """How many ways have reached a new instruction."""
        self._ways: dict[Points, _Way] = {}
        self._reached: set[Hashable] = set()
        self._uncut: dict[_Way, None] = {}
        self._unsettled: dict[_Way, None] = {}
        self._stepped: set[Hashable] = set()
        self._steps: dict[bool, deque[Iterator[Program | None]]] = {True: deque(), False: deque()}
        """By whether they are urgent: those of a way that fires, or that has a fork still open."""
        self._sweeps: dict[Hashable, _Sweep] = {}
        self._running: list[_Sweep] = []
        self._sieges: Counter[int] = Counter()

    @property
    def witnesses(self) -> list[Program]:
        """Between them, they take every way that is known."""
        return list(dict.fromkeys(way.smallest for way in self._ways.values()))

    @property
    def open_forks(self) -> list[int]:
        """Those that were reached, and have only ever gone one way."""
        forks = self.forks.items()
        return [at for at, on in forks if at in self._reached and not self._reached.issuperset(on)]

    @property
    def is_done(self) -> bool:
        """Whether nothing is left but random changes."""
        return not (self._uncut or self._unsettled or any(self._steps.values()) or self._running)

    def observe(self, program: Program, ways: Mapping[Points, bool]) -> bool:
        """`ways` says of each whether a rule fired on it. True if the program is kept."""
        size, is_kept = _size(program), False
        for points, fires in ways.items():
            way = self._ways.get(points)
            if way is None:
                is_first = not points <= self._reached
                if len(self._ways) >= _MAX_WAYS and not is_first:
                    continue
                self._reached |= points
                self.discoveries += is_first and bool(self.forks)
                way = self._ways[points] = _Way(points, program, size, fires, is_first)
            way.hits += 1
            if way.hits == 1 or (fires, way.size) > (way.fires, size):
                way.smallest, way.size, way.fires = program, size, fires
                is_kept = True
                if way.fires or way.is_first or len(self._ways) < _FEW_WAYS:
                    self._uncut[way] = None
            elif size[0] <= way.size[0] + _MAX_EXTRA_OPS:
                is_kept |= self._keep(program, size, way)
        return is_kept

    def _keep(self, program: Program, size: _Size, way: _Way) -> bool:
        wiring = (*size[:3], *(op.name for op in program.entry.operations if op.operands))
        if wiring not in way.others and len(way.others) >= _WIRINGS_OF_A_WAY:
            return False
        chance = 1 if way.hits < _HITS_OF_A_RARE_WAY or wiring not in way.others else 0.25
        if self.random.random() > chance * (1 if size[3] < way.size[3] + _NEAR_WIDTHS else 0.1):
            return False
        way.others.setdefault(wiring, deque(maxlen=_KEPT_OF_A_WIRING)).append(program)
        return True

    def propose(self, count: int) -> list[Program | None]:
        """About `count` programs. Each batch must be observed before the next is asked for."""
        self._settle()
        programs: list[Program | None] = []
        for way in sorted(self._uncut, key=lambda way: not way.is_first):
            if len(programs) > count // 3:
                break
            del self._uncut[way]
            self._unsettled[way] = None
            if outline_of(way.smallest) not in self._sweeps:
                programs += self._edited(way.smallest, cuts)
        for is_urgent, most in (True, count * 2 // 3), (False, count // 3):
            queue = self._steps[is_urgent]
            while queue and len(programs) < most:
                some = list(islice(queue[0], count // 10 + 1))
                programs += some
                queue.rotate(-1) if some else queue.popleft()
        programs += self._swept(int((count - len(programs)) * (0.6 if self.open_forks else 0.8)))
        return programs + self._changed(max(count - len(programs), count // 10))

    def _settle(self) -> None:
        """A way whose cuts gave nothing smaller has its smallest program."""
        for way in [way for way in self._unsettled if way not in self._uncut]:
            outline = outline_of(way.smallest)
            is_new = way.stepped is None or way.stepped[:2] != way.size[:2]
            if is_new and (way.is_first or outline not in self._stepped):
                way.stepped = way.size
                self._stepped.add(outline)
                is_urgent = way.fires or not way.points.isdisjoint(self.open_forks)
                self._steps[is_urgent].appendleft(self._edited(way.smallest, steps))
            if way.fires and not _has_poison(way.smallest):
                self._join_sweep(way, outline)
        self._running = [each for each in self._sweeps.values() if each.ways and not each.is_over]
        self._unsettled.clear()

    def _join_sweep(self, way: _Way, outline: Hashable) -> None:
        """A sweep that all its ways have left, for smaller programs, goes no further."""
        if way.sweep:
            way.sweep.ways -= 1
        if outline not in self._sweeps:
            self._sweeps[outline] = _Sweep(sweep(way.smallest, self.kit, self.draw, self.random))
        way.sweep = self._sweeps[outline]
        way.sweep.ways += 1

    def _edited(
        self, program: Program, edits: Callable[[Editor], Iterator[Edit]]
    ) -> Iterator[Program | None]:
        with suppress(Discard):
            for edit in list(edits(Editor(self.kit, self.draw, program))):
                yield edited(program, self.kit, self.draw, edit)

    def _swept(self, count: int) -> list[Program | None]:
        """A sweep that stands for many ways has more to get wrong."""
        programs: list[Program | None] = []
        weights = [math.sqrt(each.ways) for each in self._running]
        chosen = self.random.choices(self._running, weights, k=count) if weights else []
        for each, share in Counter(chosen).items():
            some = list(islice(each.programs, share))
            programs += some
            each.is_over = len(some) < share
        return programs

    def _changed(self, count: int) -> list[Program | None]:
        if not self._ways:
            return []
        ways = self._at_forks(count // 2)
        ways += self._rare(count - len(ways))
        programs = []
        for way in ways:
            start = way.smallest
            if way.others and self.random.random() < 0.65:
                start = self.random.choice(self.random.choice([*way.others.values()]))
            edits = [random_edit] * self.random.choice((1, 1, 1, 2, 2, 3))
            programs.append(edited(start, self.kit, self.draw, *edits))
        return programs

    def _at_forks(self, count: int) -> list[_Way]:
        """Some forks can go only one way, so each is tried less as it holds out."""
        forks = self.open_forks
        weights = [1 / (count + 1 + self._sieges[fork]) for fork in forks]
        chosen = Counter(self.random.choices(forks, weights, k=count) if forks else ())
        self._sieges.update(chosen)
        ways = []
        for fork, share in chosen.items():
            ways += self.random.choices(
                [w for w in self._ways.values() if fork in w.points], k=share
            )
        return ways

    def _rare(self, count: int) -> list[_Way]:
        ways = list(self._ways.values())
        weights = [(1 + 3 * way.is_first) * (1 + 2 * way.fires) / way.hits**0.5 for way in ways]
        return self.random.choices(ways, weights, k=count)


def _size(program: Program) -> _Size:
    """Its ops, constants and shared values, unused results, and distance from easy types."""
    *ops, end = program.entry.operations
    computing = [op for op in ops if op.operands or not any(map(constant_of, op.results))]
    operands = [value for op in computing for value in op.operands]
    types = [value.type for value in (*operands, *end.operands)]
    distance = sum(map(_distance, types))
    arguments = set(operands).intersection(program.entry.arguments)
    unseen = {value for op in computing for value in op.results} - {*operands, *end.operands}
    return len(computing), len(operands) - len(arguments), len(unseen), distance


def _distance(type: Type) -> int:
    """Narrower floats often lack the infinities and the negative zero that folds get wrong."""
    easiest = _EASIEST_FLOAT_WIDTH if isinstance(type.element, FloatType) else _EASIEST_WIDTH
    return abs(bits_of(type) - easiest) + 64 * (type is not type.element)


def _has_poison(program: Program) -> bool:
    constants = (constant_of(value) for op in program.entry.operations for value in op.results)
    return any(constant and constant.is_poison for constant in constants)
