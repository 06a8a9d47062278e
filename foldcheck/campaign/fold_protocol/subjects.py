"""The ways to run a fold configuration on an engine: in this process, or as a lit test."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial

from foldcheck.engines import processes
from foldcheck.engines.embedded.rules import NeverSettles
from foldcheck.engines.embedded.timing import in_time
from foldcheck.engines.opt.engine import OptEngine
from foldcheck.oracles.invariants import INVARIANTS, lit, observe
from foldcheck.protocol.configurations import Entry, FoldConfiguration, Script
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.protocol.fold_engine import FoldEngine, Form
from foldcheck.protocol.observations import Observation
from foldcheck.protocol.verdicts import Verdict

_LIT_SECONDS = 20.0


class EngineFailed(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Subject(ABC):
    """An engine whose hooks can be scripted."""

    @abstractmethod
    def observe(self, configuration: FoldConfiguration) -> Observation | None:
        """`None` where the engine cannot run it. Raises `EngineFailed`."""

    def prepare(self, configurations: Sequence[FoldConfiguration]) -> Sequence[FoldConfiguration]:
        """Those of a batch that are worth observing."""
        return configurations

    @abstractmethod
    def visible_rules(self) -> set[str]: ...


def subject_for(engine: Engine) -> Subject | None:
    if isinstance(folder := getattr(engine, "folder", None), FoldEngine):
        return _InProcess(folder)
    if isinstance(engine, OptEngine) and engine.known_ops(["transform.test_fold"]):
        return _Lit(engine)
    return None


class _InProcess(Subject):
    def __init__(self, folder: FoldEngine) -> None:
        self.folder = folder
        self._observe = partial(observe, folder)

    def observe(self, configuration: FoldConfiguration) -> Observation | None:
        try:
            return in_time(self._observe, configuration)
        except NeverSettles:
            reason = f"{configuration.entry} did not return"
            raise EngineFailed(Failure(Verdict.HANG, reason)) from None
        except (Exception, SystemExit) as error:
            reason = f"{configuration.entry} raised {type(error).__name__}: {error}"
            raise EngineFailed(Failure(Verdict.CRASH, reason, type(error).__name__)) from None

    def visible_rules(self) -> set[str]:
        entries = {entry for entry in Entry if self._runs(FoldConfiguration(entry=entry))}
        selects = self._runs(FoldConfiguration(folds=(Script(), Script(Form.VECTOR))))
        return {
            rule
            for rule, invariant in INVARIANTS.items()
            if entries.intersection(invariant.entries) and (selects or not rule.startswith("form-"))
        }

    def _runs(self, configuration: FoldConfiguration) -> bool:
        try:
            return self.observe(configuration) is not None
        except EngineFailed:
            return True


class _Lit(Subject):
    def __init__(self, engine: OptEngine) -> None:
        self.engine = engine
        self.prepared: dict[FoldConfiguration, Observation | None] = {}

    def prepare(self, configurations: Sequence[FoldConfiguration]) -> Sequence[FoldConfiguration]:
        batch = list(filter(lit.is_expressible, configurations))
        diagnostics = [""] * len(batch)
        for number, line in re.findall(r"^case([0-9]+):(.*\n)", self._run(batch).stderr, re.M):
            diagnostics[int(number)] += line
        self.prepared = dict(zip(batch, map(lit.observation_from, batch, diagnostics), strict=True))
        return batch

    def observe(self, configuration: FoldConfiguration) -> Observation | None:
        if seen := self.prepared.get(configuration):
            return seen
        if not lit.is_expressible(configuration):
            return None
        exit = self._run([configuration])
        if exit.stop:
            raise EngineFailed(Failure(Verdict.HANG, f"the engine {exit.stop.value}"))
        if exit.status not in (0, 1):
            raise EngineFailed(Failure(Verdict.CRASH, f"the engine died with status {exit.status}"))
        if seen := lit.observation_from(configuration, exit.stderr):
            return seen
        reason = exit.stderr.partition("error: ")[2].partition("\n")[0] or "it gave no remark"
        raise EngineFailed(Failure(Verdict.REJECTED, reason))

    def _run(self, batch: Sequence[FoldConfiguration]) -> processes.Exit:
        text = lit.SEPARATOR.join([lit.lit_chunk(c, f"case{n}") for n, c in enumerate(batch)])
        command = [self.engine.binary.path, *lit.FLAGS]
        return processes.run(command, text.encode(), lambda *_: (0, _LIT_SECONDS))

    def visible_rules(self) -> set[str]:
        return {rule for rule in INVARIANTS if not lit.UNSEEN.match(rule)}
