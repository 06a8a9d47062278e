"""`foldcheck replay`."""

import os
import pathlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse

from foldcheck.api.options import Path, engine_spec, listed
from foldcheck.campaign.fold_protocol.replay import harness_for_case
from foldcheck.campaign.ledger import Ledger, Progress, is_built_in
from foldcheck.campaign.results import Report
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.tasks import TaskResult, describe
from foldcheck.campaign.user_inputs import COMPARED, pairs_in
from foldcheck.engines import make_engine
from foldcheck.engines.pipelines import (
    PLAIN_PASSES,
    PipelineError,
    objection_to,
    passes_in,
    split_flags,
)
from foldcheck.engines.releases.differences import NEWEST
from foldcheck.engines.saved_pipelines import safe_pipeline
from foldcheck.engines.text_engine import as_text_engine
from foldcheck.errors import FoldcheckError
from foldcheck.findings import saved
from foldcheck.findings.finding import Finding, Place, finding_on
from foldcheck.findings.trials import Harness, Trial, internal_error
from foldcheck.ir import Program, programs_in
from foldcheck.paths import files_in
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.report.printed import PrintedReport
from foldcheck.text import command, counted
from foldcheck.verdicts import Judgement, Verdict


def replay(
    *paths: Path,
    engine: Path | Sequence[Path] | None = None,
    pipeline: str | None = None,
    folds_only: bool = False,
    dialects: Path | Sequence[Path] = (),
    lowering: str | None = None,
    index_width: int | None = None,
    out: Path | None = None,
    known: Path | Sequence[Path] | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Runs saved findings again, on each engine given. Those that still fail are saved in `out`.

    With no engine given, a finding runs on the one that it names, if that is part of foldcheck.
    One that cannot be run does not stop the others, and the run then does not pass.
    """
    named = engine if engine is not None else os.environ.get("FOLDCHECK_ENGINE") or ()
    each = [named] if isinstance(named, str | os.PathLike) else named
    engines = list(dict.fromkeys(map(engine_spec, each))) or [None]
    setup = Setup(None, pipeline, folds_only, listed(dialects), lowering, index_width)
    setup.load_dialects()
    runs = [(file, spec) for file in files_in(listed(paths)) for spec in engines]
    report = PrintedReport("replay", strict=strict)
    with Ledger(report, out, known, setup) as ledger:
        session = _Session(ledger, setup, names_engines=len(engines) > 1)
        for number, (file, spec) in enumerate(runs, 1):
            session.replay(file, spec)
            if progress:
                progress(report, number / len(runs))
    if not runs:
        report.nothing_checked = "there was no saved finding"
    elif len(session.errors) == len(runs):
        raise session.errors[0]
    _note_left_out(report, session.refusals)
    return report


class _Session:
    """`errors` are for the user to mend. `refusals` say which pipelines an engine lacks."""

    def __init__(self, ledger: Ledger, setup: Setup, names_engines: bool) -> None:
        self._ledger, self._setup, self._names_engines = ledger, setup, names_engines
        self._versions: dict[str, str] = {}
        self.errors: list[FoldcheckError] = []
        self.refusals: list[str] = []

    def replay(self, file: str, spec: str | None) -> None:
        result, place = TaskResult(), Place(pathlib.Path(file).stem, file, 1)
        try:
            finding = saved.load(pathlib.Path(file))
            place = place._replace(name=finding.before.name)
            setup = _setup(finding, spec or _own_engine(finding), self._setup)
            self._name(setup.harness().engine)
            again = _again(finding, setup)
        except FoldcheckError as error:
            self._report(error, result, place)
        except Exception as error:
            result.lose(place, "an internal error of foldcheck")
            result.tally.internal_errors[internal_error(error)] += 1
        else:
            result.count(again.trial, place, again.pipeline or None)
            if again.kind.is_finding:
                self._ledger.record(again)
        engine = spec if self._names_engines else None
        self._ledger.report.tally.add(result.tally)
        self._ledger.report.results += [row._replace(engine=engine) for row in result.results]

    def _name(self, engine: Engine) -> None:
        self._versions[engine.name] = engine.version
        report = self._ledger.report
        report.engine, report.version = (
            ", ".join(self._versions),
            ", ".join(self._versions.values()),
        )

    def _report(self, error: FoldcheckError, result: TaskResult, place: Place) -> None:
        # With one engine, a pass that the user names and that it lacks is bad usage.
        if isinstance(error, PipelineError) and (self._names_engines or not self._setup.pipeline):
            result.give_up(place, Verdict.REJECTED, str(error))
            self.refusals.append(str(error))
            return
        result.lose(place, str(error))
        self.errors.append(error)
        if str(error) not in self._ledger.report.unreadable:
            self._ledger.report.unreadable.append(str(error))


def _note_left_out(report: Report, refusals: Sequence[str]) -> None:
    runs = counted(len(report.results), "replay")
    if refusals:
        report.not_run = f"{len(refusals)} of {runs} could not be run: {refusals[0]}"
    if report.unchecked:
        report.notes.append(f"{report.unchecked} of {runs} did not tell whether the fault is gone")


def _own_engine(finding: Finding) -> str:
    if is_built_in(finding.engine):
        return finding.engine
    raise FoldcheckError(
        f"{finding.file} came from {finding.engine}, and a finding may not choose a binary to "
        f"run; if you trust that one, add {command(['--engine', finding.engine])}"
    )


def _setup(finding: Finding, spec: str, setup: Setup) -> Setup:
    """The finding's own options, where the user gave none and they are harmless."""
    spec = "embedded" if spec == COMPARED else spec
    make_engine(spec)  # A missing engine is no fault of this file.
    setup = setup._replace(engine=spec, index_width=setup.index_width or finding.index_width)
    try:
        setup = setup._replace(script=saved.script_of(finding))
        if finding.pipeline and not setup.pipeline:
            setup = setup._replace(pipeline=_own_pipeline(finding, spec))
        if finding.lowering and not setup.lowering:
            from foldcheck.downstream.harnesses import safe_lowering

            setup = setup._replace(lowering=safe_lowering(finding.lowering, spec))
    except PipelineError:
        raise
    except FoldcheckError as error:
        raise FoldcheckError(f"{finding.file}: {error}") from None
    return setup


def _own_pipeline(finding: Finding, spec: str) -> str:
    """Raises `PipelineError` where all that is wrong is a pass that the engine lacks."""
    flags = split_flags(finding.pipeline)
    is_pass = getattr(make_engine(spec), "is_pass", PLAIN_PASSES.__contains__)
    if not any(objection_to(flag, lambda name: True) for flag in flags):
        for name in filterfalse(is_pass, passes_in(flags)):
            raise PipelineError(f"{spec} has no pass {name}")
    return safe_pipeline(finding.pipeline, spec)


def _again(finding: Finding, setup: Setup) -> Finding:
    harness = setup.harness()
    if finding.engine == COMPARED and finding.after:
        return replace(finding, trial=harness.trial(finding.before, finding.after))
    if finding.is_text_only:
        return replace(finding, trial=_trial_of_text(finding, setup))
    protocol_harness = harness_for_case(harness.engine, finding.before, finding.rule)
    (trial,) = (protocol_harness or harness).run([finding.before])
    if trial.verdict is Verdict.UNCHANGED and not protocol_harness:
        trial = _doubted(trial, finding, harness.engine)
    if trial.verdict is Verdict.WRONG and _is_misread(harness, finding.before):
        reason = "the engine's release cannot express the input"
        trial = trial._replace(judgement=Judgement(Verdict.REJECTED, reason))
    again = replace(finding_on(harness.engine, trial), file=finding.file, seed=finding.seed)
    again.lowering, again.index_width = setup.lowering, setup.index_width
    if protocol_harness:
        again.short_before = finding.short_before
    elif trial.verdict.is_finding:
        describe(harness.engine, [again])
    return again


def _is_misread(harness: Harness, program: Program) -> bool:
    """An older release keeps an attribute that it lacks, with no meaning."""
    engine = as_text_engine(harness.engine)
    if not engine or engine.release.major >= NEWEST:
        return False
    read = engine.read(engine.source(program))
    as_read = read if isinstance(read, Failure) else next(programs_in(read))
    return harness.trial(program, as_read).verdict is Verdict.WRONG


def _trial_of_text(finding: Finding, setup: Setup) -> Trial:
    harness = setup.harness()
    pairs = pairs_in(str(finding.file), setup._replace(pipeline=harness.engine.pipeline))
    trials = [harness.trial(pair.before or finding.before, pair.after) for pair in pairs]
    nothing = Trial(finding.before, None, Judgement(Verdict.REJECTED, "it has no function"))
    worst = max([*trials, nothing], key=lambda trial: trial.verdict.is_finding)
    # Where the engine could not read it, `output` only repeats the input.
    return worst._replace(output=None) if worst.before is finding.before else worst


def _doubted(trial: Trial, finding: Finding, engine: Engine) -> Trial:
    """An engine leaves alone the ops that it does not know, which would pass for a fix."""
    ops = [name for name in finding.ops if not name.startswith("test.")]
    for name in sorted(set(ops) - engine.known_ops(ops)):
        reason = f"the engine does not know {name}; name its Python file with --dialect"
        return trial._replace(judgement=Judgement(Verdict.UNSUPPORTED, reason, blocker=name))
    return trial
