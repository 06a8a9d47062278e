"""`foldcheck fuzz`."""

import os
import pathlib
import time
from collections.abc import Sequence
from dataclasses import replace

from foldcheck.api.options import (
    Names,
    Path,
    Paths,
    Share,
    Waivers,
    assumed,
    baseline_spec,
    engine_spec,
    listed,
    require_positive,
    search_limits,
    seed_or_new,
    selected,
    workers_for,
)
from foldcheck.campaign.corpus import Corpus
from foldcheck.campaign.ledger import DEFAULT_OUT, Ledger, Progress
from foldcheck.campaign.results import Report
from foldcheck.campaign.search import Search
from foldcheck.campaign.search_task import Source
from foldcheck.campaign.selection import is_dialect_or_op
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.sources import Enumerated, Generated, generated, sweep_of
from foldcheck.campaign.turns import own_turn
from foldcheck.downstream.targets import is_dialect_file
from foldcheck.engines.opt.strays import watching
from foldcheck.engines.processes import until
from foldcheck.errors import BudgetError, FoldcheckError
from foldcheck.paths import is_tablegen
from foldcheck.protocol.engine import Capability
from foldcheck.report.printed import PrintedReport
from foldcheck.verdicts import Verdict

_SWEEP_OPS = 2
_SWEEP_WIDTH = 4


@own_turn()
@watching()
def fuzz(
    *targets: Path,
    engine: Path | None = None,
    baseline: Path | None = None,
    pipeline: str | None = None,
    folds_only: bool = False,
    dialects: Paths = (),
    lowering: str | None = None,
    index_width: int | None = None,
    assume: Names = (),
    examples: Paths = (),
    corpus: Path | None = None,
    exhaustive: bool = False,
    max_ops: int | None = None,
    width: int | None = None,
    budget: float | None = None,
    programs: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    shard: str | None = None,
    out: Path | None = DEFAULT_OUT,
    known: Paths | None = None,
    only: Names = (),
    exclude: Names = (),
    waive: Waivers = (),
    min_judged: Share = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Generates programs of the targets' ops, folds them, and judges what comes out."""
    require_positive(jobs=jobs, max_ops=max_ops, width=width)
    if (max_ops or width) and not exhaustive:
        raise FoldcheckError("--max-ops and --width shape a sweep; add --exhaustive")
    if corpus is not None and (exhaustive or not os.fspath(corpus)):
        raise FoldcheckError(
            "--corpus needs the name of a folder, and does not go with --exhaustive"
        )
    kept = None if corpus is None else Corpus(pathlib.Path(corpus))
    limits = search_limits(budget, programs, shard, ends=exhaustive)
    # The search has at least half of the budget, however long it takes to learn and to set up.
    half = (limits.deadline - time.time()) / 2
    names, selection = listed(targets), selected(only, exclude, waive, min_judged)
    declared = (*listed(dialects), *filter(is_dialect_file, names))
    setup = Setup(
        engine_spec(engine),
        pipeline,
        folds_only,
        declared,
        lowering,
        index_width,
        assumed(assume),
        quick=True,
        baseline=baseline_spec(baseline),
    )
    seed = seed_or_new(seed)
    with until(limits.deadline):
        tested = setup.harness().engine
        report = PrintedReport(tested.name, tested.version, seed, strict, shard=shard)
        aimed_at = names or (selection.only if all(map(is_dialect_or_op, selection.only)) else ())
        try:
            drawn = _source(aimed_at, listed(examples), setup, seed, time.time() + half)
        except BudgetError as error:
            report.nothing_checked = str(error)
            return report
        report.target_ops = drawn.op_names(tested)
        selection = selection._replace(targets=drawn.all_op_names(tested) if names else ())
        drawn = replace(drawn, seeds=[*drawn.seeds, *kept.seeds(tested)]) if kept else drawn
    report.notes += drawn.learning.notes if drawn.learning else ()
    if jobs and scheduler:
        report.notes.append("--jobs had no effect: the cluster has its own workers")
    source: Source = drawn
    if exhaustive:
        source = Enumerated(drawn, max_ops or _SWEEP_OPS, width or _SWEEP_WIDTH)
        sweep = sweep_of(source, tested)
        limits = limits._replace(programs=min(len(sweep), programs or len(sweep)))
        report.target_ops = [op for op in report.target_ops if op not in sweep.left_out]
    with Ledger(report, out, known, setup, selection, tested) as ledger:
        limits = limits._replace(deadline=max(limits.deadline, time.time() + half))
        search = Search(source, setup, seed, limits, ledger.memory(), selection)
        report.curve = search.curve
        try:
            ledger.run(search, workers_for(jobs, scheduler, setup), progress)
        finally:
            if kept:
                kept.add(search.examples())
                report.notes += dict.fromkeys(kept.notes)
    if exhaustive:
        part = f"shard {shard}, {search.done:,}, of " if shard else ""
        is_whole = search.done == len(range(limits.shard[0], len(sweep), limits.shard[1]))
        part = part if is_whole else f"only {search.done:,} of "
        report.notes.append(f"swept {part}{sweep.description}")
    is_compared = report.baseline and report.tally.rewritten
    if not (report.judged or is_compared) and report.tally.counts[Verdict.UNCHANGED]:
        report.nothing_checked = "the engine rewrote nothing that could be judged"
    return report


def _source(
    targets: Sequence[str], examples: Sequence[str], setup: Setup, seed: int, deadline: float
) -> Generated:
    """The source patterns of any DRR rules among the targets are its seeds."""
    tables = [*filter(is_tablegen, targets)]
    if tables and Capability.TEXT in setup.harness().engine.capabilities:
        from foldcheck.campaign.rule_seeds import SeededRules
        from foldcheck.downstream.rules.drr import has_rules

        if tables := [*filter(has_rules, tables)]:
            return SeededRules(tables, setup, seed, deadline, targets, examples).source
    return generated(targets, examples, setup, deadline)
