"""`check` and `compare` on a terminal, stopped in the middle of a slow function."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest
from campaign.samples import ADD_ZERO, AND_ONE

SLOW_DIALECT = """
import time

from foldcheck import IntLike, Op, operand, result


class Slow(Op, name="my.slow"):
    a, b = operand(IntLike), result(IntLike)

    def meaning(self, ctx, a):
        time.sleep(0.5 if a.width == 9 else 600)
        return a
"""
SLOW = """func.func @slow(%x: i8) -> i8 {
  %z = arith.constant 0 : i8
  %y = arith.addi %x, %z : i8
  %r = "my.slow"(%y) : (i8) -> i8
  return %r : i8
}
"""


def stopped_at(shown, words, folder):
    """The exit status and output of a run that gets Ctrl-C once its terminal shows this."""
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "foldcheck", *words, "--dialect=slow.py"],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
        process_group=0,
    )
    os.close(terminal)
    with open(screen, "rb", buffering=0) as stream:
        try:
            seen = b""
            while shown not in seen:
                seen += stream.read(4096)
        finally:
            os.killpg(process.pid, signal.SIGINT)
        out, _ = process.communicate(timeout=60)
    return process.returncode, out.decode()


@pytest.fixture
def folder(opt22, save, tmp_path):
    save(SLOW_DIALECT, "slow.py")
    text = ADD_ZERO + AND_ONE + SLOW
    save(text)
    save(text.replace("addi", "subi").replace("andi", "ori"), "b.mlir")
    return tmp_path


@pytest.mark.parametrize(
    "words", [["check", "a.mlir", "--engine=embedded:and-one"], ["compare", "a.mlir", "b.mlir"]]
)
def test_ctrl_c_keeps_each_verdict_and_finding_so_far(folder, words):
    status, out = stopped_at(b"2 functions", [*words, "--json"], folder)
    document = json.loads(out)
    assert (status, document["interrupted"]) == (1, True)
    assert [row["verdict"] for row in document["results"]] == ["proved", "wrong"]
    assert (folder / document["findings"][0]["file"]).exists()


def test_a_slow_first_function_shows_progress_too(folder, save):
    status, out = stopped_at(b"0 functions", ["check", save(SLOW)], folder)
    assert (status, out.splitlines()[-1]) == (130, "interrupted; no finding")


def test_workers_hand_over_their_verdicts_too(folder, save):
    """The first file is slow enough to start the pool, in which the other two then stall."""
    files = [save(SLOW.replace("i8", "i9"), "first.mlir"), "a.mlir", "b.mlir"]
    status, out = stopped_at(b"5 functions", ["check", *files, "--jobs=2", "--json"], folder)
    assert (status, len(json.loads(out)["results"])) == (130, 5)
