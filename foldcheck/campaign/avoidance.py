"""Which programs a search mostly skips. No fault may use up the budget, nor its ops go untried."""

from collections.abc import Iterable
from typing import NamedTuple

from foldcheck.campaign.triage import Memory
from foldcheck.findings.causes import Cause, causes_within
from foldcheck.findings.features import computing_ops, type_classes
from foldcheck.findings.needs import program_needs
from foldcheck.findings.trials import Fault, Trial
from foldcheck.ir import Program
from foldcheck.verdicts import Verdict

# How many hits of a cause a search takes before it steers away, and the least share it lets by.
_PATIENCE = {Verdict.WRONG: (24, 1 / 8), Verdict.INVALID: (8, 1 / 16), Verdict.HANG: (0, 1 / 256)}
_LITTLE_PATIENCE = (1, 1 / 64)
_SHARE_OF_A_HAZARD = 1 / 32
_MAX_COSTLY = 64


class Traits(NamedTuple):
    """What a program has, whatever its ops are."""

    needs: frozenset[str]
    dialects: frozenset[str]
    classes: frozenset[str]

    @classmethod
    def of(cls, program: Program) -> "Traits":
        ops = computing_ops(program)
        types = {value.type for op in ops for value in (*op.operands, *op.results)}
        return cls(
            frozenset(program_needs(program)),
            frozenset([op.dialect for op in ops]),
            frozenset([name for type in types for name in type_classes(type)]),
        )

    def shared_with(self, other: "Traits") -> "Traits":
        return Traits(*map(frozenset.intersection, self, other))


class Death(NamedTuple):
    """A crash or a hang. Only one that is costly has `traits`."""

    fault: Fault
    ops: frozenset[str]
    traits: Traits | None

    @classmethod
    def of(cls, trial: Trial) -> "Death":
        ops = frozenset([op.name for op in computing_ops(trial.before)])
        return cls(trial.fault, ops, Traits.of(trial.before) if trial.is_costly else None)


class Deaths(NamedTuple):
    """Those of a search so far.

    A bug in code that a dialect's ops share is a new cause on each of them. So where costly deaths
    with no op in common share a dialect and a need, all that they share is taken for a hazard.
    """

    faults: frozenset[Fault] = frozenset()
    costly: tuple[tuple[frozenset[str], Traits], ...] = ()
    hazards: frozenset[Traits] = frozenset()

    def with_more(self, deaths: Iterable[Death]) -> "Deaths":
        faults, costly, hazards = self
        for fault, ops, traits in deaths:
            faults |= {fault}
            if traits and traits.needs and len(costly) < _MAX_COSTLY:
                shared = [traits.shared_with(old) for others, old in costly if not ops & others]
                hazards |= {each for each in shared if each.needs and each.dialects}
                costly += ((ops, traits),)
        return Deaths(faults, costly, hazards)


class Avoidance:
    def __init__(self, memory: Memory, deaths: Deaths) -> None:
        self._hazards = deaths.hazards
        self._shares: dict[Cause, float] = {}
        for cause, hits in memory.hits.items():
            patience, least = _PATIENCE.get(cause.fault.kind, _LITTLE_PATIENCE)
            if hits >= patience and cause.features:
                self._shares[cause] = max(least, patience / (1 + hits))
        self._causes = [*self._shares]

    def share_let_by(self, program: Program) -> float:
        """Of the programs that are like this one."""
        within = causes_within(program, self._causes) if self._causes else ()
        share = min(map(self._shares.__getitem__, within), default=1.0)
        return min(share, _SHARE_OF_A_HAZARD) if self._is_hazardous(program) else share

    def _is_hazardous(self, program: Program) -> bool:
        needs = program_needs(program) if self._hazards else set()
        hazards = [hazard for hazard in self._hazards if hazard.needs <= needs]
        traits = Traits.of(program) if hazards else None
        return any(traits and hazard.shared_with(traits) == hazard for hazard in hazards)
