"""What a run hands back: findings, one to a cause, and the report around them."""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple, TypeVar

from foldcheck.findings.finding import Finding
from foldcheck.findings.trials import Trial
from foldcheck.protocol.engine import Pattern
from foldcheck.reasons import Assumption, Ground
from foldcheck.verdicts import Judgement, Verdict

LOST_GROUNDS = (Ground.INTERNAL_ERROR, Ground.UNANSWERED)
"""These are faults of the run, and no verdict on the function."""

OFTEN = 30
"""A search still aims at a pattern that has fired less often."""

_Key = TypeVar("_Key")
_PLACE = re.compile(r"^(?:.*?:)?\d+:\d+: ")


class Result(NamedTuple):
    """The verdict on one input function, and the `pipeline` that ran on it, if any did.

    `engine` is set where a run has several. A function that is `lost` was never judged, through a
    fault of the run: its row says `unsupported`, and it is counted as lost, under no verdict.
    """

    name: str
    file: str
    line: int | None
    verdict: Verdict
    reason: str | None
    engine: str | None = None
    pipeline: str | None = None
    lost: bool = False
    ground: Ground | None = None
    blocker: str | None = None


class Contrast(StrEnum):
    """How the answers of a build and of its baseline compare, on one program."""

    SAME = auto()
    DIFFERENT = auto()
    BOTH_FAIL = auto()
    NOT_RUN = auto()
    """The baseline refused the program, or the pipeline."""


class LostFold(NamedTuple):
    """The shortest of the `programs` in which `op` stays, though the baseline rewrote it."""

    op: str
    programs: int
    before: str
    baseline: str
    after: str


class Build(NamedTuple):
    name: str
    version: str


class Waived(NamedTuple):
    finding: Finding
    reason: str


def _add(counter: Counter[_Key], key: _Key, times: int) -> None:
    counter[key] += times
    if counter[key] <= 0:
        del counter[key]


def _unknown_in(judgement: Judgement) -> str | None:
    from foldcheck.semantics.registry import dialect_names, lookup

    op, blocker = judgement.op, judgement.blocker
    if judgement.ground is Ground.NO_MEANING and op and op.partition(".")[0] in dialect_names():
        if blocker != op:
            return f"{op} ({blocker})"
        return f"{op} (on some types)" if lookup(op) else op
    return None


@dataclass
class Tally:
    """Verdicts counted: in all, by each op of the program, and by what kept it from a verdict.

    `lost` counts, by reason, the functions that were asked for and got no verdict. `lost_files`
    counts the files that were lost before anyone knew how many functions they hold. `unknown`
    counts the ops and attributes that blocked a verdict and that a built-in dialect lacks.
    `patterns` counts the programs on which each fired, and has those that never did too.
    """

    counts: Counter[Verdict] = field(default_factory=Counter)
    by_op: Counter[tuple[str, Verdict]] = field(default_factory=Counter)
    rewritten: Counter[str] = field(default_factory=Counter)
    patterns: Counter[Pattern] = field(default_factory=Counter)
    blockers: Counter[str] = field(default_factory=Counter)
    unknown: Counter[str] = field(default_factory=Counter)
    rejections: Counter[str] = field(default_factory=Counter)
    internal_errors: Counter[str] = field(default_factory=Counter)
    lost: Counter[str] = field(default_factory=Counter)
    lost_files: Counter[str] = field(default_factory=Counter)
    grounds: Counter[tuple[Verdict, Ground]] = field(default_factory=Counter)
    contrasts: Counter[Contrast] = field(default_factory=Counter)
    lost_folds: dict[str, LostFold] = field(default_factory=dict)

    def count(self, trial: Trial) -> None:
        self.count_judgement(trial.judgement)

    def count_judgement(self, judgement: Judgement, times: int = 1) -> None:
        verdict, reason = judgement.verdict, judgement.reason or ""
        if judgement.ground is Ground.INTERNAL_ERROR:
            _add(self.internal_errors, reason, times)
        if judgement.ground in LOST_GROUNDS:
            _add(self.lost, reason, times)
            return
        _add(self.counts, verdict, times)
        if judgement.ground:
            _add(self.grounds, (verdict, judgement.ground), times)
        if verdict is Verdict.REJECTED:
            _add(self.rejections, _PLACE.sub("", reason), times)
        elif verdict is Verdict.UNSUPPORTED:
            _add(self.blockers, judgement.blocker or reason, times)
            if name := _unknown_in(judgement):
                _add(self.unknown, name, times)

    def retract(self, row: Result) -> None:
        """For a function that was counted once more, under another pipeline."""
        if row.lost:
            _add(self.lost, row.reason or "", -1)
        else:
            judgement = Judgement(row.verdict, row.reason, blocker=row.blocker, ground=row.ground)
            self.count_judgement(judgement, -1)

    def note_lost_fold(self, lost: LostFold) -> None:
        if other := self.lost_folds.get(lost.op):
            shorter = min(other, lost, key=lambda each: (len(each.before), each.before))
            lost = shorter._replace(programs=other.programs + lost.programs)
        self.lost_folds[lost.op] = lost

    def add(self, other: "Tally") -> None:
        for name, counter in vars(other).items():
            if counter and isinstance(counter, Counter):
                getattr(self, name).update(counter)
        for lost in other.lost_folds.values():
            self.note_lost_fold(lost)


class Fired(NamedTuple):
    """On how many programs a pattern fired. Of several ops, `op` is the one where most did."""

    name: str
    op: str
    fired: int


def merged(patterns: Counter[Pattern]) -> dict[str, Fired]:
    """By the identity of each."""
    rows: dict[str, Fired] = {}
    for pattern, count in sorted(patterns.items(), key=lambda item: (-item[1], item[0])):
        row = rows.setdefault(pattern.identity, Fired(*pattern, 0))
        rows[pattern.identity] = row._replace(fired=row.fired + count)
    return rows


class Sample(NamedTuple):
    """A point on the curve of a search."""

    seconds: float
    programs: int
    rewrites: int
    causes: int


class Shortfall(Enum):
    """Why a run did not do what was asked."""

    LOST = auto()
    NOT_RUN = auto()
    NOTHING_CHECKED = auto()
    NO_FUNCTION = auto()
    ALL_REJECTED = auto()
    NONE_JUDGED = auto()
    TOO_FEW_JUDGED = auto()


def shortfall_of(counts: Counter[Verdict], min_judged: float) -> Shortfall | None:
    if not counts.total():
        return Shortfall.NO_FUNCTION
    if counts[Verdict.REJECTED] == counts.total():
        return Shortfall.ALL_REJECTED
    judged = sum(count for verdict, count in counts.items() if verdict.is_judged)
    if unjudged := counts[Verdict.UNSUPPORTED]:
        if not judged:
            return Shortfall.NONE_JUDGED
        if judged / (judged + unjudged) < min_judged:
            return Shortfall.TOO_FEW_JUDGED
    return None


@dataclass
class Report:
    """Only `findings` fail a run. `known` ones had been triaged, and `fixed` are the baseline's.

    Those that are `left_out` are not what the run was about. `config` is a file of options.

    `nothing_checked` says why, where a run could not have found anything, and `not_run` what it
    had to leave out. `notes` are sentences for the summary. `target_ops` are the ops that a search
    set out to try. `unreadable` has a message for each input that the user named and that could
    not be used. `is_unwritten` is set where a copy of the report could not be written.
    """

    engine: str
    version: str = ""
    seed: int | None = None
    strict: bool = False
    tally: Tally = field(default_factory=Tally)
    results: list[Result] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    known: list[Finding] = field(default_factory=list)
    waived: list[Waived] = field(default_factory=list)
    left_out: list[Finding] = field(default_factory=list)
    fixed: list[Finding] = field(default_factory=list)
    baseline: Build | None = None
    min_judged: float = 0.0
    shard: str | None = None
    config: str | None = None
    assumptions: list[Assumption] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    target_ops: list[str] = field(default_factory=list)
    curve: list[Sample] = field(default_factory=list)
    nothing_checked: str | None = None
    not_run: str | None = None
    unreadable: list[str] = field(default_factory=list)
    is_unwritten: bool = False
    interrupted: bool = False
    seconds: float = 0.0
    unit: str = "function"
    """What gets a verdict."""

    @property
    def counts(self) -> dict[str, int]:
        """Functions by verdict, less the verdicts that none got."""
        return {v.value: self.tally.counts[v] for v in Verdict if self.tally.counts[v]}

    @property
    def patterns(self) -> list[Fired]:
        """The engine's patterns that fired or start from a target op, the rarest first."""
        targets = set(self.target_ops)
        own = Counter({p: n for p, n in self.tally.patterns.items() if n or p.op in targets})
        return sorted(merged(own).values(), key=lambda row: (row.fired, row.op, row.name))

    @property
    def total(self) -> int:
        return self.tally.counts.total()

    @property
    def judged(self) -> int:
        return sum(count for verdict, count in self.tally.counts.items() if verdict.is_judged)

    @property
    def changed(self) -> int:
        return self.judged + self.tally.counts[Verdict.UNSUPPORTED]

    @property
    def lost_folds(self) -> list[LostFold]:
        """The most frequent first."""
        return sorted(self.tally.lost_folds.values(), key=lambda lost: (-lost.programs, lost.op))

    @property
    def unchecked(self) -> int:
        return self.tally.counts[Verdict.UNSUPPORTED] + self.tally.counts[Verdict.REJECTED]

    @property
    def always_undefined(self) -> int:
        """Those of the `proved` that any output would have passed."""
        return self.tally.grounds[Verdict.PROVED, Ground.ALWAYS_UNDEFINED]

    @property
    def contested(self) -> int:
        """Those of the `tested` that differ, but only in a contested case."""
        return self.tally.grounds[Verdict.TESTED, Ground.CONTESTED]

    @property
    def lost(self) -> int:
        """With `total`, this adds up to the functions that were asked for."""
        return self.tally.lost.total()

    @property
    def counts_by_engine(self) -> dict[str | None, Counter[Verdict]]:
        """The verdicts on the user's own functions. With one engine, the key is `None`."""
        counts: dict[str | None, Counter[Verdict]] = {}
        for row in self.results:
            if not row.lost:
                counts.setdefault(row.engine, Counter())[row.verdict] += 1
        return counts

    @property
    def shortfall(self) -> Shortfall | None:
        """Neither mutants nor another engine make up for the user's functions on one engine."""
        if self.tally.lost or self.tally.lost_files:
            return Shortfall.LOST
        if self.not_run:
            return Shortfall.NOT_RUN
        if self.nothing_checked:
            return Shortfall.NOTHING_CHECKED
        groups = (self.tally.counts, *self.counts_by_engine.values())
        return next(filter(None, (shortfall_of(each, self.min_judged) for each in groups)), None)

    @property
    def exit_status(self) -> int:
        if self.findings:
            return 1
        if self.interrupted:
            return 130
        if self.unreadable:
            return 2
        if self.shortfall:
            return 3
        if self.strict and self.unchecked:
            return 1
        return 2 if self.is_unwritten else 0

    @property
    def passed(self) -> bool:
        return self.exit_status == 0


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM ended a run. `report` holds all that it had done by then."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report
