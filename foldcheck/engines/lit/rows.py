"""What `check` and `compare` make of a file: each function, with what became of it."""

from collections import Counter
from typing import NamedTuple

from foldcheck.engines.lit.pairing import Callers, spelt
from foldcheck.ir import Program
from foldcheck.ir.symbols import SymbolPath
from foldcheck.protocol.engine import Engine, Failure


class Folded(NamedTuple):
    """`before` is `None` only if `after` is a failure. A finding then has the text as `output`.

    `not_run` is the pipeline of a `RUN` line that could not be followed. Where `engine` is `None`,
    folding `before` would not give `after` again.
    """

    name: str
    line: int
    engine: Engine | None
    before: Program | None
    after: Program | Failure
    not_run: str | None = None
    callers: Callers | None = None
    path: SymbolPath = ()

    @property
    def pipeline(self) -> str | None:
        return self.engine.pipeline if self.engine and self.not_run is None else self.not_run

    @property
    def script(self) -> str:
        return self.engine.script if self.engine else ""


def qualified(rows: list[Folded]) -> list[Folded]:
    """A name that several modules have is shown with its path."""
    counts = Counter(name for name, _ in {(row.name, row.path) for row in rows if row.path})
    return [
        row._replace(name=spelt(row.path)) if row.path and counts[row.name] > 1 else row
        for row in rows
    ]
