"""What is said about a finding, in the terminal and on the HTML page alike."""

import re
from collections.abc import Iterator

from foldcheck.findings.compact import sides
from foldcheck.findings.finding import Finding
from foldcheck.findings.trials import Rewriter
from foldcheck.text import counted

_MAX_PLACES = 3


def title(finding: Finding) -> str:
    ops = [name for name in finding.ops if not name.endswith(".yield")]
    subject = finding.rule or ", ".join(ops) or f"@{finding.before.name}"
    return f"{finding.kind}: {subject}"


def circumstances(finding: Finding) -> str:
    parts = [finding.engine] if finding.pipeline else []
    parts += [] if finding.seed is None else [f"seed {finding.seed}"]
    return ", ".join([*parts, f"seen {counted(finding.count, 'time')}"])


def sentences(finding: Finding) -> list[str]:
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
