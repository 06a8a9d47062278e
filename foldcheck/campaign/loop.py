"""The loop: a plan gives out tasks, and workers run them."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from foldcheck.campaign.signals import stops_deferred
from foldcheck.campaign.tasks import Task, TaskResult

_TICK = 0.2

Done = tuple[Task, TaskResult]


class Plan(ABC):
    """A source of tasks, which may learn from those that are done."""

    @abstractmethod
    def next_task(self) -> Task | None:
        """`None` at the end, and also while the next task must wait for a running one."""

    @abstractmethod
    def absorb(self, task: Task, result: TaskResult) -> None: ...

    @abstractmethod
    def share_done(self) -> float: ...

    def leftovers(self) -> list[TaskResult]:
        """For a run that ends early: findings not yet handed over, and work that is lost."""
        return []


class Workers(ABC):
    on_part: Callable[[Task, TaskResult], None] | None = None
    """Is given each partial result, while `collect` waits."""

    @abstractmethod
    def has_room(self) -> bool: ...

    @abstractmethod
    def is_busy(self) -> bool: ...

    @abstractmethod
    def submit(self, task: Task) -> None: ...

    @abstractmethod
    def collect(self, timeout: float) -> list[Done]:
        """The tasks that have ended, each exactly once."""

    @abstractmethod
    def close(self) -> None:
        """Ends whatever still runs."""


def run(
    plan: Plan, workers: Workers, keep: Callable[[TaskResult], None], tick: Callable[[], None]
) -> None:
    def take(task: Task, result: TaskResult) -> None:
        with stops_deferred():
            keep(result)
            plan.absorb(task, result)

    def take_part(task: Task, result: TaskResult) -> None:
        take(task, result)
        tick()

    workers.on_part = take_part
    try:
        while True:
            while workers.has_room() and (task := plan.next_task()):
                workers.submit(task)
            if not workers.is_busy():
                return
            for task, result in workers.collect(_TICK):
                take(task, result)
            tick()
    finally:
        with stops_deferred():
            workers.close()
            for result in plan.leftovers():
                keep(result)
