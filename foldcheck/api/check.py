"""`foldcheck check`."""

from collections.abc import Sequence

from foldcheck.api.options import Path, listed, require_positive, search_limits
from foldcheck.campaign.given import Given, Pair, in_chunks, pairs_in
from foldcheck.campaign.paths import STANDARD_INPUT, files_in
from foldcheck.campaign.results import Report
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.workers import LocalWorkers
from foldcheck.errors import FoldcheckError
from foldcheck.report.ledger import DEFAULT_OUT, Ledger, Progress


def check(
    *paths: Path,
    engine: str | None = None,
    pipeline: str | None = None,
    folds_only: bool = False,
    dialects: Path | Sequence[Path] = (),
    lowering: str | None = None,
    budget: float | None = None,
    programs: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    out: Path | None = DEFAULT_OUT,
    known: Path | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Folds and judges every function in these files and folders."""
    require_positive(jobs=jobs)
    if not paths:
        raise FoldcheckError("there is nothing to check; name an .mlir file or a folder")
    limits = search_limits(budget, programs, ends=True)
    files = files_in(paths)
    setup = Setup(engine, pipeline, folds_only, listed(dialects), lowering)
    folder = setup.bench().engine
    report = Report(folder.name, folder.version, seed, strict)
    with Ledger(report, out, known, setup.options) as ledger:
        work: list[str | Sequence[Pair]] = []
        for file in files:
            is_read_here = len(files) == 1 or file == STANDARD_INPUT
            work += in_chunks(pairs_in(file, setup)) if is_read_here else [file]
        given = Given(work, setup, ledger.memory(), limits.deadline)
        try:
            ledger.run(given, LocalWorkers(jobs), progress)
        finally:
            report.results = given.results()
    return report
