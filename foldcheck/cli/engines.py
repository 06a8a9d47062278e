"""`check` on several engines: a run on each, joined into one report."""

import io
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from foldcheck.api.options import seed_or_new
from foldcheck.campaign.results import Interrupted, Report
from foldcheck.errors import FoldcheckError
from foldcheck.paths import STANDARD_INPUT


def on_each(
    check: Callable[..., Report], *paths: str, engine: Sequence[str] = (), **options: Any
) -> Report:
    """The engines share the budget. One that cannot run does not stop the others."""
    engines = list(dict.fromkeys(engine))
    if len(engines) < 2:
        return check(*paths, engine=engines[0] if engines else None, **options)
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
    parts = reports.values()
    first, versions = next(iter(parts)), ", ".join(part.version for part in parts)
    joined = Report(", ".join(reports), versions, first.seed, first.strict)
    joined.assumptions = first.assumptions
    for name, part in reports.items():
        joined.tally.add(part.tally)
        joined.results += [row._replace(engine=name) for row in part.results]
        joined.findings += part.findings
        joined.known += part.known
        joined.notes += [f"{name}: {note}" for note in part.notes]
        joined.unreadable += [f"{name}: {message}" for message in part.unreadable]
        joined.nothing_checked = joined.nothing_checked or part.nothing_checked
        joined.interrupted |= part.interrupted
        joined.seconds += part.seconds
    return joined
