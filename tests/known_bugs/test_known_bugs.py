"""Keeps docs/bugs.md true. The files beside this one are of format 1: never write them again."""

import re
from pathlib import Path

import pytest
from runner import allows, run_natively

import foldcheck
from foldcheck.api.exports.differences import read_value
from foldcheck.engines.native.driver import unfoldable
from foldcheck.findings import saved
from foldcheck.oracles import run

FOLDER = Path(__file__).parent
PAGE = (FOLDER.parents[1] / "docs" / "bugs.md").read_text(encoding="utf-8")
ROWS = re.findall(
    r"^\| \[.*?\]\(\.\./tests/known_bugs/(.*?)\) \| (.*?) \| .* \| (.*?) \|.*\|$", PAGE, re.M
)


def test_the_page_has_one_row_for_each_file():
    assert sorted(name for name, _, _ in ROWS) == sorted(f.name for f in FOLDER.glob("*.mlir"))
    assert f"{len(ROWS)} bugs" in PAGE


def test_each_file_opens_with_the_kind_of_its_row():
    for name, kind, _ in ROWS:
        assert saved.load(FOLDER / name).kind == kind.removesuffix(", varies"), name


def test_no_two_bugs_have_one_cause():
    assert len({saved.load(FOLDER / name).cause for name, _, _ in ROWS}) == len(ROWS)


def test_each_bug_is_still_found(opt22):
    kinds = {name: kind for name, kind, _ in ROWS if not kind.endswith("varies")}
    files = [FOLDER / name for name in kinds]
    report = foldcheck.replay(*files, engine=opt22)
    assert {Path(result.file).name: result.verdict for result in report.results} == kinds


@pytest.mark.usefixtures("opt22")
def test_the_runner_confirms_the_rows_that_name_it(tool):
    tool("mlir-runner-22")
    findings = [saved.load(FOLDER / name) for name, _, how in ROWS if how == "runner"]
    calls = [(finding, [*map(read_value, finding.counterexample.inputs)]) for finding in findings]
    befores = run_natively([(unfoldable(f.before), arguments) for f, arguments in calls])
    afters = run_natively([(f.after, arguments) for f, arguments in calls])
    assert findings
    for (finding, arguments), before, after in zip(calls, befores, afters, strict=True):
        types = finding.before.type.results
        assert all(map(allows, run(finding.before, *arguments).results, before, types)), (
            finding.file
        )
        assert not all(map(allows, before, after, types)), finding.file


def test_a_crash_that_one_run_survives_is_not_taken_for_fixed(opt22, tmp_path):
    engine = tmp_path / "lucky-opt"
    engine.write_text(
        f"""#!/bin/sh
        case "$*" in *--int-range-optimizations*)
          if mkdir {tmp_path}/survived 2>/dev/null; then shift; exec {opt22} --canonicalize "$@"; fi
        esac
        exec {opt22} "$@"
        """
    )
    engine.chmod(0o755)
    (result,) = foldcheck.replay(
        FOLDER / "affine-range-divides-by-zero.mlir", engine=str(engine)
    ).results
    assert (tmp_path / "survived").exists()
    assert result.verdict == "crash"
