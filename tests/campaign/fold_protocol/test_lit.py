import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from campaign.fold_protocol import scripted_opt

from foldcheck.api.protocol import check_protocol
from foldcheck.engines.embedded import Folder
from foldcheck.engines.opt.engine import OptEngine
from foldcheck.errors import FoldcheckError


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lit")
    report = check_protocol(emit_lit=folder, programs=1500, seed=1, out=None)
    texts = [path.read_text() for path in sorted(folder.iterdir())]
    return report, texts, [chunk for text in texts for chunk in text.split("// -----")]


def test_the_export_counts_what_it_holds_and_leaves_out(exported):
    report, texts, chunks = exported
    assert all(text.startswith("// RUN: mlir-opt %s --transform-interpreter") for text in texts)
    assert re.match(rf"Wrote {len(chunks)} lit tests .* left out [1-9]", report.notes[0])
    assert len(chunks) > 200


def test_the_expected_remarks_are_those_of_the_test_ops(exported):
    for chunk in exported[2]:
        expected = re.findall(r"expected-remark @below \{\{(.*)\}\}", chunk)
        assert list(scripted_opt.remarks(chunk, Folder())) == expected


def test_a_real_binary_runs_the_export_but_for_the_op_that_it_lacks(exported, opt22):
    remark = 'transform.debug.emit_remark_at %ops, "found" :'
    text = re.sub("transform.test_fold .* :", remark, exported[1][0])
    command = [opt22, "--transform-interpreter", "--split-input-file"]
    done = subprocess.run(command, input=text, text=True, capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("remark: found") == 100


def test_an_export_to_a_file_is_refused_clearly(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(FoldcheckError, match="cannot write lit tests"):
        check_protocol(emit_lit=tmp_path / "taken", programs=10)


@pytest.fixture
def patched_opt(tmp_path, opt22, monkeypatch):
    """MLIR 22, but for the transform interpreter, which is the stand-in."""
    scripted = shlex.join([sys.executable, scripted_opt.__file__])
    path = Path(tmp_path, "patched-opt")
    path.write_text(
        f'#!/bin/sh\n[ "$1" = --transform-interpreter ] && exec {scripted}\n'
        f'exec {shlex.quote(shutil.which(opt22))} "$@"\n'
    )
    path.chmod(0o755)
    monkeypatch.setattr(OptEngine, "known_ops", lambda _, names: {"transform.test_fold"} & {*names})
    return str(path)


def test_a_binary_with_the_test_ops_is_held_to_the_rules(patched_opt):
    report = check_protocol(engine=patched_opt, programs=500, seed=1, out=None)
    assert report.passed
    assert report.counts["tested"] > 50
    assert "legacy-tryfold-partial" in report.notes[-1]


def test_a_fault_in_such_a_binary_is_found_under_its_rule(patched_opt, monkeypatch):
    monkeypatch.setenv("FAULT", "late-failure-is-failure")
    report = check_protocol(engine=patched_opt, programs=40, seed=1, out=None)
    assert [finding.rule for finding in report.findings] == ["tryfold-late-failure-is-in-place"]
