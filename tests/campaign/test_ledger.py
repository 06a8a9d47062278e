"""Under any fault, the functions asked for are those with a verdict plus those reported as lost."""

import json
import os
import signal
import tempfile
from collections import Counter
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest
from campaign.samples import chain_text
from hypothesis import example, given, settings
from hypothesis import strategies as st

import foldcheck
from foldcheck.campaign import search
from foldcheck.campaign.results import Tally
from foldcheck.campaign.search_task import SearchTask
from foldcheck.campaign.tasks import TaskResult
from foldcheck.campaign.workers import local
from foldcheck.engines.embedded import EmbeddedEngine
from foldcheck.errors import FoldcheckError
from foldcheck.findings.trials import Harness
from foldcheck.protocol.engine import Failure
from foldcheck.report.document import json_text
from foldcheck.report.page import html_text
from foldcheck.verdicts import Verdict

ENGINE = "embedded:and-one"
FORMAT_1 = Path(__file__).parents[1] / "findings" / "format-1.txt"
COMMANDS = ("check", "check files", "compare", "replay", "fuzz")
FAULTS = ("kill", "task raises", "judge raises", "engine gone", "engine dies", "unreadable")


class Case(NamedTuple):
    """The fault strikes `times` times, beginning at the verdict of number `start`."""

    command: str
    fault: str
    start: int = 0
    times: int = 10**6
    size: int = 3
    has_bug: bool = False


def inject(patch, case, folder):
    """Workers count verdicts in the size of one file, which outlives them."""
    trial, parent, counter = Harness.trial, os.getpid(), folder / "verdicts"

    def is_struck():
        with counter.open("ab", buffering=0) as file:
            file.write(b".")
            return case.start < file.tell() <= case.start + case.times

    def faulty(harness, before, answer):
        if not is_struck():
            pass
        elif case.fault == "kill" and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        elif case.fault == "task raises":
            raise KeyError("planted")
        elif case.fault == "judge raises":
            harness = harness._replace(judge=lambda *_: 1 / 0)
        elif case.fault == "engine gone":
            raise FoldcheckError("the engine is gone")
        elif case.fault == "engine dies":
            answer = Failure(Verdict.CRASH, "the engine died", "planted")
        return trial(harness, before, answer)

    patch.setattr(Harness, "trial", faulty)
    patch.setattr(search, "_FIRST_BATCH", 2)
    patch.setattr(search, "_LARGEST_BATCH", 2)
    patch.setattr("foldcheck.campaign.user_inputs._PAIRS_PER_TASK", 2)
    if case.fault == "kill":
        patch.setattr(local.LocalWorkers, "_is_long", lambda *_: True)


def run(case, folder):
    """The report, and how many functions each file holds."""
    step = ("andi", 1) if case.has_bug else ("addi", 0)
    texts = [chain_text("i8", step, name=f"f{n}") for n in range(2 * case.size)]
    options = {"engine": ENGINE if case.has_bug else "embedded", "out": None}
    files = {folder / "all.mlir": "".join(texts)}
    if case.command == "fuzz":
        programs = 6 * case.size
        report = foldcheck.fuzz("arith.andi", programs=programs, seed=1, jobs=2, **options)
        return report, {None: programs}
    if case.command == "check files":
        files = {folder / f"{n}.mlir": "".join(texts[2 * n :][:2]) for n in range(case.size)}
    elif case.command == "replay":
        files = {folder / f"{n}.mlir": FORMAT_1.read_text() for n in range(case.size)}
    asked = {
        str(file): 1 if case.command == "replay" else len(texts) // len(files) for file in files
    }
    if case.fault == "unreadable" and len(files) > 1:
        file = list(files)[case.start % len(files)]
        files[file], asked[str(file)] = '"func.func"() ({', 1
    for file, text in files.items():
        file.write_text(text)
    if case.command == "replay":
        return foldcheck.replay(*files, **options), asked
    if case.command == "compare":
        after = folder / "after.mlir"
        after.write_text("".join(chain_text("i8", name=f"f{n}") for n in range(len(texts))))
        return foldcheck.compare(*files, after, jobs=2, **options), asked
    return foldcheck.check(*files, jobs=2, **options), asked


def check_ledger(case):
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        inject(patch, case, Path(name))
        try:
            report, asked = run(case, Path(name))
        except FoldcheckError:
            assert case.fault == "engine gone"  # From the start, which is an error of usage.
            return None
    document = json.loads(json_text(report))
    counts, lost, rows = document["counts"], document["lost"], document["results"]
    whole = [row["file"] for row in rows if row.get("lost") and row["line"] is None]
    assert len(whole) == lost["files"]
    in_lost_files = sum(asked[file] for file in whole)
    assert sum(asked.values()) == sum(counts.values()) + lost["functions"] + in_lost_files
    if case.command != "fuzz":
        assert Counter(row["verdict"] for row in rows if not row.get("lost")) == counts
        assert sum(bool(row.get("lost")) for row in rows) == lost["functions"] + lost["files"]
    found = sum(counts.get(verdict, 0) for verdict in Verdict if verdict.is_finding)
    assert found == sum(finding["count"] for finding in document["findings"])
    if lost["functions"] or lost["files"]:
        assert not report.passed
        assert "\nlost " in str(report) and "\nlost " in html_text(report)
    return report


@settings(max_examples=50)
@given(
    st.builds(
        Case,
        st.sampled_from(COMMANDS),
        st.sampled_from(FAULTS),
        start=st.integers(0, 9),
        times=st.sampled_from([1, 2, 5, 10**6]),
        size=st.integers(2, 5),
        has_bug=st.booleans(),
    )
)
@example(Case("check", "task raises", start=6, has_bug=True))
@example(Case("check files", "task raises", start=1))
@example(Case("check files", "kill", start=1))
@example(Case("fuzz", "engine gone", start=9, size=5, has_bug=True))
def test_every_function_has_a_verdict_or_is_reported_as_lost(case):
    check_ledger(case)


@pytest.mark.parametrize("command", ["check", "check files", "compare", "fuzz"])
def test_killed_work_is_tried_again_and_then_fails_the_run(command):
    assert check_ledger(Case(command, "kill", start=2, times=2)).passed
    assert check_ledger(Case(command, "kill", start=4, size=5)).exit_status == 3


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("fault", ["task raises", "judge raises"])
def test_one_internal_error_fails_the_run(command, fault):
    report = check_ledger(Case(command, fault, start=2, times=1))
    assert report.exit_status == 3 and report.total and "please report" in str(report)


@pytest.mark.parametrize(
    ("owner", "name", "planted", "case"),
    [
        (SearchTask, "abandoned", lambda *_: TaskResult(), Case("fuzz", "kill", 4)),
        (search.Search, "leftovers", lambda _: [], Case("fuzz", "task raises", 4, size=5)),
        (TaskResult, "lose", lambda *_, **__: None, Case("replay", "task raises", 1)),
        (TaskResult, "lose_file", lambda *_, **__: None, Case("check files", "kill", 2)),
        (Tally, "add", lambda a, b: a.counts.update(b.counts), Case("compare", "judge raises", 2)),
    ],
)
def test_the_property_catches_a_planted_slip(monkeypatch, owner, name, planted, case):
    check_ledger(case)
    monkeypatch.setattr(owner, name, planted)
    with pytest.raises(AssertionError):
        check_ledger(case)


def test_a_search_for_a_time_ends_early_once_all_its_batches_are_lost(monkeypatch):
    fold, calls = EmbeddedEngine.fold, count()
    monkeypatch.setattr(
        EmbeddedEngine, "fold", lambda *given: 1 / 0 if next(calls) else fold(*given)
    )
    report = foldcheck.fuzz("arith.addi", budget=3600, seed=1, jobs=1, out=None)
    assert (report.exit_status, report.total) == (3, 100) and report.lost
