"""Whole runs of the command that are disturbed from outside."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from foldcheck.findings import saved

SEARCH = ["arith.andi", "arith.addi", "--engine=embedded:and-one", "--seed=7", "--json"]


@pytest.fixture
def start(tmp_path):
    def fuzz(*words):
        return subprocess.Popen(
            [sys.executable, "-m", "foldcheck", "fuzz", *SEARCH, "--out=out", *words],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            process_group=0,
        )

    return fuzz


def document_of(process, folder):
    """Its report, once that is shown to agree with the folder of findings."""
    out, err = process.communicate(timeout=120)
    assert (process.returncode, err) == (1, b"")
    document = json.loads(out)
    findings = document["findings"]
    assert document["counts"]["wrong"] == sum(finding["count"] for finding in findings)
    assert {saved.load(folder / finding["file"]).kind for finding in findings} == {"wrong"}
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    return document


def a_worker_once_there_is_a_finding(process, folder):
    while process.poll() is None:
        workers = psutil.Process(process.pid).children()
        if workers and list(folder.glob("out/*.mlir")):
            return workers[0]
        time.sleep(0.01)
    pytest.fail("the run ended before it could be disturbed")


def test_ctrl_c_reaches_the_workers_too_and_loses_nothing(start, tmp_path):
    process = start("--budget=600", "--jobs=2")
    a_worker_once_there_is_a_finding(process, tmp_path)
    os.killpg(process.pid, signal.SIGINT)
    document = document_of(process, tmp_path)
    assert document["interrupted"]
    assert len(os.listdir(tmp_path / "out")) == len(document["findings"])


def test_a_killed_worker_changes_no_count(start, tmp_path):
    words = ["--programs=6000", "--jobs=2"]
    process = start(*words)
    a_worker_once_there_is_a_finding(process, tmp_path).kill()
    disturbed, calm = document_of(process, tmp_path), document_of(start(*words), tmp_path)
    assert (disturbed["counts"], disturbed["findings"]) == (calm["counts"], calm["findings"])


def test_two_runs_share_one_folder(start, tmp_path):
    runs = [start("--programs=1000", "--jobs=1", f"--seed={seed}") for seed in (1, 2)]
    files = [{f["file"] for f in document_of(run, tmp_path)["findings"]} for run in runs]
    assert files[0] & files[1]
    assert {f"out/{name}" for name in os.listdir(tmp_path / "out")} == files[0] | files[1]
