"""A report as SARIF 2.1.0, with each finding at the functions that show it."""

import json
import os
import re
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from foldcheck.campaign.results import Report
from foldcheck.findings.finding import Finding, Place
from foldcheck.paths import STANDARD_INPUT
from foldcheck.report import wording
from foldcheck.report.terminal import finding_text
from foldcheck.text import printable
from foldcheck.verdicts import Verdict

_RULES = {
    Verdict.WRONG: "A rewrite changes what a function does",
    Verdict.CRASH: "The compiler dies",
    Verdict.HANG: "The compiler does not finish",
    Verdict.INVALID: "The compiler makes invalid IR",
    Verdict.VIOLATION: "A rule of the fold protocol is broken",
}
_Object = dict[str, object]


def sarif_text(report: Report) -> str:
    rules = [{"id": kind, "shortDescription": {"text": text}} for kind, text in _RULES.items()]
    trouble = wording.trouble(report)
    notices = [{"level": "error", "message": _message(trouble)}] if trouble else []
    findings = [*((finding, None) for finding in report.findings), *wording.excused(report)]
    run = {
        "tool": {"driver": {"name": "foldcheck", "version": version("foldcheck"), "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": not trouble,
                "exitCode": report.exit_status,
                "toolExecutionNotifications": notices,
            }
        ],
        "results": [result for each in findings for result in _results(*each)],
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _results(finding: Finding, excuse: str | None) -> Iterator[_Object]:
    """A generated program stands only in its saved file."""
    saved = [Place(finding.before.name, str(finding.file), 1)] if finding.file else []
    places: list[Place | None] = [each for each in finding.places if each.file != STANDARD_INPUT]
    for place in places or [*saved] or [None]:
        identity = [finding.cause.digest[:16], *(place[:2] if place and finding.places else ())]
        yield {
            "ruleId": finding.kind,
            "level": "error",
            "message": _message(finding_text(finding), printable(wording.named(finding))),
            "locations": [_location(place)] if place else [],
            "partialFingerprints": {"cause/v1": printable("/".join(identity))},
            "suppressions": [{"kind": "external", "justification": excuse}] if excuse else [],
            "properties": {"culprit": finding.culprit, "needs": finding.needs},
        }


def _location(place: Place) -> _Object:
    """Code hosts want a path from the top of the repository, where a job mostly runs."""
    path = Path(os.path.abspath(place.file))
    is_inside = path.is_relative_to(Path.cwd())
    uri = quote(os.fsencode(path.relative_to(Path.cwd()))) if is_inside else path.as_uri()
    region = {"startLine": place.line or 1}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _message(text: str, heading: str = "") -> _Object:
    """In SARIF's plain text, `[text](target)` is a link, and `{0}` a placeholder."""
    whole = f"{heading}\n\n{text}" if heading else printable(text)
    unlinked = re.sub(r"\[([^][]*)\]\(", r"\\[\1\\](", whole)
    return {"text": re.sub(r"\{(\d+)\}", r"{{\1}}", unlinked)}
