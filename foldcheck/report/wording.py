"""What is said about a run, in each kind of report alike."""

from collections import Counter
from typing import NamedTuple

from foldcheck.campaign.results import Report, Result, Shortfall, shortfall_of
from foldcheck.findings.finding import Finding
from foldcheck.report.explanation import title
from foldcheck.text import counted
from foldcheck.verdicts import Verdict

_NO_VERDICTS = {
    Shortfall.NO_FUNCTION: "there was nothing to judge",
    Shortfall.ALL_REJECTED: "every function was rejected",
    Shortfall.NONE_JUDGED: "functions changed, and none of them could be judged",
}


def named(finding: Finding) -> str:
    return title(finding) + (f", by {finding.culprit}" if finding.culprit else "")


def excused(report: Report) -> list[tuple[Finding, str]]:
    """The findings that fail no run, each with the reason."""
    return [*((finding, f"known: {finding.file}") for finding in report.known), *report.waived]


def outcome(row: Result) -> str:
    return "lost" if row.lost else row.verdict


class OpRow(NamedTuple):
    """What was tried with one op. `findings` counts causes, and the rest count programs."""

    op: str
    programs: int
    rewrites: int
    proofs: int
    findings: int


def op_rows(report: Report) -> list[OpRow]:
    programs: Counter[str] = Counter(dict.fromkeys(report.target_ops, 0))
    for (op, _), count in report.tally.by_op.items():
        programs[op] += count
    causes = Counter(op for finding in (*report.findings, *report.known) for op in finding.ops)
    tally = report.tally
    return [
        OpRow(op, count, tally.rewritten[op], tally.by_op[op, Verdict.PROVED], causes[op])
        for op, count in sorted(programs.items())
    ]


def never_rewritten(report: Report) -> list[str]:
    return [op for op in report.target_ops if not report.tally.rewritten[op]]


def losses(report: Report) -> str:
    """How much work was lost, such as `3 functions and 1 whole file`."""
    amounts = {"function": report.lost, "whole file": report.tally.lost_files.total()}
    return " and ".join(counted(count, noun) for noun, count in amounts.items() if count)


def shortfall(report: Report) -> str | None:
    """Why the run did not do what was asked."""
    match kind := report.shortfall:
        case None:
            return None
        case Shortfall.LOST:
            return f"work was lost: {losses(report)} got no verdict"
        case Shortfall.NOT_RUN:
            return report.not_run
        case Shortfall.NOTHING_CHECKED:
            return f"nothing was checked: {report.nothing_checked}"
    by_engine = report.counts_by_engine.items()
    engines = [name for name, own in by_engine if shortfall_of(own, report.min_judged) is kind]
    where = f" on {', '.join(filter(None, engines))}" if any(engines) else ""
    if kind is Shortfall.TOO_FEW_JUDGED:
        return f"under {100 * report.min_judged:g}% of the changed functions were judged{where}"
    return f"nothing was checked{where}: {_NO_VERDICTS[kind]}"


def trouble(report: Report) -> str | None:
    """Why a run does not pass, apart from any finding."""
    stopped = "the run was interrupted" if report.interrupted else None
    is_strict = report.strict and report.unchecked
    unchecked = f"{counted(report.unchecked, 'function')} got no verdict" if is_strict else None
    return next(filter(None, (stopped, *report.unreadable, shortfall(report), unchecked)), None)


def conclusion(report: Report) -> str:
    counts = len(report.known), len(report.waived), len(report.left_out)
    others = zip(counts, ("known", "waived", "left out"), strict=True)
    known = "".join(f"; {count} {name}" for count, name in others if count)
    stopped = "interrupted; " if report.interrupted else ""
    status = report.exit_status
    if report.findings:
        lost = f"; {shortfall(report)}" if report.shortfall is Shortfall.LOST else ""
        return f"{stopped}{counted(len(report.findings), 'finding')}{known}{lost}"
    if status == 2 and report.unreadable:
        return f"{counted(len(report.unreadable), 'input')} could not be used{known}"
    if status == 3:
        return f"{shortfall(report)}{known}"
    if status == 1:
        return f"failed by --strict: {counted(report.unchecked, 'function')} got no verdict{known}"
    return f"{stopped}no {'new ' if report.known or report.baseline else ''}finding{known}"
