"""`foldcheck protocol`."""

import pathlib

from foldcheck.api.options import (
    Path,
    Paths,
    engine_spec,
    require_positive,
    search_limits,
    seed_or_new,
)
from foldcheck.campaign.fold_protocol.lit_export import export_lit
from foldcheck.campaign.fold_protocol.probing import probe_finding, probes_for
from foldcheck.campaign.fold_protocol.replay import case_harness
from foldcheck.campaign.fold_protocol.search import ProtocolSearch
from foldcheck.campaign.fold_protocol.subjects import subject_for
from foldcheck.campaign.ledger import DEFAULT_OUT, Ledger, Progress
from foldcheck.campaign.results import Report
from foldcheck.campaign.workers.local import LocalWorkers
from foldcheck.engines import make_engine
from foldcheck.engines.embedded.guest import GuestEngine
from foldcheck.oracles.invariants import INVARIANTS
from foldcheck.protocol.engine import Engine
from foldcheck.protocol.fold_engine import FoldEngine
from foldcheck.report.printed import PrintedReport

_EXPORTED = 5000


def check_protocol(
    *,
    engine: Path | Engine | FoldEngine | type[FoldEngine] | None = None,
    pipeline: str | None = None,
    folds_only: bool = False,
    budget: float | None = None,
    programs: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    out: Path | None = DEFAULT_OUT,
    known: Paths | None = None,
    strict: bool = False,
    emit_lit: Path | None = None,
    progress: Progress | None = None,
) -> Report:
    """Holds an engine to the rules of the fold protocol.

    The rules are about folds, so no pattern runs, whatever `folds_only` says.
    """
    require_positive(jobs=jobs)
    if emit_lit is not None and programs is None:
        programs = _EXPORTED
    limits, seed = search_limits(budget, programs), seed_or_new(seed)
    if isinstance(engine, type):
        engine = engine()
    if isinstance(engine, FoldEngine):
        tested: Engine = GuestEngine(engine)
    elif isinstance(engine, Engine):
        tested = engine
    else:
        tested = make_engine(engine_spec(engine), pipeline, folds_only=True)
    report = PrintedReport(tested.name, tested.version, seed, strict)
    with Ledger(report, out, known) as ledger, subject_for(tested) as subject:
        if emit_lit is not None and programs:
            report.notes.append(export_lit(pathlib.Path(emit_lit), seed, programs))
        checked = subject.visible_rules() if subject else set()
        checked |= _run_probes(tested, ledger, checked)
        if subject:
            search = ProtocolSearch(tested, subject, seed, limits, ledger.record)
            ledger.run(search, LocalWorkers(jobs), progress)
        _note_rules(report, checked)
    return report


def _run_probes(engine: Engine, ledger: Ledger, scripted: set[str]) -> set[str]:
    """A probe cannot tell which rule is at fault, so none runs where a configuration can."""
    checked = set()
    for probe in probes_for(engine):
        if probe.rule in scripted:
            continue
        (trial,) = case_harness(engine, probe).run([probe.program])
        ledger.report.tally.count(trial)
        if trial.verdict.is_judged:
            checked.add(probe.rule)
        if trial.verdict.is_finding:
            ledger.record(probe_finding(engine, probe, trial))
    return checked


def _note_rules(report: Report, checked: set[str]) -> None:
    unchecked = sorted(INVARIANTS.keys() - checked)
    if not checked:
        report.nothing_checked = "no rule of the protocol can be seen on this engine"
    elif unchecked:
        report.notes += [
            f"Checked {len(checked)} rules: {', '.join(sorted(checked))}.",
            f"Could not check {len(unchecked)} rules on this engine: {', '.join(unchecked)}.",
        ]
    else:
        report.notes.append(f"Checked {len(checked)} rules.")
