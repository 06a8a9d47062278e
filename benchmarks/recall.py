"""Recall: the share of a corpus's causes that `foldcheck fuzz` finds with no hint.

The corpus is a folder with `bugs.json` and `bugs/NAME.mlir`. A cause counts if one of its cases is
bad on the engine under `--canonicalize`. The corpus is read only to score the search. A finding
matches a case if both shrink to the same cause, or to the same kind and ops where no other cause of
the corpus has those. Findings that match no case are grouped by the saved findings of `--bugs`, one
to a cause. One that matches neither counts as a cause of its own, until someone has read it.
"""

import argparse
import json
import os
import statistics
from pathlib import Path

import foldcheck
from foldcheck.campaign.results import OFTEN, Report
from foldcheck.findings import saved
from foldcheck.findings.finding import Finding

KNOWN_BUGS = Path(__file__).resolve().parents[1] / "tests" / "known_bugs"


def marks(finding: Finding) -> set[object]:
    return {finding.cause.digest, (finding.kind, frozenset(finding.ops))}


def marks_by_cause(corpus: Path, engine: str, jobs: int | None) -> dict[str, set[object]]:
    cases = {
        str(corpus / "bugs" / f"{case['name']}.mlir"): case["cause"]
        for case in json.loads((corpus / "bugs.json").read_text())
        if engine in case["bad"] and case["pipeline"] == "--canonicalize" and "lowering" not in case
    }
    found: dict[str, set[object]] = {cause: set() for cause in cases.values()}
    for finding in foldcheck.check(*cases, engine=engine, jobs=jobs, out=None).findings:
        for place in finding.places:
            found[cases[place.file]] |= marks(finding)
    return distinctive(found)


def distinctive(found: dict[str, set[object]]) -> dict[str, set[object]]:
    every = [mark for own in found.values() for mark in own]
    return {cause: {mark for mark in own if every.count(mark) == 1} for cause, own in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--engine", default="mlir-opt-22")
    parser.add_argument("--budget", type=float, default=60)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--out", type=Path, help="keep the search's findings here")
    parser.add_argument("--bugs", type=Path, default=KNOWN_BUGS, help="findings, one to a cause")
    options = vars(parser.parse_args())
    listed = {file.stem: marks(saved.load(file)) for file in options.pop("bugs").glob("*.mlir")}
    causes = marks_by_cause(options.pop("corpus"), options["engine"], options["jobs"])
    times: list[float] = []

    def note_times(report: Report, share: float | None) -> None:
        times.extend([report.seconds] * (len(report.findings) - len(times)))

    cpu = sum(os.times()[:4])
    report = foldcheck.fuzz(progress=note_times, **options)
    timed = list(zip(times, report.findings, strict=True))
    hits = {
        cause: [seconds for seconds, finding in timed if own & marks(finding)]
        for cause, own in causes.items()
    }
    for cause, seconds in sorted(hits.items()):
        missed = "missed" if causes[cause] else "not judged"
        print(
            f"{f'{seconds[0]:.0f} s' if seconds else missed:>10}  {len(seconds) or '':>2}  {cause}"
        )
    found = [seconds for seconds in hits.values() if seconds]
    others = [f for f in report.findings if not any(own & marks(f) for own in causes.values())]
    bugs = distinctive(listed)
    names = [next((name for name, own in bugs.items() if own & marks(f)), None) for f in others]
    in_all = len(found) + len(set(filter(None, names))) + names.count(None)
    sizes = [len(finding.cause.ops) for finding in report.findings]
    print(f"\n{report.engine}, seed {report.seed}: {report.total:,} programs")
    print(f"time: {report.seconds:.0f} s, and {sum(os.times()[:4]) - cpu:.0f} s of CPU")
    print(f"recall: {len(found)} of {len(causes)} causes ({len(found) / len(causes):.0%})")
    early = sum(seconds[0] <= options["budget"] / 10 for seconds in found)
    print(f"recall after a tenth of the budget: {early} ({early / len(causes):.0%})")
    rare = [f"{row.name} ({row.fired})" for row in report.patterns if row.fired < OFTEN]
    print(f"of {len(report.patterns)} patterns, {len(rare)} fired under {OFTEN} times:", *rare)
    print(f"lost: {report.lost}; internal errors: {[*report.tally.internal_errors]}")
    print(f"findings: {len(report.findings)}, of which {len(others)} match no case")
    print(f"findings that match no listed bug either: {names.count(None)}")
    print(f"findings per cause, at least: {len(report.findings) / max(1, in_all):.2f}")
    print(f"median ops in a finding: {statistics.median(sizes or [0])}")


if __name__ == "__main__":
    main()
