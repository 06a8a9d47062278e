"""Turns the cases that failed into one breach for each slip, which a fresh engine repeats."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from foldcheck.campaign.fold_protocol.blame import root_of
from foldcheck.campaign.fold_protocol.breaches import Breach, breach_in, breach_on
from foldcheck.campaign.fold_protocol.fork_server import CopyDied
from foldcheck.campaign.fold_protocol.history import After, Alone, History
from foldcheck.campaign.fold_protocol.subjects import Runner, Subject
from foldcheck.findings.trials import Fault
from foldcheck.oracles.invariants.symptoms import Symptoms
from foldcheck.protocol.configurations import Entry, FoldConfiguration
from foldcheck.verdicts import Verdict

# Cases that look alike may come from two slips, so a few are followed before the rest are assumed.
_SAMPLES = 4
_FEW_RESULTS = 8

Histories = Callable[[FoldConfiguration], Iterator[History]]
"""Guesses at what the engine had run before a case, the shortest first."""

_Look = tuple[Fault, Symptoms, bool]
_Roots = dict[tuple[Fault, Symptoms], dict[FoldConfiguration, Breach]]


def _look(breach: Breach) -> _Look:
    """Ops with many results stand apart, or the smallest cases of a look would never be theirs."""
    return breach.fault, breach.symptoms, breach.configuration.results > _FEW_RESULTS


def _is_past(deadline: float) -> bool:
    return time.time() > deadline


def _blame(
    cases: Sequence[FoldConfiguration], roots: _Roots, deadline: float, runner: Runner
) -> tuple[list[Breach | None], _Roots]:
    """The root of each case that there is time for; `None` for one that passes here."""
    blamed: list[Breach | None] = []
    is_late = partial(_is_past, deadline)
    runner.prepare(cases)
    for case in cases:
        if blamed and is_late():
            break
        breach = breach_on(runner, case)
        if not breach or not breach.failure.verdict.is_finding:
            blamed.append(None)
            continue
        known = roots.setdefault((breach.fault, breach.symptoms), {})
        root = known.get(breach.configuration)
        root = root or next((r for r in known.values() if r.fault == breach.fault), None)
        if not root and len(known) < _SAMPLES:
            root = known[breach.configuration] = root_of(runner, breach, is_late)
        blamed.append(root or next(iter(known.values())))
    return blamed, roots


class Triage:
    """The search leaves its engine in an unknown state, so all that is run here runs on copies."""

    def __init__(self, subject: Subject) -> None:
        self._subject, self._alone = subject, Alone(subject)
        self._has_state = False
        self._roots: _Roots = {}
        self._sampled: dict[_Look, list[Breach]] = defaultdict(list)
        self._by_rule: dict[str | Fault, Breach] = {}
        self._by_method: dict[Entry, Breach] = {}
        self._by_symptoms: dict[tuple[Entry, Symptoms], Breach] = {}
        self._unrepeated: Breach | None = None
        self._can_copy = True

    def slips(
        self, failed: Sequence[Breach], histories: Histories, deadline: float
    ) -> Counter[Breach]:
        """How many of `failed` each slip caused. Past the deadline, some are left out."""
        self._subject.has_hung |= any(b.failure.verdict is Verdict.HANG for b in failed)
        # A slip that both breaks a rule and crashes is best shown by the broken rule.
        failed = sorted(failed, key=lambda b: (b.failure.verdict is not Verdict.VIOLATION, b.size))
        groups: dict[_Look, list[Breach]] = defaultdict(list)
        for breach in failed:
            groups[_look(breach)].append(breach)
        samples = [b for group in groups.values() for b in group[:_SAMPLES]]
        slips = self._slips(samples, histories, deadline)
        counts = Counter(slips)
        for look, slip in dict(zip(map(_look, samples), slips, strict=False)).items():
            counts[slip] += len(groups[look][_SAMPLES:])
        return counts

    def _slips(
        self, failed: Sequence[Breach], histories: Histories, deadline: float
    ) -> list[Breach]:
        try:
            if self._can_copy:
                found = self._in_one_copy(failed, deadline)
                return found or list(self._in_a_copy_each(failed, histories, deadline))
        except CopyDied:
            self._can_copy = False
        return list(map(self._not_repeated, failed))

    def _in_one_copy(self, failed: Sequence[Breach], deadline: float) -> list[Breach] | None:
        """Quick, and right unless the engine has state, which shows when cases run alone."""
        plainest = failed[0].configuration
        if not self._has_state and breach_in(plainest, self._alone.observe(plainest)) == failed[0]:
            cases = [breach.configuration for breach in failed]
            job = partial(_blame, cases, self._roots, deadline)
            blamed, roots = self._subject.afresh(job)
            if all(r and breach_on(self._alone, r.configuration) == r for r in set(blamed)):
                self._roots = roots
                return [self._first_of_its_rule(root) for root in blamed if root]
        self._has_state = True
        return None

    def _in_a_copy_each(
        self, failed: Sequence[Breach], histories: Histories, deadline: float
    ) -> Iterator[Breach]:
        for breach in failed:
            slips = self._sampled[_look(breach)]
            if len(slips) < _SAMPLES:
                (root,), _ = _blame([breach.configuration], self._roots, deadline, self._alone)
                if root:
                    slips.append(self._first_of_its_rule(root))
                else:
                    slips.append(self._from_state(breach, histories, deadline))
            yield slips[-1]
            if _is_past(deadline):
                return

    def _first_of_its_rule(self, root: Breach) -> Breach:
        return self._by_rule.setdefault(root.failure.rule or root.fault, root)

    def _from_state(self, breach: Breach, histories: Histories, deadline: float) -> Breach:
        """Stale state breaks rules at random, so one method of the engine gets one finding."""
        case = breach.configuration
        if known := self._by_method.get(_method(breach)):
            return known
        look = case.entry, breach.symptoms
        if look not in self._by_symptoms:
            found = self._with_history(case, histories, deadline)
            self._by_symptoms[look] = found or self._not_repeated(breach)
        return self._by_symptoms[look]

    def _with_history(
        self, case: FoldConfiguration, histories: Histories, deadline: float
    ) -> Breach | None:
        for known in self._by_method.values():
            if After(self._alone, known.earlier).fails(case):
                return known
        for earlier in histories(case):
            after = After(self._alone, earlier, partial(_is_past, deadline))
            if not after.fails(case):
                continue
            after.shorten(case)
            if breach := after.breach(case):
                root = self._by_method.get(_method(breach)) or after.plainest(breach)
                return self._by_method.setdefault(_method(root), root)
        return None

    def _not_repeated(self, breach: Breach) -> Breach:
        remark = (
            "not repeated on a fresh copy of the engine, so it needs chance or earlier state "
            "that is not saved here, and the rule is a guess"
        )
        self._unrepeated = self._unrepeated or breach.noting(remark)
        return self._unrepeated


def _method(breach: Breach) -> Entry:
    entry = breach.configuration.entry
    return Entry.MATERIALIZE if entry is Entry.MATERIALIZE_LIVE_ONLY else entry
