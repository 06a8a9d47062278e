"""Runs inside the caller's own processes and threads."""

import multiprocessing
import resource
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import foldcheck
from foldcheck.campaign.workers import local

OPTIONS = {"engine": "embedded:and-one", "seed": 3, "out": None}


def search(jobs):
    return foldcheck.fuzz("arith.andi", programs=400, jobs=jobs, **OPTIONS)


@pytest.fixture
def expected(monkeypatch):
    """The counts of a run in this process. After it, runs start workers at once."""
    counts = search(1).counts
    monkeypatch.setattr(local, "SECONDS_IN_PROCESS", 0)
    monkeypatch.setattr(local, "_SECONDS_BEFORE_POOL", 0)
    return counts


def test_a_run_in_a_worker_of_multiprocessing(expected):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        reports = pool.map(search, [1, 2])
    assert [(report.counts, len(report.findings)) for report in reports] == [(expected, 1)] * 2


def test_runs_in_threads_take_turns_and_leave_the_process_as_it_was(expected):
    limit, order = resource.getrlimit(resource.RLIMIT_AS), []

    def watched(jobs):
        def progress(report, share):
            order.append(jobs)
            time.sleep(0.01)

        return foldcheck.fuzz("arith.andi", programs=400, jobs=jobs, progress=progress, **OPTIONS)

    with ThreadPoolExecutor(3) as pool:
        assert [report.counts for report in pool.map(watched, [1, 2, 3])] == [expected] * 3
    assert order == sorted(order, key=order.index)
    assert resource.getrlimit(resource.RLIMIT_AS) == limit
