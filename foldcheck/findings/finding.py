"""A finding: one cause, shown by its shrunk trial."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from foldcheck.findings.causes import Cause, cause_of
from foldcheck.findings.features import computing_ops
from foldcheck.findings.needs import Need, needs_of
from foldcheck.findings.trials import Trial
from foldcheck.ir import Block, Operation, Program, make_function
from foldcheck.protocol.engine import Engine
from foldcheck.reasons import Assumption
from foldcheck.verdicts import Counterexample, Verdict


class Place(NamedTuple):
    """Where a user's function stands. `line` is `None` where the file has no lines."""

    name: str
    file: str
    line: int | None

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: @{self.name}"


class Step(NamedTuple):
    """What an op gives on the witness. `name` is that of its results, in the short syntax.

    An op with no result has what it leaves in memory. The arguments of a block have no `op`.
    `begins` is set where poison or undefined behaviour does, as `poison: signed overflow with nsw`.
    """

    name: str
    op: str
    value: str
    begins: str | None = None

    @property
    def subject(self) -> str:
        return " = ".join(filter(None, (self.name, self.op)))


@dataclass
class Finding:
    """One cause, shown by its shrunk trial. `count` is how often the run met it.

    `source` is the input as MLIR `release` spells it. `short_before` and `short_after` are in the
    engine's own syntax, where it has one. `lowering`, `index_width` and `assumptions` are the
    judge's options. Where the engine failed while reading, there is only `source`, and
    `is_text_only` says so.
    """

    trial: Trial
    engine: str
    version: str = ""
    pipeline: str = ""
    seed: int | None = None
    count: int = 1
    places: list[Place] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    source: str | None = None
    release: int | None = None
    is_text_only: bool = False
    lowering: str | None = None
    index_width: int | None = None
    assumptions: frozenset[Assumption] = frozenset()
    short_before: str | None = None
    short_after: str | None = None
    steps_before: tuple[Step, ...] = ()
    steps_after: tuple[Step, ...] = ()
    file: Path | None = None
    replay_command: str | None = None

    @cached_property
    def cause(self) -> Cause:
        return cause_of(self.trial)

    @property
    def culprit(self) -> str | None:
        """The pattern, folder or pass that first goes wrong, where the engine can tell."""
        return self.trial.culprit.title if self.trial.culprit else None

    @property
    def needs(self) -> list[Need]:
        """What the fault cannot do without. It is empty where ordinary programs meet it."""
        return needs_of(self.trial)

    @property
    def kind(self) -> Verdict:
        return self.trial.verdict

    @property
    def rule(self) -> str | None:
        return self.trial.judgement.rule

    @property
    def reason(self) -> str | None:
        return self.trial.reason

    @property
    def before(self) -> Program:
        return self.trial.before

    @property
    def after(self) -> Program | None:
        return self.trial.after

    @property
    def counterexample(self) -> Counterexample:
        """Empty for a finding that needs no arguments, such as a crash. Else the sides differ."""
        return (self.trial.judgement.counterexample or Counterexample((), (), ())).told_apart()

    @property
    def ops(self) -> list[str]:
        """The ops of the shrunk input, each once, less constants and returns."""
        return list(dict.fromkeys(op.name for op in computing_ops(self.before)))


def finding_on(engine: Engine, trial: Trial) -> Finding:
    return Finding(trial, engine.name, engine.version, engine.pipeline)


def placeholder(name: str) -> Program:
    return Program(make_function(name, [Block((), [Operation("func.return")])], ()))
