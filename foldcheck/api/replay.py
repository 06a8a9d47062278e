"""`foldcheck replay`."""

import os

from foldcheck.api.options import (
    Names,
    Path,
    Paths,
    Share,
    Waivers,
    assumed,
    engine_specs,
    listed,
    selected,
)
from foldcheck.campaign.ledger import Ledger, Progress
from foldcheck.campaign.replay import Replay
from foldcheck.campaign.results import Report
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.workers.local import LocalWorkers
from foldcheck.paths import files_in
from foldcheck.report.printed import PrintedReport
from foldcheck.text import counted


def replay(
    *paths: Path,
    engine: Paths | None = None,
    pipeline: str | None = None,
    folds_only: bool = False,
    dialects: Paths = (),
    lowering: str | None = None,
    index_width: int | None = None,
    assume: Names = (),
    out: Path | None = None,
    known: Paths | None = None,
    only: Names = (),
    exclude: Names = (),
    waive: Waivers = (),
    min_judged: Share = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Runs saved findings again, on each engine given. Those that still fail are saved in `out`.

    With no engine given, a finding runs on the one that it names, if that is part of foldcheck.
    One that cannot be run does not stop the others, and the run then does not pass.
    """
    engines = engine_specs(os.environ.get("FOLDCHECK_ENGINE") or () if engine is None else engine)
    setup = Setup(
        None, pipeline, folds_only, listed(dialects), lowering, index_width, assumed(assume)
    )
    setup.load_dialects()
    plan = Replay(files_in(listed(paths)), engines, setup)
    report = PrintedReport("replay", strict=strict, results=plan.results)
    selection = selected(only, exclude, waive, min_judged)
    with Ledger(report, out, known, setup, selection) as ledger:
        try:
            ledger.run(plan, LocalWorkers(1, may_fork=False), progress)
        finally:
            report.engine = ", ".join(plan.versions) or report.engine
            report.version = ", ".join(plan.versions.values())
            ledger.names_met.update(*(task.names for task in plan.tasks))
            report.unreadable = list(dict.fromkeys(map(str, plan.errors)))
    runs = counted(len(report.results), "replay")
    if not plan.tasks:
        report.nothing_checked = "there was no saved finding"
    elif len(plan.errors) == len(plan.tasks):
        raise plan.errors[0]
    if refusals := plan.refusals:
        report.not_run = f"{len(refusals)} of {runs} could not be run: {refusals[0]}"
    if report.unchecked:
        report.notes.append(f"{report.unchecked} of {runs} did not tell whether the fault is gone")
    return report
