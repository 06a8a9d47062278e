"""Where a run's effects go. Outside loops they happen at once, and inside they are statements."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refute.interpreter.buffers import WIDEST_WORD, Buffer, Data, Word
from foldcheck.oracles.refute.interpreter.compiling import Nest
from foldcheck.oracles.refute.interpreter.doubts import Ball, Doubts
from foldcheck.oracles.refute.interpreter.expressions import form_of, is_float, literal
from foldcheck.oracles.refute.interpreter.statements import (
    VARIABLE,
    Allocate,
    Carried,
    Check,
    Load,
    Loop,
    Schedule,
    Scope,
    Stopped,
    Store,
)
from foldcheck.oracles.refute.interpreter.work import Meter
from foldcheck.semantics.memory.views import in_units, known_alignment
from foldcheck.semantics.run import EXCUSE
from foldcheck.terms import FALSE, TRUE, Lane, Primitive, Symbol, Term, constant, unknown
from foldcheck.terms.complexes import Complex
from foldcheck.terms.float_layout import Layout
from foldcheck.terms.float_terms import is_nan
from foldcheck.terms.floats import Float
from foldcheck.terms.term import UNKNOWN, ordered

_WORD_BITS = 8 * WIDEST_WORD
_INEXACT = Primitive("inexact", lambda term: term.value, None)
"""A float whose value is known. It is no constant, so that what is made of it keeps a radius."""


class Note(Enum):
    UNDEFINED = auto()


class Attitude(Enum):
    """What a run makes of a value that a choice, a reading or rounding might change.

    A wary run takes it as poison, which allows anything. So its other lanes are what every run
    gives. Any other goes on with the value that it has, and notes the unknowns behind it.
    """

    SOURCE = True, (EXCUSE, "choice")
    TARGET = False, (EXCUSE,)
    ROUNDED_TARGET = True, ()
    ALONE = False, (EXCUSE, "choice")

    def __init__(self, is_wary: bool, roles: tuple[str, ...]) -> None:
        self.is_wary, self.roles = is_wary, roles

    @property
    def is_target(self) -> bool:
        return "choice" not in self.roles


class Cell(NamedTuple):
    """An integer or a float, as it is kept."""

    bits: Term
    poison: Term
    radius: Term | None = None


def scalars(lane: Lane) -> list[Any]:
    return [lane.re, lane.im] if isinstance(lane, Complex) else [lane]


def _layout(scalar: Any) -> Layout | None:
    return scalar.layout if isinstance(scalar, Float) else None


def _width(scalar: Any) -> int:
    return int(scalar.layout.width if isinstance(scalar, Float) else scalar.width)


def _size(scalar: Any) -> int:
    return 1 << (-(-_width(scalar) // 8) - 1).bit_length()


def size_of(like: Lane) -> int:
    """The bytes of a lane of this kind."""
    return sum(map(_size, scalars(like)))


def _split(bits: Term) -> list[Term]:
    lows = range(0, bits.width, _WORD_BITS)
    return [bits.extract(low, min(_WORD_BITS, bits.width - low)) for low in lows]


def _joined(words: Sequence[Term]) -> Term:
    return reduce(lambda low, high: high.above(low), words)


def variable(width: int, layout: Layout | None = None, maximum: int | None = None) -> Term:
    most = (1 << width) - 1 if maximum is None else maximum
    return Term(VARIABLE, (), width, form_of(width, layout), most)


class Stage:
    """Each `guard` says when control gets there. With `has_radii`, floats keep theirs."""

    def __init__(self, meter: Meter, attitude: Attitude, *, has_radii: bool = False) -> None:
        self.meter, self.attitude, self.has_radii = meter, attitude, has_radii
        self.doubts = Doubts(
            lambda symbol: symbol.role in attitude.roles, is_target=attitude.is_target
        )
        self.scope: Scope | None = None
        self.notes: set[Hashable] = set()
        """What the run has reached, and for each doubt that it met, the unknowns behind it."""

    def value(self, term: Term) -> int:
        """Outside loops."""
        return Witness().value(term) if term.known is None else term.known

    def note(self, condition: Term, note: Hashable, *, stops: bool = False) -> None:
        scope = self.scope
        if condition is FALSE or note in self.notes:
            return
        if scope is not None and (stops or condition is not TRUE or not scope.is_sure):
            scope.statements.append(Check(condition, note, stops))
        elif self.value(condition):
            if stops:
                raise Stopped(note)
            self.notes.add(note)

    def stop_if(self, condition: Term, note: Hashable) -> None:
        self.note(self.sure(condition, TRUE), note, stops=True)

    def sure(self, term: Term, guard: Term) -> Term:
        """A term that decides what runs, or where. A wary run cannot go on if it is in doubt."""
        if (doubt := self.doubts.of(term).on_bits & guard) is not FALSE:
            if self.attitude.is_wary:
                self.note(doubt, Note.UNDEFINED, stops=True)
            else:
                self._note_doubt(doubt, term)
        return term if self.scope or term.known is not None else term.lift(self.value(term))

    def _note_doubt(self, doubt: Term, *terms: Term) -> None:
        if doubt is not FALSE and (self.scope or self.value(doubt)):
            symbols = [term.value for term in ordered(terms) if term.op is UNKNOWN]
            self.note(doubt, frozenset(filter(self.doubts.is_open, symbols)))

    def cells(self, lane: Lane, guard: Term) -> list[Cell]:
        return [self._cell(scalar, guard) for scalar in scalars(lane)]

    def _cell(self, scalar: Any, guard: Term) -> Cell:
        layout, poison = _layout(scalar), scalar.poison
        wants_payload = layout is None or self.attitude is Attitude.ALONE
        bits = scalar.bits if wants_payload else scalar.value
        shadow, radius = self.doubts.of(bits), None
        doubt = shadow.on_bits
        if layout is not None and self.has_radii:
            radius = constant(0, bits.width)
            if shadow.ball and shadow.ball.layout is layout:
                doubt, radius = shadow.doubt, shadow.ball.radius
        doubt = doubt & ~poison | self.doubts.of(poison).doubt
        if self.attitude.is_wary:
            return Cell(bits, poison | doubt, radius)
        self._note_doubt(doubt & guard, bits, poison)
        return Cell(bits, poison, radius)

    def lane(self, like: Lane, cells: Sequence[Cell]) -> Any:
        """Of the same kind as `like`."""
        made = []
        for scalar, (bits, poison, radius) in zip(scalars(like), cells, strict=True):
            if (layout := _layout(scalar)) is None:
                made.append(type(scalar)(bits, poison))
                continue
            if radius is not None and radius.known != 0:
                if bits.known is not None:
                    bits = Term(_INEXACT, (), bits.width, bits.known, bits.mask)
                self.doubts.attach(bits, Ball(layout, radius))
            # Nothing keeps track of which NaNs arithmetic has made, so any may be another.
            is_free = self.attitude is Attitude.SOURCE and layout.has_many_nans
            payload = unknown(Symbol("payload", layout.width, "choice"))
            made.append(
                Float(layout, bits, poison, is_nan(layout, bits) if is_free else FALSE, payload)
            )
        return Complex(*made) if isinstance(like, Complex) else made[0]

    def settled(self, lane: Lane, guard: Term) -> Any:
        """Outside loops, the lane as constants."""
        terms = [
            term
            for x in scalars(lane)
            for term in ((x.value, x.poison, x.free) if isinstance(x, Float) else x.parts()[0])
        ]
        if self.scope or all(term.known is not None for term in terms):
            return lane
        witness = Witness()
        cells = [
            Cell(*[x if x is None else x.lift(witness.value(x)) for x in cell])  # type: ignore[arg-type]
            for cell in self.cells(lane, guard)
        ]
        return self.lane(lane, cells)

    def holding(self, data: Data) -> Buffer:
        """A buffer of exact values."""
        buffer = Buffer()
        buffer.hold(data)
        if self.has_radii:
            buffer.radii = Buffer()
            buffer.radii.hold(Data.filled(len(data.bytes), 0))
        return buffer

    def allocate(self, size: Term, guard: Term, fill: int | None = 0) -> Buffer:
        size = self.sure(guard.select(size, size.lift(0)), TRUE)
        if self.scope is None:
            self.meter.reserve(self, size.maximum)
            buffer = self.holding(Data.filled(size.maximum, fill))
            self.meter.reserve(self, 0)
            self.meter.reserve(buffer, size.maximum)
            return buffer
        buffer = Buffer(self.scope)
        self.scope.statements.append(Allocate(buffer, size, fill))
        if self.has_radii:
            buffer.radii = Buffer(self.scope)
            self.scope.statements.append(Allocate(buffer.radii, size, 0))
        return buffer

    def load(self, buffer: Buffer, address: Term, like: Lane, guard: Term = TRUE) -> Any:
        cells = []
        for scalar in scalars(like):
            bits, poison = self._load(buffer, address, scalar, guard)
            radii = buffer.radii if isinstance(scalar, Float) else None
            radius = None if radii is None else self._load(radii, address, scalar, guard)[0]
            cells.append(Cell(bits, poison, radius))
            address += _size(scalar)
        return self.lane(like, cells)

    def _load(self, buffer: Buffer, address: Term, scalar: Any, guard: Term) -> tuple[Term, Term]:
        words, poison = [], FALSE
        for word, index in _words(address, scalar):
            if self.scope is None:
                load = Load(buffer, word, index, TRUE)
            else:
                recent = self.scope.loads.setdefault(buffer, {})
                if (key := (word, index, guard)) not in recent:
                    recent[key] = Load(buffer, word, index, guard)
                    self.scope.statements.append(recent[key])
                load = recent[key]
            bits, bad = load.bits, load.poison
            if self.scope is None and index.known is not None:
                bits, bad = map(Term.lift, (bits, bad), load.now(index.known))
            words.append(bits)
            poison |= bad
        return _joined(words).extract(0, _width(scalar)), poison

    def store(self, buffer: Buffer, address: Term, lane: Lane, guard: Term) -> None:
        if guard is FALSE:
            return
        guard = self.sure(guard, TRUE)
        address = self.sure(address, guard)
        for scalar, cell in zip(scalars(lane), self.cells(lane, guard), strict=True):
            self._store(buffer, address, scalar, Cell(*cell[:2]), guard)
            if buffer.radii is not None and cell.radius is not None:
                self._store(buffer.radii, address, scalar, Cell(cell.radius, FALSE), guard)
            address += _size(scalar)

    def _store(self, buffer: Buffer, address: Term, scalar: Any, cell: Cell, guard: Term) -> None:
        scope, parts = self.scope, _split(cell.bits.zext(8 * _size(scalar)))
        for (word, index), bits in zip(_words(address, scalar), parts, strict=True):
            if scope is not None:
                may_meet = any(x.schedule is Schedule.CHECKED for x in scope.inside(buffer.scope))
                scope.statements.append(
                    Store(buffer, word, index, guard, bits, cell.poison, may_meet)
                )
                # The store's check of the order serves for a load of its place just before it.
                if load := scope.loads.pop(buffer, {}).get((word, index, guard)):
                    load.is_covered = True
            elif guard is TRUE:
                buffer.prepare_to_change()
                value, poison = literal(self.value(bits), word.type), self.value(cell.poison)
                buffer.write(word, buffer.place(word, index.known), value, np.bool_(poison))

    @contextmanager
    def inside(self, scope: Scope | None) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    def loop(
        self,
        count: Term,
        schedule: Schedule,
        body: Callable[[Term, list[Any]], Sequence[Lane]],
        state: Sequence[Lane] = (),
        guard: Term = TRUE,
    ) -> tuple[Loop, list[Any]]:
        """Stages `body(counter, state)`. Gives the loop to `enter`, and the state after that."""
        count = self.sure(guard.select(count, count.lift(0)), TRUE)
        counter = Term(VARIABLE, (), count.width, np.uint64, max(count.maximum - 1, 0))
        firsts = self._words(state, guard)
        scope = Scope(
            self.scope, Schedule.IN_ORDER if state else schedule, is_sure=bool(count.known)
        )
        variables, starts = self._variables(state)
        with self.inside(scope):
            nexts = self._words(body(counter, starts), TRUE)
        results, ends = self._variables(state)
        carried = list(map(Carried, variables, firsts, nexts, results))
        return Loop(count, counter, scope, carried), ends

    def _words(self, lanes: Sequence[Lane], guard: Term) -> list[Term]:
        cells = [cell for lane in lanes for cell in self.cells(lane, guard)]
        return [
            word for cell in cells for term in cell if term is not None for word in _split(term)
        ]

    def _variables(self, likes: Sequence[Lane]) -> tuple[list[Term], list[Any]]:
        """In the order of `_words`, and the lanes that they make."""
        made: list[Term] = []

        def fresh(width: int, layout: Layout | None = None) -> Term:
            words = [variable(x.width, layout) for x in _split(constant(0, width))]
            made.extend(words)
            return _joined(words)

        def cell(scalar: Any) -> Cell:
            width, layout = _width(scalar), _layout(scalar)
            found = Cell(fresh(width, layout), fresh(1))
            return (
                found._replace(radius=fresh(width, layout)) if layout and self.has_radii else found
            )

        return made, [self.lane(like, [*map(cell, scalars(like))]) for like in likes]

    def enter(self, loop: Loop, ends: Sequence[Lane] = ()) -> list[Any]:
        """Runs the loop here. Outside loops, `ends` come back as constants."""
        if not loop.carried and all(isinstance(each, Load) for each in loop.body.statements):
            return []
        if self.scope is not None:
            self.scope.loads.clear()
            self.scope.statements.append(loop)
            return list(ends)
        nest = Nest(loop, self.meter)
        for buffer in nest.written:
            buffer.prepare_to_change()
        values = nest.run(self.notes)
        words = iter(
            constant(int.from_bytes(value.tobytes(), "little"), each.result.width)
            for value, each in zip(values, loop.carried, strict=True)
        )

        def cell(scalar: Any) -> Cell:
            def bits() -> Term:
                return _joined([next(words) for _ in range(0, _width(scalar), _WORD_BITS)])

            return Cell(bits(), next(words), bits() if _layout(scalar) and self.has_radii else None)

        return [self.lane(like, [*map(cell, scalars(like))]) for like in ends]


def _words(address: Term, scalar: Any) -> Iterator[tuple[Word, Term]]:
    size = min(_size(scalar), WIDEST_WORD)
    form = form_of(_width(scalar), _layout(scalar))
    type = form if is_float(form) else np.dtype(f"u{size}").type
    for offset in range(0, _size(scalar), size):
        yield word_at(address + offset, type, size)


def word_at(address: Term, type: Any, size: int) -> tuple[Word, Term]:
    if known_alignment(address) < size:
        return Word(type, 1), address
    return Word(type, size), in_units(address, size)
