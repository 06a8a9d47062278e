"""A progress bar on standard error, where that is a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from foldcheck.campaign.results import Report
from foldcheck.text import counted

if TYPE_CHECKING:
    import rich.progress

_FREE_SECONDS = 0.2
_SHARE_OF_TIME = 0.02


class _Bar:
    def __init__(self) -> None:
        self.display: rich.progress.Progress | None = None
        self._seconds = 0.0

    def __call__(self, report: Report, share: float | None) -> None:
        """Any verdict may be the last for a while, so each is shown, unless that gets dear."""
        if self._seconds > _FREE_SECONDS + _SHARE_OF_TIME * report.seconds:
            return
        self.display = self.display or _started()
        start = time.process_time()
        text = f"{counted(report.total, 'function')}, {counted(len(report.findings), 'finding')}"
        (task,) = self.display.task_ids
        self.display.update(task, completed=share, description=text, refresh=True)
        self._seconds += time.process_time() - start


def _started() -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    # With no thread of its own and no hold on the streams, it is safe to fork beside.
    display = Progress(
        BarColumn(30),
        TaskProgressColumn(),
        "{task.description}",
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    display.add_task("", total=1)
    display.start()
    return display


@contextmanager
def progress_bar() -> Iterator[_Bar | None]:
    bar = _Bar()
    try:
        yield bar if sys.stderr.isatty() else None
    finally:
        if bar.display:
            bar.display.stop()
