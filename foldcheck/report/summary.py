"""The summary of a run, and its tables, as plain text."""

import textwrap
from collections import Counter

from foldcheck.campaign.results import OFTEN, Contrast, Report, Result
from foldcheck.findings.finding import Place
from foldcheck.protocol.engine import Pattern
from foldcheck.report import wording
from foldcheck.report.terminal import WIDTH
from foldcheck.text import counted, lines_of, printable, some_of, wrapped
from foldcheck.verdicts import Verdict

_MAX_RANKED = 8
_MAX_REASONS = 3
_MAX_NAMES = 12
_LEAST_COLUMN = 20
_CONTRASTS = {
    Contrast.DIFFERENT: "differ",
    Contrast.SAME: "the same",
    Contrast.BOTH_FAIL: "fail on both",
    Contrast.NOT_RUN: "rejected by the baseline alone",
}


def summary_text(report: Report, width: int = WIDTH) -> str:
    names, versions = report.engine.split(", "), report.version.split(", ")
    builds = zip(names, versions, strict=False) if len(names) == len(versions) else ()
    engine = ", ".join(" ".join(build).strip() for build in builds) or report.engine
    seed = "" if report.seed is None else f", seed {report.seed}"
    lines = [f"{engine}{seed}: {counted(report.total, report.unit)} in {report.seconds:.1f} s"]
    tally = report.tally
    lines += [f"  {_counts(tally.counts)}"] if report.total else []
    lines += [
        f"  on {name}: {_counts(own)}" for name, own in report.counts_by_engine.items() if name
    ]
    if report.assumptions:
        lines.append(f"  assuming {', '.join(report.assumptions)}")
    if report.always_undefined:
        lines.append(f"  {report.always_undefined:,} proved only as the input is always undefined")
    if report.contested:
        lines.append(f"  {report.contested:,} tested with a difference only in a contested case")
    if report.judged < report.changed and report.unit == "function":
        share = 100 * report.judged // report.changed
        lines.append(f"  judged {share}% of the {report.changed:,} that changed")
    lines += [f"  with the options of {report.config}"] if report.config else []
    lines += _ranked("kept from a verdict by", tally.blockers, _MAX_RANKED)
    lines += _ranked(
        "rejected by the engine" if report.unit == "function" else "rejected",
        tally.rejections,
        _MAX_REASONS,
    )
    lost: Counter[str] = Counter()
    for reason, count in (tally.lost + tally.lost_files).items():
        is_internal = reason in tally.internal_errors
        lost["an internal error of the judge" if is_internal else reason] += count
    lines += _ranked(f"lost {wording.losses(report)}", lost, _MAX_REASONS)
    lines += _ranked("please report these as bugs", tally.internal_errors, _MAX_REASONS)
    if idle := wording.never_rewritten(report):
        lines.append(f"never rewritten: {some_of(idle, _MAX_NAMES)}")
    if patterns := report.patterns:
        never = [Pattern(row.name, row.op).identity for row in patterns if not row.fired]
        often = sum(row.fired >= OFTEN for row in patterns)
        fired = f"{len(patterns) - len(never)} of {counted(len(patterns), 'pattern')} fired"
        lines.append(f"{fired}, {often} of them on {OFTEN} programs or more")
        lines += [f"never fired: {some_of(never, _MAX_NAMES)}"] if never else []
    for finding in report.known:
        lines.append(f"known, seen {counted(finding.count, 'time')}: {finding.file}")
    lines += [f"waived: {wording.named(finding)}: {reason}" for finding, reason in report.waived]
    lines += _listed("left out, as not asked for", [*map(wording.named, report.left_out)])
    lines += _beside_baseline(report)
    lines += [*report.notes, *report.unreadable, wording.conclusion(report)]
    return "\n".join([row for line in lines for row in wrapped(printable(line), width)] + [""])


def _listed(heading: str, rows: list[str]) -> list[str]:
    more = [f"and {len(rows) - _MAX_NAMES} more"] * (len(rows) > _MAX_NAMES)
    return [f"{heading}:", *(f"  {row}" for row in rows[:_MAX_NAMES] + more)] if rows else []


def _beside_baseline(report: Report) -> list[str]:
    if not report.baseline:
        return []
    counts = report.tally.contrasts
    parts = [f"{counts[kind]:,} {words}" for kind, words in _CONTRASTS.items() if counts[kind]]
    lost = [f"{each.op} ({counted(each.programs, 'function')})" for each in report.lost_folds]
    return [
        f"beside {' '.join(report.baseline).strip()}: {', '.join(parts) or 'nothing ran'}",
        *_listed("fixed", [*map(wording.named, report.fixed)]),
        *_listed("folds lost, by the op that now stays", lost),
    ]


def lost_folds_text(report: Report) -> str:
    sides = ("the input", "the baseline's output", "the output")
    blocks = [
        f"lost fold of {lost.op}\n"
        + "".join(f"\n{side}:\n{text}" for side, text in zip(sides, lost[2:], strict=True))
        for lost in report.lost_folds
    ]
    return "\n".join([*lines_of("\n".join(blocks)), ""])


def _counts(counts: Counter[Verdict]) -> str:
    return ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict if counts[verdict])


def _ranked(heading: str, counter: Counter[str], most: int) -> list[str]:
    rows = [f"  {name} ({count:,})" for name, count in counter.most_common(most)]
    if len(counter) > most:
        rows.append(f"  and {len(counter) - most} more")
    return [f"{heading}:", *rows] if rows else []


def results_text(results: list[Result], width: int = WIDTH) -> str:
    """A line for each function."""
    lines = []
    for row in results:
        lines.append(printable(f"{wording.outcome(row):<12}{Place(*row[:3])}"))
        lines += wrapped(f"pipeline: {row.pipeline}", width, " " * 12) if row.pipeline else []
        lines += wrapped(row.reason, width, " " * 12) if row.reason else []
    return "\n".join([*lines, ""])


def engines_text(results: list[Result], are_findings: bool) -> str:
    """A table of saved findings, or of functions, against engines."""
    engines = list(dict.fromkeys(row.engine for row in results if row.engine))
    table: dict[str, dict[str | None, str]] = {}
    for row in results:
        subject = row.file if are_findings else str(Place(*row[:3]))
        table.setdefault(subject, {})[row.engine] = wording.outcome(row)
    rows = [[*(cells.get(name, "") for name in engines), key] for key, cells in table.items()]
    return table_text([[*engines, "finding" if are_findings else "function"], *rows])


def table_text(table: list[list[str]], width: int | None = None) -> str:
    """With a `width`, the last column wraps within it."""
    rows = [[printable(cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    hang = " " * (sum(widths[:-1]) + 2 * len(widths[:-1]))
    if width and len(hang) + _LEAST_COLUMN <= width:
        lines = [textwrap.fill(line, width, subsequent_indent=hang) for line in lines]
    return "\n".join([*lines, ""])
