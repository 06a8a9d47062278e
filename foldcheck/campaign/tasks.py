"""A task is one batch on its way through the loop: fold, judge, shrink, group."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from foldcheck.campaign.guide import Lessons
from foldcheck.campaign.results import Finding, Place, Result, Tally
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.triage import Hit, Memory, Sighting, triage
from foldcheck.campaign.trials import Bench, Trial
from foldcheck.engines.text_engine import TextEngine
from foldcheck.ir import Program
from foldcheck.protocol.engine import Engine
from foldcheck.protocol.verdicts import Judgement, Verdict


@dataclass
class Harvest:
    """What a task sends back. `hits` are yet to be shrunk, and `programs` to be mutated."""

    tally: Tally = field(default_factory=Tally)
    results: list[Result] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    hits: list[tuple[Setup, Hit]] = field(default_factory=list)
    programs: list[tuple[Setup, Place, Program]] = field(default_factory=list)
    lessons: Lessons = field(default_factory=Lessons)

    def count(self, trial: Trial, place: Place, pipeline: str | None = None) -> None:
        self.tally.count(trial)
        self.results.append(Result(*place, trial.verdict, trial.reason, pipeline=pipeline))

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

    def is_worth_sending(self, seconds_each: float) -> bool:
        """Whether a worker gains more than sending costs, where a program takes this long."""
        return True

    def settle(self, bench: Bench, hits: Sequence[Hit]) -> list[Sighting]:
        sightings = triage(bench, hits, self.memory, self.deadline)
        findings = [sighting.finding for sighting in sightings if sighting.finding]
        describe(bench.engine, findings)
        return sightings


def describe(engine: Engine, findings: Sequence[Finding]) -> None:
    """Adds what only the engine can tell: its spelling of each side."""
    programs = [program for f in findings for program in (f.before, f.after) if program]
    shown = iter(engine.show(programs) if programs else ())
    for finding in findings:
        if isinstance(engine, TextEngine):
            finding.source, finding.release = engine.source(finding.before), engine.release.major
        finding.short_before = next(shown)
        finding.short_after = next(shown) if finding.after else None
