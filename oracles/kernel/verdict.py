"""Derives `proved` from the solver's answers and from the approximations of both sides."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import NamedTuple

from foldcheck.errors import TooLarge
from foldcheck.ir import Program, same_structure
from foldcheck.oracles.kernel.audit import unaccounted
from foldcheck.oracles.kernel.differences import LESS_POISON, revived_memrefs
from foldcheck.oracles.kernel.memo import memo
from foldcheck.oracles.kernel.picks import Picks
from foldcheck.oracles.kernel.refines import Refinement
from foldcheck.oracles.prove.decider import Decider, is_excuse
from foldcheck.oracles.prove.solver import NoModel
from foldcheck.oracles.prove.witness import Witness
from foldcheck.reasons import Assumption, Ground, Reason
from foldcheck.semantics.assumptions import FIRST_CONTENTS
from foldcheck.semantics.behaviour import behaviour_of
from foldcheck.semantics.execution import Execution
from foldcheck.semantics.function_attributes import defined_arguments
from foldcheck.semantics.hidden_operands import hidden_in, symbols_in
from foldcheck.semantics.own_attributes import is_llvm_function
from foldcheck.semantics.run import Stance
from foldcheck.semantics.scenario import Scenario
from foldcheck.terms import FALSE, TRUE, Term, any_of
from foldcheck.terms.logic import OR, unless
from foldcheck.terms.term import UNKNOWN
from foldcheck.verdicts import Judgement, Verdict

_PROVED = Judgement(Verdict.PROVED)
_VACUOUS = Judgement(
    Verdict.PROVED,
    "the input is undefined or poison for all arguments",
    ground=Ground.ALWAYS_UNDEFINED,
)
MAY_BE_UNDEF = Reason(
    Ground.UNMODELLED, "it holds unless an input is undef, of which each use may see other bits"
)
_MAY_BREAK = Reason(Ground.UNMODELLED, "the output may not keep what its attributes promise")
_CARRIES_UNDEF = Reason(Ground.LOOP, "a loop may carry undef")
_PLAIN, _KEEPING = Stance(), Stance(keeps_nans=True)
_REMARK = 5_000
"""The effort for a question whose answer only adds a remark to a proof."""


def unchanged(before: Program, after: Program) -> Judgement | None:
    is_same = known.is_same if before.symbols and (known := memo.get()) else same_structure
    return Judgement(Verdict.UNCHANGED) if before.same_as(after, is_same) else None


def proved_if_unchanged(judgement: Judgement) -> Judgement:
    """For two programs that differ, and that were judged by what each stands for."""
    return _PROVED if judgement.verdict is Verdict.UNCHANGED else judgement


def proved_in_parts(parts: Iterable[Judgement]) -> Judgement | None:
    """For a pair that differs in nothing but these parts, each judged in every context."""
    return _PROVED if all(part.verdict is Verdict.PROVED for part in parts) else None


class Unproved(NamedTuple):
    """`model` is the solver's answer on a difference. With none, `reason` blocks the proof."""

    refinement: Refinement
    model: Witness | NoModel
    reason: Reason | None = None


class Prover:
    """One attempt at a pair. `runs` holds every run made, for the caller to take apart.

    The inputs of a function that is LLVM's may be undef. A fragment is told whether it `has_undef`.
    """

    def __init__(
        self,
        before: Program,
        after: Program,
        scenario: Scenario,
        decider: Decider,
        has_undef: bool = False,
    ) -> None:
        self.takes_undef = has_undef or is_llvm_function(before.function)
        self.before, self.after, self.scenario, self.decider = before, after, scenario, decider
        self.runs: list[Execution] = []

    def compare(self, stance: Stance) -> Refinement:
        """Runs both sides on the same unknown arguments."""
        first = Execution(self.before, self.scenario, stance)
        second = Execution(self.after, self.scenario, stance._replace(is_source=False))
        self.runs += first, second
        first.record.origins.share_with(second.record.origins)
        source = behaviour_of(first)
        second.premise = unless(source.returns, source.undefined)
        return Refinement(source, behaviour_of(second))

    def by_copying(self, stance: Stance = _PLAIN) -> Judgement | Unproved:
        """If the source can always copy the target's choices, the proof needs no quantifier."""
        refinement = self.compare(stance)
        if (
            deviations := refinement.target.run.record.deviations
        ) and refinement.fails is not FALSE:
            refinement = self.compare(stance._replace(copies=deviations))
        fails, obstacles = refinement.fails, _obstacles(refinement)
        # At full width no witness is wanted, so there is no use in asking past an obstacle.
        for reason, when in obstacles.items() if self.scenario.is_wide else ():
            if self.decider.is_possible(when, _REMARK):
                return Unproved(refinement, NoModel.UNDECIDED, reason)
        model = self.decider.satisfy(fails, hunts=TRUE in obstacles.values())
        if model is not NoModel.IMPOSSIBLE:
            return Unproved(refinement, model)
        return self._conclude(refinement, obstacles, self.decider.is_impossible)

    def by_choosing(self) -> Judgement | Unproved:
        """The source may answer each choice of the target with choices of its own."""
        refinement = self.compare(Stance(shares_choices=False))
        fails = refinement.fails

        def is_impossible(when: Term) -> bool:
            # One and the same answer must escape every difference and every doubt.
            return self._has_answer(refinement, fails | when)

        if not is_impossible(FALSE):
            return Unproved(refinement, NoModel.UNDECIDED)
        obstacles = _obstacles(refinement)
        is_clear = not obstacles or is_impossible(any_of(obstacles.values()))
        return self._conclude(refinement, obstacles, lambda when: is_clear)

    def _has_answer(self, refinement: Refinement, formula: Term) -> bool:
        """Whether the source's own choices can always make `formula` false."""
        restricted = partial(_with_plain_choices_where_shared, refinement)
        if refinement.source.run.record.has_undef or refinement.target.run.record.has_undef:
            return Picks(refinement, formula).has_answer(self.decider, restricted)
        return self.decider.satisfy_for_all(restricted(formula)) is NoModel.IMPOSSIBLE

    def with_undef_inputs(self, stance: Stance) -> Stance:
        defined: frozenset[Hashable] = defined_arguments(self.before.function)
        if Assumption.NO_POISON in self.scenario.options.assumptions:
            # It speaks for the caller alone: a callee may still give undef.
            defined = frozenset([*range(len(self.before.entry.arguments)), FIRST_CONTENTS])
        return stance._replace(defined_arguments=defined)

    def _holds_for_undef(self, proved: Refinement) -> bool:
        """Given the proof for inputs that are single values."""
        if any(op.regions for op in self.after.function.walk()):
            return False
        try:
            refinement = self.compare(self.with_undef_inputs(Stance(shares_choices=False)))
            formula = any_of([refinement.fails, *_obstacles(refinement).values()])
            was_copied = proved.source.run.stance.shares_choices
            is_plain = Picks(refinement, formula).is_like_one_value(was_copied=was_copied)
            return is_plain or self._has_answer(refinement, formula)
        except TooLarge:
            return False

    def to_the_bit(self) -> Judgement | Unproved:
        """For programs whose NaNs are compared exactly, so that the source must choose well."""
        outcome = self.by_copying(_KEEPING)
        if isinstance(outcome, Judgement) or outcome.model is NoModel.UNDECIDED:
            return outcome
        record = outcome.refinement.source.run.record
        if self.scenario.loops.was_cut or not (
            record.occurrences or record.keeps_nans or record.choices
        ):
            return outcome
        for stance in (_KEEPING._replace(chooses_once=True),) * bool(record.late_ops) + (_PLAIN,):
            if isinstance(other := self.by_copying(stance), Judgement):
                return other
        return other if isinstance(other := self.by_choosing(), Judgement) else outcome

    def _conclude(
        self,
        refinement: Refinement,
        obstacles: dict[Reason, Term],
        is_impossible: Callable[[Term], bool],
    ) -> Judgement | Unproved:
        """For a refinement with no difference."""
        for reason, when in sorted(obstacles.items(), key=lambda item: item[1] is not TRUE):
            if when is TRUE or not is_impossible(when):
                return Unproved(refinement, NoModel.IMPOSSIBLE, reason)
        if self.takes_undef and not self._holds_for_undef(refinement):
            return Unproved(refinement, NoModel.IMPOSSIBLE, MAY_BE_UNDEF)
        is_vacuous = self.decider.is_impossible(_asks_something(refinement), _REMARK)
        return _VACUOUS if is_vacuous else _PROVED


def _obstacles(refinement: Refinement) -> dict[Reason, Term]:
    """All that stands between "no difference" and a proof, each with when it does."""
    source, target = refinement.source, refinement.target
    found: dict[Reason, Term] = {}
    for side in (source, target):
        record = side.run.record
        for direction, reason, when in record.approximations:
            if not direction.allows_proof(in_source=side is source):
                found[reason] = found.get(reason, FALSE) | when
        for when, reason, was_undefined in record.cuts:
            # What the source does after a cut may rest on values that no real run has.
            left = unless(when, source.undefined)
            left |= unless(when, was_undefined) if side is source else FALSE
            found[reason] = found.get(reason, FALSE) | left
    for reason, when in refinement.doubts.items():
        found[reason] = found.get(reason, FALSE) | when
    if (when := revived_memrefs(source, target)) is not FALSE:
        found[LESS_POISON] = found.get(LESS_POISON, FALSE) | when
    for attr, (itself, shared) in target.run.record.may_break.items():
        when = itself | unless(shared, any_of(source.run.record.may_break.get(attr, ())))
        if (when := unless(when, source.undefined)) is not FALSE:
            found[_MAY_BREAK] = found.get(_MAY_BREAK, FALSE) | when
    if source.run.record.picks and source.run.scenario.loops.was_summarised:
        found[_CARRIES_UNDEF] = TRUE
    return found | dict.fromkeys(unaccounted(source, target), TRUE)


def _with_plain_choices_where_shared(refinement: Refinement, formula: Term) -> Term:
    """Fixes at 0 each choice of the source that could otherwise follow what stands for many."""
    # A choice must serve all lanes at once, so it may not follow an unknown position.
    symbols = symbols_in([formula])
    if refinement.target.run.record.has_late_choices or any(x.role == "lane" for x in symbols):
        return Witness().fix(formula, is_excuse)
    # Nor may one follow what was made of it, or the iteration of a loop that it is made outside.
    used = hidden_in(x for x in symbols if not is_excuse(x))
    origins = refinement.source.run.record.origins
    if fixed := {x for x in symbols if is_excuse(x) and (x in used or origins.serves_many(x.name))}:
        return Witness().fix(formula, fixed.__contains__)
    return formula


def _asks_something(refinement: Refinement) -> Term:
    """When the source is defined, or has had an event, and gives more than poison."""
    source = refinement.source
    lanes = [d.lanes[0] for d in refinement.at_end if d.lanes]
    has_value = TRUE
    is_plain = source.memory is None and len(lanes) == len(source.results) > 0
    if is_plain and not any(_is_inherited(lane.poison) for lane in lanes):
        has_value = any_of([~lane.poison for lane in lanes])
    shown = [unless(e.guard, e.undefined) for e in source.events[:1] if not e.label.is_checkpoint]
    return any_of([unless(has_value, source.undefined), *shown])


def _is_inherited(poison: Term) -> bool:
    """Whether a lane is poison only where an input is."""
    sources = poison.args if poison.op is OR else [poison]
    return poison is FALSE or all(source.op is UNKNOWN for source in sources)
