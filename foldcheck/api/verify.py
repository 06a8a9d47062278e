"""`foldcheck.verify`."""

import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import hypothesis

from foldcheck.api.options import (
    Path,
    Paths,
    default_budget,
    engine_spec,
    require_positive,
    seed_or_new,
)
from foldcheck.api.verify_gaps import gaps
from foldcheck.api.verify_seeds import Seeds, seed_programs
from foldcheck.api.verify_subjects import (
    Subject,
    declared,
    engine_for,
    family_of,
    files_of,
    mentioned_ops,
    of_xdsl,
    op_classes,
)
from foldcheck.campaign.harness import harness_for
from foldcheck.campaign.ledger import DEFAULT_OUT, Ledger
from foldcheck.campaign.results import Report, Shortfall
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.verify import OpSearch
from foldcheck.campaign.verify_branches import Unreached, unreached
from foldcheck.campaign.workers.local import LocalWorkers
from foldcheck.dialects import ConstantOp, Op
from foldcheck.engines.user_modules import is_loading
from foldcheck.errors import FoldcheckError
from foldcheck.findings.trials import Harness
from foldcheck.protocol.engine import Engine
from foldcheck.report.printed import PrintedReport
from foldcheck.report.terminal import finding_text
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.mentions import mentions_in
from foldcheck.text import counted

_IDLE = "nothing to check, since no rewrite ever fired"

totals: Counter[str] = Counter()
"""What all calls have done, for the summary of the pytest plugin."""


class VerifyReport(PrintedReport):
    unreached: Sequence[Unreached] = ()
    """The lines of Python rules that never ran, or that always went on the same way."""

    @property
    def shortfall(self) -> Shortfall | None:
        """`gaps` decides for each op whether it had to be judged: `meaning = None` waives that."""
        shortfall = super().shortfall
        return None if shortfall is Shortfall.NONE_JUDGED else shortfall


class VerificationError(AssertionError):
    """`report` is what `verify` would have returned."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


def verify(
    subject: Any,
    *,
    engine: Path | Engine | None = None,
    examples: int | None = None,
    seed: int | None = None,
    producers: Subject = (),
    budget: float | None = None,
    out: Path | None = DEFAULT_OUT,
    types: Any = None,
    meaning: Any = None,
    seeds: Seeds = (),
    known: Paths | None = None,
) -> Report:
    """Checks the folds and patterns of an op class, or of a dialect: a name, module, file or list.

    Raises an `AssertionError` on a finding, if a fold or pattern never fired or was never judged,
    and if an op's meaning is never defined, or is missing and not set to `None`.

    `examples` stands in for Hypothesis's `max_examples`. `producers` may make operands,
    besides the ops of the same dialect. With a `budget`, the search goes on for that many seconds.
    `seeds` are programs to start from, and `known` has saved findings that fail no run.
    `types` and `meaning` are for an op class or dialect of xDSL.
    """
    __tracebackhide__ = True
    # A script that calls `verify` as it runs is also the file that its replay command loads.
    if is_loading():
        return Report("none", nothing_checked="the script is only being read for its ops")
    search = partial(
        verify_ops, examples=examples, seed=seed, budget=budget, out=out, seeds=seeds, known=known
    )
    if xdsl_subjects := of_xdsl(subject):
        from foldcheck.api.verify_xdsl import prepare

        others = op_classes(producers)
        prepared = prepare(
            xdsl_subjects, engine=engine, producers=others, types=types, meaning=meaning
        )
        return search(**prepared._asdict())
    if types is not None or meaning is not None:
        raise FoldcheckError("`types` and `meaning` are for xDSL; a foldcheck.Op declares its own")
    ops = op_classes(subject)
    if not ops:
        raise FoldcheckError(f"{subject!r} holds no op; subclass foldcheck.Op, with a name")
    with declared(ops):
        tested = engine if isinstance(engine, Engine) else engine_for(ops, engine_spec(engine))
        harness = harness_for(tested, quick=True, meanings={op.name: op for op in ops})
        return search(ops, harness, op_classes(producers))


def verify_ops(
    ops: Sequence[type[Op]],
    harness: Harness,
    producers: Sequence[type[Op]] = (),
    *,
    examples: int | None = None,
    seed: int | None = None,
    budget: float | None = None,
    out: Path | None = DEFAULT_OUT,
    seeds: Seeds = (),
    known: Paths | None = None,
    files: Iterable[str] | None = None,
    skipped: Mapping[str, str] | None = None,
    required: Collection[str] = (),
    rule_owners: Callable[[type[Op]], Iterable[object]] = lambda op: [op],
) -> Report:
    """`verify`, for any engine and judge.

    A replay needs the Python `files`. `skipped` says why other ops were left out, which fails the
    run for those that are `required`. `rule_owners` gives the objects that have an op's folds and
    patterns as methods.
    """
    __tracebackhide__ = True
    if examples is not None and not (isinstance(examples, int) and examples > 0):
        raise FoldcheckError(f"`examples` is a count of programs above 0, not {examples!r}")
    require_positive(budget=budget)
    budget = budget or (examples is None and default_budget()) or 0.0
    engine, seed = harness.engine, _seed(seed)
    report = VerifyReport(engine.name, engine.version, seed)
    family = family_of(ops, producers, engine)
    files = files_of([*ops, *producers]) if files is None else files
    setup = Setup(dialects=tuple(sorted(set(map(os.path.relpath, files)))))
    searches, passed_over, skipped = [], [], dict(skipped or {})
    programs = seed_programs(seeds, engine, ops)
    with Ledger(report, out, known, setup) as ledger:
        for op in ops:
            mentions = mentions_in(rule_owners(op))
            others = [other for other in family if other is not op]
            others += mentioned_ops(mentions, family, engine)
            search = OpSearch(op, others, harness, seed, mentions)
            if why := _why_not(search, family):
                skipped[op.name] = why
                passed_over.append(search)
                continue
            deadline = time.time() + budget / len(ops)
            plan = search.begin(examples, deadline, programs[op.name], ledger.memory())
            ledger.run(plan, LocalWorkers(1, may_fork=False), None)
            searches.append(search)
            _describe(search, report)
        unreached_notes = _note_unreached(
            [s for s in searches if not (s.hit or s.tally.lost)], report
        )
    _set_aside_other_ops(ops, report)
    totals.update(ops=len(searches), programs=report.total, findings=len(report.findings))
    totals.update(rewrites=report.tally.rewritten.total(), unreached=len(report.unreached))
    problems = list(map(finding_text, report.findings)) or gaps(searches, passed_over)
    if problems and not report.findings:
        problems += unreached_notes
    report.notes += [f"{name}: {why}" for name, why in skipped.items()]
    if not searches:
        problems = [f"nothing to verify: {'; '.join(report.notes) or 'the dialect has no op'}"]
    elif report.findings:
        idle = {search.op_class.name: _IDLE for search in searches if search.is_idle}
        problems += _grouped(skipped | idle)
    else:
        problems += _grouped({name: why for name, why in skipped.items() if name in required})
    if problems:
        report.nothing_checked = None if report.findings else problems[0]
        raise VerificationError("\n".join(problems), report)
    return report


def _seed(seed: int | None) -> int:
    """The pytest plugin puts `--hypothesis-seed` in the variable."""
    if seed is None and (forced := os.environ.get("FOLDCHECK_VERIFY_SEED")):
        return int(forced) if forced.isdecimal() else int.from_bytes(forced.encode())
    return 0 if seed is None and hypothesis.settings().derandomize else seed_or_new(seed)


def _why_not(search: OpSearch, known: Sequence[type[Op]]) -> str | None:
    if search.op_class not in known:
        return f"{search.harness.engine.name} does not know it"
    if issubclass(search.op_class, ConstantOp):
        return "nothing to check, since it is a constant"
    if not search.fired:
        return "nothing to check, since it has no fold and no pattern"
    if not can_generate(search.op_class):
        return "cannot be generated; give each attribute its options, or the op a `generate` method"
    return None


def _describe(search: OpSearch, report: Report) -> None:
    op = search.op_class
    report.tally.rewritten[op.name] += search.fired.total()
    fired = ", ".join(f"{rule} fired {counted(n, 'time')}" for rule, n in search.fired.items())
    note = f"{op.name}: {fired} in {counted(search.tally.counts.total(), 'program')}"
    unjudged = "; it has no meaning, so only types and the protocol were checked"
    remark = "; there was nothing to check" if search.is_idle else unjudged * (op.meaning is None)
    if search.vacuous:
        remark += f"; the input was always undefined or poison in {search.vacuous:,}"
    if op.name in search.kit.never_empty:
        remark += "; no variadic operand was left empty, since its meaning fails on that"
    report.notes.append(note + remark)


def _note_unreached(searches: Sequence[OpSearch], report: VerifyReport) -> list[str]:
    """A helper that several ops share needs only one of them to reach each line."""

    def replay() -> None:
        for search in filter(lambda search: search.recorder.codes, searches):
            search.alone.engine.fold(search.guide.witnesses)

    codes = {
        search.op_class.name: [*search.recorder.codes, *search.mentions.codes]
        for search in searches
        if search.recorder.codes
    }
    by_op = unreached(codes, replay)
    report.unreached = sorted({line for lines in by_op.values() for line in lines})
    notes = []
    for name, lines in by_op.items():
        for is_run, verb in (False, "reached"), (True, "took the other branch at"):
            if places := ", ".join(str(line) for line in lines if line.is_run is is_run):
                notes.append(f"{name}: no program {verb} {places}")
    report.notes += notes
    return notes


def _set_aside_other_ops(ops: Sequence[type[Op]], report: Report) -> None:
    """A finding that needs none of `ops` is saved and told of, and fails no check of theirs."""
    names = {op.name for op in ops}
    for finding in [f for f in report.findings if f.ops and names.isdisjoint(f.ops)]:
        report.findings.remove(finding)
        culprits, saved = ", ".join(finding.ops), f"; see {finding.file}" * bool(finding.file)
        report.notes.append(
            f"{culprits}: left out after a finding of its own, {finding.kind}{saved}"
        )


def _grouped(reasons: Mapping[str, str]) -> list[str]:
    return [
        f"{', '.join(name for name in reasons if reasons[name] == why)}: {why}"
        for why in dict.fromkeys(reasons.values())
    ]
