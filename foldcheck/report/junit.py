"""A report as JUnit XML: a test for each of the user's functions, each finding, and the run."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from foldcheck.campaign.results import Report, Result
from foldcheck.findings.finding import Finding, Place
from foldcheck.report import wording
from foldcheck.report.explanation import title
from foldcheck.report.summary import summary_text
from foldcheck.report.terminal import finding_text
from foldcheck.text import lines_of, printable
from foldcheck.verdicts import Verdict

_UNCHECKED = (Verdict.UNSUPPORTED, Verdict.REJECTED)


def junit_text(report: Report) -> str:
    suite = Element("testsuite", name="foldcheck", time=f"{report.seconds:.3f}")
    at: dict[tuple[str | None, Place], Finding] = {}
    for finding in report.findings:
        for place in finding.places:
            at[finding.engine, place] = at[None, place] = finding
    shown = set()
    for row in report.results:
        found = at.get((row.engine, Place(*row[:3])))
        shown.add(id(found))
        _add_row(suite, row, found, report.strict)
    for finding in report.findings:
        if id(finding) not in shown:
            _fail(_case_of(suite, finding), finding)
    for finding, why in wording.excused(report):
        _outcome(_case_of(suite, finding), "skipped", why)
    run = _case(suite, "foldcheck", "the run did what was asked")
    if trouble := wording.trouble(report):
        _outcome(run, "error", trouble)
    SubElement(suite, "system-out").text = summary_text(report)
    outcomes = Counter(child.tag for case in suite.iter("testcase") for child in case)
    suite.set("tests", str(len(suite.findall("testcase"))))
    for key, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(key, str(outcomes[tag]))
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add_row(suite: Element, row: Result, finding: Finding | None, is_strict: bool) -> None:
    where = "".join([f":{row.line}" * bool(row.line), f" on {row.engine}" * bool(row.engine)])
    case = _case(suite, row.file, f"@{row.name}{where}")
    message = ": ".join(filter(None, (wording.outcome(row), row.reason)))
    if finding:
        _fail(case, finding)
    elif row.lost:
        _outcome(case, "error", message)
    elif row.verdict in _UNCHECKED:
        _outcome(case, "failure" if is_strict else "skipped", message)
    elif row.verdict.is_finding:
        _outcome(case, "skipped", message)


def _case(suite: Element, group: str, name: str) -> Element:
    return SubElement(suite, "testcase", classname=printable(group), name=printable(name))


def _case_of(suite: Element, finding: Finding) -> Element:
    return _case(suite, finding.engine, f"{title(finding)} [{finding.cause.digest[:8]}]")


def _fail(case: Element, finding: Finding) -> None:
    failure = _outcome(case, "failure", wording.named(finding))
    failure.set("type", finding.kind)
    failure.text = "\n".join(lines_of(finding_text(finding)))


def _outcome(case: Element, tag: str, message: str) -> Element:
    return SubElement(case, tag, message=printable(message))
