"""`foldcheck fuzz`."""

from collections.abc import Sequence

from foldcheck.api.options import (
    Path,
    listed,
    require_positive,
    search_limits,
    seed_or_new,
    workers_for,
)
from foldcheck.campaign.results import Report
from foldcheck.campaign.search import Search
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.sources import generated
from foldcheck.campaign.targets import is_python
from foldcheck.protocol.verdicts import Verdict
from foldcheck.report.ledger import DEFAULT_OUT, Ledger, Progress


def fuzz(
    *targets: Path,
    engine: str | None = None,
    pipeline: str | None = None,
    folds_only: bool = False,
    dialects: Path | Sequence[Path] = (),
    lowering: str | None = None,
    examples: Path | Sequence[Path] = (),
    budget: float | None = None,
    programs: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    shard: str | None = None,
    out: Path | None = DEFAULT_OUT,
    known: Path | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Generates programs of the targets' ops, folds them, and judges what comes out."""
    require_positive(jobs=jobs)
    limits = search_limits(budget, programs, shard)
    names = listed(targets)
    declared = (*listed(dialects), *filter(is_python, names))
    setup = Setup(engine, pipeline, folds_only, declared, lowering, quick=True)
    folder = setup.bench().engine
    source = generated(names, listed(examples), setup)
    seed = seed_or_new(seed)
    report = Report(folder.name, folder.version, seed, strict, target_ops=source.op_names(folder))
    with Ledger(report, out, known, setup.options) as ledger:
        search = Search(source, setup, seed, limits, ledger.memory())
        report.curve = search.curve
        ledger.run(search, workers_for(jobs, scheduler, setup), progress)
    if not report.judged and report.tally.counts[Verdict.UNCHANGED]:
        report.nothing_checked = "the engine rewrote nothing that could be judged"
    return report
