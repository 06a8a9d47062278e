"""`foldcheck merge`."""

import pathlib
from collections.abc import Iterable, Sequence

from foldcheck.api.options import Names, Path, Paths, Share, Waivers, listed, selected
from foldcheck.campaign.joining import join
from foldcheck.campaign.ledger import Ledger, Progress
from foldcheck.campaign.results import Report, Waived
from foldcheck.campaign.selection import names_in
from foldcheck.errors import FoldcheckError
from foldcheck.findings.causes import Cause
from foldcheck.findings.finding import Finding
from foldcheck.report.loading import load_report
from foldcheck.report.printed import PrintedReport
from foldcheck.text import counted


def merge(
    *reports: Path,
    out: Path | None = None,
    known: Paths | None = None,
    only: Names = (),
    exclude: Names = (),
    waive: Waivers = (),
    min_judged: Share = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Joins the `--json` reports of several runs, with one finding to a cause. It runs nothing."""
    files = {pathlib.Path(name).resolve(): pathlib.Path(name) for name in listed(reports)}
    if not files:
        raise FoldcheckError("there is nothing to merge; name the --json reports")
    parts = [*map(load_report, files.values())]
    report = PrintedReport("", strict=strict)
    selection = selected(only, exclude, waive, min_judged)
    with Ledger(report, out, known, selection=selection) as ledger:
        ledger.names_met.update(*map(names_in, parts))
        for finding in (f for part in parts for f in (*part.findings, *part.fixed)):
            ledger.record(finding)
    join(report, parts)
    report.known = _one_to_a_cause([*report.known, *(f for part in parts for f in part.known)])
    left_out = [*report.left_out, *(finding for part in parts for finding in part.left_out)]
    report.left_out = _one_to_a_cause(left_out)
    waived = [*report.waived, *(each for part in parts for each in part.waived)]
    reasons = {finding.cause: reason for finding, reason in reversed(waived)}
    firsts = _one_to_a_cause(finding for finding, _ in waived)
    report.waived = [Waived(finding, reasons[finding.cause]) for finding in firsts]
    report.not_run = report.not_run or _missing_shards(parts)
    report.notes.append(f"merged from {counted(len(parts), 'report')}")
    return report


def _one_to_a_cause(findings: Iterable[Finding]) -> list[Finding]:
    """The first of each, with the counts and places of the others."""
    firsts: dict[Cause, Finding] = {}
    for finding in findings:
        if (first := firsts.setdefault(finding.cause, finding)) is not finding:
            first.count += finding.count
            first.places += [place for place in finding.places if place not in first.places]
    return [*firsts.values()]


def _missing_shards(parts: Sequence[Report]) -> str | None:
    runs: dict[tuple[str, str], set[str]] = {}
    for part in parts:
        if part.shard:
            index, _, count = part.shard.partition("/")
            runs.setdefault((part.engine, count), set()).add(index.lstrip("0"))
    for (_, count), given in runs.items():
        if count.isdecimal() and len(given) < int(count):
            first = next(n for n in range(1, int(count) + 1) if str(n) not in given)
            missing = int(count) - len(given)
            return f"{missing} of {count} shards had no report, such as {first}/{count}"
    return None
