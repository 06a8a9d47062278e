"""Keeps a run's report true at every moment, and saves each finding as soon as it is met."""

import gc
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from types import TracebackType
from typing import Self

from foldcheck.campaign.loop import Plan, Workers, run
from foldcheck.campaign.results import Build, Interrupted, Report, Waived
from foldcheck.campaign.selection import (
    Selection,
    names_in,
    names_of_pattern,
    names_of_pipeline,
    names_of_programs,
)
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.signals import stops_deferred, stops_raised
from foldcheck.campaign.tasks import TaskResult
from foldcheck.campaign.text_findings import stray_hits
from foldcheck.campaign.triage import Memory
from foldcheck.campaign.turns import own_turn
from foldcheck.campaign.user_inputs import COMPARED
from foldcheck.downstream.targets import overruled
from foldcheck.engines.opt.strays import NOT_REPEATED
from foldcheck.engines.releases.newer import note_on_newer
from foldcheck.findings import saved
from foldcheck.findings.causes import Cause, shape_cause
from foldcheck.findings.finding import Finding, Place
from foldcheck.findings.trials import Standing
from foldcheck.ir import Program
from foldcheck.limits import GC_THRESHOLDS
from foldcheck.paths import files_in
from foldcheck.protocol.engine import Engine
from foldcheck.text import as_argument, command

Folder = str | PathLike[str]
Progress = Callable[[Report, float | None], None]
"""Told the report so far, and the share of the work that is done."""

DEFAULT_OUT = ".foldcheck/findings"


class Ledger:
    """With an `out` of `None`, nothing is saved. A replay is told what `setup` was.

    At the end, the names in `selection` are held against those in the report and in `names_met`.
    """

    def __init__(
        self,
        report: Report,
        out: Folder | None = None,
        known: Folder | Sequence[Folder] | None = None,
        setup: Setup | None = None,
        selection: Selection | None = None,
        engine: Engine | None = None,
    ) -> None:
        self.report = report
        self._selection = selection or Selection()
        report.min_judged = self._selection.min_judged
        self.names_met = names_of_pipeline(engine.pipeline if engine else None)
        if engine:
            self._selection.require_known(engine)
        self._out = None if out is None else Path(out)
        self._setup = setup or Setup()
        report.assumptions = sorted(self._setup.assumptions)
        if self._setup.dialects and (names := overruled()):
            report.notes.append(f"foldcheck's own meanings outrank yours for {', '.join(names)}")
        if self._setup.baseline:
            other = self._setup.of_baseline.harness().engine
            report.baseline = Build(other.name, other.version)
        folders = [known] if isinstance(known, str | PathLike) else known or []
        # Git keeps no empty folder, so a project has none until its first finding is triaged.
        absent = [folder for folder in folders if not os.path.lexists(folder)]
        report.notes += [
            f"there is no folder {name}, so it has no known finding" for name in absent
        ]
        present = [folder for folder in folders if folder not in absent]
        triaged = [saved.load(Path(path)) for path in files_in(present)]
        self._known = {finding.cause: finding for finding in triaged}
        self._known_shapes = {shape_cause(finding.trial): finding for finding in triaged}
        self._met: dict[Cause, Finding] = {}
        self._aliases: dict[Cause, Cause] = {}
        self._placed: set[tuple[Cause, Place]] = set()
        self._exits = ExitStack()
        self._start = time.monotonic()

    def __enter__(self) -> Self:
        self._exits.enter_context(own_turn())
        self._exits.enter_context(stops_raised())
        self._exits.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(*GC_THRESHOLDS)
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._exits.close()
        self._keep(TaskResult(triaged_hits=stray_hits()))
        report = self.report
        if note := note_on_newer(report.engine, report.version, report.tally.unknown):
            report.notes.append(note)
        for findings in (report.findings, report.fixed):
            findings.sort(key=lambda finding: len(finding.needs))
        self.report.seconds = time.monotonic() - self._start
        if isinstance(error, KeyboardInterrupt):
            self.report.interrupted = True
            raise Interrupted(self.report) from None
        if not error:
            self._selection.check_names(report, {*self.names_met, *names_in(report)})

    def note_programs(self, programs: Sequence[Program], engine: Engine | None = None) -> None:
        """Meets their ops and, if `--only` needs that, the patterns that `engine` tries on them."""
        if self._selection.unmet(self.names_met):
            self.names_met |= names_of_programs(programs)
        if engine and self._selection.unmet({*self.names_met, *names_in(self.report)}):
            tried, traces = engine.coverage(programs)
            for each in [*tried, *(each for trace in traces if trace for each in trace.fired)]:
                self.names_met |= names_of_pattern(each.identity, each.op)

    def memory(self) -> Memory:
        return Memory([*self._known, *self._met])

    def run(self, plan: Plan, workers: Workers, progress: Progress | None) -> None:
        def tick() -> None:
            self.report.seconds = time.monotonic() - self._start
            if progress:
                progress(self.report, plan.share_done())

        if progress:
            progress(self.report, 0.0)
        run(plan, workers, self._keep, tick)

    def _keep(self, result: TaskResult) -> None:
        # An error before any verdict is one of usage. A later one must not hide what was found.
        if result.error and not (self.report.judged or self.report.tally.contrasts):
            raise result.error
        self.report.tally.add(result.tally)
        self.report.notes += result.notes
        for cause, place, _, finding in result.triaged_hits:
            self._meet(cause, finding, 1, [place] if place else [])

    def record(self, finding: Finding) -> None:
        with stops_deferred():
            self._meet(finding.cause, finding, finding.count, finding.places)

    def _meet(self, cause: Cause, finding: Finding | None, count: int, places: list[Place]) -> None:
        if finding and cause not in self._known and (twin := self._known_by_shape(finding)):
            self._aliases[cause] = twin.cause
        cause = self._aliases.get(cause, cause)
        if cause not in self._met:
            is_known = cause in self._known
            finding = replace(self._known[cause]) if is_known else finding
            assert finding
            finding.count, finding.places = 0, []
            self._met[cause] = finding
            self._file(finding, is_known)
        self._met[cause].count += count
        for place in places:
            if (cause, place) not in self._placed:
                self._placed.add((cause, place))
                self._met[cause].places.append(place)

    def _file(self, finding: Finding, is_known: bool) -> None:
        report, standing = self.report, finding.trial.standing
        if is_known:
            report.known.append(finding)
        elif report.baseline and finding.trial.key.startswith(NOT_REPEATED):
            report.notes.append("a crash did not repeat, and so could not be tried on the baseline")
        elif standing is not Standing.OWN:
            if standing is Standing.FIXED and self._selection.keeps(finding):
                report.fixed.append(finding)
        elif not self._selection.keeps(finding):
            report.left_out.append(finding)
        elif reason := self._selection.waiver(finding):
            report.waived.append(Waived(finding, reason))
        else:
            report.findings.append(finding)
            self._save(finding)

    def _known_by_shape(self, finding: Finding) -> Finding | None:
        """One of the two may be from an engine, or a file, that names no culprit."""
        twin = self._known_shapes.get(shape_cause(finding.trial))
        return twin if twin and not (twin.cause.rule and finding.cause.rule) else None

    def _save(self, finding: Finding) -> None:
        finding.seed = self.report.seed if finding.seed is None else finding.seed
        finding.lowering = self._setup.lowering or finding.lowering
        finding.index_width = self._setup.index_width or finding.index_width
        finding.assumptions |= self._setup.assumptions
        if self._out is not None:
            try:
                finding.file = saved.save(finding, self._out)
            except OSError as error:
                finding.notes.append(f"not saved in {self._out}: {error.strerror}; try --out")
        if finding.file:
            words = ["foldcheck", "replay", as_argument(finding.file)]
            words += [] if is_built_in(finding.engine) else ["--engine", finding.engine]
            finding.replay_command = command([*words, *self._setup.options])


def is_built_in(engine: str) -> bool:
    """Whether the engine is foldcheck's own code, which a saved finding may choose by itself."""
    return engine.partition(":")[0] == "embedded" or engine in ("xdsl", COMPARED)
