"""The state of one run of one function: where it is, and all that it has done."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from typing import Any

from foldcheck.dialects.runtime import values
from foldcheck.errors import TooLarge, Unsupported
from foldcheck.ir import INDEX, Block, Operation, Program, Region, Type, Value, integer_type, signed
from foldcheck.limits import DYNAMIC_EXTENT_BITS
from foldcheck.semantics import execution
from foldcheck.semantics.choices import ONCE, Origins
from foldcheck.semantics.events import Events
from foldcheck.semantics.memory.state import Memory
from foldcheck.semantics.scenario import Scenario
from foldcheck.terms import FALSE, TRUE, Datum, Int, Symbol, Term, any_of, unknown
from foldcheck.terms.integers import holds

RELEASE_READINGS = frozenset(["C1-every-division", "C5", "C12"])
"""Readings that hold only for an engine that is granted them."""


class Record:
    """What a run has noted. Lanes built late add to the same record."""

    def __init__(self) -> None:
        self.cuts: list[tuple[Term, str]] = []
        """When, and why, the run went where its terms no longer describe it."""
        self.rows: set[str] = set()
        self.occurrences: dict[Hashable, int] = {}
        self.choices = 0
        self.origins = Origins()
        self.has_late_choices = False
        self.steps = 0
        self.notes: dict[str, Any] = {}
        """What a family of meanings keeps about this run, under a key of its own."""


class Context:
    """`side` tells one side's choices from the other's; with no side, equal choices are shared.

    A `lenient` run may follow any accepted reading, and any other follows the reference one.
    """

    def __init__(
        self, program: Program, scenario: Scenario, side: str = "", lenient: bool = False
    ) -> None:
        self.program = program
        self.scenario = scenario
        self.side = side
        self.lenient = lenient
        self.record = Record()
        self.data: dict[Value, Any] = {}
        self.path = TRUE
        self.alive = TRUE
        self.undefined: list[Term] = []
        self.result_poison = FALSE
        self.premise = TRUE
        """What the other side has shown of the inputs that matter."""
        self.lane_depth = 0
        self.late_lane: tuple[Term, ...] = ()
        """The position of the lane being built, which stands for many if it is unknown."""
        self.origin = ONCE

    @cached_property
    def memory(self) -> Memory:
        return Memory()

    @cached_property
    def events(self) -> Events:
        return Events()

    @property
    def is_pure(self) -> bool:
        """Whether the run has had no need of memory or events."""
        return "memory" not in self.__dict__ and "events" not in self.__dict__

    @property
    def running(self) -> Term:
        """When control gets here."""
        return self.path & self.alive

    @contextmanager
    def branch(self, condition: Term) -> Iterator[None]:
        """What is done inside counts only where `condition` holds."""
        outer = self.path
        self.path = outer & condition
        try:
            yield
        finally:
            self.path = outer

    @contextmanager
    def standing_for_many(self, name: Hashable) -> Iterator[None]:
        """What is run inside stands for any number of runs, each with choices of its own."""
        outer = self.origin
        self.record.origins.repeating.add(outer.rounds)
        self.origin = outer._replace(rounds=(*outer.rounds, name))
        try:
            yield
        finally:
            self.origin = outer

    def stop_if(self, condition: Term) -> None:
        """Nothing that the run does from here on counts, where `condition` holds."""
        self.alive &= ~(self.path & condition)

    def undefined_if(self, condition: Term | Int, *, or_poison: str | None = None) -> None:
        """Undefined behaviour; under the reading `or_poison`, poison in the op's results."""
        condition = holds(condition)
        if condition is FALSE:
            return
        if or_poison:
            milder = self.contested(or_poison)
            if milder is not FALSE:
                self.result_poison |= condition & milder
                condition &= ~milder
        self.undefined.append(condition & self.running)

    def require(self, condition: Term) -> None:
        """A precondition of a shape, view or index op that writes no memory."""
        self.undefined_if(~condition, or_poison="C15")

    def contested(self, row: str) -> Term:
        """Whether the other reading of a contested case holds. Never, in a reference run."""
        if row in RELEASE_READINGS and row not in self.scenario.readings:
            return FALSE
        self.record.rows.add(row)
        return unknown(Symbol((self.side, row), 1, "reading")) if self.lenient else FALSE

    def unsettled(self, row: str) -> Term:
        """As `contested`, but a proof must hold under both readings."""
        other = self.contested(row)
        return other if self.lenient else unknown(Symbol(row, 1, "choice"))

    def doubted(self, row: str, at: Sequence[Term] = ()) -> Term:
        """A stricter reading, at each place `at`. A proof must hold under it, a finding not."""
        self.record.rows.add(row)
        # Where no proof can come, it would only hide differences.
        if self.lenient or self.scenario.sampled:
            return FALSE
        return unknown(Symbol((row, len(at)), 1, "choice"), at)

    def choice(self, width: int, *key: Hashable) -> Term:
        """Bits that the op may pick freely, anew on each call.

        `key` holds what the choice is about, such as a label and the operands' terms. A proof
        first tries making the same choice on both sides where the keys are equal.
        """
        # A choice for each lane must never be shared with one that serves all lanes.
        record, key = self.record, (*key, *self.late_lane)
        record.choices += 1
        record.has_late_choices |= bool(self.late_lane)
        number = record.occurrences[key] = record.occurrences.get(key, 0) + 1
        name: tuple[Hashable, ...] = (self.side, key, number)
        if self.origin != ONCE:
            name = record.origins.name(name, self.origin)
        return unknown(Symbol(name, width, "choice"))

    def assume(self, condition: Term, reason: str) -> None:
        """Follows the run only where `condition` holds. A proof needs it to hold always."""
        leaves = self.running & ~condition
        if leaves is not FALSE:
            self.record.cuts.append((leaves, reason))
            self.alive &= ~leaves

    def sampled(self, reason: str) -> None:
        """Rules out a proof: the terms cover only some of the inputs."""
        self.scenario.sampled[reason] = None

    def concrete(self, term: Term, reason: str = "a dynamic extent was sampled") -> int:
        """A signed value for `term`, for a meaning that must count to it.

        If the term is no constant, this attempt covers only the inputs that give it that value.
        """
        if term.known is None:
            pins = self.scenario.pins
            if term not in pins:
                possible = self.premise & self.running & ~any_of(self.undefined)
                pins[term] = self.scenario.pick(term, possible, self.scenario.vary() + len(pins))
            self.assume(term.eq(pins[term]), reason)
            return signed(pins[term], term.width)
        return signed(term.known, term.width)

    def extent(self, size: Int) -> Term:
        """An operand as the extent of a new tensor or view."""
        extent = size.bits.sext(64)
        self.require(~(size.poison | extent.negative))
        small = extent.negative | extent.ult(1 << DYNAMIC_EXTENT_BITS)
        self.assume(small if extent.known is None else TRUE, values.EXTENTS_SAMPLED)
        return extent

    @property
    def vscale(self) -> int:
        self.sampled("vscale was sampled")
        scale = self.scenario.shared["vscale"] = (1, 2, 4)[self.scenario.vary() % 3]
        return scale

    def scalar_type(self, type: Type) -> Type:
        """The element type, with `index` at the width that this run gives it."""
        if type.element is INDEX and self.scenario.index_width != INDEX.width:
            return integer_type(self.scenario.index_width)
        return type.element

    def width(self, of: Value) -> int:
        """The width of an integer or float value, or of its lanes."""
        width: int = self.scalar_type(of.type).width  # type: ignore[attr-defined]
        return width

    def poison(self, type: Type) -> Any:
        return values.poison(self, type)

    def any_value(self, type: Type) -> Any:
        """A value that the op may pick freely, and that is not poison."""
        return values.any_value(self, type)

    def spend(self, steps: int = 1) -> None:
        self.record.steps += steps
        if self.record.steps > self.scenario.max_steps:
            raise TooLarge(self.scenario.max_steps, "steps")

    def run(self, region: Region, arguments: Sequence[Datum] = ()) -> list[Any]:
        """Runs a region, and gives what it yields."""
        return execution.run_region(self, region, arguments)

    def run_block(self, block: Block, arguments: Sequence[Datum] = ()) -> Operation:
        """Runs all but the last op of a block, and gives that one."""
        return execution.run_block(self, block, arguments)

    def get(self, values: Sequence[Value]) -> list[Any]:
        try:
            return [*map(self.data.__getitem__, values)]
        except KeyError:
            raise Unsupported("a value is used before it is defined") from None

    def later(self) -> "Context":
        """This moment, kept for lanes that are built late. What they do there has no effect."""
        frozen = copy(self)
        frozen.data = dict(self.data)
        frozen.undefined = list(self.undefined)
        frozen.memory = self.memory.copy()
        frozen.events = self.events.copy()
        return frozen
