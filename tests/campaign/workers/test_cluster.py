"""Runs on a Dask cluster that is lost halfway."""

import json
import subprocess
import sys

import pytest

pytest.importorskip("distributed")

CLUSTER = """
import distributed, time
cluster = distributed.LocalCluster(
    n_workers=1, threads_per_worker=1, processes=False, protocol="tcp://", host="127.0.0.1",
    dashboard_address=None,
)
print(cluster.scheduler_address, flush=True)
while not any(key.endswith("-3") for key in list(cluster.scheduler.tasks)):
    time.sleep(0.01)
print("busy", flush=True)
time.sleep(600)
"""


def test_a_lost_cluster_gives_a_summary_that_accounts_for_every_program(tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], **pipes) as cluster:
        try:
            address = cluster.stdout.readline().strip()
            words = ["fuzz", "arith.addi", "--programs=1000000", "--json", "--scheduler", address]
            run = subprocess.Popen([sys.executable, "-m", "foldcheck", *words], **pipes)
            assert cluster.stdout.readline() == "busy\n"
        finally:
            cluster.kill()
    out, err = run.communicate(timeout=120)
    assert (run.returncode, err) == (3, "")
    document = json.loads(out)
    done = sum(document["counts"].values())
    assert done and done + document["lost"]["functions"] == 1_000_000
    assert any(address in reason for reason in document["lost"]["reasons"])
