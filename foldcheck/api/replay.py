"""`foldcheck replay`."""

import os
import pathlib
from collections.abc import Sequence
from dataclasses import replace

from foldcheck.api.options import Path, engine_spec, listed
from foldcheck.campaign.fold_protocol.replay import bench_for_case
from foldcheck.campaign.given import COMPARED, pairs_in
from foldcheck.campaign.paths import files_in
from foldcheck.campaign.results import Finding, Report, Result, finding_on
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.tasks import describe
from foldcheck.campaign.trials import Bench, Trial
from foldcheck.engines.pipelines import safe_pipeline
from foldcheck.engines.releases import NEWEST
from foldcheck.engines.text_engine import TextEngine
from foldcheck.errors import FoldcheckError
from foldcheck.ir import Program, programs_in
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.protocol.verdicts import Judgement, Verdict
from foldcheck.report import saved
from foldcheck.report.ledger import Ledger, Progress, is_built_in
from foldcheck.report.printed import PrintedReport
from foldcheck.report.text import command


def replay(
    *paths: Path,
    engine: Path | Sequence[Path] | None = None,
    pipeline: str | None = None,
    folds_only: bool = False,
    dialects: Path | Sequence[Path] = (),
    lowering: str | None = None,
    index_width: int | None = None,
    out: Path | None = None,
    known: Path | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Runs saved findings again, on each engine given. Those that still fail are saved in `out`.

    With no engine given, a finding runs on the one that it names, if that is part of foldcheck.
    """
    named = engine or os.environ.get("FOLDCHECK_ENGINE") or ()
    each = [named] if isinstance(named, str | os.PathLike) else named
    engines = [spec for spec in map(engine_spec, each) if spec]
    findings = [saved.load(pathlib.Path(file)) for file in files_in(listed(paths))]
    setup = Setup(None, pipeline, folds_only, listed(dialects), lowering, index_width)
    runs = [(f, _setup(f, spec, setup)) for f in findings for spec in engines or [_own_engine(f)]]
    used = {run.bench().engine.name: run.bench().engine.version for _, run in runs}
    report = PrintedReport(", ".join(used) or "replay", ", ".join(used.values()), strict=strict)
    with Ledger(report, out, known, setup) as ledger:
        for number, (finding, run) in enumerate(runs):
            again = _again(finding, run)
            name = run.bench().engine.name if len(engines) > 1 else None
            file = str(finding.file)
            report.tally.count(again.trial)
            report.results.append(
                Result(again.before.name, file, 1, again.kind, again.reason, name)
            )
            if again.kind.is_finding:
                ledger.record(again)
            if progress:
                progress(report, (number + 1) / len(runs))
    if not findings:
        report.nothing_checked = "there was no saved finding"
    return report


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
    setup = setup._replace(engine=spec, index_width=setup.index_width or finding.index_width)
    try:
        if finding.pipeline and not setup.pipeline:
            setup = setup._replace(pipeline=safe_pipeline(finding.pipeline, spec))
        if finding.lowering and not setup.lowering:
            from foldcheck.campaign.downstream.benches import safe_lowering

            setup = setup._replace(lowering=safe_lowering(finding.lowering, spec))
    except FoldcheckError as error:
        raise FoldcheckError(f"{finding.file}: {error}") from None
    return setup


def _again(finding: Finding, setup: Setup) -> Finding:
    bench = setup.bench()
    if finding.engine == COMPARED and finding.after:
        return replace(finding, trial=bench.trial(finding.before, finding.after))
    if finding.is_text_only:
        return replace(finding, trial=_trial_of_text(finding, setup))
    protocol_bench = bench_for_case(bench.engine, finding.before, finding.rule)
    (trial,) = (protocol_bench or bench).run([finding.before])
    if trial.verdict is Verdict.UNCHANGED and not protocol_bench:
        trial = _doubted(trial, finding, bench.engine)
    if trial.verdict is Verdict.WRONG and _is_misread(bench, finding.before):
        reason = "the engine's release cannot express the input"
        trial = trial._replace(judgement=Judgement(Verdict.REJECTED, reason))
    again = replace(finding_on(bench.engine, trial), file=finding.file, seed=finding.seed)
    again.lowering, again.index_width = setup.lowering, setup.index_width
    if protocol_bench:
        again.short_before = finding.short_before
    elif trial.verdict.is_finding:
        describe(bench.engine, [again])
    return again


def _is_misread(bench: Bench, program: Program) -> bool:
    """An older release keeps an attribute that it lacks, with no meaning."""
    engine = bench.engine
    if not isinstance(engine, TextEngine) or engine.release.major >= NEWEST:
        return False
    read = engine.read(engine.source(program))
    as_read = read if isinstance(read, Failure) else next(programs_in(read))
    return bench.trial(program, as_read).verdict is Verdict.WRONG


def _trial_of_text(finding: Finding, setup: Setup) -> Trial:
    bench = setup.bench()
    pairs = pairs_in(str(finding.file), setup._replace(pipeline=bench.engine.pipeline))
    trials = [bench.trial(pair.before or finding.before, pair.after) for pair in pairs]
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
