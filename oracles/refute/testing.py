"""Earns a `tested`, or finds a witness, by running a pair on inputs that suit it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial

from foldcheck.errors import TooLarge, Unsupported
from foldcheck.ir import Program
from foldcheck.oracles.kernel.refines import Refinement
from foldcheck.oracles.prove.decider import Decider
from foldcheck.oracles.refute.choosing import Chooser, Plan, styles
from foldcheck.oracles.refute.contents import Style
from foldcheck.oracles.refute.coverage import Coverage
from foldcheck.oracles.refute.interpreter.inputs import Inputs
from foldcheck.oracles.refute.interpreter.work import Meter
from foldcheck.oracles.refute.replaying import inputs_of
from foldcheck.oracles.refute.surveys import Survey
from foldcheck.oracles.refute.trials import Trials
from foldcheck.reasons import Ground, Reason, contested
from foldcheck.semantics.deadline import seconds_left
from foldcheck.semantics.scenario import Options
from foldcheck.terms import Term
from foldcheck.verdicts import NOTHING_TRIED, Counterexample, Judgement, Verdict, unsupported

_SPARE = 0.2
"""Where only the contents vary, no further run is begun that would pass this share of the work."""
_FRUITLESS = 0.4
"""The share of the work that may go to arguments of which none has been defined."""
_MAX_TURNS = 12
_SOLVED_SIZES = 3
_MAX_REFUSALS = 3
_TESTABLE = (Ground.TOO_LARGE, Ground.NOTHING_TRIED, Ground.LOOP)
_TOO_LONG = Reason(Ground.LOOP, "it is too large to prove")
_NOT_REACHED = "code that no run reached"


class Tester:
    """`obstacle` is why the last run that failed could not be followed."""

    def __init__(
        self, sides: Sequence[Program], options: Options, width: int, work: float, decider: Decider
    ) -> None:
        self.meter, self.decider = Meter(work), decider
        self.trials = Trials(sides[0], sides[1], options, width, self.meter)
        self._new_chooser = partial(Chooser, sides, options, width, self.meter)
        self.survey = Survey(sides, options, width, decider)
        self.coverage = Coverage(sides, self.trials.reached, decider)
        self.obstacle: Unsupported | None = None
        self.found: Counterexample | None = None
        self._refusals, self._has_searched = 0, False
        self._tried: set[Plan] = set()

    @cached_property
    def chooser(self) -> Chooser:
        return self._new_chooser()

    @property
    def runs(self) -> int:
        return self.trials.runs + self.coverage.runs

    def search(self) -> Judgement | None:
        """A finding, on sizes and contents that come from the program."""
        last, self._has_searched = 0.0, True
        with suppress(TooLarge):
            for plan in self._plans():
                spent = self.meter.spent
                is_dear = spent + last > _SPARE * self.meter.limit
                if self._is_over or (self.trials.runs and is_dear and not self.chooser.slots):
                    break
                # The rest is kept for the arguments that the solver finds.
                if (
                    self.chooser.slots
                    and not self.trials.runs
                    and spent > _FRUITLESS * self.meter.limit
                ):
                    break
                if self._run_plan(plan) or self.found:
                    last = self.meter.spent - spent
                if self.found:
                    self._make_plainer(plan, last)
        return self._finding

    def verdict(self, best: Judgement, evidence: Sequence[tuple[Refinement, Term]]) -> Judgement:
        """`tested` only if the runs have reached all that a plain difference could hide in.

        `best` is what the terms have shown, and `evidence` the inputs that they were followed on.
        """
        if best.verdict is not Verdict.TESTED and best.ground not in _TESTABLE:
            return best
        with suppress(TooLarge):
            for each in evidence:
                self._follow(*each)
            if self.coverage.shortfall() and not self._has_searched:
                self.search()
            if self.runs and self.coverage.shortfall() and not self.found:
                self.coverage.rule_out(self.survey.of_all_inputs())
        if finding := self._finding:
            return finding
        obstacle, runs = self.obstacle, self.runs
        if limit := self.trials.unexplained:
            text = f"a run showed a difference that may or may not be allowed, and {limit}"
            return unsupported(limit)._replace(reason=text)
        if not runs and isinstance(obstacle, TooLarge):
            return unsupported(obstacle)
        if not runs:
            return NOTHING_TRIED if best.verdict is Verdict.TESTED else best
        if gap := self.coverage.shortfall():
            text = gap.text + (f"; a run was given up, since {obstacle}" if obstacle else "")
            return Judgement(Verdict.UNSUPPORTED, text, blocker=_NOT_REACHED, ground=gap.ground)
        ground, reason = (best.ground, best.reason) if best.verdict.is_judged else _TOO_LONG[:2]
        if readings := self.trials.needed_readings:
            ground, reason, _ = contested(*readings)
        text = f"{reason} ({runs} run{'s' * (runs > 1)})"
        return Judgement(Verdict.TESTED, text, ground=ground, runs=runs)

    @property
    def _finding(self) -> Judgement | None:
        return self.found and Judgement(Verdict.WRONG, counterexample=self.found)

    def _follow(self, refinement: Refinement, followed: Term) -> None:
        """Arguments that the solver finds for each goal that is still open."""
        for witness in self.coverage.witnesses(refinement, followed):
            if self._has_searched and not self._is_over:
                runs, inputs = self.trials.runs, inputs_of(refinement.source, witness)
                if inputs and self._run(inputs):
                    self.trials.runs = runs

    @property
    def _is_over(self) -> bool:
        is_spent = self.meter.spent > self.meter.limit or seconds_left() < 0
        return bool(self.found) or is_spent or (self._refusals >= _MAX_REFUSALS and not self.runs)

    def _plans(self) -> Iterator[Plan]:
        chooser, looks = self.chooser, styles()
        sizes = chooser.sizes if chooser.slots else [0] * _MAX_TURNS
        extents = sum(axis is not None for _, axis in chooser.slots)
        for turn, size in enumerate(sizes):
            runs, style = self.trials.runs, next(looks)
            yield Plan(chooser.square(size), style, turn)
            if runs == self.trials.runs and not runs:
                yield Plan(chooser.square(size), Style.TINY, turn)
            if extents < len(chooser.slots):
                yield Plan(chooser.ragged(size), next(looks), turn + 1)
            is_wanted = runs == self.trials.runs or turn < _SOLVED_SIZES or size == max(sizes)
            if extents > 1 and is_wanted and size:
                wishes = [size + n % 3 for n in range(len(chooser.slots))]
                if numbers := self.survey.fitting(chooser.slots, chooser.square(size), wishes):
                    yield Plan(numbers, style, turn + 1)

    def _run_plan(self, plan: Plan) -> bool:
        if plan in self._tried:
            return False
        self._tried.add(plan)
        try:
            return self._run(self.chooser.inputs(plan))
        except Unsupported as obstacle:
            self._refuse(obstacle)
            return False

    def _run(self, inputs: Inputs) -> bool:
        try:
            outcome = self.trials.run(inputs)
        except Unsupported as obstacle:
            self._refuse(obstacle)
            return False
        except RecursionError:
            self._refuse(TooLarge.of_recursion())
            return False
        if isinstance(outcome, Counterexample):
            self.found = outcome
        return bool(outcome)

    def _refuse(self, obstacle: Unsupported) -> None:
        self.obstacle = obstacle.with_traceback(None)
        self._refusals += 1

    def _make_plainer(self, plan: Plan, cost: float) -> None:
        """The lanes 1, 2, 3 and so on, where they show the difference too."""
        if cost < _SPARE / 4 * self.meter.limit:
            with suppress(Unsupported):
                self._run(self.chooser.inputs(plan._replace(style=Style.COUNTING)))
