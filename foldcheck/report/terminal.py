"""A finding as plain text."""

from itertools import zip_longest

from foldcheck.findings.finding import Finding
from foldcheck.report import explanation
from foldcheck.report.excerpts import excerpts
from foldcheck.text import printable, wrapped

WIDTH = 80

_GAP = 4
_BREAKS = ((" : ", 0), (" -> ", 0), (" to ", 0), (" into ", 0), (", ", 1), (" ", 0))


def finding_text(finding: Finding, width: int = WIDTH) -> str:
    title = printable(explanation.title(finding))
    circumstances = printable(explanation.circumstances(finding))
    if len(title) + len(circumstances) + _GAP <= width:
        lines = [title + circumstances.rjust(width - len(title))]
    else:
        lines = [*wrapped(title, width), *wrapped(circumstances, width, "  ")]
    lines += ["", *_sides(*excerpts(finding), width), ""]
    for sentence in explanation.sentences(finding):
        lines += wrapped(sentence, width, "  ")
    lines += value_lines(finding, width)
    lines += [f"  {printable(line)}" for line in explanation.origins(finding)]
    if finding.replay_command:
        lines.append(f"  {finding.replay_command}")
    return "\n".join([*lines, ""])


def value_lines(finding: Finding, width: int = WIDTH) -> list[str]:
    tables, lines = explanation.value_tables(finding), []
    widths = [len(printable(op)) for _, rows in tables for op, _ in rows]
    column = min(max(widths, default=0), width // 2) + 6
    for side, rows in tables:
        lines += ["", f"  in the {side}:"]
        for op, value in rows:
            head = f"    {printable(op)}"
            first, *rest = wrapped(value, width, " " * column) or [""]
            is_short = len(head) < column
            lines += [head + first[len(head) :], *rest] if is_short else [head, first, *rest]
    return [*lines, ""] if lines else []


def _sides(left: list[str], right: list[str], width: int) -> list[str]:
    column = max(map(len, left)) + _GAP
    if right and 2 + column + max(map(len, right)) <= width:
        return [f"  {a:{column}}{b}".rstrip() for a, b in zip_longest(left, right, fillvalue="")]
    stacked = [*left, "", "becomes", "", *right] if right else left
    return [row for line in stacked for row in _broken(f"  {line}".rstrip(), width)]


def _broken(line: str, width: int) -> list[str]:
    """A line of MLIR, broken where its authors would: before a type, or after a comma."""
    hang = " " * (len(line) - len(line.lstrip()) + 4)
    rows = []
    while len(line) > width:
        gaps = (
            line.rfind(gap, len(hang) + 1, width + len(gap) - shift) + shift
            for gap, shift in _BREAKS
        )
        end = next((end for end in gaps if end > width // 3), None)
        if end is None:
            break
        rows.append(line[:end])
        line = hang + line[end:].lstrip()
    return [*rows, line]
