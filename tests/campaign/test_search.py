import os
import resource
import signal
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from campaign.samples import chain, chain_text

import foldcheck
from foldcheck.campaign.harness import harness_for
from foldcheck.campaign.results import Interrupted
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.tasks import Task, TaskResult
from foldcheck.campaign.triage import Memory
from foldcheck.campaign.workers import local
from foldcheck.campaign.workers.pool import ProcessWorkers
from foldcheck.engines import make_engine
from foldcheck.memory_limit import HEADROOM
from foldcheck.oracles import refinement
from foldcheck.protocol.engine import Failure
from foldcheck.verdicts import Verdict

FAULTY = {"engine": "embedded:and-one", "out": None}
OPS = ("arith.andi", "arith.addi")


def outline(report):
    return report.counts, report.tally.by_op, {f.cause: f.count for f in report.findings}


def test_a_seed_repeats_on_any_number_of_jobs(monkeypatch):
    monkeypatch.setattr(local, "_SECONDS_BEFORE_POOL", 0)
    alone, shared, other = (
        foldcheck.fuzz(*OPS, programs=1500, seed=seed, jobs=jobs, **FAULTY)
        for seed, jobs in ((3, 1), (3, 3), (4, 1))
    )
    assert alone.total == 1500 and len(alone.findings) == 1 and alone.findings[0].count > 1
    assert outline(alone) == outline(shared) != outline(other)


def test_hits_that_wait_to_be_shrunk_are_reported_when_the_run_is_stopped():
    def stop_at_the_first_hit(report, share):
        if report.counts.get("wrong"):
            assert not report.findings
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        foldcheck.fuzz(*OPS, **FAULTY, seed=7, jobs=1, progress=stop_at_the_first_hit)
    report = stop.value.report
    assert sum(finding.count for finding in report.findings) == report.counts["wrong"]


def test_shards_divide_the_programs():
    shards = [foldcheck.fuzz(*OPS, programs=301, seed=1, shard=f"{n}/2", **FAULTY) for n in (1, 2)]
    assert [shard.total for shard in shards] == [151, 150]
    assert shards[0].tally.by_op != shards[1].tally.by_op


def test_a_known_cause_is_counted_and_a_new_one_still_fails(tmp_path):
    options = {"programs": 600, "jobs": 1}
    foldcheck.fuzz("arith.andi", engine="embedded:and-one", seed=1, out=tmp_path, **options)
    again = foldcheck.fuzz("arith.andi", seed=2, known=tmp_path, **options, **FAULTY)
    assert again.passed and again.known[0].count > 0
    other = foldcheck.fuzz(
        "arith.xori", engine="embedded:xori-self", seed=2, known=tmp_path, out=None, **options
    )
    assert other.exit_status == 1 and not other.known


def test_a_search_that_sees_no_rewrite_does_not_pass(opt22):
    report = foldcheck.fuzz(
        "arith.addi", engine=opt22, pipeline="--symbol-dce", programs=50, out=None
    )
    assert report.exit_status == 3


@dataclass
class Fatal(Task):
    """Kills its worker for as long as `lives` holds a file."""

    lives: Path = Path()

    def run(self):
        for life in self.lives.iterdir():
            life.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return TaskResult(notes=["done"])

    def abandoned(self, why):
        return TaskResult(notes=[why])


@pytest.mark.parametrize(("deaths", "note"), [(2, "done"), (3, "its worker died 3 times")])
def test_a_task_outlives_its_worker_twice(tmp_path, deaths, note):
    for n in range(deaths):
        (tmp_path / str(n)).touch()
    pool, done = ProcessWorkers(2), []
    pool.submit(Fatal(0, Setup(), Memory(), lives=tmp_path))
    while pool.is_busy():
        done += pool.collect(0.1)
    pool.close()
    assert [result.notes for _, result in done] == [[note]]


class Stuck(Fatal):
    def run(self):
        time.sleep(600)


def test_a_stuck_task_does_not_hold_a_run_past_its_budget(monkeypatch):
    monkeypatch.setattr("foldcheck.campaign.workers.pool._SECONDS_OF_GRACE", 0.2)
    pool, done, others = ProcessWorkers(1), [], set(psutil.Process().children())
    pool.submit(Stuck(0, Setup(), Memory(), deadline=time.time()))
    while pool.is_busy():
        done += pool.collect(0.1)
    assert [result.notes for _, result in done] == [["it was stuck long past the budget"]]
    assert not set(psutil.Process().children()) - others


def test_workers_that_retire_change_nothing(monkeypatch):
    alone = foldcheck.fuzz(*OPS, programs=600, seed=3, jobs=1, **FAULTY)
    monkeypatch.setattr(local, "_SECONDS_BEFORE_POOL", 0)
    monkeypatch.setattr("foldcheck.campaign.workers.pool._MAX_GROWTH", -1)
    assert outline(foldcheck.fuzz(*OPS, programs=600, seed=3, jobs=2, **FAULTY)) == outline(alone)


def test_a_cluster_that_loses_a_worker_gives_the_same_run():
    distributed = pytest.importorskip("distributed")
    options = {"programs": 2000, "seed": 5, **FAULTY}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        victim, killed = cluster.workers[0], []

        def kill_while_busy(report, share):
            worker = cluster.scheduler.workers.get(victim.worker_address)
            if report.total and not killed and worker and worker.processing:
                killed.append(victim.pid)
                os.kill(victim.pid, signal.SIGKILL)
                time.sleep(0.1)

        spread = foldcheck.fuzz(
            *OPS, scheduler=cluster.scheduler_address, progress=kill_while_busy, **options
        )
    assert killed
    assert outline(spread) == outline(foldcheck.fuzz(*OPS, jobs=1, **options))


def test_a_sweep_says_what_it_covered():
    options = {"exhaustive": True, "max_ops": 1, "width": 3, **FAULTY}
    whole, part = foldcheck.fuzz(*OPS, **options), foldcheck.fuzz(*OPS, programs=5, **options)
    assert whole.findings and whole.notes[0].startswith(f"swept all {whole.total} programs")
    assert part.notes[0].startswith(f"swept only 5 of all {whole.total} programs")
    shards = [foldcheck.fuzz(*OPS, shard=f"{n}/3", **options) for n in (1, 2, 3)]
    assert sum((shard.tally.counts for shard in shards), Counter()) == whole.tally.counts


def test_mutation_finds_what_a_test_passes_by_luck(tmp_path):
    (tmp_path / "test.mlir").write_text(chain_text("i8", ("andi", -1)))
    assert foldcheck.check(tmp_path / "test.mlir", **FAULTY).passed
    report = foldcheck.check(tmp_path / "test.mlir", mutate=True, programs=300, seed=1, **FAULTY)
    assert [row.verdict for row in report.results] == ["proved"]
    assert report.findings[0].places[0].name == "f, mutated"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the ceiling")
def test_a_meaning_that_eats_memory_costs_one_verdict(monkeypatch):
    monkeypatch.setattr(refinement, "judge", lambda *_: bytearray(2 * HEADROOM))
    limits = resource.getrlimit(resource.RLIMIT_AS)
    harness = harness_for(make_engine("embedded"), quick=True)
    (trial,) = harness.run([chain("i8", ("addi", 0))])
    assert trial.verdict == "unsupported" and "1 GiB of memory" in trial.reason
    assert resource.getrlimit(resource.RLIMIT_AS) == limits


def test_failures_in_a_batch_that_overran_the_budget_are_kept(monkeypatch):
    def slow_to_crash(self, programs):
        time.sleep(0.6)
        return [*programs[:-1], Failure(Verdict.CRASH, "it died")]

    monkeypatch.setattr(type(make_engine("embedded")), "fold", slow_to_crash)
    report = foldcheck.fuzz("arith.addi", budget=0.5, jobs=1, out=None)
    assert [finding.kind for finding in report.findings] == ["crash"]
