"""Hits that wait to be shrunk together: a round costs one start of the engine, for any number."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from foldcheck.campaign.tasks import Task, TaskResult
from foldcheck.campaign.triage import Hit
from foldcheck.oracles.prove.solver import start_afresh

HITS_PER_TASK = 64
_SECONDS_WHEN_STOPPED = 1.0


@dataclass(kw_only=True)
class ShrinkTask(Task):
    hits: Sequence[Hit]

    def run(self) -> TaskResult:
        start_afresh()
        return TaskResult(triaged_hits=self.settle(self.setup.harness(), self.hits))

    def abandoned(self, why: str) -> TaskResult:
        """With no time to shrink in, triage only groups the hits."""
        return replace(self, deadline=0, memory=self.memory.copy()).run()

    def hurried(self) -> TaskResult:
        """For a run that is stopped. A moment tells most repeats from new causes."""
        deadline = min(self.deadline, time.time() + _SECONDS_WHEN_STOPPED)
        return replace(self, deadline=deadline).attempt()

    def is_worth_sending(self, seconds_each: float) -> bool:
        return len(self.hits) > HITS_PER_TASK // 4
