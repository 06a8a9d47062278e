"""What a worker needs to build the same harness as the process that started the run."""

import os
from functools import lru_cache
from typing import NamedTuple

from foldcheck.campaign.harness import harness_for
from foldcheck.downstream.targets import definitions_in, load_dialect
from foldcheck.engines import make_engine
from foldcheck.engines.pipelines import join_flags, split_flags
from foldcheck.errors import FoldcheckError
from foldcheck.findings.trials import Baseline, Harness
from foldcheck.ir import INDEX
from foldcheck.protocol.engine import Capability, Engine
from foldcheck.reasons import Assumption


class Setup(NamedTuple):
    """`dialects` are the files and modules that declare the user's ops.

    A `quick` harness gives the solver little time, as suits programs that are cheap to replace.
    `script` is the transform script that `pipeline` interprets. `baseline` is another engine.
    """

    engine: str | None = None
    pipeline: str | None = None
    folds_only: bool = False
    dialects: tuple[str, ...] = ()
    lowering: str | None = None
    index_width: int | None = None
    assumptions: frozenset[Assumption] = frozenset()
    quick: bool = False
    script: str = ""
    baseline: str | None = None

    @property
    def options(self) -> list[str]:
        """What a replay must be told, since a saved finding may not name code to run."""
        given = [("dialect", dialect) for dialect in self.dialects]
        given += [("lowering", self.lowering or ""), ("index-width", str(self.index_width or ""))]
        return [f"--{option}={value}" for option, value in given if value]

    def load_dialects(self) -> None:
        for dialect in self.dialects:
            load_dialect(dialect)

    def prepared(self, engine: Engine) -> Engine:
        """`engine`, with the dialects that it has to load."""
        if not (definitions := definitions_in(self.dialects)):
            return engine
        from foldcheck.downstream.definitions.loading import knowing

        return knowing(engine, definitions)

    @property
    def of_baseline(self) -> "Setup":
        """With the pipeline as the baseline's release wants it."""
        flags = self.pipeline and make_engine(self.baseline).adapted(split_flags(self.pipeline))
        pipeline = join_flags(flags) if flags else None
        return self._replace(engine=self.baseline, baseline=None, pipeline=pipeline)

    def harness(self) -> Harness:
        return _harness(self, os.getpid())


@lru_cache(maxsize=16)
def _harness(setup: Setup, process: int) -> Harness:
    """Keyed on the process, since a forked worker must not share its parent's pipes."""
    if setup.index_width is not None and not 2 <= setup.index_width <= INDEX.width:
        raise FoldcheckError(f"--index-width must be from 2 to 64, not {setup.index_width}")
    if setup.baseline:
        own = setup._replace(baseline=None).harness()
        return own._replace(baseline=Baseline(setup.of_baseline.harness(), own.engine))
    setup.load_dialects()
    engine = setup.prepared(make_engine(setup.engine, setup.pipeline, setup.folds_only))
    harness = harness_for(
        engine.with_script(setup.script),
        setup.quick,
        setup.index_width,
        assumptions=setup.assumptions,
    )
    if setup.lowering or Capability.INTERPRETER in engine.capabilities:
        from foldcheck.downstream.harnesses import with_borrowed_meanings

        return with_borrowed_meanings(harness, setup.lowering)
    return harness
