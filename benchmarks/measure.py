"""CPU time and memory of whole commands, their children included."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

OPT = "mlir-opt-22"
FOLDCHECK = [sys.executable, "-m", "foldcheck"]
BARE = [OPT, "--canonicalize", "--mlir-disable-threading"]
INTERFACES = ("command line", "Python", "pytest")


class Cost(NamedTuple):
    """`mebibytes` is the peak of the largest process, and `own_mebibytes` leaves out engines."""

    cpu: float
    wall: float
    mebibytes: float
    own_mebibytes: float
    output: str

    @property
    def document(self) -> dict[str, Any]:
        return dict(json.loads(self.output))


def cost(*command: str | Path | int, best_of: int = 1) -> Cost:
    """The cheapest of several runs, each in a new folder."""
    return min(_once([str(word) for word in command]) for _ in range(best_of))


def _once(command: list[str]) -> Cost:
    # Users run from compiled bytecode.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=subprocess.DEVNULL
        )
        peaks, ended = [0], threading.Event()
        threading.Thread(target=_watch, args=(child.pid, peaks, ended), daemon=True).start()
        _, status, usage = os.wait4(child.pid, 0)
        ended.set()
        wall, child.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        if child.returncode == 2:
            raise SystemExit(f"this failed: {' '.join(command)}")
        output.seek(0)
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(cpu, wall, usage.ru_maxrss / 1024, max(peaks) / 1024, output.read())


def _watch(pid: int, peaks: list[int], ended: threading.Event) -> None:
    """Notes the high-water marks, in KiB, of the process and of its forked workers."""
    while not ended.wait(0.25):
        with suppress(psutil.Error, OSError):
            root = psutil.Process(pid)
            for process in (root, *root.children()):
                status = Path(f"/proc/{process.pid}/status").read_text()
                if process.exe() == root.exe():
                    peaks += map(int, re.findall(r"VmHWM:\s*(\d+)", status))


def foldcheck(*arguments: str | Path, best_of: int = 1) -> Cost:
    return cost(*FOLDCHECK, *arguments, "--json", best_of=best_of)


def python(code: str, best_of: int = 1) -> Cost:
    return cost(sys.executable, "-c", code, best_of=best_of)


def through(
    interface: str, command: str, *operands: str | Path, best_of: int = 1, **options: str | int
) -> Cost:
    """The same work through any of `INTERFACES`."""
    if interface == "command line":
        flags = [f"--{name}={value}" for name, value in options.items()]
        return foldcheck(command, *operands, *flags, best_of=best_of)
    call = f"foldcheck.{command}(*{[*map(str, operands)]}, **{options})"
    if interface == "Python":
        return python(f"import foldcheck; {call}", best_of)
    with tempfile.TemporaryDirectory() as folder:
        test = Path(folder, "test_it.py")
        test.write_text(f"import foldcheck\ndef test():\n    assert {call}.total\n")
        return cost(sys.executable, "-m", "pytest", test, best_of=best_of)
