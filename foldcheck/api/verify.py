"""`foldcheck.verify`."""

import inspect
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import hypothesis.core

from foldcheck.api.options import Path, default_budget, engine_spec, require_positive, seed_or_new
from foldcheck.campaign.reducer import shrink
from foldcheck.campaign.results import Report, finding_on
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.targets import ops_named
from foldcheck.campaign.tasks import describe
from foldcheck.campaign.trials import INTERNAL_ERROR, Bench, bench_for
from foldcheck.campaign.verify import OpSearch
from foldcheck.dialects import Op
from foldcheck.engines import make_engine
from foldcheck.engines.embedded import EmbeddedEngine
from foldcheck.engines.embedded.op_classes import fold_of, patterns_of
from foldcheck.engines.user_modules import is_loading, load_module
from foldcheck.errors import FoldcheckError
from foldcheck.protocol.engine import Engine
from foldcheck.protocol.verdicts import Verdict
from foldcheck.report.ledger import DEFAULT_OUT, Ledger
from foldcheck.report.printed import PrintedReport
from foldcheck.report.terminal import finding_text
from foldcheck.report.text import counted
from foldcheck.semantics import registry
from foldcheck.strategies.mentions import mentioned_numbers

Subject = type[Op] | ModuleType | str | os.PathLike[str] | Sequence["Subject"]

_SHRINKING_SECONDS = 20
_IDLE = "nothing to check, since no rewrite ever fired"

totals: Counter[str] = Counter()
"""What all calls have done, for the summary of the pytest plugin."""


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
) -> Report:
    """Checks the folds and patterns of an op class, or of a dialect: a name, module, file or list.

    Raises an `AssertionError` on a finding, and if a fold or pattern never fired or was never
    judged. `examples` stands in for Hypothesis's `max_examples`. `producers` may make operands,
    besides the ops of the same dialect. With a `budget`, the search goes on for that many seconds.
    `types` and `meaning` are for an op class or dialect of xDSL.
    """
    __tracebackhide__ = True
    # A script that calls `verify` as it runs is also the file that its replay command loads.
    if is_loading():
        return Report("none", nothing_checked="the script is only being read for its ops")
    if xdsl_subjects := _of_xdsl(subject):
        from foldcheck.api.verify_xdsl import verify_xdsl

        return verify_xdsl(
            xdsl_subjects,
            engine=engine,
            producers=_op_classes(producers),
            types=types,
            meaning=meaning,
            examples=examples,
            seed=seed,
            budget=budget,
            out=out,
        )
    if types is not None or meaning is not None:
        raise FoldcheckError("`types` and `meaning` are for xDSL; a foldcheck.Op declares its own")
    ops = _op_classes(subject)
    if not ops:
        raise FoldcheckError(f"{subject!r} holds no op; subclass foldcheck.Op, with a name")
    with _declared(ops):
        tested = engine if isinstance(engine, Engine) else _engine_for(ops, engine_spec(engine))
        bench = bench_for(tested, quick=True, meanings={op.name: op for op in ops})
        others = _op_classes(producers)
        return verify_ops(ops, bench, others, examples=examples, seed=seed, budget=budget, out=out)


def verify_ops(
    ops: Sequence[type[Op]],
    bench: Bench,
    producers: Sequence[type[Op]] = (),
    *,
    examples: int | None = None,
    seed: int | None = None,
    budget: float | None = None,
    out: Path | None = DEFAULT_OUT,
    files: Iterable[str] | None = None,
    skipped: Mapping[str, str] | None = None,
    rule_owners: Callable[[type[Op]], Iterable[object]] = lambda op: [op],
) -> Report:
    """`verify`, for any engine and judge.

    A replay needs the Python `files`. `skipped` says why other ops were left out. `rule_owners`
    gives the objects that have an op's folds and patterns as methods.
    """
    __tracebackhide__ = True
    if examples is not None and not (isinstance(examples, int) and examples > 0):
        raise FoldcheckError(f"`examples` is a count of programs above 0, not {examples!r}")
    require_positive(budget=budget)
    budget = budget or (examples is None and default_budget()) or 0.0
    engine, seed = bench.engine, _seed(seed)
    report = PrintedReport(engine.name, engine.version, seed)
    family = _family(ops, producers, engine)
    files = _files([*ops, *producers]) if files is None else files
    setup = Setup(dialects=tuple(sorted(set(map(os.path.relpath, files)))))
    searches, skipped = [], dict(skipped or {})
    with Ledger(report, out, None, setup) as ledger:
        for op in ops:
            search = OpSearch(op, [other for other in family if other is not op], bench, seed)
            if why := _why_not(search, family):
                skipped[op.name] = why
                continue
            search.run(
                examples, time.time() + budget / len(ops), mentioned_numbers(rule_owners(op))
            )
            searches.append(search)
            _take(search, ledger)
    totals.update(ops=len(searches), programs=report.total, findings=len(report.findings))
    totals.update(rewrites=report.tally.rewritten.total())
    problems = list(map(finding_text, report.findings)) or _gaps(searches)
    report.notes += [f"{name}: {why}" for name, why in skipped.items()]
    if not searches:
        problems = [f"nothing to verify: {'; '.join(report.notes) or 'the dialect has no op'}"]
    elif report.findings:
        idle = {search.op_class.name: _IDLE for search in searches if search.is_idle}
        problems += _grouped(skipped | idle)
    if problems:
        report.nothing_checked = None if report.findings else problems[0]
        raise VerificationError("\n".join(problems), report)
    return report


def _of_xdsl(subject: object) -> list[Any]:
    """The xDSL dialects and op classes in `subject`, unless it has op classes of foldcheck's."""
    if isinstance(subject, str | os.PathLike) and (path := os.fspath(subject)).endswith(".py"):
        subject = load_module(path)
    members = list(vars(subject).values()) if isinstance(subject, ModuleType) else subject
    kinds = [
        member if isinstance(member, type) else type(member)
        for member in (members if isinstance(members, list | tuple) else [members])
    ]
    if any(issubclass(kind, Op) and kind.name for kind in kinds):
        return []
    if not any(base.__module__.startswith("xdsl.") for kind in kinds for base in kind.__mro__):
        return []
    from foldcheck.engines.xdsl.dialects import subjects_in

    return subjects_in(subject)


def _op_classes(subject: object) -> list[type[Op]]:
    if isinstance(subject, type) and issubclass(subject, Op):
        return [subject] if subject.name else []
    if isinstance(subject, str | os.PathLike):
        return ops_named(os.fspath(subject))
    if isinstance(subject, ModuleType):
        members = [m for m in vars(subject).values() if isinstance(m, type) and issubclass(m, Op)]
        named = [op for op in members if "name" in vars(op) and op.name]
        # A package of built-in ops loads its modules through the registry.
        dialect = subject.__name__.removeprefix("foldcheck.dialects.")
        return _users(named) or named or registry.all_ops(dialect)
    if isinstance(subject, list | tuple):
        return list(dict.fromkeys(op for item in subject for op in _op_classes(item)))
    raise FoldcheckError(
        f"cannot verify {subject!r}; give op classes of one kind, foldcheck's or xDSL's, "
        "or a dialect's name or module"
    )


def _users(ops: Sequence[type[Op]]) -> list[type[Op]]:
    return [op for op in ops if not registry.is_built_in(op)]


@contextmanager
def _declared(ops: Sequence[type[Op]]) -> Iterator[None]:
    """Makes each name mean the given class, though a later class may have taken it."""
    if len({op.name for op in ops}) < len(ops):
        raise FoldcheckError("two of the op classes have the same name; verify them one at a time")
    shadowed = [registry.lookup(op.name) for op in ops]
    try:
        for op in ops:
            registry.register(op)
        yield
    finally:
        for op in filter(None, shadowed):
            registry.register(op)


def _engine_for(ops: Sequence[type[Op]], spec: str | None) -> Engine:
    """Only the embedded engine runs Python folds, so `FOLDCHECK_ENGINE` does not apply to them."""
    own = _users(ops)
    if spec is None and any(fold_of(op) or patterns_of(op) for op in own):
        spec = "embedded"
    engine = make_engine(spec)
    if isinstance(engine, EmbeddedEngine):
        return EmbeddedEngine(engine.name.partition(":")[2] or None, op_classes=own)
    return engine


def _seed(seed: int | None) -> int:
    forced = getattr(hypothesis.core, "global_force_seed", None)
    if seed is None and forced is not None:
        return forced if isinstance(forced, int) else int.from_bytes(str(forced).encode())
    return 0 if seed is None and hypothesis.settings().derandomize else seed_or_new(seed)


def _family(ops: Sequence[type[Op]], more: Sequence[type[Op]], engine: Engine) -> list[type[Op]]:
    """The ops that the engine knows, of those that are verified and those that may feed them."""
    dialects = sorted({op.name.partition(".")[0] for op in ops})
    siblings = [op for dialect in dialects for op in registry.all_ops(dialect) if op.meaning]
    family = {op.name: op for op in (*siblings, *more, *ops)}
    known = engine.known_ops(list(family))
    return [op for op in family.values() if op.name in known]


def _files(ops: Sequence[type[Op]]) -> list[str]:
    modules = {sys.modules.get(op.__module__) for op in _users(ops)}
    files = {inspect.getsourcefile(m) for m in modules if m and hasattr(m, "__file__")}
    return list(filter(None, files))


def _why_not(search: OpSearch, known: Sequence[type[Op]]) -> str | None:
    if search.op_class not in known:
        return f"{search.bench.engine.name} does not know it"
    if not search.fired:
        return "nothing to check, since it has no fold and no pattern"
    if not search.op_class.can_generate:
        return "cannot be generated; give each attribute its options, or the op a `generate` method"
    return None


def _take(search: OpSearch, ledger: Ledger) -> None:
    op, report, engine = search.op_class, ledger.report, search.bench.engine
    report.tally.add(search.tally)
    report.tally.rewritten[op.name] += search.fired.total()
    fired = ", ".join(f"{rule} fired {counted(n, 'time')}" for rule, n in search.fired.items())
    note = f"{op.name}: {fired} in {counted(search.tally.counts.total(), 'program')}"
    unjudged = "; it has no meaning, so only types and the protocol were checked"
    remark = "; there was nothing to check" if search.is_idle else unjudged * (op.meaning is None)
    report.notes.append(note + remark)
    if search.hit:
        (smallest,) = shrink(search.bench, [search.hit], time.time() + _SHRINKING_SECONDS)
        finding = finding_on(engine, smallest)
        describe(engine, [finding])
        if "<locals>" in op.__qualname__ or "name" not in vars(op):
            again = f"verify({op.__name__}, seed={search.seed})"
            finding.notes.append(f"replay cannot load this class from its file; run {again}")
        ledger.record(finding)


def _grouped(reasons: Mapping[str, str]) -> list[str]:
    return [
        f"{', '.join(name for name in reasons if reasons[name] == why)}: {why}"
        for why in dict.fromkeys(reasons.values())
    ]


def _gaps(searches: Sequence[OpSearch]) -> list[str]:
    """Why a run with no finding still proves nothing about some op."""
    gaps = []
    # Another engine does not say which of a dialect's ops are meant to fold.
    rules_are_known = any(isinstance(s.bench.engine, EmbeddedEngine) for s in searches)
    any_fired = any(search.fired.total() for search in searches)
    for search in searches:
        name, counts = search.op_class.name, search.tally.counts
        judged = any(verdict.is_judged for verdict in counts)
        if search.obstacle.startswith(INTERNAL_ERROR):
            gaps.append(
                f"{name}: its meaning raised{search.obstacle.removeprefix(INTERNAL_ERROR)[1:]}"
            )
        elif search.idle_rules and (rules_are_known or not any_fired):
            never = f"{' and '.join(search.idle_rules)} never fired in {counts.total():,} programs"
            refused = "" if counts[Verdict.UNCHANGED] else search.obstacle
            gaps.append(f"{name}: {never}, so there was nothing to check. {refused}".strip())
        elif search.fired.total() and search.op_class.meaning and not judged:
            gaps.append(f"{name}: no rewrite could be judged: {search.obstacle}")
    return gaps
