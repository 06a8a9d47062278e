"""Follows a breach down to the plainest case of its slip, whose rule is the one to report.

A slip fails cases of many rules. The smallest case of each of them is a slip of its own only if
no case one edit away fails in a way that accounts for it. So every merge rests on an experiment,
and a second slip stays apart wherever it shows without the first, or with other symptoms.
"""

from collections.abc import Callable, Iterable
from itertools import islice

from foldcheck.campaign.fold_protocol.breaches import Breach, breach_on
from foldcheck.campaign.fold_protocol.subjects import Runner
from foldcheck.oracles.invariants import INVARIANTS
from foldcheck.protocol.configurations import FoldConfiguration
from foldcheck.strategies.configurations_simpler import (
    sibling_configurations,
    simpler_configurations,
)

_PREPARED_AT_ONCE = 40
_MOST_TRIES = 3000
_WIDTH: dict[str | None, int] = {rule: n for n, rule in enumerate(INVARIANTS)}


def root_of(runner: Runner, breach: Breach, is_late: Callable[[], bool]) -> Breach:
    descent = _Descent(runner, breach, is_late)
    # Shrinking under one rule comes first: a large case may hold another slip by chance.
    while (
        descent.step(simpler_configurations, _is_alike)
        or descent.step(simpler_configurations, _accounts_for)
        or descent.step(sibling_configurations, _is_wider)
    ):
        pass
    while descent.step(simpler_configurations, _has_same_fault):
        pass
    return descent.breach


def _has_same_fault(new: Breach, old: Breach) -> bool:
    return new.fault == old.fault


def _is_alike(new: Breach, old: Breach) -> bool:
    return _has_same_fault(new, old) and new.symptoms == old.symptoms


def _accounts_for(new: Breach, old: Breach) -> bool:
    return new.fault != old.fault and new.symptoms.account_for(old.symptoms)


def _is_wider(new: Breach, old: Breach) -> bool:
    """The same goes wrong without what the narrower rule is about."""
    widths = [_WIDTH.get(breach.failure.rule, 0) for breach in (new, old)]
    return new.symptoms == old.symptoms and widths[0] > widths[1]


class _Descent:
    def __init__(self, runner: Runner, breach: Breach, is_late: Callable[[], bool]) -> None:
        self.runner, self.breach, self.is_late = runner, breach, is_late
        self.visited = {breach.configuration}
        self.tried: dict[FoldConfiguration, Breach | None] = {}

    def step(
        self,
        neighbours: Callable[[FoldConfiguration], Iterable[FoldConfiguration]],
        is_better: Callable[[Breach, Breach], bool],
    ) -> bool:
        """Moves to the first neighbour that is better, if there is one."""
        candidates = iter(neighbours(self.breach.configuration))
        while some := list(islice(candidates, _PREPARED_AT_ONCE)):
            untried = [candidate for candidate in some if candidate not in self.tried]
            runnable = self.runner.prepare(untried) if untried else ()
            for candidate in some:
                if self.is_late() or len(self.tried) > _MOST_TRIES:
                    return False
                if candidate not in self.tried:
                    self.tried[candidate] = (
                        breach_on(self.runner, candidate) if candidate in runnable else None
                    )
                new = self.tried[candidate]
                if not new or not new.failure.verdict.is_finding:
                    continue
                # A control can put back what the edit took away.
                is_undone = new.configuration != candidate and new.size >= self.breach.size
                if is_undone and new.fault == self.breach.fault:
                    continue
                if new.configuration not in self.visited and is_better(new, self.breach):
                    self.breach = new
                    self.visited.add(new.configuration)
                    return True
        return False
