"""`foldcheck compare`."""

import os

from foldcheck.api.options import (
    Names,
    Path,
    Paths,
    Share,
    Waivers,
    assumed,
    engine_spec,
    listed,
    require_positive,
    selected,
)
from foldcheck.campaign.ledger import DEFAULT_OUT, Ledger, Progress
from foldcheck.campaign.results import Report
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.user_inputs import UNSETTLED, UserInputs, compared_pairs, in_chunks
from foldcheck.campaign.workers.local import LocalWorkers
from foldcheck.engines.opt.strays import watching
from foldcheck.report.printed import PrintedReport


@watching()
def compare(
    before: Path,
    after: Path,
    *,
    engine: Path | None = None,
    dialects: Paths = (),
    lowering: str | None = None,
    index_width: int | None = None,
    assume: Names = (),
    jobs: int | None = None,
    out: Path | None = DEFAULT_OUT,
    known: Paths | None = None,
    only: Names = (),
    exclude: Names = (),
    waive: Waivers = (),
    min_judged: Share = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Judges each function of `after` against the one with its symbol path in `before`."""
    require_positive(jobs=jobs)
    setup = Setup(
        engine_spec(engine),
        dialects=listed(dialects),
        lowering=lowering,
        index_width=index_width,
        assumptions=assumed(assume),
    )
    reader = setup.harness().engine
    report = PrintedReport(reader.name, reader.version, strict=strict)
    selection = selected(only, exclude, waive, min_judged)
    with Ledger(report, out, known, setup, selection, reader) as ledger:
        pairs, notes = compared_pairs(os.fspath(before), os.fspath(after), setup)
        report.notes += notes
        ledger.note_programs([pair.before for pair in pairs if pair.before])
        plan = UserInputs(in_chunks(pairs), setup, ledger.memory())
        try:
            ledger.run(plan, LocalWorkers(jobs), progress)
        finally:
            report.results = plan.results()
    for row in report.results:
        if row.blocker == UNSETTLED:
            report.not_run = f"@{row.name} is private: {row.reason}"
    return report
