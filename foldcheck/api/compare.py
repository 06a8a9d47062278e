"""`foldcheck compare`."""

import os
from collections.abc import Sequence

from foldcheck.api.options import (
    Names,
    Path,
    Waivers,
    assumed,
    engine_spec,
    least_share,
    listed,
    require_known,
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
    dialects: Path | Sequence[Path] = (),
    lowering: str | None = None,
    index_width: int | None = None,
    assume: str | Sequence[str] = (),
    jobs: int | None = None,
    out: Path | None = DEFAULT_OUT,
    known: Path | None = None,
    only: Names = (),
    exclude: Names = (),
    waive: Waivers = (),
    min_judged: float | str | None = None,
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
    report.min_judged, selection = least_share(min_judged), selected(only, exclude, waive)
    require_known(selection, reader)
    with Ledger(report, out, known, setup, selection) as ledger:
        pairs, notes = compared_pairs(os.fspath(before), os.fspath(after), setup)
        report.notes += notes
        plan = UserInputs(in_chunks(pairs), setup, ledger.memory())
        try:
            ledger.run(plan, LocalWorkers(jobs), progress)
        finally:
            report.results = plan.results()
    for row in report.results:
        if row.blocker == UNSETTLED:
            report.not_run = f"@{row.name} is private: {row.reason}"
    return report
