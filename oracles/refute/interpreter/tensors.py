"""Vectors and tensors whose lanes have been computed: a few as terms, and more in a buffer."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

from foldcheck.oracles.refute.interpreter.buffers import Buffer, Pages
from foldcheck.oracles.refute.interpreter.compiling import Nest
from foldcheck.oracles.refute.interpreter.stage import Stage, size_of, variable
from foldcheck.oracles.refute.interpreter.statements import Schedule, Unstageable
from foldcheck.semantics.run import Run
from foldcheck.terms import FALSE, TRUE, Lane, Position, Shaped, Term
from foldcheck.terms.comparisons import clamped
from foldcheck.terms.shaped import flatten, index, inside, pick, positions, static, unflatten
from foldcheck.terms.term import ordered
from foldcheck.terms.updates import change_of

FEW = 16
_PAGE_LANES = 1 << 14
_WORTH_PAGING = 1 << 16
SHARED = object()


class Held(Shaped):
    """Its lanes are not kept, since one that is loaded in a loop means nothing outside it."""

    __slots__ = ()

    def at(self, where: Position) -> Any:
        return self._lane(where)

    def _plain(self) -> Any:
        return Shaped(self.shape, self._lane, self.shape_poison)

    def merge(self, condition: Term, other: Self) -> Self:
        if condition.known is not None or self is other or _share_a_buffer(self, other):
            return other if condition is FALSE else self
        return self._plain().merge(condition, other)  # type: ignore[no-any-return]

    def poison_if(self, condition: Term) -> Self:
        return self if condition is FALSE else self._plain().poison_if(condition)


class Listed(Held):
    """One lane is a splat."""

    __slots__ = ()

    def __init__(self, shape: Position, lanes: Sequence[Lane], shape_poison: Term = FALSE) -> None:
        def lane(at: Position) -> Lane:
            return lanes[0] if len(lanes) == 1 else pick(flatten(at, shape), lanes)

        super().__init__(shape, lane, shape_poison)


class Stored(Held):
    """`holder` is the one SSA value that has it, or `SHARED`. With none, it may be overwritten."""

    __slots__ = ("buffer", "holder", "like")

    def __init__(
        self, stage: Stage, buffer: Buffer, like: Lane, shape: Position, shape_poison: Term = FALSE
    ) -> None:
        size = size_of(like)
        super().__init__(
            shape, lambda at: stage.load(buffer, flatten(at, shape) * size, like), shape_poison
        )
        self.buffer, self.like = buffer, like
        self.holder: object = None


def _share_a_buffer(first: Shaped, second: Shaped) -> bool:
    return (
        isinstance(first, Stored) and isinstance(second, Stored) and first.buffer is second.buffer
    )


def lane_count(shape: Position) -> Term:
    return math.prod(shape, start=index(1))


def is_few(shape: Position) -> bool:
    return (count := lane_count(shape).known) is not None and 0 < count <= FEW


class Tensors:
    """Builds the shaped values of one run."""

    def __init__(self, run: Run, stage: Stage) -> None:
        self.run, self.stage = run, stage

    def nest(
        self,
        shape: Sequence[Term],
        schedule: Schedule,
        step: Callable[[Position, list[Any]], Sequence[Lane]],
        state: Sequence[Lane] = (),
    ) -> list[Any]:
        """Stages `step(at, state)` in a loop for each dimension."""
        if not shape:
            return list(step((), list(state)))
        if shape[0].known == 1:
            first = shape[0].lift(0)
            return self.nest(shape[1:], schedule, lambda at, x: step((first, *at), x), state)

        def body(counter: Term, state: list[Any]) -> list[Any]:
            return self.nest(shape[1:], schedule, lambda at, x: step((counter, *at), x), state)

        return self.stage.enter(*self.loop(shape[0], schedule, body, state))

    def loop(
        self,
        count: Term,
        schedule: Schedule,
        body: Callable[[Term, list[Any]], Sequence[Lane]],
        state: Sequence[Lane] = (),
    ) -> tuple[Any, list[Any]]:
        """The count is 0 where control does not get here, so the body needs no guard."""
        run = self.run
        path, alive, poison, guard = run.path, run.alive, run.result_poison, run.running

        def unguarded(counter: Term, state: list[Any]) -> Sequence[Lane]:
            run.path = run.alive = TRUE
            try:
                ends = body(counter, state)
                if run.alive is not TRUE or run.result_poison is not poison:
                    raise Unstageable
                return ends
            finally:
                run.path, run.alive, run.result_poison = path, alive, poison

        if count.width > 64:
            raise Unstageable
        return self.stage.loop(count, schedule, unguarded, state, guard)

    def each(self, shape: Position, visit: Callable[[Position], object]) -> None:
        """The visits must not depend on one another."""

        def step(at: Position, _: list[Any]) -> list[Any]:
            visit(at)
            return []

        if not is_few(shape):
            try:
                self.nest(shape, Schedule.APART, step)
                return
            except Unstageable:
                if self.stage.scope is not None:
                    raise
        for at in self._positions(shape):
            visit(at)

    def _positions(self, shape: Position) -> list[Position]:
        extents = [self.run.concrete(extent) for extent in shape]
        self.run.spend(math.prod(extents))
        return list(positions(extents))

    def tabulate(
        self, shape: Position, lanes: Callable[[Position], Sequence[Lane]]
    ) -> list[Shaped]:
        stage = self.stage
        if stage.scope is None:
            shape = tuple([stage.sure(extent, self.run.running) for extent in shape])
        if is_few(shape):
            guard = self.run.running
            rows = [[stage.settled(x, guard) for x in lanes(at)] for at in self._positions(shape)]
            return [Listed(shape, column) for column in zip(*rows, strict=True)]
        table = _Table(self, shape, lanes)
        extents = static(shape)
        if stage.scope is None and extents and math.prod(extents) > _WORTH_PAGING:
            try:
                return table.paged(extents)
            except Unstageable:
                table = _Table(self, shape, lanes)
        self.each(shape, table.fill)
        if not table.columns:
            # It has no lanes, and still must give one of the right kind.
            with self.run.branch(FALSE):
                return [Listed(shape, [lane]) for lane in lanes(tuple(index(0) for _ in shape))]
        return table.columns

    def held(self, tensors: Sequence[Shaped]) -> list[Shaped]:
        """The same values, with nothing left to compute from memory or from other tensors."""
        writes: list[Callable[[], None]] = []
        results = [self._held(tensor, writes) for tensor in tensors]
        for write in writes:
            write()
        return results

    def _held(self, tensor: Shaped, writes: list[Callable[[], None]]) -> Shaped:
        if isinstance(tensor, Held):
            return tensor
        # A target that differs with less poison differs with more.
        shape_poison = FALSE if self.stage.attitude.is_target else tensor.shape_poison
        shape_poison = self.stage.sure(shape_poison, self.run.running)
        base, box, spoilt = change_of(tensor) or (None, None, FALSE)
        if box is None or not isinstance(base, Stored) or is_few(base.shape):
            (made,) = self.tabulate(tensor.shape, lambda at: [tensor.at(at)])
            made.shape_poison = shape_poison
            return made
        sizes = tuple(box.sizes)
        (patch,) = self.tabulate(sizes, lambda at: [tensor.at(box.place(at))])
        own = self.own(base, shape_poison)

        def write(at: Position) -> None:
            place = box.place(at)
            self._put(own, place, patch.at(at), inside(place, own.shape))

        def spoil() -> None:
            lane = patch.at(tuple([index(0) for _ in sizes])).poison_if(TRUE)
            with self.run.branch(spoilt):
                self.each(own.shape, lambda at: self._put(own, at, lane))

        writes += [partial(self.each, sizes, write), *[spoil] * (spoilt is not FALSE)]
        return own

    def _put(self, tensor: Stored, at: Position, lane: Lane, when: Term = TRUE) -> None:
        address = flatten(at, tensor.shape) * size_of(tensor.like)
        self.stage.store(tensor.buffer, address, lane, self.run.running & when)

    def own(self, tensor: Shaped, shape_poison: Term, *, may_reuse: bool = True) -> Stored:
        """The same lanes, in a buffer that nothing else reads."""
        if may_reuse and isinstance(tensor, Stored) and tensor.holder is None:
            tensor.holder = SHARED
            return Stored(self.stage, tensor.buffer, tensor.like, tensor.shape, shape_poison)
        like = tensor.at(tuple([index(0) for _ in tensor.shape]))
        made = self.empty(tensor.shape, like)
        made.shape_poison = shape_poison
        self.copy(tensor, made)
        return made

    def empty(self, shape: Position, like: Lane) -> Stored:
        buffer = self.stage.allocate(lane_count(shape) * size_of(like), self.run.running)
        return Stored(self.stage, buffer, like, shape)

    def copy(self, source: Shaped, target: Stored) -> None:
        self.each(target.shape, lambda at: self._put(target, at, source.at(at)))


class _Table:
    """The results of one tabulation. Their buffers are made once a lane has shown its kind."""

    def __init__(
        self, tensors: Tensors, shape: Position, lanes: Callable[[Position], Sequence[Lane]]
    ) -> None:
        self.tensors, self.shape, self.lanes = tensors, shape, lanes
        self.scope, self.guard = tensors.stage.scope, tensors.run.running
        self.columns: list[Any] = []

    def fill(self, at: Position) -> None:
        stage, row = self.tensors.stage, self.lanes(at)
        if not self.columns:
            self.columns = [self._column(lane) for lane in row]
        for column, lane in zip(self.columns, row, strict=True):
            if isinstance(column, Stored):
                address = flatten(at, self.shape) * size_of(lane)
                stage.store(column.buffer, address, lane, self.tensors.run.running)

    def _column(self, lane: Lane) -> Shaped:
        stage = self.tensors.stage
        is_staged = stage.scope is not self.scope
        terms = ordered([term for part in lane.parts() for term in part]) if is_staged else []
        if is_staged and all(term.known is not None for term in terms):
            return Listed(self.shape, [lane])
        with stage.inside(self.scope):
            buffer = stage.allocate(lane_count(self.shape) * size_of(lane), self.guard)
        return Stored(stage, buffer, lane, self.shape)

    def paged(self, extents: Sequence[int]) -> list[Shaped]:
        """A page is one position of the first dimensions."""
        tensors, stage = self.tensors, self.tensors.stage
        split = next(n for n in range(len(extents) + 1) if math.prod(extents[n:]) <= _PAGE_LANES)
        if split == len(extents):
            raise Unstageable
        count = math.prod(extents[:split])
        first, wanted = variable(64), variable(64)

        def page(counter: Term, _: list[Any]) -> list[Any]:
            start = unflatten(clamped(first + counter, index(count)), self.shape[:split])
            tensors.each(self.shape[split:], lambda at: self.fill((*start, *at)))
            return []

        loop, _ = tensors.loop(index(count), Schedule.APART, page)
        loop.count = wanted
        if not any(isinstance(column, Stored) for column in self.columns) and not loop.inner:
            return self.columns
        nest = Nest(loop, stage.meter, [first, wanted])
        pages = Pages(count, partial(nest.run, stage.notes))
        if nest.stops:
            pages.complete()
            return self.columns
        for buffer in nest.read:
            buffer.readers.append(pages)
        for column in [column for column in self.columns if isinstance(column, Stored)]:
            for buffer in filter(None, [column.buffer, column.buffer.radii]):
                buffer.pages = pages
                buffer.page_size = math.prod(extents[split:]) * size_of(column.like)
        return self.columns
