"""Runs a parsed command, and prints what comes of it."""

import json
import shutil
import sys
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import foldcheck
from foldcheck.campaign.results import Interrupted, Report
from foldcheck.cli.engines import on_each
from foldcheck.cli.progress import progress_bar
from foldcheck.cli.streams import complain, write
from foldcheck.report import summary, terminal, wording
from foldcheck.report.document import FORMAT, json_text

_MAX_WIDTH = 160
_FILES = {"html": "page", "junit": "junit", "sarif": "sarif"}
_TWINS = {"prove": "prove_files", "protocol": "check_protocol"}
"""Where `foldcheck.COMMAND` is something else."""


def execute(options: dict[str, Any]) -> int:
    name, operands = options.pop("command"), options.pop("operands")
    as_json, verbose, config = (options.pop(key, None) for key in ("json", "verbose", "config"))
    files = {flag: path for flag in _FILES if (path := options.pop(flag, None))}
    if name in ("ops", "faults"):
        return 0 if _printed(_listing(name, operands, options, as_json)) else 2
    twin = getattr(foldcheck, _TWINS.get(name, name))
    if name == "export":
        with redirect_stdout(sys.stderr):
            text = twin(*operands, **options)
        return 0 if _printed(text) else 2
    twin = partial(on_each, twin) if name == "check" else twin
    # A user's dialect may print, and standard output is the report's.
    with progress_bar() as progress, redirect_stdout(sys.stderr):
        try:
            report: Report = twin(*operands, progress=progress, **options)
        except Interrupted as stop:
            report = stop.report
    report.config = config
    for flag, path in files.items():
        _write(flag, Path(path), report)
    if not _printed(json_text(report) if as_json else _report_text(name, report, verbose)):
        report.is_unwritten = True
    return report.exit_status


def _width() -> int:
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else terminal.WIDTH
    return max(40, min(columns, _MAX_WIDTH))


def _report_text(name: str, report: Report, verbose: bool) -> str:
    width = _width()
    parts = [terminal.finding_text(finding, width) for finding in report.findings]
    lists_rows = report.results and (verbose or name == "replay")
    if lists_rows and any(row.engine for row in report.results):
        parts.append(summary.engines_text(report.results, are_findings=name == "replay"))
    elif lists_rows:
        parts.append(summary.results_text(report.results, width))
    elif verbose:
        rows = [[row.op, *(f"{n:,}" for n in row[1:])] for row in wording.op_rows(report)]
        parts.append(summary.table_text([[*wording.OpRow._fields], *rows]))
    if verbose and report.lost_folds:
        parts.append(summary.lost_folds_text(report))
    return "\n".join([*parts, summary.summary_text(report, width)])


def _listing(name: str, operands: list[str], options: dict[str, Any], as_json: bool) -> str:
    if name == "ops":
        from foldcheck.api.ops import ops, skeleton

        if options.pop("skeleton", False):
            with redirect_stdout(sys.stderr):
                text = skeleton(*operands, **options)
            return json.dumps({"format": FORMAT, "skeleton": text}) + "\n" if as_json else text
        with redirect_stdout(sys.stderr):
            listed = ops(*operands, **options)
        entries = [op._asdict() for op in listed]
        table = [["op", "generated", "proved"]]
        table += [[op, *("yes" if can else "no" for can in rest)] for op, *rest in listed]
    else:
        from foldcheck.engines.embedded import faults

        entries = [fault._asdict() for fault in faults()]
        table = [[*fault] for fault in faults()]
    if as_json:
        return json.dumps({"format": FORMAT, name: entries}) + "\n"
    # A script reads one entry to a line.
    return summary.table_text(table, _width() if sys.stdout.isatty() else None)


def _write(flag: str, path: Path, report: Report) -> None:
    text = getattr(import_module(f"foldcheck.report.{_FILES[flag]}"), f"{flag}_text")(report)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        complain(f"cannot write {path}: {error.strerror}; give --{flag} another path")
        report.is_unwritten = True


def _printed(text: str) -> bool:
    if error := write(sys.stdout, text):
        complain(f"cannot print the report: {error.strerror}")
    return not error
