"""A report as one JSON document."""

import json

from foldcheck.campaign.results import Contrast, Report, Result
from foldcheck.findings.finding import Finding
from foldcheck.findings.saved import saved_text
from foldcheck.report import explanation, wording

FORMAT = 1


def json_text(report: Report) -> str:
    document = {
        "format": FORMAT,
        "engine": {"name": report.engine, "version": report.version},
        "seed": report.seed,
        "assumptions": report.assumptions,
        "config": report.config,
        "shard": report.shard,
        "targets": report.target_ops,
        "strict": report.strict,
        "min_judged": report.min_judged,
        "counts": report.counts,
        "always_undefined": report.always_undefined,
        "contested": report.contested,
        "results": [_row(row) for row in report.results],
        "patterns": [row._asdict() for row in report.patterns],
        "findings": [_finding(finding) for finding in report.findings],
        "known": [_finding(finding) for finding in report.known],
        "waived": [{**_finding(finding), "waiver": reason} for finding, reason in report.waived],
        "left_out": [_finding(finding) for finding in report.left_out],
        "baseline": report.baseline
        and report.baseline._asdict() | {kind: report.tally.contrasts[kind] for kind in Contrast},
        "fixed": [_finding(finding) for finding in report.fixed],
        "lost_folds": [lost._asdict() for lost in report.lost_folds],
        "lost": {
            "functions": report.lost,
            "files": report.tally.lost_files.total(),
            "reasons": dict((report.tally.lost + report.tally.lost_files).most_common()),
            "reasons_of_files": dict(report.tally.lost_files.most_common()),
        },
        "internal_errors": dict(report.tally.internal_errors.most_common()),
        "blockers": dict(report.tally.blockers.most_common()),
        "ops": [row._asdict() for row in wording.op_rows(report)],
        "notes": report.notes,
        "unreadable": report.unreadable,
        "shortfall": wording.shortfall(report),
        "interrupted": report.interrupted,
        "seconds": round(report.seconds, 3),
        "exit_status": report.exit_status,
    }
    return json.dumps(document) + "\n"


def _row(row: Result) -> dict[str, object]:
    always = ("name", "file", "line", "pipeline", "verdict", "reason")
    keys = [*always, *(key for key in ("engine", "lost") if getattr(row, key))]
    return {key: getattr(row, key) for key in keys}


def _finding(finding: Finding) -> dict[str, object]:
    inputs, expected, actual, notes = finding.counterexample
    return {
        "kind": finding.kind,
        "rule": finding.rule,
        "ops": finding.ops,
        "count": finding.count,
        "culprit": finding.culprit,
        "needs": finding.needs,
        "before": finding.source or str(finding.before),
        "after": str(finding.after) if finding.after else finding.trial.output,
        "inputs": inputs,
        "expected": expected,
        "actual": actual,
        "values": explanation.values(finding),
        "file": finding.file and str(finding.file),
        "cause": finding.cause.digest[:16],
        "engine": finding.engine,
        "pipeline": finding.pipeline,
        "assumptions": sorted(finding.assumptions),
        "reason": finding.reason,
        "notes": [*notes, *finding.notes],
        "places": [place._asdict() for place in finding.places],
        "saved": saved_text(finding),
    }
