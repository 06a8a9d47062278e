"""A finding as the Markdown of a bug report."""

import os
import textwrap
from collections.abc import Iterator, Sequence

from foldcheck.api.exports.case import Case
from foldcheck.api.exports.printing import UNREGISTERED
from foldcheck.api.exports.quoting import code, fenced, table_row
from foldcheck.campaign.ledger import is_built_in
from foldcheck.engines import make_engine
from foldcheck.engines.pipelines import PIPE, PipelineError
from foldcheck.findings import saved
from foldcheck.findings.compact import sides
from foldcheck.report import explanation, terminal
from foldcheck.text import command
from foldcheck.verdicts import Verdict

_FILE = "input.mlir"
_MAX_REASON = 160
_FAULTS = {
    Verdict.WRONG: "Miscompilation",
    Verdict.CRASH: "Crash",
    Verdict.HANG: "Hang",
    Verdict.INVALID: "Invalid IR",
    Verdict.VIOLATION: "Broken fold protocol",
}


def issue_text(case: Case, engines: Sequence[str]) -> str:
    finding = case.finding
    before, after = _sides(case)
    parts = [f"# {_title(case)}"]
    if case.is_compared:
        parts.append("The output was given to `foldcheck compare`, and no pass was run.")
    else:
        version = f", version {code(finding.version)}" if finding.version else ""
        parts += [f"Found on {code(os.path.basename(finding.engine))}{version}, with:"]
        parts.append(fenced(_command(case, before), "sh"))
    parts += ["## Input", fenced(before, "mlir")]
    parts += ["## Output", fenced(after, "mlir")] if after else []
    parts += ["## What goes wrong", *_witness(case)]
    parts += [] if case.is_compared and not engines else ["## Releases", *_releases(case, engines)]
    if _is_replayed(case) and not case.is_compared:
        parts += ["## The file to replay", fenced(saved.saved_text(finding), "mlir")]
    return "\n\n".join([*parts, "Found by foldcheck."]) + "\n"


def _title(case: Case) -> str:
    finding = case.finding
    subject = explanation.title(finding).partition(": ")[2]
    doer = finding.culprit or finding.pipeline
    fault = _FAULTS.get(finding.kind, finding.kind)
    return f"{fault}: {code(subject)}" + (f", by {code(doer)}" if doer else "")


def _sides(case: Case) -> tuple[str, str | None]:
    """In MLIR's syntax where that can be had: nothing reads foldcheck's own short one."""
    finding = case.finding
    before, after = sides(finding)
    if finding.is_text_only:
        return finding.source or before, None
    if finding.engine.partition(":")[0] == "embedded" and not finding.rule and case.stock:
        shown = case.stock[-1].show([finding.before, finding.after or finding.before])
        if shown[0] and shown[1]:
            before, after = shown[0], shown[1] if finding.after else after
    # A transform script is no part of either side, and the command needs it.
    return before + saved.script_of(finding), after


def _is_replayed(case: Case) -> bool:
    """Whether no tool but foldcheck can show it."""
    return bool(case.finding.rule) or case.is_of_foldcheck


def _command(case: Case, before: str) -> str:
    finding = case.finding
    if _is_replayed(case):
        engine = finding.engine if is_built_in(finding.engine) else case.tool
        return command(
            ["foldcheck", "replay", "finding.mlir", f"--engine={engine}", *case.setup.options]
        )
    more = [UNREGISTERED] * case.has_unregistered(before)
    return f" {PIPE} ".join(map(command, case.commands(case.tool, _FILE, *more)))


def _witness(case: Case) -> Iterator[str]:
    finding = case.finding
    yield fenced("\n".join(explanation.sentences(finding)), "text")
    inputs, expected, actual, _ = finding.counterexample
    if inputs or expected or actual:
        rows = ("Arguments", inputs), ("Expected", expected), ("Actual", actual)
        yield "\n".join(f"- {name}: {', '.join(map(code, row)) or 'none'}" for name, row in rows)
    if lines := terminal.value_lines(finding):
        yield "The value of each op on these arguments:"
        yield fenced(textwrap.dedent("\n".join(lines)).strip("\n"), "text")
    if finding.assumptions:
        yield f"It was found under these assumptions: {', '.join(sorted(finding.assumptions))}."


def _releases(case: Case, engines: Sequence[str]) -> Iterator[str]:
    finding = case.finding
    if engines:
        said = "Each build that was named"
    elif is_built_in(finding.engine):
        said, engines = "Only the finding's own engine", [finding.engine]
    else:
        said, engines = "Each `mlir-opt` on `PATH`", [engine.name for engine in case.stock]
    if not engines:
        yield "No other build was tried: none was named, and no `mlir-opt` is on `PATH`."
        return
    yield f"{said} was tried, on the input as its release spells it."
    rows: list[tuple[str, ...]] = [("Engine", "Version", "Affected", "Verdict"), ("---",) * 4]
    rows += [_row(case, spec) for spec in engines]
    yield "\n".join(map(table_row, rows))


def _row(case: Case, spec: str) -> tuple[str, ...]:
    version = make_engine(spec).version
    try:
        trial = case.on(spec)
        verdict, reason = trial.verdict, trial.reason
    except PipelineError as error:
        verdict, reason = Verdict.REJECTED, str(error)
    if verdict.is_finding:
        affected = "**yes**" if verdict is case.finding.kind else "**yes**, in another way"
        reason = None if verdict is Verdict.WRONG else reason
    elif verdict.is_judged or verdict is Verdict.UNCHANGED:
        affected, reason = "no", None
    else:
        affected = "unknown"
    why = f": {code(textwrap.shorten(reason, _MAX_REASON, placeholder=' ...'))}" if reason else ""
    return code(os.path.basename(spec)), code(version), affected, f"{verdict}{why}"
