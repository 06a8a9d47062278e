"""`foldcheck protocol`."""

import pathlib
import time
from dataclasses import replace
from itertools import islice

from foldcheck.api.options import Path, require_positive, search_limits, seed_or_new
from foldcheck.campaign import protocol as trials
from foldcheck.campaign.protocol_subjects import Subject, subject_for
from foldcheck.campaign.results import Finding, Report
from foldcheck.campaign.search import Limits
from foldcheck.campaign.trials import Fault
from foldcheck.engines import make_engine
from foldcheck.engines.embedded.guest import GuestEngine
from foldcheck.oracles.invariants import INVARIANTS
from foldcheck.protocol.engine import Engine
from foldcheck.protocol.fold_engine import FoldEngine
from foldcheck.protocol.verdicts import Judgement
from foldcheck.report.ledger import DEFAULT_OUT, Ledger, Progress

_BATCH = 250
_EXPORTED = 5000
_LEAST_SHRINKING_SECONDS = 0.5


def protocol(
    *,
    engine: str | FoldEngine | None = None,
    pipeline: str | None = None,
    folds_only: bool = False,
    budget: float | None = None,
    programs: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    out: Path | None = DEFAULT_OUT,
    known: Path | None = None,
    strict: bool = False,
    emit_lit: Path | None = None,
    progress: Progress | None = None,
) -> Report:
    """Holds an engine to the rules of the fold protocol, in this one process.

    The rules are about folds, so no pattern runs, whatever `folds_only` says.
    """
    require_positive(jobs=jobs)
    if emit_lit is not None and programs is None:
        programs = _EXPORTED
    limits, seed = search_limits(budget, programs), seed_or_new(seed)
    if isinstance(engine, FoldEngine):
        tested: Engine = GuestEngine(engine)
    else:
        tested = make_engine(engine, pipeline, folds_only=True)
    report = Report(tested.name, tested.version, seed, strict)
    with Ledger(report, out, known) as ledger:
        if emit_lit is not None and programs:
            report.notes.append(trials.export_lit(pathlib.Path(emit_lit), seed, programs))
        subject = subject_for(tested)
        checked = subject.visible_rules() if subject else set()
        checked |= _run_probes(tested, ledger, checked)
        if subject:
            _run_configurations(tested, subject, ledger, seed, limits, progress)
        _note_rules(report, checked)
    return report


def _run_probes(engine: Engine, ledger: Ledger, scripted: set[str]) -> set[str]:
    """A probe cannot tell which rule is at fault, so none runs where a configuration can."""
    checked = set()
    for probe in trials.probes_for(engine):
        if probe.rule in scripted:
            continue
        (trial,) = trials.case_bench(engine, probe).run([probe.program])
        ledger.report.tally.count(trial)
        if trial.verdict.is_judged:
            checked.add(probe.rule)
        if trial.verdict.is_finding:
            ledger.record(trials.probe_finding(engine, probe, trial))
    return checked


def _run_configurations(
    engine: Engine,
    subject: Subject,
    ledger: Ledger,
    seed: int,
    limits: Limits,
    progress: Progress | None,
) -> None:
    report, start, done = ledger.report, time.time(), 0
    source = islice(trials.seeded_configurations(seed), limits.programs)
    findings: dict[Fault, Finding] = {}
    while batch := list(islice(source, _BATCH)):
        for configuration in subject.prepare(batch):
            breach = trials.breach_on(subject, configuration)
            if breach is None:
                report.tally.count_judgement(trials.HOLDS)
            else:
                report.tally.count_judgement(Judgement(*breach.failure[:2]))
            if breach and breach.failure.verdict.is_finding:
                if breach.fault not in findings:
                    until = max(limits.deadline, start + _LEAST_SHRINKING_SECONDS)
                    smallest = trials.shrunk(subject, breach, until)
                    findings[breach.fault] = trials.finding_of(engine, smallest)
                ledger.record(replace(findings[breach.fault]))
            if time.time() > limits.deadline:
                return
        done += len(batch)
        if progress:
            report.seconds = time.time() - start
            by_count = done / limits.programs if limits.programs else 0
            progress(report, max(by_count, report.seconds / (limits.deadline - start)))


def _note_rules(report: Report, checked: set[str]) -> None:
    unchecked = sorted(INVARIANTS.keys() - checked)
    if not checked:
        report.nothing_checked = "no rule of the protocol can be seen on this engine"
    elif unchecked:
        report.notes.append(f"Checked {len(checked)} rules: {', '.join(sorted(checked))}.")
    else:
        report.notes.append(f"Checked {len(checked)} rules.")
    if unchecked:
        report.notes.append(
            f"Could not check {len(unchecked)} rules on this engine: {', '.join(unchecked)}."
        )
