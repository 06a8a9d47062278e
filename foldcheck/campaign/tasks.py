"""A task is one batch on its way through the loop: fold, judge, shrink, group."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from foldcheck.campaign.avoidance import Death
from foldcheck.campaign.contrast import swapped
from foldcheck.campaign.explaining import explain
from foldcheck.campaign.guide import Statistics
from foldcheck.campaign.repeats import repeat
from foldcheck.campaign.results import LOST_GROUNDS, Result, Tally
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.text_findings import stray_hits
from foldcheck.campaign.triage import Hit, Memory, TriagedHit, triage
from foldcheck.engines.opt.strays import watching
from foldcheck.engines.processes import until
from foldcheck.engines.text_engine import as_text_engine
from foldcheck.errors import FoldcheckError
from foldcheck.findings.finding import Finding, Place
from foldcheck.findings.trials import Harness, Standing, Trial, internal_error
from foldcheck.ir import Program
from foldcheck.protocol.engine import Engine
from foldcheck.semantics.custom_dialects import in_own_function
from foldcheck.verdicts import Judgement, Verdict


@dataclass
class TaskResult:
    """What a task sends back. `hits` are yet to be shrunk, and `programs` to be mutated.

    `error` is what stopped the task, where the user may be able to mend it. One that `is_partial`
    is the verdict on one function, from a task that goes on. The first has `listed` all the task's
    functions, each with its pipeline.
    """

    tally: Tally = field(default_factory=Tally)
    results: list[Result] = field(default_factory=list)
    triaged_hits: list[TriagedHit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    hits: list[tuple[Setup, Hit]] = field(default_factory=list)
    programs: list[tuple[Setup, Place, Program]] = field(default_factory=list)
    deaths: list[Death] = field(default_factory=list)
    statistics: Statistics = field(default_factory=Statistics)
    error: FoldcheckError | None = None
    is_partial: bool = False
    listed: Sequence[tuple[Place, str | None]] = ()

    def count(self, trial: Trial, place: Place, pipeline: str | None = None) -> None:
        self.tally.count(trial)
        ground, blocker = trial.judgement.ground, trial.judgement.blocker
        lost, reason = ground in LOST_GROUNDS, trial.reason
        if trial.standing is Standing.SHARED:
            reason = "; ".join(filter(None, (reason, "the baseline fails on it too")))
        self.results.append(
            Result(*place, trial.verdict, reason, None, pipeline, lost, ground, blocker)
        )

    def give_up(
        self, place: Place, verdict: Verdict, reason: str, pipeline: str | None = None
    ) -> None:
        """A verdict that needs no trial, such as `rejected` for a file that the engine refuses."""
        self.tally.count_judgement(Judgement(verdict, reason))
        self.results.append(Result(*place, verdict, reason, pipeline=pipeline))

    def lose(self, place: Place, why: str, pipeline: str | None = None) -> None:
        """A function that a fault of the run kept from a verdict. The run then cannot pass."""
        self.tally.lost[why] += 1
        self.results.append(Result(*place, Verdict.UNSUPPORTED, why, pipeline=pipeline, lost=True))

    def lose_file(self, place: Place, why: str, pipeline: str | None = None) -> None:
        """As `lose`, for a whole file whose functions are not known."""
        self.tally.lost_files[why] += 1
        self.results.append(Result(*place, Verdict.UNSUPPORTED, why, pipeline=pipeline, lost=True))


Taker = Callable[[TaskResult], None]


@dataclass
class Task(ABC):
    """`deadline` is a `time.time()`, and ends shrinking.

    `handed_over` counts its partial results, which a second attempt must not give again.
    """

    number: int
    setup: Setup
    memory: Memory
    deadline: float = math.inf
    is_part_of_long_job: bool = False
    handed_over: int = 0
    listed: Sequence[tuple[Place, str | None]] = field(default=(), init=False)
    _taker: Taker | None = field(default=None, init=False)

    @abstractmethod
    def run(self) -> TaskResult: ...

    def hand_over(self, part: TaskResult) -> None:
        assert self._taker
        self.note_part(part)
        self._taker(part)

    def note_part(self, part: TaskResult) -> None:
        """Also told to the copy that stays behind, for if its worker is lost."""
        self.handed_over += 1
        self.listed = part.listed or self.listed

    @abstractmethod
    def abandoned(self, why: str) -> TaskResult:
        """What stands for a task that cannot be run: all its functions, each reported as lost."""

    def attempt(self, taker: Taker | None = None) -> TaskResult:
        """As `run`, but an exception costs only this task. `taker` gets the partial results."""
        self._taker = taker
        try:
            with watching(), until(self.deadline):
                result = self.run()
                result.triaged_hits += stray_hits()
            return result
        except FoldcheckError as error:
            return self.stopped_by(error)
        except Exception as error:
            result = self.abandoned("an internal error of foldcheck")
            result.tally.internal_errors[internal_error(error)] += 1
            return result

    def stopped_by(self, error: FoldcheckError) -> TaskResult:
        result = self.abandoned(str(error))
        result.error = error
        return result

    def is_worth_sending(self, seconds_each: float) -> bool:
        """Whether a worker gains more than sending costs, where a program takes this long."""
        return True

    def settle(self, harness: Harness, hits: Sequence[Hit]) -> list[TriagedHit]:
        """Those that are fixed are the baseline's, and shrink on it."""
        own = [hit for hit in hits if hit.trial.standing is not Standing.FIXED]
        fixed = [hit for hit in hits if hit.trial.standing is Standing.FIXED]
        return self._settle(harness, own) + (self._settle(swapped(harness), fixed) if fixed else [])

    def _settle(self, harness: Harness, hits: Sequence[Hit]) -> list[TriagedHit]:
        """Whatever goes wrong in shrinking or showing a hit, it is still reported."""
        trouble = None
        try:
            triaged_hits = triage(harness, hits, self.memory.copy(), self.deadline)
            repeat(harness, [triaged.finding for triaged in triaged_hits if triaged.finding])
        except Exception as error:
            triaged_hits, trouble = triage(harness, hits, self.memory, deadline=0), error
        return described(harness.engine, triaged_hits, trouble)


def described(
    engine: Engine, triaged_hits: list[TriagedHit], trouble: Exception | None = None
) -> list[TriagedHit]:
    """As `describe`, but a failure, now or the earlier `trouble`, only leaves a note."""
    findings = [triaged.finding for triaged in triaged_hits if triaged.finding]
    try:
        describe(engine, findings)
    except Exception as error:
        trouble = error
    for finding in findings if trouble else ():
        finding.notes.append(f"the engine failed while this was shrunk: {trouble}")
    return triaged_hits


def describe(engine: Engine, findings: Sequence[Finding]) -> None:
    """Adds what only the engine can tell: its spelling of each side."""
    if text_engine := as_text_engine(engine):
        for finding in findings:
            finding.source = text_engine.source(finding.before)
            finding.release = text_engine.release.major
    programs = [in_own_function(p, f.before) for f in findings for p in (f.before, f.after) if p]
    shown = iter(engine.show(programs) if programs else ())
    for finding in findings:
        finding.short_before = next(shown)
        finding.short_after = next(shown) if finding.after else None
    explain(engine, findings)
