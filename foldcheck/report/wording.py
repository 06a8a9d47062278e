"""What is said about a finding, in the terminal, on the HTML page and in its file alike."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from foldcheck.campaign.results import Report, Result, Shortfall, shortfall_of
from foldcheck.findings.compact import sides
from foldcheck.findings.finding import Finding
from foldcheck.findings.trials import Rewriter
from foldcheck.text import counted
from foldcheck.verdicts import Verdict

_MAX_PLACES = 3
_NO_VERDICTS = {
    Shortfall.NO_FUNCTION: "there was nothing to judge",
    Shortfall.ALL_REJECTED: "every function was rejected",
    Shortfall.NONE_JUDGED: "functions changed, and none of them could be judged",
}


def title(finding: Finding) -> str:
    ops = [name for name in finding.ops if not name.endswith(".yield")]
    subject = finding.rule or ", ".join(ops) or f"@{finding.before.name}"
    return f"{finding.kind}: {subject}"


def circumstances(finding: Finding) -> str:
    parts = [finding.engine] if finding.pipeline else []
    parts += [] if finding.seed is None else [f"seed {finding.seed}"]
    return ", ".join([*parts, f"seen {counted(finding.count, 'time')}"])


def explanation(finding: Finding) -> list[str]:
    inputs, expected, actual, notes = finding.counterexample
    if not (inputs or expected or actual or notes):
        return [finding.reason or finding.kind, *_blame(finding), *finding.notes]
    signature = re.search(r"func\.func .*", sides(finding)[0])
    names = re.findall(r"(%[\w$.-]+):", signature[0]) if signature else []
    given = ", ".join(
        f"{names[n]} = {value}" if n < len(names) else value for n, value in enumerate(inputs)
    )
    sentence = f"the input {_does(expected)} and the output {_does(actual)}"
    if expected == actual:
        sentence = "the input and the output differ"
    return [
        f"with {given}, {sentence}" if given else sentence,
        *notes,
        *_blame(finding),
        *finding.notes,
    ]


def _blame(finding: Finding) -> Iterator[str]:
    if culprit := finding.trial.culprit:
        kind, name = culprit
        of = " of" if kind is Rewriter.FOLDER else ""
        yield f"the first wrong step is by {f'the {kind}{of} {name}' if name else f'a {kind}'}"
    if needs := finding.needs:
        yield f"it needs: {', '.join(needs)}"


def _does(outcome: tuple[str, ...]) -> str:
    if outcome == ("undefined behaviour",):
        return "has undefined behaviour"
    return f"returns {', '.join(outcome) or 'nothing'}"


def origins(finding: Finding) -> list[str]:
    lines = [f"in {place}" for place in finding.places[:_MAX_PLACES]]
    more = len(finding.places) - _MAX_PLACES
    return [*lines, f"and in {counted(more, 'more function')}"] if more > 0 else lines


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
    engines = [name for name, own in report.counts_by_engine.items() if shortfall_of(own) is kind]
    where = f" on {', '.join(filter(None, engines))}" if any(engines) else ""
    return f"nothing was checked{where}: {_NO_VERDICTS[kind]}"


def conclusion(report: Report) -> str:
    known = f"; {len(report.known)} known" if report.known else ""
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
    return f"{stopped}no {'new ' if report.known else ''}finding{known}"
