"""One run of one function, apart from its memory and events: its path, choices and readings."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from enum import Enum, auto
from types import MappingProxyType
from typing import Any, NamedTuple, Self, TypeVar

from foldcheck.errors import TooLarge, Unsupported
from foldcheck.ir import (
    INDEX,
    Block,
    FloatType,
    IntegerType,
    Operation,
    Type,
    Value,
    integer_type,
    signed,
)
from foldcheck.ir.types import SIZE
from foldcheck.limits import VSCALE_BITS
from foldcheck.reasons import RELEASE_READINGS, Ground, Reading, Reason
from foldcheck.semantics.approximations import Approximation, Direction
from foldcheck.semantics.choices import ONCE, Copier, Deviation, Deviations, Origins, Pick
from foldcheck.semantics.custom_types import declared
from foldcheck.semantics.deadline import check_deadline
from foldcheck.semantics.scenario import Scenario
from foldcheck.semantics.threads import Access, Thread
from foldcheck.terms import FALSE, TRUE, Datum, Int, Symbol, Term, any_of, constant, unknown
from foldcheck.terms.integers import holds
from foldcheck.terms.volumes import volume_fits

EXCUSE = "excuse"
"""The role of an unknown that works for the rewrite: a witness must hold for all its values."""

EVENT_BITS = 20

_STEPS_PER_CHECK = 256
_T = TypeVar("_T")
_SAMPLED_EXTENT = Reason(Ground.SAMPLED, "a dynamic extent was sampled")


class Rounding(Enum):
    """How floats that have no one right value are described."""

    EXACT = auto()
    TOLERANT = auto()
    """Library functions have their tolerance, and ops that may be rewritten give any value."""
    REAL = auto()
    """Every op may err a little, so that it stands for the same op on real numbers."""


class Stance(NamedTuple):
    """What a run is for. The semantics may look at it, and a meaning may not.

    A run that `is_lenient` serves a witness: it may follow any accepted reading, and it meets only
    callers and callees that surely exist. Any other serves a proof.
    """

    is_source: bool = True
    is_lenient: bool = False
    shares_choices: bool = True
    is_concrete: bool = False
    """The run is compared with no other, and no other thread runs beside it."""
    rounding: Rounding = Rounding.EXACT
    reverses_parallel_loops: bool = False
    """Of the target."""
    has_stateless_callees: bool = False
    """Callees keep and write nothing, and their results depend on their scalar operands alone."""
    keeps_nans: bool = False
    """Where the source may pick any NaN, and only passes a value on, it picks that value's."""
    chooses_once: bool = False
    """Each lane that is built late makes one choice, however its position is spelt."""
    repeats_reductions: bool = False
    """The target's long reductions choose anew for each spelling of a lane: more behaviours."""
    copies: Deviations = MappingProxyType({})
    defined_arguments: frozenset[Hashable] | None = None
    """If given, an input of any other name may be undef, such as what memory or a callee gives."""

    @property
    def is_backwards(self) -> bool:
        return self.reverses_parallel_loops and not self.is_source

    @property
    def is_witness(self) -> bool:
        """A concrete run is treated as a witness is."""
        return self.is_lenient or self.is_concrete

    @property
    def is_excusing(self) -> bool:
        """Whether more freedom here can only excuse a difference."""
        return self.is_source and self.is_lenient


class Hazard(NamedTuple):
    """`when` the run is undefined under the strictest `reading` of a case, and only under that."""

    reading: Reading
    when: Term
    epoch: Term
    """How far the trace had got."""


class Cut(NamedTuple):
    """`when`, and why, the run went where it was not followed, and when it was `undefined` by then.

    Other iterations of a parallel loop, and the users of a late lane, go on with what it left.
    """

    when: Term
    reason: Reason
    undefined: Term


class Record:
    """What a run has met. Lanes that are built late add to the same record."""

    def __init__(self, stance: Stance) -> None:
        self.steps = 0
        self.cuts: list[Cut] = []
        self.approximations: dict[Approximation, None] = {}
        self.readings: set[Reading] = set()
        self.licences: set[str] = set()
        """What lets its floats round otherwise: fastmath flags, free orders, a library."""
        self.uninterpreted: dict[Operation, Unsupported] = {}
        self.invalid_values: list[tuple[Term, str]] = []
        """When an op gives a value that its declared type does not allow, and which op."""
        self.further_inputs: dict[str, tuple[Datum, Type]] = {}
        """By the op that gives each, the inputs that are no arguments."""
        self.unread_symbols: set[str] = set()
        """The symbols that it knows by name alone."""
        self.function_pointers: set[str] = set()
        self.may_break: dict[Hashable, tuple[Term, Term]] = {}
        """When each attribute of the function may be broken: by itself, and by what it shares."""
        self.concurrent: list[tuple[Thread, Access]] = []
        """Accesses that may race with what the run did not see. `block` is the public name."""
        self.cells: dict[tuple[Term, Type, Term], None] = {}
        """The block, element type and base of each view that it has accessed."""
        self.has_parallel_effects = False
        self.occurrences: dict[Hashable, int] = {}
        self.choices = self.late_ops = self.fingerprints = self.reductions = 0
        self.blocks: list[tuple[Block, Term]] = []
        """Each run of a block, and when it happens."""
        self.loops: list[tuple[Operation, Term, Term]] = []
        """Each run of a counted loop: when it is entered, and its number of iterations."""
        self.has_late_choices = self.has_choosing_reductions = False
        self.keeps_nans: dict[int, bool] = {}
        """For each op whose lanes are built late, whether they pass a NaN on."""
        self.origins = Origins()
        self.deviations: dict[Hashable, list[Deviation]] = {}
        self.open_results = 0
        """How many ops have run that may give others than their plain results."""
        self.copier = Copier(stance.copies)
        self.has_undef = stance.defined_arguments is not None
        self.picks: dict[Symbol, Pick] = {}
        self.varying: dict[Term, bool] = {}
        """Whether a term holds a live pick."""

    def for_rehearsal(self, stance: Stance) -> "Record":
        """One that keeps its cuts and choices to itself, and still tells what it relied on."""
        twin = Record(stance._replace(copies={}))
        twin.steps, twin.approximations = self.steps, self.approximations
        twin.readings, twin.licences = self.readings, self.licences
        twin.uninterpreted, twin.unread_symbols = self.uninterpreted, self.unread_symbols
        twin.further_inputs = self.further_inputs
        twin.function_pointers, twin.cells = self.function_pointers, self.cells
        twin.has_undef, twin.picks, twin.varying = self.has_undef, self.picks, self.varying
        return twin


class Run:
    def __init__(self, scenario: Scenario, stance: Stance) -> None:
        self.scenario = scenario
        self.stance = stance
        self.record = Record(stance)
        self.data: dict[Value, Any] = {}
        self.path = TRUE
        self.alive = TRUE
        self.undefined: list[Term] = []
        self.hazards: list[Hazard] = []
        self.diverges = FALSE
        """When the run loops for ever with no further event."""
        self.result_poison = FALSE
        self.premise = TRUE
        """What the other side has shown of the inputs that matter."""
        self.probe_depth = self.loop_depth = self.rehearsal_depth = 0
        self.late_lane: tuple[Term, ...] = ()
        """The position of the lane being built, which stands for many if it is unknown."""
        self.runs_late_body = False
        """Whether such a lane comes from a region, where one op's choice may be another's too."""
        self.is_late = False
        """Whether this is a copy whose values count, though nobody compares its events."""
        self.uneven_loops: tuple[Hashable, ...] = ()
        """The loops around, each run once for all its iterations, that threads may leave apart."""
        self.origin = ONCE
        self.threads: tuple[Thread, ...] = ()
        self.surroundings: tuple[object, ...] = ()
        self.settled: frozenset[Reading] = frozenset()
        self.chooser = None if stance.shares_choices else stance.is_source
        self.choice_role = EXCUSE if self.chooser else "choice"

    @property
    def running(self) -> Term:
        """When control gets here."""
        return self.path & self.alive

    @property
    def index_width(self) -> int:
        return self.scenario.index_width

    @property
    def is_in_parallel_loop(self) -> bool:
        return any(thread.fork.is_loop for thread in self.threads)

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
    def providing(self, value: object) -> Iterator[None]:
        """Lets the ops in an op's regions see `value`, such as the mask around them."""
        outer = self.surroundings
        self.surroundings = (value, *outer)
        try:
            yield
        finally:
            self.surroundings = outer

    @contextmanager
    def settling(self, readings: frozenset[Reading]) -> Iterator[None]:
        """Inside, these cases have only their reference readings, as some dialects say."""
        outer, self.settled = self.settled, readings
        try:
            yield
        finally:
            self.settled = outer

    def provided(self, kind: type[_T]) -> _T | None:
        """The value of this class from the innermost op around that provides one."""
        for value in self.surroundings:
            if isinstance(value, kind):
                return value
        return None

    @contextmanager
    def standing_for_many(self, name: Hashable, *, is_uneven: bool = False) -> Iterator[None]:
        """What is run inside stands for any number of runs, each with choices of its own."""
        outer, uneven = self.origin, self.uneven_loops
        self.uneven_loops += (name,) * is_uneven
        self.record.origins.repeating.add(outer.rounds)
        self.origin = outer._replace(rounds=(*outer.rounds, name))
        try:
            yield
        finally:
            self.origin, self.uneven_loops = outer, uneven

    def stop_if(self, condition: Term) -> None:
        """Nothing that the run does from here on counts, where `condition` holds."""
        self.alive &= ~(self.path & condition)

    def undefined_if(self, condition: Term | Int, *, or_poison: Reading | None = None) -> None:
        """Undefined behaviour; under the reading `or_poison`, poison in the op's results."""
        condition = holds(condition)
        if condition is FALSE:
            return
        if or_poison and (milder := self.contested(or_poison)) is not FALSE:
            self.result_poison |= condition & milder
            condition &= ~milder
        self.note_undefined(condition & self.running)

    def because(self, reason: str, condition: Term) -> Term:
        """`condition`, as it is. Where it starts poison or undefined behaviour, findings say so."""
        return condition

    def note_undefined(self, when: Term) -> None:
        """`when` also says whether control gets here."""
        self.undefined.append(when)

    def rule_out(self, condition: Term) -> None:
        """Of inputs that the terms allow, and no caller can give."""
        if self.stance.is_source:
            self.undefined_if(condition)

    def require(self, condition: Term) -> None:
        """A precondition of a shape, view or index op that writes no memory."""
        self.undefined_if(~condition, or_poison=Reading.PRECONDITION)

    def perhaps_undefined_if(self, condition: Term, reading: Reading) -> None:
        """Undefined under a stricter reading. A proof must hold under it, and a finding not."""
        if condition is not FALSE and not self.stance.is_lenient:
            self.hazards.append(Hazard(reading, condition & self.running, self.epoch))

    def undefined_for_a_witness_if(self, condition: Term, reading: Reading) -> None:
        """Undefined under a laxer reading, which can only excuse the rewrite."""
        if condition is not FALSE:
            self.undefined_if(condition & self.permitted(reading))

    def contested(self, reading: Reading) -> Term:
        """Whether the other reading of a contested case holds. Never, in a proof."""
        if reading in RELEASE_READINGS and reading not in self.scenario.options.readings:
            return FALSE
        if reading in self.settled:
            return FALSE
        self.record.readings.add(reading)
        if not self.stance.is_lenient:
            return FALSE
        return unknown(Symbol((reading, self.stance.is_source), 1, EXCUSE))

    def permitted(self, reading: Reading) -> Term:
        """As `contested`, where the other reading only adds behaviours. No target needs those."""
        other = self.contested(reading)
        return other if self.stance.is_source else FALSE

    def unsettled(self, reading: Reading) -> Term:
        """As `contested`, but a proof must hold under both readings."""
        other = self.contested(reading)
        return other if self.stance.is_lenient else unknown(Symbol((reading,), 1, "choice"))

    def doubted(self, reading: Reading, at: Sequence[Term] = ()) -> Term:
        """A stricter reading, at each place `at`. A proof must hold under it, and a finding not."""
        self.record.readings.add(reading)
        if self.stance.is_lenient:
            return FALSE
        return unknown(Symbol((reading, len(at)), 1, "choice"), at)

    def choice(self, width: int, *key: Hashable) -> Term:
        """Bits that the op may pick freely, anew on each call.

        `key` holds what the choice is about, such as a label and the operands' terms. A proof
        first tries making the same choice on both sides where the keys are equal.
        """
        self.record.choices += 1
        self.record.has_late_choices |= bool(self.late_lane)
        return unknown(Symbol(self.choice_name(*key), width, self.choice_role))

    def choice_name(self, *key: Hashable) -> Hashable:
        # A choice for each lane must never be shared with one that serves all lanes.
        record, key = self.record, (*key, *self.late_lane)
        number = record.occurrences[key] = record.occurrences.get(key, 0) + 1
        name: tuple[Hashable, ...] = (self.chooser, key, number, self.rehearsal_depth)
        return name if self.origin == ONCE else record.origins.name(name, self.origin)

    def deviation(
        self, *key: Hashable, licences: frozenset[str] = frozenset(), hint: Hashable = None
    ) -> Deviation | None:
        """A name for an unknown result, where an op may give others than its plain one.

        In a proof, the target's op always deviates, which gives it more behaviours. The source's
        keeps to its plain result, or copies an op of the target with the same `key`: both give it
        fewer. A witness takes the plain result, and must allow for the rest in another way.
        """
        record, key = self.record, (*key, *self.late_lane, self.rehearsal_depth)
        record.open_results += 1
        record.choices += self.runs_late_body and not self.stance.is_lenient
        if self.stance.is_lenient:
            return None
        if self.stance.is_source:
            return record.copier.copy(Deviation(key, licences, self.origin, hint, -1))
        made = record.deviations.setdefault(key, [])
        made.append(Deviation(key, licences, self.origin, hint, len(made)))
        return made[-1]

    def regroups(self) -> bool:
        """Whether an op whose order is free takes its second one. A proof may try both."""
        if not self.stance.is_source or self.stance.is_lenient:
            return False
        self.scenario.can_regroup = True
        return self.scenario.regroups

    def approximate(self, direction: Direction, reason: Reason, when: Term = TRUE) -> None:
        if when is not FALSE:
            self.record.approximations[Approximation(direction, reason, when)] = None

    def left_open(self, reason: Reason, when: Term = TRUE) -> None:
        """Of what may be undefined `when`, in ways that the terms do not follow.

        That costs the source of a proof nothing. Its target is refused, whatever the source does.
        """
        if not self.stance.is_witness:
            self.approximate(Direction.FEWER_BEHAVIOURS, reason, when & self.running)

    def sampled(self, text: str) -> None:
        """Says that the terms cover only some of the inputs."""
        self.approximate(Direction.FEWER_INPUTS, Reason(Ground.SAMPLED, text))

    def assume(self, condition: Term, reason: Reason) -> None:
        """Follows the run only where `condition` holds. A proof needs it to hold always."""
        leaves = self.running & ~condition
        if leaves is not FALSE:
            self.record.cuts.append(Cut(leaves, reason, any_of(self.undefined)))
            self.alive &= ~leaves

    def concrete(self, term: Term) -> int:
        """A signed value for `term`, for a meaning that must count to it.

        If the term is no constant, this attempt covers only the inputs that give it that value.
        """
        if term.known is not None:
            return signed(term.known, term.width)
        pins = self.scenario.pins
        if term not in pins:
            possible = self.premise & self.running & ~any_of(self.undefined)
            pins[term] = self.scenario.pick(term, possible, self.scenario.vary() + len(pins))
        self.assume(term.eq(pins[term]), _SAMPLED_EXTENT)
        return signed(pins[term], term.width)

    @property
    def vscale(self) -> Term:
        if self.scenario.widens():
            width = min(VSCALE_BITS, self.scenario.index_width - 1)
            return unknown(Symbol("vscale", width, "extent")).zext(64) + 1
        self.sampled("vscale was sampled")
        scale = self.scenario.vscale = (1, 2, 4)[self.scenario.vary() % 3]
        return constant(scale, 64)

    def must_fit(self, shape: Sequence[Term], unit: int = 1) -> None:
        """No program has a shape with more lanes, of `unit` bytes each, than `index` can count.

        Sampled extents are too small for that.
        """
        if self.scenario.is_wide and any(extent.known is None for extent in shape):
            self.undefined_if(~volume_fits(shape, self.largest_size // unit))

    @property
    def largest_size(self) -> int:
        return (1 << min(self.scenario.index_width, 64) - 1) - 1

    def scalar_type(self, type: Type) -> Type:
        """The element type or its storage, with `index` at the width that this run gives it."""
        if own := declared(type.element):
            type = own.storage or type
        if type.element in (INDEX, SIZE) and self.scenario.index_width != INDEX.width:
            if not 1 < self.scenario.index_width < INDEX.width:
                raise Unsupported(f"an index of {self.scenario.index_width} bits has no meaning")
            return integer_type(self.scenario.index_width)
        return type.element

    @property
    def is_big_endian(self) -> bool:
        return False

    def width(self, of: Value) -> int:
        """The width of an integer or float value, or of its lanes."""
        scalar = self.scalar_type(of.type)
        if not isinstance(scalar, IntegerType | FloatType):
            raise Unsupported(f"{scalar} has no width; declare it as a CustomType with a storage")
        return scalar.width

    def spend(self, steps: int = 1) -> None:
        self.record.steps += steps
        if self.record.steps % _STEPS_PER_CHECK < steps:
            check_deadline()
        if self.record.steps > self.scenario.max_steps:
            raise TooLarge(self.scenario.max_steps, "steps")

    @property
    def epoch(self) -> Term:
        """The number of events up to the last real one."""
        return constant(0, EVENT_BITS)

    @property
    def effects(self) -> Hashable:
        """A mark that changes with each write, release and event."""
        return None

    def later(self) -> Self:
        """This moment, kept for lanes that are built late. What they do there has no effect."""
        frozen = copy(self)
        frozen.data, frozen.threads, frozen.is_late = dict(self.data), (), True
        frozen.undefined, frozen.hazards = list(self.undefined), []
        return frozen

    def rehearsal(self) -> Self:
        """A copy to try a region in, to see what kind of thing it does."""
        scratch = self.later()
        scratch.record, scratch.undefined = self.record.for_rehearsal(self.stance), []
        scratch.path, scratch.alive, scratch.diverges = TRUE, TRUE, FALSE
        # It numbers its choices from 1 again, and they must not be taken for earlier ones.
        scratch.rehearsal_depth += 1
        scratch.is_late = False
        return scratch
