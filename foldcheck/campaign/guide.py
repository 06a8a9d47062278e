"""What a search learns: the engine's rewrites, programs that met each, and what programs cost."""

from __future__ import annotations

import pickle
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest, nsmallest
from math import sqrt
from operator import attrgetter
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from foldcheck.campaign.learning import DIFFERS, Rewrite, RewriteKind
from foldcheck.campaign.results import OFTEN, Fired, merged
from foldcheck.findings.trials import Trial
from foldcheck.protocol.engine import Pattern
from foldcheck.reasons import Ground
from foldcheck.strategies.hints import likeness
from foldcheck.verdicts import Verdict

if TYPE_CHECKING:
    from foldcheck.strategies.recipes import Recipe

# The effort that each kind gets. Chains have the most ways to go wrong, and are met least.
_SHARES = {
    RewriteKind.DIFFERENCE: 12,
    RewriteKind.PATTERN: 12,
    RewriteKind.CHAIN: 12,
    RewriteKind.SINGLE: 4,
    RewriteKind.CONSTANTS: 4,
    RewriteKind.IDENTITY: 2,
    RewriteKind.FOLDING: 0.5,
}
_UNJUDGED = (Verdict.UNSUPPORTED, Verdict.REJECTED)
_EXAMPLES = 3
_MAX_REWRITES = 30_000
_MAX_TEXT = 6_000
_POOR = 40
"""A poor example counts as so many ops longer. It serves a pattern that has no other."""
_PROGRAMS_PER_PARENT, _PROGRAMS_PER_AIM = 6, 40
# A chain's sweep is charged more than its programs, which keeps those to a smaller share.
_SHARE_SWEPT, _COST_OF_IDENTITIES, _COST_OF_A_SWEEP = 0.4, 17, 340
_SHARE_TOURED, _MORE_TOURED, _FIRST_LAP = 0.07, 0.5, 6000
_SHARE_CORNERED, _MORE_CORNERED, _PROGRAMS_PER_VISIT = 0.1, 0.24, 5
_FIRST_VISIT, _MANY_RULES = 0.25, 300
_SHARE_AIMED, _PATIENCE, _DONORS = 0.2, 700, 4
_SHARE_REVISITED, _SHARE_OF_ONE_PATTERN, _WELL_TRIED = 0.12, 0.015, 10 * OFTEN
_SHARE_IN_FOCUS, _AIM_IN_FOCUS = 0.6, 50
_LEAST_NEW, _MORE_NEW, _YOUTH = 0.18, 0.45, 20_000
# Each part of the grammar is taken to have this many rules, until that many programs show fewer.
_PRIOR_RULES, _PRIOR_PROGRAMS = 8, 300

# Efforts are milliseconds. A run that must repeat cannot read a clock, and goes by these.
_EFFORT_PER_PROGRAM, _EFFORT_PER_OP = 0.7, 0.12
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
    return _EFFORT_PER_PROGRAM + _EFFORT_PER_OP * ops + max(least, 1000 * (seconds or 0))


class Example(NamedTuple):
    """A program as text, of `length` ops. `part` is that of the grammar which it came from.

    Its recipe, if it has one, is packed: as objects, those of ten minutes would take 300 MiB.
    """

    length: int
    part: str
    text: str
    packed: bytes = b""
    can_be_swept: bool = False
    op: str = ""
    """That of the rule which it is an example of."""
    effort: float = 0

    @property
    def recipe(self) -> Recipe | None:
        recipe: Recipe | None = pickle.loads(self.packed) if self.packed else None
        return recipe


@dataclass
class Statistics:
    """What one task saw: the effort spent on each rewrite, and on each part of the grammar."""

    efforts: dict[Rewrite, float] = field(default_factory=dict)
    examples: dict[Rewrite, Example] = field(default_factory=dict)
    programs: Counter[str] = field(default_factory=Counter)
    spent: dict[str, float] = field(default_factory=dict)
    patterns: Counter[Pattern] = field(default_factory=Counter)

    def note(
        self,
        trial: Trial,
        rewrites: list[Rewrite],
        effort: float,
        example: Example,
        recipe: Recipe | None,
    ) -> None:
        """`example` has no text yet, since most programs are not kept."""
        self.programs[example.part] += 1
        self.spent[example.part] = self.spent.get(example.part, 0) + effort
        # Variants of an input that is never defined can show nothing, and dear ones too little.
        is_idle = trial.judgement.ground is Ground.ALWAYS_UNDEFINED
        is_poor = is_idle or effort >= _EFFORT_AT_LIMIT or trial.verdict in _UNJUDGED
        example = example._replace(length=example.length + _POOR * is_poor, effort=effort)
        for rewrite in rewrites:
            self.efforts[rewrite] = self.efforts.get(rewrite, 0) + effort
            kept = self.examples.get(rewrite)
            if (kept and kept.length <= example.length) or (is_poor and not rewrite.rule.name):
                continue
            if not example.text:
                packed = pickle.dumps(recipe) if recipe else b""
                example = example._replace(text=str(trial.before), packed=packed)
            if len(example.text) <= _MAX_TEXT:
                self.examples[rewrite] = example


class Aim(NamedTuple):
    """A pattern that has seldom fired, and the text of a program to start from, if there is one."""

    pattern: Pattern
    donor: str


class Tour(NamedTuple):
    """One task's `stops`, which count on from lap to lap, and the seed of their `order`.

    After the first lap, it mostly passes by the ops that are not known to have `rules`.
    """

    stops: range = range(0)
    order: int = 0
    rules: frozenset[str] = frozenset()


class Weights(NamedTuple):
    """For one task: examples to vary and to sweep, patterns to aim at, and each part's odds."""

    parents: Sequence[Example] = ()
    swept: Sequence[Example] = ()
    aims: Sequence[Aim] = ()
    odds: Mapping[str, float] = {}
    share_new: float = 1.0
    """Of the programs that owe nothing to earlier ones. It falls as the rules become known."""
    revisits: Sequence[Example] = ()
    """Examples of patterns that have seldom fired, each to be varied once."""
    cornered: Sequence[Example] = ()
    """Examples that are each to be put into the corners."""
    tour: Tour = Tour()


class _Kind(NamedTuple):
    rule: Pattern
    kind: RewriteKind

    @property
    def identity(self) -> Hashable:
        """A pattern that starts from many ops is one."""
        return self.rule.identity if self.kind is RewriteKind.PATTERN else self


class _Rule:
    """A pattern or an op's folder, with the ways in which it has been met."""

    def __init__(self) -> None:
        self.effort = self.shares = 0.0
        self.ways: dict[Rewrite, list[Example]] = {}

    @property
    def weight(self) -> float:
        """One that is met in many ways has much code, but not in proportion."""
        return float((self.shares / _SHARES[RewriteKind.PATTERN]) ** 0.5)

    def any_example(self, random: Random) -> Example:
        """Most often a short one."""
        kept = [example for examples in self.ways.values() for example in examples]
        return random.choices(kept, [1 / (1 + example.length) ** 2 for example in kept])[0]


class Guide:
    """The statistics of all tasks so far.

    It shares out time, and not programs: a loop nest can cost as much as fifty scalar chains.
    Most goes to the rules in focus, if any is: those `asked_for`, or where a baseline differs.
    """

    def __init__(self, asked_for: Callable[[Pattern], bool]) -> None:
        self._asked_for = asked_for
        self._total = Statistics()
        self._rules: dict[Pattern, _Rule] = {}
        self._unswept: dict[tuple[Pattern, tuple[str, ...]], Example | None] = {}
        self._sweeps = Counter[Pattern]()
        self._room = 0.0
        self._aimed = Counter[str]()
        self._revisited = Counter[str]()
        self._tour = Tour()
        self._kinds: dict[_Kind, list[Rewrite]] = {}
        self._visits = Counter[Hashable]()

    def learn(self, statistics: Statistics) -> None:
        total = self._total
        total.programs.update(statistics.programs)
        total.patterns.update(statistics.patterns)
        for part, effort in statistics.spent.items():
            total.spent[part] = total.spent.get(part, 0) + effort
        for rewrite, example in statistics.examples.items():
            self._keep(rewrite, example)
        for rewrite, effort in statistics.efforts.items():
            if rule := self._rules.get(rewrite.rule):
                rule.effort += effort
            if rewrite in total.efforts:
                total.efforts[rewrite] += effort

    def _keep(self, rewrite: Rewrite, example: Example) -> None:
        is_new, efforts = rewrite not in self._total.efforts, self._total.efforts
        if is_new and len(efforts) >= _MAX_REWRITES and rewrite.rule in self._rules:
            return
        rule = self._rules.setdefault(rewrite.rule, _Rule())
        if is_new:
            efforts[rewrite] = 0
            rule.shares += _SHARES[rewrite.kind]
            self._kinds.setdefault(_Kind(rewrite.rule, rewrite.kind), []).append(rewrite)
        kept = rule.ways[rewrite] = [
            example._replace(op=rewrite.rule.op),
            *rule.ways.get(rewrite, ()),
        ]
        if len(kept) > _EXAMPLES:
            kept.remove(max(reversed(kept), key=attrgetter("length")))
        if example.can_be_swept and example.length == 1:
            self._unswept.setdefault((rewrite.rule._replace(name=""), ()), example)
        elif example.can_be_swept and (rewrite.rule.name or rewrite.kind is RewriteKind.CHAIN):
            waiting = self._unswept.setdefault(key := (rewrite.rule, rewrite.ops), example)
            if waiting and example.length < waiting.length:
                self._unswept[key] = example

    def weights(self, random: Random, programs: int) -> Weights:
        """The rule with the least time so far comes first, and so does such a way to meet it."""
        focus = [r for key, r in self._rules.items() if key.name == DIFFERS or self._asked_for(key)]
        count, share = programs // _PROGRAMS_PER_PARENT, _SHARE_IN_FOCUS * bool(focus)
        parents = self._parents([*self._rules.values()], count - int(count * share), random)
        parents += self._parents(focus, int(count * share), random)
        share_new = _LEAST_NEW + _MORE_NEW * self._youth * (1 - share)
        swept, fired = self._swept(programs), merged(self._total.patterns)
        # While a search is young, new programs reach more rules than aimed ones do.
        aims = self._aims(fired, random, int(programs * (1 - share_new / 2)))
        revisits = self._revisits(fired, random, programs)
        wide = int(programs * (1 - share))
        cornered = self._cornered(focus, fired, random, wide)
        tour = self._next_stops(random, wide)
        return Weights(parents, swept, aims, self._odds(), share_new, revisits, cornered, tour)

    def _next_stops(self, random: Random, programs: int) -> Tour:
        done, order, _ = self._tour
        more = _MORE_TOURED * _FIRST_LAP / (_FIRST_LAP + self._total.programs.total())
        stops = range(done.stop, done.stop + int(programs * (_SHARE_TOURED + more)))
        rules = frozenset(rule.op for rule in (*self._rules, *self._total.patterns))
        self._tour = Tour(stops, order or random.getrandbits(64), rules)
        return self._tour

    def _cornered(
        self, focus: list[_Rule], fired: Mapping[str, Fired], random: Random, programs: int
    ) -> list[Example]:
        """Each rule has a visit before any has many, and so has each way to meet it."""
        visits, favoured = self._visits, set(focus)

        def turn(key: _Kind) -> float:
            weight = _SHARES[key.kind] * sqrt(len(self._kinds[key]))
            weight *= _AIM_IN_FOCUS if self._rules[key.rule] in favoured else 1
            if key.kind is RewriteKind.PATTERN and (row := fired.get(key.rule.identity)):
                weight *= 1 + 1.5 * OFTEN / (OFTEN + row.fired)
            return (visits[key.identity] + _FIRST_VISIT * (1 + random.random())) / weight

        def rank(row: tuple[Rewrite, Example]) -> tuple[float, ...]:
            way, example = row
            # Poison hides whatever else a program has.
            is_poisoned = ".poison" in example.text
            return visits[way[:4]] + 2 * (visits[way] + is_poisoned), example.effort

        share = _SHARE_CORNERED + _MORE_CORNERED * self._youth
        examples = []
        for key in nsmallest(int(programs * share / _PROGRAMS_PER_VISIT), self._kinds, key=turn):
            kept = self._rules[key.rule].ways
            rows = [(way, x) for way in self._kinds[key] for x in kept[way] if x.length < _POOR]
            visits[key.identity] += 1
            if rows:
                way, example = min(rows, key=rank)
                visits.update([way[:4], way])
                examples.append(example)
        return examples

    @property
    def _youth(self) -> float:
        """It falls from 1 toward 0."""
        return _YOUTH / (_YOUTH + self._total.programs.total())

    def _parents(self, rules: list[_Rule], count: int, random: Random) -> list[Example]:
        needs = [rule.weight * (rule.weight / (10 + rule.effort)) ** 1.5 for rule in rules]
        parents: list[Example] = []
        for rule, times in Counter(random.choices(rules, needs, k=count) if rules else ()).items():
            odds = [
                _SHARES[way.kind] / (10 + self._total.efforts[way]) / (1 + kept[0].length)
                for way, kept in rule.ways.items()
            ]
            parents += map(random.choice, random.choices([*rule.ways.values()], odds, k=times))
        return parents

    def _odds(self) -> dict[str, float]:
        """A part's time grows with the rules that its programs have met."""
        total, weights = self._total, Counter[str]()
        for rule in self._rules.values():
            weights[next(iter(rule.ways.values()))[0].part] += rule.weight  # type: ignore[assignment]
        odds = {}
        for part, programs in total.programs.items():
            prior = _PRIOR_RULES * _PRIOR_PROGRAMS / (_PRIOR_PROGRAMS + programs)
            odds[part] = (
                (prior + weights[part]) ** 0.75 * (programs + 10) / (total.spent[part] + 10)
            )
        return odds

    def _swept(self, programs: int) -> list[Example]:
        """Each is given out once: lone ops first, and then the rule with the fewest so far."""

        def rank(row: tuple[tuple[Pattern, object], Example]) -> tuple[int, ...]:
            (rule, _), example = row
            # Of two as long, the shorter text has fewer flags to excuse a fault.
            size = example.length, not rule.name, len(example.text)
            return rule.name != DIFFERS, example.length > 1, self._sweeps[rule], *size

        waiting = [(key, example) for key, example in self._unswept.items() if example]
        examples: dict[Pattern, Example] = {}
        # A young search of many rules has more to gain from meeting them all.
        share = _SHARE_SWEPT * (1 - 0.85 * self._youth * min(1, len(self._rules) / _MANY_RULES))
        # What is left over is kept, or batches that are too small for a chain would sweep none.
        self._room = min(self._room, _COST_OF_A_SWEEP) + programs * share
        for key, example in sorted(waiting, key=rank):
            if key[0] in examples:
                continue
            cost = _COST_OF_IDENTITIES if example.length == 1 else _COST_OF_A_SWEEP
            if cost > self._room:
                break
            self._room -= cost
            examples[key[0]], self._unswept[key] = example, None
            self._sweeps[key[0]] += example.length > 1
        return [*examples.values()]

    def _revisits(self, fired: Mapping[str, Fired], random: Random, programs: int) -> list[Example]:
        """By time alone, a pattern that has been met in few ways would stay rare."""
        odds = {
            key: (1 + self._revisited[key.identity] / _PATIENCE) ** -2
            * (3 if row.fired < OFTEN else 1)
            / ((5 + row.fired) * (200 + rule.effort))
            for key, rule in self._rules.items()
            if (row := fired.get(key.identity)) and row.fired < _WELL_TRIED
        }
        most = _SHARE_REVISITED * (1 - 0.7 * self._youth)
        count = round(programs * min(most, _SHARE_OF_ONE_PATTERN * len(odds)))
        drawn = random.choices([*odds], [*odds.values()], k=count) if odds else []
        self._revisited.update(key.identity for key in drawn)
        return [self._rules[key].any_example(random) for key in drawn]

    def _aims(self, fired: Mapping[str, Fired], random: Random, programs: int) -> list[Aim]:
        """A pattern that has long resisted may be one that a folder always forestalls."""
        counts = self._total.patterns
        rare = [each for each in counts if fired[each.identity].fired < OFTEN]
        roots = Counter(pattern.identity for pattern in rare)
        odds = [
            (_AIM_IN_FOCUS if self._asked_for(x) else 1)
            / (roots[x.identity] * (1 + self._aimed[x.identity] / _PATIENCE) * (1 + 2 * counts[x]))
            for x in rare
        ]
        count = int(programs * min(_SHARE_AIMED, sum(odds) / _PROGRAMS_PER_AIM))
        drawn = random.choices(rare, odds, k=count) if rare else []
        self._aimed.update(pattern.identity for pattern in drawn)
        donors = {pattern: self._donors(pattern, random) for pattern in dict.fromkeys(drawn)}
        return [Aim(pattern, random.choice(donors[pattern])) for pattern in drawn]

    def _donors(self, pattern: Pattern, random: Random) -> list[str]:
        """Programs on which the most similar rules have fired, and other rules of its op."""

        def kinship(other: Pattern) -> float:
            return likeness(pattern.name, other.name) + (other.op == pattern.op) * 0.3

        dialect = pattern.op.partition(".")[0]
        near = [other for other in self._rules if other.op.startswith(dialect) or other.name]
        kin = [self._rules[other] for other in nlargest(_DONORS, near, key=kinship)]
        own = [self._rules[other] for other in near if other.op == pattern.op]
        kin += random.choices(own, k=_DONORS) if own else ()
        # A lone op says little of what may feed it.
        pairs = [(rule.any_example(random), rule.any_example(random)) for rule in kin]
        return [(a if a.length > 1 else b).text for a, b in pairs] or [""]

    def examples(self) -> Iterator[tuple[Pattern, list[str]]]:
        """For each rule, the text of its shortest example of each way, the shortest first."""
        for pattern, rule in self._rules.items():
            yield pattern, [example.text for example in sorted(map(min, rule.ways.values()))]
