"""`foldcheck prove`."""

import math
import os
import pathlib
import time
from collections.abc import Iterator, Sequence

from foldcheck.api.options import (
    Names,
    Path,
    Paths,
    Waivers,
    assumed,
    engine_spec,
    listed,
    require_positive,
    search_limits,
    seed_or_new,
    selected,
)
from foldcheck.campaign.ledger import DEFAULT_OUT, Ledger, Progress
from foldcheck.campaign.results import Report, Result
from foldcheck.campaign.rule_proofs import RuleProofs
from foldcheck.campaign.rule_seeds import SeededRules
from foldcheck.campaign.search import Limits, Search
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.workers.local import LocalWorkers
from foldcheck.downstream.rules.reading import Rule, read_rules
from foldcheck.engines.opt.strays import watching
from foldcheck.errors import BudgetError, FoldcheckError
from foldcheck.paths import files_in, is_tablegen
from foldcheck.protocol.engine import Engine
from foldcheck.report.printed import PrintedReport
from foldcheck.text import counted
from foldcheck.verdicts import Verdict


@watching()
def prove_files(
    *paths: Path,
    engine: Path | None = None,
    pipeline: str | None = None,
    dialects: Paths = (),
    index_width: int | None = None,
    assume: Names = (),
    budget: float | None = None,
    programs: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    out: Path | None = DEFAULT_OUT,
    known: Paths | None = None,
    only: Names = (),
    exclude: Names = (),
    waive: Waivers = (),
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Proves or refutes each rule of PDL and PDLL files, and tests those of DRR files on `engine`.

    `results` has a row for each rule. It passes only if each PDL rule is proved at all the types
    where it applies, and each DRR rule has fired. `pipeline`, `programs` and `seed` are for DRR.
    """
    require_positive(jobs=jobs, budget=budget, programs=programs)
    if not (names := listed(paths)):
        raise FoldcheckError("name a .pdll file, an .mlir file of pdl ops, or a .td file of rules")
    deadline = time.time() + (budget or math.inf)
    setup = Setup(
        engine_spec(engine),
        pipeline,
        dialects=listed(dialects),
        index_width=index_width,
        assumptions=assumed(assume),
        quick=True,
    )
    reader = setup.harness().engine
    report = PrintedReport(reader.name, reader.version, strict=strict)
    report.unit = "function" if any(map(is_tablegen, names)) else "rule"
    selection = selected(only, exclude, waive)
    others = [name for name in dict.fromkeys(names) if not is_tablegen(name)]
    rules = [rule for name in others for rule in _rules_in(name, reader)]
    seeded = None
    if tables := [*dict.fromkeys(filter(is_tablegen, names))]:
        report.seed, half = seed_or_new(seed), search_limits(budget and budget / 2, programs)
        try:
            seeded = SeededRules(tables, setup, report.seed, half.deadline)
        except BudgetError as error:
            report.nothing_checked = str(error)
            return report
    with Ledger(report, out, known, seeded.setup if seeded else setup, selection, reader) as ledger:
        ledger.names_met.update(
            rule.place.name for rule in [*rules, *(seeded.rules if seeded else ())]
        )
        plan = RuleProofs(rules, setup, deadline)
        try:
            ledger.run(plan, LocalWorkers(jobs), progress)
        finally:
            report.results = plan.results()
            _conclude(report, len(rules))
        if seeded:
            left = budget and max(deadline - time.time(), budget / 2)
            _search(seeded, search_limits(left, programs), ledger, jobs, progress)
    return report


def _rules_in(name: str, engine: Engine) -> list[Rule]:
    files = files_in([name])
    if os.path.isdir(name):
        files = sorted([*files, *map(str, pathlib.Path(name).rglob("*.pdll"))])
    if rules := [rule for file in files for rule in read_rules(file, engine)]:
        return rules
    raise FoldcheckError(
        f"{name} has no PDL or PDLL pattern; `foldcheck check` judges the folds of functions"
    )


def _search(
    seeded: SeededRules, limits: Limits, ledger: Ledger, jobs: int | None, progress: Progress | None
) -> None:
    report, source = ledger.report, seeded.source
    report.notes += source.learning.notes if source.learning else ()
    search = Search(source, seeded.setup, report.seed or 0, limits, ledger.memory())
    report.curve = search.curve
    try:
        ledger.run(search, LocalWorkers(jobs), progress)
    finally:
        seeded.conclude(report)


def _conclude(report: Report, rules: int) -> None:
    report.notes += _said(report.results)
    unproved = [
        row.name
        for row in report.results
        if row.verdict is not Verdict.PROVED and not row.verdict.is_finding
    ]
    if unproved:
        report.not_run = (
            f"there is no proof of {counted(len(unproved), 'rule')}: {', '.join(unproved)}"
        )
    elif len(report.results) < rules:
        report.not_run = f"{counted(rules - len(report.results), 'rule')} got no verdict"


def _said(rows: Sequence[Result]) -> Iterator[str]:
    """At which types each rule holds. Those with the same answer share a line."""
    names: dict[str | None, list[str]] = {}
    for row in sorted(rows, key=lambda row: row.verdict is not Verdict.PROVED):
        if not row.verdict.is_finding:
            names.setdefault(row.reason, []).append(row.name)
    return (f"{', '.join(each)}: {reason}" for reason, each in names.items())
