"""Reads back what `document.py` writes."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from foldcheck.campaign.results import (
    Build,
    Contrast,
    LostFold,
    Report,
    Result,
    Shortfall,
    Tally,
    Waived,
)
from foldcheck.errors import FoldcheckError
from foldcheck.findings import saved
from foldcheck.findings.finding import Finding, Place
from foldcheck.findings.trials import Standing
from foldcheck.paths import read_bytes
from foldcheck.protocol.engine import Pattern
from foldcheck.reasons import Assumption, Ground
from foldcheck.report.document import FORMAT
from foldcheck.report.wording import OpRow
from foldcheck.text import printable
from foldcheck.verdicts import Verdict

MAX_BYTES = 2**30

_Object = dict[str, Any]


def load_report(path: Path) -> Report:
    try:
        document = json.loads(read_bytes(path, "it is no report", MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise FoldcheckError(f"{path} is not JSON: {error}; give the output of --json") from None
    if not isinstance(document, dict) or not {"format", "counts"} <= document.keys():
        raise FoldcheckError(f"{path} is no report of foldcheck; give the output of --json")
    if document["format"] != FORMAT:
        found = printable(str(document["format"]))
        raise FoldcheckError(f"{path} has format {found}, not {FORMAT}; upgrade foldcheck")
    try:
        return _report(document, path)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        what = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise FoldcheckError(
            f"{path} is damaged, or from an older foldcheck: {printable(what)}; run that job again"
        ) from None


def _report(document: _Object, path: Path) -> Report:
    engine, baseline = document["engine"], document["baseline"]
    report = Report(
        str(engine["name"]),
        str(engine["version"]),
        document["seed"] and int(document["seed"]),
        bool(document["strict"]),
        _tally(document),
        [*map(_row, document["results"])],
        [_finding(entry, path) for entry in document["findings"]],
        [_finding(entry, path) for entry in document["known"]],
        [Waived(_finding(entry, path), str(entry["waiver"])) for entry in document["waived"]],
        [_finding(entry, path) for entry in document["left_out"]],
        [_finding(entry, path, Standing.FIXED) for entry in document["fixed"]],
        baseline and Build(str(baseline["name"]), str(baseline["version"])),
        float(document["min_judged"]),
        document["shard"] and str(document["shard"]),
        assumptions=[*map(Assumption, document["assumptions"])],
        notes=[*map(str, document["notes"])],
        target_ops=[*map(str, document["targets"])],
        unreadable=[*map(str, document["unreadable"])],
        interrupted=bool(document["interrupted"]),
        seconds=float(document["seconds"]),
    )
    # What one part left undone, the others do not make up for. The share is of the whole.
    if document["shortfall"] and report.shortfall is not Shortfall.TOO_FEW_JUDGED:
        report.not_run = f"{path}: {document['shortfall']}"
    return report


def _tally(document: _Object) -> Tally:
    def counted(counts: _Object) -> Counter[str]:
        return Counter({name: int(count) for name, count in counts.items()})

    lost = document["lost"]
    tally = Tally(
        Counter({Verdict(name): n for name, n in counted(document["counts"]).items()}),
        patterns=Counter(
            {Pattern(str(x["name"]), str(x["op"])): int(x["fired"]) for x in document["patterns"]}
        ),
        blockers=counted(document["blockers"]),
        internal_errors=counted(document["internal_errors"]),
        lost=counted(lost["reasons"]) - counted(lost["reasons_of_files"]),
        lost_files=counted(lost["reasons_of_files"]),
    )
    tally.grounds[Verdict.PROVED, Ground.ALWAYS_UNDEFINED] = int(document["always_undefined"])
    tally.grounds[Verdict.TESTED, Ground.CONTESTED] = int(document["contested"])
    for op, programs, rewrites, proofs, _ in map(_op_row, document["ops"]):
        tally.by_op.update({(op, Verdict.PROVED): proofs, (op, Verdict.TESTED): programs - proofs})
        tally.rewritten[op] = rewrites
    for kind in Contrast if document["baseline"] else ():
        tally.contrasts[kind] = int(document["baseline"][kind])
    for row in document["lost_folds"]:
        texts = (str(row[key]) for key in ("before", "baseline", "after"))
        tally.note_lost_fold(LostFold(str(row["op"]), int(row["programs"]), *texts))
    return tally


def _op_row(row: _Object) -> OpRow:
    return OpRow(str(row["op"]), *(int(row[key]) for key in OpRow._fields[1:]))


def _row(row: _Object) -> Result:
    reason, engine, pipeline = (
        row.get(k) and str(row[k]) for k in ("reason", "engine", "pipeline")
    )
    return Result(*_place(row), Verdict(row["verdict"]), reason, engine, pipeline, "lost" in row)


def _place(row: _Object) -> Place:
    return Place(str(row["name"]), str(row["file"]), row["line"] and int(row["line"]))


def _finding(entry: _Object, path: Path, standing: Standing = Standing.OWN) -> Finding:
    finding = saved.parsed(entry["saved"], path)
    finding.trial = finding.trial._replace(standing=standing)
    finding.file = entry["file"] and Path(entry["file"])
    finding.source = str(entry["before"])
    finding.count, finding.places = int(entry["count"]), [*map(_place, entry["places"])]
    return finding
