"""Prints the mean bytes of a search's later tasks and of their answers, and the CPU seconds that a
worker and the coordinator spend on each. The engine's own time is part of the worker's."""

import math
import os
import pickle
import statistics
import time
from unittest.mock import patch

import foldcheck
from foldcheck.campaign.tasks import Task, TaskResult
from foldcheck.campaign.workers import local


def main() -> None:
    rows: list[tuple[float, ...]] = []
    run, ended = Task.attempt, time.process_time()

    def measured(task: Task, taker: object) -> TaskResult:
        nonlocal ended
        sent = len(pickle.dumps(task))
        directing, started = time.process_time() - ended, sum(os.times()[:4])
        result = run(task)
        working, answer = sum(os.times()[:4]) - started, pickle.dumps(result)
        ended = time.process_time()
        rows.append((sent, len(answer), working, directing))
        return pickle.loads(answer)

    with (
        patch.object(Task, "attempt", measured),
        patch.object(local, "SECONDS_IN_PROCESS", math.inf),
    ):
        foldcheck.fuzz("arith", engine="mlir-opt-22", budget=25, seed=1, jobs=1, out=None)
    print(*map(statistics.mean, zip(*rows[len(rows) // 2 :], strict=True)))


if __name__ == "__main__":
    main()
