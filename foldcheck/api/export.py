"""`foldcheck export`."""

import os
import pathlib

from foldcheck.api.exports.case import Case
from foldcheck.api.exports.issue import issue_text
from foldcheck.api.exports.lit import lit_text
from foldcheck.api.exports.runner import runner_text
from foldcheck.api.options import Path, Paths, engine_specs, listed
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.turns import own_turn
from foldcheck.errors import FoldcheckError, suggestion
from foldcheck.findings import saved

_FORMS = {"lit": lit_text, "runner": runner_text, "issue": issue_text}


def export(
    path: Path,
    *,
    form: str,
    engine: Paths | None = None,
    pipeline: str | None = None,
    dialects: Paths = (),
    lowering: str | None = None,
) -> str:
    """A saved finding as a FileCheck test, a program for `mlir-runner`, or a bug report.

    `form` is `lit`, `runner` or `issue`. For the first, `engine` is a build that has the fix; for
    the second, one that has the fault; and for the third, each build to try. See docs/findings.md.
    """
    if form not in _FORMS:
        hint = suggestion(form, [*_FORMS]) or f"; it takes {', '.join(_FORMS)}"
        raise FoldcheckError(f"--as knows no {form!r}{hint}")
    engines = engine_specs(engine)
    if len(engines) > 1 and form != "issue":
        raise FoldcheckError(f"--as {form} takes one --engine, not {len(engines)}")
    if os.path.isdir(path):
        raise FoldcheckError(f"{path} is a folder; name one saved finding in it")
    setup = Setup(pipeline=pipeline, dialects=listed(dialects), lowering=lowering)
    setup.load_dialects()
    with own_turn():
        return _FORMS[form](Case(saved.load(pathlib.Path(path)), setup), engines)
