"""A task is one batch on its way through the loop: fold, judge, shrink, group."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from foldcheck.campaign.guide import Lessons
from foldcheck.campaign.results import Finding, Place, Result, Tally
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.text_findings import stray_sightings
from foldcheck.campaign.triage import Hit, Memory, Sighting, triage
from foldcheck.campaign.trials import Bench, Trial, internal_error
from foldcheck.engines.opt.strays import watching
from foldcheck.engines.processes import until
from foldcheck.engines.text_engine import TextEngine
from foldcheck.errors import FoldcheckError
from foldcheck.ir import Program
from foldcheck.protocol.engine import Engine
from foldcheck.protocol.verdicts import Judgement, Verdict
from foldcheck.reasons import Ground


@dataclass
class Harvest:
    """What a task sends back. `hits` are yet to be shrunk, and `programs` to be mutated.

    `error` is what stopped the task, where the user may be able to mend it.
    """

    tally: Tally = field(default_factory=Tally)
    results: list[Result] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    hits: list[tuple[Setup, Hit]] = field(default_factory=list)
    programs: list[tuple[Setup, Place, Program]] = field(default_factory=list)
    lessons: Lessons = field(default_factory=Lessons)
    error: FoldcheckError | None = None

    def count(self, trial: Trial, place: Place, pipeline: str | None = None) -> None:
        self.tally.count(trial)
        ground, blocker = trial.judgement.ground, trial.judgement.blocker
        lost = ground is Ground.INTERNAL_ERROR
        self.results.append(
            Result(*place, trial.verdict, trial.reason, None, pipeline, lost, ground, blocker)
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


@dataclass
class Task(ABC):
    """`deadline` is a `time.time()`, and ends shrinking."""

    number: int
    setup: Setup
    memory: Memory
    deadline: float = math.inf
    is_part_of_long_job: bool = False

    @abstractmethod
    def run(self) -> Harvest: ...

    @abstractmethod
    def abandoned(self, why: str) -> Harvest:
        """What stands for a task that cannot be run: all its functions, each reported as lost."""

    def attempt(self) -> Harvest:
        """As `run`, but an exception costs only this task."""
        try:
            with watching(), until(self.deadline):
                harvest = self.run()
                harvest.sightings += stray_sightings()
            return harvest
        except FoldcheckError as error:
            return self.stopped_by(error)
        except Exception as error:
            harvest = self.abandoned("an internal error of foldcheck")
            harvest.tally.internal_errors[internal_error(error)] += 1
            return harvest

    def stopped_by(self, error: FoldcheckError) -> Harvest:
        harvest = self.abandoned(str(error))
        harvest.error = error
        return harvest

    def is_worth_sending(self, seconds_each: float) -> bool:
        """Whether a worker gains more than sending costs, where a program takes this long."""
        return True

    def settle(self, bench: Bench, hits: Sequence[Hit]) -> list[Sighting]:
        """Whatever goes wrong in shrinking or showing a hit, it is still reported."""
        trouble = None
        try:
            sightings = triage(bench, hits, self.memory.copy(), self.deadline)
        except Exception as error:
            sightings, trouble = triage(bench, hits, self.memory, deadline=0), error
        findings = [sighting.finding for sighting in sightings if sighting.finding]
        try:
            describe(bench.engine, findings)
        except Exception as error:
            trouble = error
        for finding in findings if trouble else ():
            finding.notes.append(f"the engine failed while this was shrunk: {trouble}")
        return sightings


def describe(engine: Engine, findings: Sequence[Finding]) -> None:
    """Adds what only the engine can tell: its spelling of each side."""
    for finding in findings:
        if isinstance(engine, TextEngine):
            finding.source, finding.release = engine.source(finding.before), engine.release.major
    programs = [program for f in findings for program in (f.before, f.after) if program]
    shown = iter(engine.show(programs) if programs else ())
    for finding in findings:
        finding.short_before = next(shown)
        finding.short_after = next(shown) if finding.after else None
