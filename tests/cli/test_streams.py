"""Standard streams that are closed, full, or pipes with no reader."""

import os
import subprocess
import sys

import pytest

WRONG = "check case.mlir --engine=embedded:and-one"


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (f"{WRONG} <&- >&- 2>&-", 1),
        ("check case.mlir --json >&-", 0),
        ("check - <&-", 2),
        ("check nothing.mlir 2>&-", 2),
        (f"{WRONG} >&$gone", 1),
        ("check nothing.mlir 2>&$gone", 2),
        ("--help >&$gone", 0),
        ("faults >&-", 0),
        (f"{WRONG} 1<case.mlir", 1),
        ("check case.mlir 1<case.mlir", 2),
    ],
)
def test_the_status_stands_and_there_is_no_traceback(run, words, status):
    reading, gone = os.pipe()
    os.close(reading)
    script = f'gone={gone}; "$0" -m foldcheck {words}'
    done = subprocess.run(
        ["bash", "-c", script, sys.executable], capture_output=True, text=True, pass_fds=[gone]
    )
    os.close(gone)
    assert (done.returncode, done.stdout) == (status, "")
    assert all(line.startswith("foldcheck: ") for line in done.stderr.splitlines())
