"""What a staged loop is made of. A statement holds terms, and is called with their values."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from foldcheck.oracles.refute.interpreter.batches import Frame, Order, Races
from foldcheck.oracles.refute.interpreter.buffers import Buffer, Data, Word
from foldcheck.oracles.refute.interpreter.work import Cost, Meter
from foldcheck.terms import Primitive, Term

BATCH_LANES = 1 << 16
_FEWEST_LANES = 16
_ALIGNMENT = 64
_CALL = Cost(300, 8_000, 0)


class Unstageable(Exception):
    """The loop does what only one iteration after another can, such as a call of unknown code."""


class Stopped(Exception):
    """The run goes no further, for the reason that `note` is."""

    def __init__(self, note: Hashable) -> None:
        self.note = note


class Schedule(Enum):
    APART = auto()
    """The iterations are known not to meet."""
    CHECKED = auto()
    IN_ORDER = auto()


class Progress:
    """What one run of a nest has found."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.notes: set[Hashable] = set()
        self.stop: Hashable = None
        """A batch may act on stale data until its conflict shows, so it stops only at its end."""
        self.widest = 0
        self.orders: dict[Buffer, Order] = {}
        self.races: dict[Hashable, Races] = {}

    def stop_soon(self, frame: Frame, note: Hashable, *, is_sure: bool) -> None:
        if is_sure or not frame.is_batch:
            raise Stopped(self.stop or note)
        self.stop = self.stop or note


class Scope:
    """The body of a loop. With `is_sure`, it runs whenever its nest does."""

    def __init__(self, parent: "Scope | None", schedule: Schedule, *, is_sure: bool) -> None:
        self.parent, self.schedule = parent, schedule
        self.is_sure: bool = is_sure and (parent is None or parent.is_sure)
        self.statements: list[Statement] = []
        self.loads: dict[Buffer, dict[tuple[Word, Term, Term], Load]] = {}
        """Those that no store or loop has come after."""

    def inside(self, outer: object) -> Iterator["Scope"]:
        """This scope and those around it, up to and without `outer`."""
        scope: Scope | None = self
        while scope is not None and scope is not outer:
            yield scope
            scope = scope.parent


@dataclass(eq=False)
class Access:
    buffer: Buffer
    word: Word
    index: Term
    guard: Term
    is_ordered: bool = field(default=False, init=False)
    """Whether a batch must check its order."""

    def order(self, progress: Progress) -> Order:
        if self.buffer not in progress.orders:
            cells = len(self.buffer.views(self.word)[0])
            made = progress.orders[self.buffer] = Order(cells)
            progress.meter.reserve(made, 16 * cells)
        return progress.orders[self.buffer]


@dataclass(eq=False)
class Load(Access):
    """`bits` and `poison` stand for what it gives. With `is_covered`, a store comes right after."""

    bits: Term = field(init=False)
    poison: Term = field(init=False)
    is_covered: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        args, width = (self.index, self.guard), 8 * np.dtype(self.word.type).itemsize
        self.bits = Term(LOADED, args, width, self, (1 << width) - 1)
        self.poison = Term(LOADED, args, 1, self, 1)

    def __call__(self, progress: Progress, frame: Frame, index: Any, guard: Any) -> tuple[Any, Any]:
        place = self.buffer.place(self.word, index)
        if self.is_ordered and frame.is_batch:
            self.order(progress).read(frame, *frame.running(guard, place, frame.time))
        return self.buffer.read(self.word, place)

    def now(self, index: int) -> tuple[int, int]:
        value, poison = self.buffer.read(self.word, self.buffer.place(self.word, index))
        return int.from_bytes(value.tobytes(), "little"), int(poison)


LOADED = Primitive("loaded", lambda term, index, _: term.value.now(index)[term.width == 1], None)
VARIABLE = Primitive("variable", lambda term: NotImplemented, None)
"""A counter, or what a loop carries. Its `value` is the numpy type that it is kept as."""


@dataclass(eq=False)
class Store(Access):
    bits: Term
    poison: Term
    may_meet: bool = False
    """Whether a loop around it, and inside its buffer's scope, is `CHECKED`."""

    def __call__(
        self, progress: Progress, frame: Frame, index: Any, guard: Any, value: Any, poison: Any
    ) -> None:
        place = self.buffer.place(self.word, index)
        if frame.is_batch:
            given = (place, value, poison, frame.time)[: 4 if self.is_ordered else 3]
            if poison is np.False_:
                place, value, *times = frame.running(guard, *given[:2], *given[3:])
            else:
                place, value, poison, *times = frame.running(guard, *given)
            if times:
                self.order(progress).write(frame, place, *times)
        elif not guard:
            return
        self.buffer.write(self.word, place, value, poison)


@dataclass(eq=False)
class Share(Access):
    """An access by the parallel loop whose dimensions have these `scopes`. A race gives `note`."""

    scopes: tuple[Scope, Scope]
    is_write: bool
    note: Hashable

    def __call__(self, progress: Progress, frame: Frame, index: Any, guard: Any) -> None:
        frames = {each.loop.body: each for each in frame.around()}
        key = self.buffer, self.scopes
        if key not in progress.races:
            cells = len(self.buffer.views(self.word)[0])
            progress.races[key] = Races(cells)
            progress.meter.reserve(progress.races[key], 24 * cells)
        accesses = frame.running(guard, self.buffer.place(self.word, index), frame.time)
        low, top = frames[self.scopes[1]].low, frames[self.scopes[0]].top
        if progress.races[key].meet(accesses[0], accesses[1], low, top, is_write=self.is_write):
            progress.stop_soon(frame, self.note, is_sure=False)


@dataclass(eq=False)
class Check:
    """Gives `note` if `condition` holds. One that `is_sure` depends on nothing in memory."""

    condition: Term
    note: Hashable
    stops: bool
    is_sure: bool = False

    def __call__(self, progress: Progress, frame: Frame, condition: Any) -> None:
        if self.note not in progress.notes and frame.holds(condition):
            if self.stops:
                progress.stop_soon(frame, self.note, is_sure=self.is_sure)
            else:
                progress.notes.add(self.note)


@dataclass(eq=False)
class Allocate:
    """`fill` is as for `Data.filled`."""

    buffer: Buffer
    size: Term
    fill: int | None

    def __call__(self, progress: Progress, frame: Frame, size: Any) -> None:
        if frame.mask is not None:
            size = size * frame.mask
        step, lanes = -(-int(size.max()) // _ALIGNMENT) * _ALIGNMENT, frame.lanes
        progress.widest = max(progress.widest, lanes * step // _ALIGNMENT)
        progress.meter.reserve(self.buffer, lanes * step)
        self.buffer.hold(Data.filled(lanes * step, self.fill))
        starts = np.arange(lanes, dtype=np.uint64).reshape(frame.sizes) * step
        self.buffer.base = starts if frame.is_batch else None
        progress.orders.pop(self.buffer, None)
        for key in [key for key in progress.races if key[0] is self.buffer]:  # type: ignore[index]
            del progress.races[key]


class Carried(NamedTuple):
    """`variable` starts as `first`, is `next` after an iteration, and ends as `result`."""

    variable: Term
    first: Term
    next: Term
    result: Term


@dataclass(eq=False)
class Loop:
    count: Term
    counter: Term
    body: Scope
    carried: Sequence[Carried] = ()

    def __post_init__(self) -> None:
        self.inner = [each for each in self.body.statements if isinstance(each, Loop)]
        self.height: int = 1 + max([each.height for each in self.inner], default=0)
        """Its axis, counted from the last."""
        self.is_timed = False
        self.costs: dict[frozenset[int], Cost] = {}
        """Of the body's own lines, by the axes that they vary along."""
        self._width = 0
        """The most lanes that one iteration has needed."""

    def walk(self) -> Iterator["Statement"]:
        for statement in self.body.statements:
            yield statement
            if isinstance(statement, Loop):
                yield from statement.walk()

    def __call__(
        self, progress: Progress, outer: Frame, count: Any, body: Callable[..., Any], *state: Any
    ) -> Sequence[Any]:
        if type(count) is np.ndarray:
            count = count if outer.mask is None else count * outer.mask
            least, most = int(count.min()), int(count.max())
        else:
            least = most = int(count)
        frame, done = Frame(outer, self), 0
        if self.is_timed:
            start = outer.time = outer.time + (1 << outer.unit)
            outer.time = start + (1 << outer.unit)
            frame.take_bits(most, 2 * len(self.inner))
        while done < most:
            size, is_batch = self._next_step(outer.lanes, most - done)
            sizes = list(outer.sizes)
            sizes[-self.height] = size if is_batch else 1
            frame.sizes, frame.is_batch = tuple(sizes), is_batch or outer.is_batch
            work = self._cost(frame) * (1 if is_batch else size)
            if is_batch or self.body.schedule is Schedule.IN_ORDER:
                progress.meter.foresee(work * ((most - done) // size))
            progress.meter.spend(work)
            widest, progress.widest = progress.widest, frame.lanes
            counters = np.arange(done, done + size, dtype=np.uint64)
            steps: Any = [counters.reshape(-1, *[1] * (self.height - 1))] if is_batch else counters
            for counter in steps:
                if self.is_timed:
                    number = counter.view(np.int64) if is_batch else int(counter)
                    frame.time = start + (number << frame.low)
                if done + size <= least:
                    state = body(frame, counter, *state)
                else:
                    state = self._masked(frame, counter < count, body, counter, state)
                if progress.stop is not None and not outer.is_batch:
                    raise Stopped(progress.stop)
            self._width = max(self._width, progress.widest // frame.lanes)
            progress.widest, done = max(widest, progress.widest), done + size
        return state

    def _next_step(self, lanes: int, left: int) -> tuple[int, bool]:
        """How many iterations to run now, and whether at once."""
        if self.body.schedule is Schedule.IN_ORDER:
            return min(left, BATCH_LANES // lanes + 1), False
        width = lanes * (self._width or (BATCH_LANES if self.inner else 1))
        size = max(1, min(left, BATCH_LANES // width))
        return size, size > 1 and size * width >= _FEWEST_LANES

    def _masked(
        self, frame: Frame, runs: Any, body: Callable[..., Any], counter: Any, state: Sequence[Any]
    ) -> tuple[Any, ...]:
        frame.mask = runs
        pairs = zip(body(frame, counter, *state), state, strict=True)
        return tuple([np.where(runs, new, old) for new, old in pairs])

    def _cost(self, frame: Frame) -> float:
        total = _CALL.batch if frame.is_batch else _CALL.scalar
        for axes, cost in self.costs.items():
            lanes = math.prod([frame.sizes[-axis] for axis in axes]) if frame.is_batch else 1
            total += cost.scalar if lanes == 1 else cost.batch + lanes * cost.lane
        return total


Statement = Load | Store | Share | Check | Allocate | Loop
