"""`check` on several engines: a run on each, joined into one report."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from foldcheck.api.options import seed_or_new
from foldcheck.campaign.joining import join
from foldcheck.campaign.results import Interrupted, Report
from foldcheck.errors import FoldcheckError
from foldcheck.paths import STANDARD_INPUT


def on_each(
    check: Callable[..., Report], *paths: str, engine: Sequence[str] = (), **options: Any
) -> Report:
    """The engines share the budget. One that cannot run does not stop the others."""
    engines = list(dict.fromkeys(engine))
    if len(engines) < 2:
        report = check(*paths, engine=engines[0] if engines else None, **options)
        # A user's Python folds do run on the default engine.
        if not (engines or os.environ.get("FOLDCHECK_ENGINE") or options.get("dialects")):
            report.notes.append("no --engine was given, so this ran foldcheck's own small folder")
        return report
    options["seed"] = seed_or_new(options.get("seed"))
    if options.get("budget"):
        options["budget"] /= len(engines)
    piped = None
    if STANDARD_INPUT in paths:
        with suppress(OSError):  # Each run then meets the error, and words it.
            piped = sys.stdin.buffer.read()
    reports: dict[str, Report] = {}
    errors: dict[str, FoldcheckError] = {}
    for name in engines:
        if piped is not None:
            sys.stdin = io.TextIOWrapper(io.BytesIO(piped))
        try:
            reports[name] = check(*paths, engine=name, **options)
        except FoldcheckError as error:
            errors[name] = error
        except Interrupted as stop:
            reports[name] = stop.report
            break
    if not reports:
        raise errors[engines[0]]
    joined = _joined(reports)
    joined.unreadable += [f"{name}: {error}" for name, error in errors.items()]
    return joined


def _joined(reports: dict[str, Report]) -> Report:
    joined = Report("")
    join(joined, [replace(part, engine=name) for name, part in reports.items()])
    for part in reports.values():
        joined.findings += part.findings
        joined.known += part.known
        joined.waived += part.waived
        joined.left_out += part.left_out
        joined.fixed += part.fixed
    return joined
