"""What a search learns: the engine's rewrites, recipes that led to each, and what programs cost."""

from __future__ import annotations

import pickle
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from foldcheck.campaign.learning import Rewrite, RewriteKind
from foldcheck.findings.trials import Trial
from foldcheck.reasons import Ground
from foldcheck.verdicts import Verdict

if TYPE_CHECKING:
    from foldcheck.strategies.recipes import Recipe

# The effort that each kind gets. Chains have the most ways to go wrong, and are met least.
_SHARES = {
    RewriteKind.CHAIN: 12,
    RewriteKind.SINGLE: 4,
    RewriteKind.CONSTANTS: 4,
    RewriteKind.IDENTITY: 2,
}
_EXAMPLES = 6
_MAX_REWRITES = 20_000

# Efforts are milliseconds. A run that must repeat cannot read a clock, and goes by these.
_EFFORT_PER_OP = 0.12
_EFFORT_TO_JUDGE = {Verdict.UNCHANGED: 0.0, Verdict.PROVED: 0.4}
_EFFORT_TO_SAMPLE = 5.0
_EFFORT_IN_INTERVALS = 15.0
_EFFORT_AT_LIMIT = 30.0


def effort_of(trial: Trial, ops: int, seconds: float | None) -> float:
    """`seconds` is what the verdict took. A finding has its shrinking still to come."""
    ground = trial.judgement.ground
    if trial.verdict.is_finding or ground in (Ground.SOLVER_LIMIT, Ground.TOO_LARGE):
        least = _EFFORT_AT_LIMIT
    elif seconds is None and ground is Ground.ROUNDING:
        least = _EFFORT_IN_INTERVALS
    else:
        least = _EFFORT_TO_JUDGE.get(trial.verdict, _EFFORT_TO_SAMPLE) if seconds is None else 0
    return _EFFORT_PER_OP * (1 + ops) + max(least, 1000 * (seconds or 0))


@dataclass
class Statistics:
    """What one task saw: the effort spent on each rewrite, and on the programs of each dialect."""

    efforts: dict[Rewrite, float] = field(default_factory=dict)
    examples: dict[Rewrite, Recipe] = field(default_factory=dict)
    programs: Counter[str] = field(default_factory=Counter)
    spent: dict[str, float] = field(default_factory=dict)

    def note(
        self, trial: Trial, recipe: Recipe | None, rewrites: list[Rewrite], effort: float
    ) -> None:
        if recipe:
            dialect = recipe.dialect
            self.programs[dialect] += 1
            self.spent[dialect] = self.spent.get(dialect, 0) + effort
        # Variants of an input that is never defined can show nothing.
        is_idle = trial.judgement.ground is Ground.ALWAYS_UNDEFINED
        for rewrite in rewrites:
            self.efforts[rewrite] = self.efforts.get(rewrite, 0) + effort
            if recipe and not is_idle and effort < _EFFORT_AT_LIMIT:
                self.examples[rewrite] = min(
                    recipe, self.examples.get(rewrite, recipe), key=_length
                )


class Weights(NamedTuple):
    """For one task: recipes to vary, and how often to draw a new program from each dialect."""

    parents: Sequence[Recipe]
    odds: Mapping[str, float]


class _Example(NamedTuple):
    """A recipe, packed: as objects, those of a ten-minute search would take 300 MiB."""

    length: int
    dialect: str
    packed: bytes


class Guide:
    """The statistics of all tasks so far.

    It shares out time, and not programs: a loop nest can cost as much as fifty scalar chains.
    """

    def __init__(self) -> None:
        self._total = Statistics()
        self._examples: dict[Rewrite, list[_Example]] = {}

    def learn(self, statistics: Statistics) -> None:
        total = self._total
        total.programs.update(statistics.programs)
        for dialect, effort in statistics.spent.items():
            total.spent[dialect] = total.spent.get(dialect, 0) + effort
        for rewrite, effort in statistics.efforts.items():
            total.efforts[rewrite] = total.efforts.get(rewrite, 0) + effort
        for rewrite, recipe in statistics.examples.items():
            example = _Example(_length(recipe), recipe.dialect, pickle.dumps(recipe))
            kept = [example, *self._examples.get(rewrite, ())]
            if len(kept) > _EXAMPLES:
                kept.remove(max(reversed(kept), key=attrgetter("length")))
            self._examples[rewrite] = kept
        if len(self._examples) > _MAX_REWRITES:
            # The longest examples are the likeliest to be no one rewrite.
            by_length = sorted(self._examples.items(), key=lambda item: min(item[1]).length)
            self._examples = dict(by_length[: _MAX_REWRITES * 3 // 4])
            total.efforts = {rewrite: total.efforts[rewrite] for rewrite in self._examples}

    def weights(self, random: Random, count: int) -> Weights:
        """A dialect's time grows with its rewrites, and within it the least tried come first."""
        total, kinds = self._total, Counter[str]()
        needs: dict[str, dict[Rewrite, float]] = {}
        for rewrite, examples in self._examples.items():
            dialect, share = examples[0].dialect, _SHARES[rewrite.kind]
            kinds[dialect] += share
            needs.setdefault(dialect, {})[rewrite] = share / (10 + total.efforts[rewrite])
        odds = {
            dialect: (20 + kinds[dialect]) ** 0.75 * (programs + 10) / (total.spent[dialect] + 10)
            for dialect, programs in total.programs.items()
        }
        parents = []
        drawn = random.choices([*needs], [odds[d] for d in needs], k=count) if needs else ()
        for dialect, times in Counter(drawn).items():
            picked = random.choices([*needs[dialect]], [*needs[dialect].values()], k=times)
            parents += [pickle.loads(random.choice(self._examples[r]).packed) for r in picked]
        return Weights(parents, odds)


def _length(recipe: Recipe) -> int:
    return len(recipe.steps)
