"""The ways to run a fold configuration on an engine: in this process, or as a lit test."""

import re
import signal
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import compress
from typing import Any, TypeVar

from foldcheck.campaign.fold_protocol.fork_server import fork_server
from foldcheck.engines import processes
from foldcheck.engines.embedded.rules import NeverSettles
from foldcheck.engines.embedded.timing import expect_hang, in_time
from foldcheck.engines.opt.engine import OptEngine, as_opt_engine
from foldcheck.oracles.invariants import INVARIANTS, lit, observe
from foldcheck.protocol.configurations import Entry, FoldConfiguration, Script
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.protocol.fold_engine import FoldEngine, Form
from foldcheck.protocol.observations import Observation
from foldcheck.verdicts import Verdict

_T = TypeVar("_T")

_LIT_SECONDS = 20.0
_BLOCKED_SECONDS = 30

FIRST_CASES = (
    *[FoldConfiguration(entry=entry) for entry in Entry],
    FoldConfiguration(folds=(Script(), Script(Form.VECTOR))),
)
"""What `visible_rules` runs, to learn which methods an engine has."""

Answer = Observation | Failure | None
"""`None` where the engine cannot run the configuration."""


class Runner(ABC):
    """Runs fold configurations on an engine, in a state that each subclass defines."""

    @abstractmethod
    def observe(self, configuration: FoldConfiguration) -> Answer: ...

    def prepare(self, configurations: Sequence[FoldConfiguration]) -> Sequence[FoldConfiguration]:
        """Those of a batch that are worth observing."""
        return configurations


class Subject(Runner):
    """An engine whose hooks can be scripted. It may remember what it has observed."""

    has_hung = False

    @abstractmethod
    def afresh(self, job: Callable[[Runner], _T]) -> _T:
        """Does `job` with a copy of the engine that has run nothing. Raises `CopyDied`."""

    @abstractmethod
    def visible_rules(self) -> set[str]: ...


@contextmanager
def subject_for(engine: Engine) -> Iterator[Subject | None]:
    # A user's subclass of `Engine` may keep something else under that name.
    if isinstance(engine.folder, FoldEngine):
        subject = _InProcess(engine.folder)
        with fork_server(subject.serve) as subject.ask_copy:
            yield subject
    elif (opt := as_opt_engine(engine)) and opt.known_ops(["transform.test_fold"]):
        yield _Lit(opt)
    else:
        yield None


class _InProcess(Subject):
    ask_copy: Callable[..., Any]
    _is_copy = False

    def __init__(self, folder: FoldEngine) -> None:
        self.folder = folder
        self._observe = partial(observe, folder)

    def observe(self, configuration: FoldConfiguration) -> Answer:
        if self._is_copy:
            # A fork has none of the engine's threads, and may wait for one for ever.
            signal.alarm(_BLOCKED_SECONDS)
        try:
            return in_time(self._observe, configuration)
        except NeverSettles:
            return Failure(Verdict.HANG, f"{configuration.entry} did not return")
        except (Exception, SystemExit) as error:
            reason = f"{configuration.entry} raised {type(error).__name__}: {error}"
            return Failure(Verdict.CRASH, reason, type(error).__name__)

    def afresh(self, job: Callable[[Runner], _T]) -> _T:
        answer: _T = self.ask_copy(job, self.has_hung)
        return answer

    def serve(self, job: Callable[[Runner], _T], has_hung: bool) -> _T:
        self._is_copy = True
        if has_hung:
            expect_hang(self._observe)
        return job(self)

    def visible_rules(self) -> set[str]:
        *runs, selects = [self.observe(case) is not None for case in FIRST_CASES]
        entries = set(compress(Entry, runs))
        return {
            rule
            for rule, invariant in INVARIANTS.items()
            if entries.intersection(invariant.entries) and (selects or not rule.startswith("form-"))
        }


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

    def afresh(self, job: Callable[[Runner], _T]) -> _T:
        return job(_Lit(self.engine))

    def observe(self, configuration: FoldConfiguration) -> Answer:
        if seen := self.prepared.get(configuration):
            return seen
        if not lit.is_expressible(configuration):
            return None
        exit = self._run([configuration])
        if exit.stop:
            return Failure(Verdict.HANG, f"the engine {exit.stop.value}")
        if exit.status not in (0, 1):
            return Failure(Verdict.CRASH, f"the engine died with status {exit.status}")
        if seen := lit.observation_from(configuration, exit.stderr):
            return seen
        reason = exit.stderr.partition("error: ")[2].partition("\n")[0] or "it gave no remark"
        return Failure(Verdict.REJECTED, reason)

    def _run(self, batch: Sequence[FoldConfiguration]) -> processes.Exit:
        text = lit.SEPARATOR.join([lit.lit_chunk(c, f"case{n}") for n, c in enumerate(batch)])
        command = [*self.engine.binary.command, *lit.FLAGS]
        return processes.run(command, text.encode(), lambda *_: (0, _LIT_SECONDS))

    def visible_rules(self) -> set[str]:
        return {rule for rule in INVARIANTS if not lit.UNSEEN.match(rule)}
