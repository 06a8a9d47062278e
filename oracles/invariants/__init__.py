"""Holds a fold engine to the rules of the fold protocol."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import NamedTuple

from foldcheck.oracles.invariants.controls import controls
from foldcheck.oracles.invariants.requirements import Requirements
from foldcheck.oracles.invariants.rules import INVARIANTS, Evidence
from foldcheck.oracles.invariants.stage import observe
from foldcheck.protocol.configurations import FoldConfiguration
from foldcheck.protocol.fold_engine import FoldEngine
from foldcheck.protocol.observations import Observation

__all__ = ["INVARIANTS", "Observer", "Violation", "check_invariants", "diagnose", "observe"]

Observer = Callable[[FoldConfiguration], Observation | None]


class Violation(NamedTuple):
    """`configuration` shows the breach most plainly. It may be simpler than the one asked about."""

    rule: str
    configuration: FoldConfiguration
    expected: Observation
    actual: Observation

    @property
    def reason(self) -> str:
        fields = list(Observation._fields)
        if self.expected.error or self.actual.error:
            fields = ["error", "calls"]
        if self.expected.calls != self.actual.calls:
            fields = [name for name in fields if name not in ("constants", "changes")]
        pairs = [
            (name, getattr(self.expected, name), getattr(self.actual, name)) for name in fields
        ]
        wrong = [f"{name} must be {_text(a)}, not {_text(b)}" for name, a, b in pairs if a != b]
        return f"{self.configuration.entry}: {'; '.join(wrong)}"

    def __str__(self) -> str:
        return f"{self.rule}: {self.reason}"


def check_invariants(engine: FoldEngine, configuration: FoldConfiguration) -> Violation | None:
    """The rule that the engine breaks on this configuration, if it breaks one."""
    return diagnose(partial(observe, engine), configuration)


def diagnose(
    observer: Observer, configuration: FoldConfiguration, seen: Observation | None = None
) -> Violation | None:
    """`check_invariants` for any source of observations. `seen` saves asking it for the first."""
    seen = seen or observer(configuration)
    required = Requirements(configuration)
    if seen is None or seen == required.observation or seen.error in required.errors:
        return None
    for control in controls(required):
        if control != configuration and (violation := diagnose(observer, control)):
            return violation
    evidence = Evidence(required, seen)
    rule = next(
        invariant.rule
        for invariant in INVARIANTS.values()
        if configuration.entry in invariant.entries + invariant.also
        and invariant.is_broken(evidence)
    )
    return Violation(rule, configuration, required.observation, seen)


def _text(value: object) -> str:
    if type(value) is not tuple:
        return "none" if value is None else str(value)
    runs = [(_text(item), len(list(run))) for item, run in groupby(value)]
    items = [item if count == 1 else f"{item} {count} times" for item, count in runs]
    return f"[{', '.join(items)}]" if len(items) <= 10 else f"{len(value)} long"
