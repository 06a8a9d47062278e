"""What is said about a finding, in the terminal and on the HTML page alike."""

import re
from collections.abc import Iterator

from foldcheck.findings.compact import sides
from foldcheck.findings.finding import Finding, Step
from foldcheck.findings.needs import Need
from foldcheck.findings.trials import Rewriter
from foldcheck.text import counted
from foldcheck.verdicts import NEEDS_POISON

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
    inputs, expected, actual, notes = finding.counterexample.without_remarks()
    if not (inputs or expected or actual or notes):
        return [finding.reason or finding.kind, *_blame(finding), *finding.notes]
    signature = re.search(r"func\.func .*", sides(finding)[0])
    names = re.findall(r"(%[\w$.-]+):", signature[0]) if signature else []
    given = ", ".join(
        f"{names[n]} = {value}" if n < len(names) else value for n, value in enumerate(inputs)
    )
    sentence = f"the input {_does(expected)} and the output {_does(actual)}"
    if expected == actual:
        # The first note says how, and stands in the sentence.
        sentence, *rest = notes or ("a result differs in what is not shown",)
        notes = tuple(rest)
    return [
        f"with {given}, {sentence}" if given else sentence,
        *(note for note in notes if note != NEEDS_POISON or Need.POISON not in finding.needs),
        *_blame(finding),
        *finding.notes,
    ]


def values(finding: Finding) -> dict[str, list[dict[str, str | None]]]:
    """What each op of each side gives on the witness, ready for JSON. A side may have no rows."""
    both = {"before": finding.steps_before, "after": finding.steps_after}
    return {side: [step._asdict() for step in steps] for side, steps in both.items()}


def value_tables(finding: Finding) -> list[tuple[str, list[tuple[str, str]]]]:
    """For each side that has steps, its name and its rows: an op, and what comes of it."""
    both = {"input": finding.steps_before, "output": finding.steps_after}
    return [(side, [*map(_row, steps)]) for side, steps in both.items() if steps]


def _row(step: Step) -> tuple[str, str]:
    value = step.value if step.name or not step.value else f"leaves {step.value}"
    if not step.begins:
        return step.subject, value
    is_said = step.begins.startswith(f"{value}:") or not value
    return step.subject, f"{step.begins if is_said else f'{value}, {step.begins}'} <--"


def _blame(finding: Finding) -> Iterator[str]:
    if culprit := finding.trial.culprit:
        kind, name = culprit[:2]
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
