"""CPU time and memory of whole commands, their children included."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

OPT = "mlir-opt-22"
FOLDCHECK = [sys.executable, "-m", "foldcheck"]
BARE = [OPT, "--canonicalize", "--mlir-disable-threading"]


class Cost(NamedTuple):
    cpu: float
    wall: float
    mebibytes: float
    output: str

    @property
    def document(self) -> dict[str, Any]:
        return dict(json.loads(self.output))


def cost(*command: str | Path, best_of: int = 1) -> Cost:
    """The cheapest of several runs, each in a new folder. Memory is that of the largest process."""
    return min(_once([str(word) for word in command]) for _ in range(best_of))


def _once(command: list[str]) -> Cost:
    # Users run from compiled bytecode.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall, child.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        if child.returncode == 2:
            raise SystemExit(f"this failed: {' '.join(command)}")
        output.seek(0)
        return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024, output.read())


def foldcheck(*arguments: str | Path, best_of: int = 1) -> Cost:
    return cost(*FOLDCHECK, *arguments, "--json", best_of=best_of)


def python(code: str, best_of: int = 1) -> Cost:
    return cost(sys.executable, "-c", code, best_of=best_of)
