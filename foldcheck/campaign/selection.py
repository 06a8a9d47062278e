"""Which findings a run is about: `--only`, `--exclude`, its targets, and waivers."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from foldcheck.campaign.results import Report
from foldcheck.engines.pipelines import passes_in, split_flags
from foldcheck.errors import FoldcheckError, suggestion
from foldcheck.findings.finding import Finding
from foldcheck.findings.trials import Culprit, Rewriter
from foldcheck.ir import Program
from foldcheck.protocol.engine import Capability, Engine, Pattern
from foldcheck.semantics import registry

_CLASS_NAME = re.compile("[^.]*[A-Z][^.]*")
"""A pattern's name. No dialect or pass has a capital, and each op has a dot."""
_MISSPELT = 0.8
"""How alike two names are if one is a slip for the other. `linalg_ext` is none for `linalg`."""


class Selection(NamedTuple):
    """Each name is that of a dialect, an op, a pattern or a pass. `waivers` give reasons by name.

    A finding must hold one of the `targets`, which are ops, if there are any.
    """

    only: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    waivers: Mapping[str, str] = {}
    min_judged: float = 0.0
    targets: Collection[str] = ()

    def keeps(self, finding: Finding) -> bool:
        """A name drops only what it surely names, and keeps whatever it may name."""
        sure, possible = _names_of(finding)
        is_on_target = not self.targets or not finding.ops or _meets(self.targets, finding.ops)
        is_wanted = not self.only or _meets(self.only, possible)
        if _may_be_of_any_pattern(finding.trial.culprit):
            is_wanted |= any(map(_CLASS_NAME.fullmatch, self.only))
        return is_on_target and is_wanted and not _meets(self.exclude, sure)

    def waiver(self, finding: Finding) -> str | None:
        sure, _ = _names_of(finding)
        return next((reason for name, reason in self.waivers.items() if name in sure), None)

    def asks_for(self, rule: Pattern) -> bool:
        return _meets(self.only, names_of_pattern(rule.identity, rule.op))

    def require_known(self, engine: Engine) -> None:
        """Spares the run where it is plain beforehand that `only` misspells a dialect or an op."""
        for name in self.only:
            if re.fullmatch(r"[a-z_\d.]+", name) and not is_dialect_or_op(name):
                hint = suggestion(name, _declared_names(), _MISSPELT)
                is_asked = Capability.TEXT in engine.capabilities and "." in name
                if hint and not (engine.known_ops([name]) if is_asked else name in engine.pipeline):
                    raise FoldcheckError(f"--only names no dialect, op or pattern {name!r}{hint}")

    def unmet(self, met: Collection[str]) -> list[str]:
        """The names of `only` that are not among those `met`, and that foldcheck does not know."""
        return [name for name in self.only if name not in met and not _is_declared(name)]

    def check_names(self, report: Report, met: set[str]) -> None:
        """A name that the run never met may be misspelt, and in `only` would hide every finding.

        In `exclude` or a waiver it hides none, and may well be for another run, so it gets a note.
        """
        # A search is asked to try what `only` names, so there it is not enough that the op exists.
        is_search = bool(report.target_ops)
        for name in [x for x in self.only if x not in met] if is_search else self.unmet(met):
            hint = "" if _is_declared(name) else _hint(name, met)
            problem = f"--only {name} names no op, pass or pattern that this run met{hint}"
            if is_search or hint or report.left_out:
                report.not_run = report.not_run or problem
            if report.not_run != problem or report.findings:
                report.notes.append(problem)
        for option, names in ("--exclude", self.exclude), ("--waive", self.waivers):
            for name in names:
                if name not in met and not _is_declared(name) and (hint := _hint(name, met)):
                    report.notes.append(f"{option} {name} names nothing that this run met{hint}")


def is_dialect_or_op(name: str) -> bool:
    return bool(registry.lookup(name) or registry.all_ops(name))


def _is_declared(name: str) -> bool:
    return is_dialect_or_op(name.removesuffix(" fold"))


def _declared_names() -> set[str]:
    return _with_dialects(op.name for op in registry.all_ops())


def _hint(name: str, met: set[str]) -> str:
    return suggestion(name, met | _declared_names(), _MISSPELT)


def _meets(names: Collection[str], others: Iterable[str]) -> bool:
    return any(name in names for name in others)


def _with_dialects(ops: Iterable[str]) -> set[str]:
    return {name for op in ops for name in (op, op.partition(".")[0])}


def _names_of_ops(ops: Collection[str]) -> set[str]:
    return _with_dialects(ops) | {f"{op} fold" for op in ops}


def names_of_pipeline(pipeline: str | None) -> set[str]:
    try:
        return {*passes_in(split_flags(pipeline))} if pipeline else set()
    except FoldcheckError:  # A saved finding may hold any text.
        return set()


def names_of_programs(programs: Iterable[Program]) -> set[str]:
    return _names_of_ops({op.name for program in programs for op in program.function.walk()})


def names_of_finding(finding: Finding) -> set[str]:
    return set().union(*_names_of(finding), _names_of_ops(finding.ops))


def names_in(report: Report) -> Iterator[str]:
    """Of the ops that were tried, the passes that ran, the patterns that fired, and culprits."""
    fired = [pattern for pattern, count in report.tally.patterns.items() if count]
    yield from (name for each in fired for name in names_of_pattern(each.identity, each.op))
    yield from _names_of_ops({op for op, _ in report.tally.by_op} | {each.op for each in fired})
    for pipeline in {row.pipeline for row in report.results}:
        yield from names_of_pipeline(pipeline)
    waived = [finding for finding, _ in report.waived]
    for finding in (*report.findings, *report.known, *report.left_out, *report.fixed, *waived):
        yield from names_of_finding(finding)


def names_of_pattern(name: str, op: str) -> set[str]:
    """A C++ class also goes by its name with no namespace and no template arguments."""
    plain = name.partition("<")[0]
    return {name, plain, plain.rpartition("::")[2], *_with_dialects([op])} - {""}


def _may_be_of_any_pattern(culprit: Culprit | None) -> bool:
    """A pass runs many."""
    return not culprit or culprit.kind is Rewriter.PASS


def _names_of(finding: Finding) -> tuple[set[str], set[str]]:
    """Those that surely name its culprit, and those that may."""
    culprit, ops = finding.trial.culprit, finding.ops
    is_of_one_pass = culprit and culprit.kind is Rewriter.PASS and culprit.name
    passes = set() if is_of_one_pass else names_of_pipeline(finding.pipeline)
    if culprit and culprit.kind is Rewriter.FOLDER and culprit.name:
        names = _names_of_ops([culprit.name])
        return names, names | passes
    # A shrunk program needs each of its ops, so the rule that goes wrong matches on them all.
    sure = {*ops, *(names_of_pattern(culprit.name, culprit.root) if culprit else ())}
    if culprit and culprit.root:
        return sure, sure | passes
    dialects = _with_dialects(ops) - set(ops)
    is_of_a_pattern = culprit and culprit.kind is Rewriter.PATTERN
    possible = sure | passes | (dialects if is_of_a_pattern else _names_of_ops(ops))
    return sure | (dialects if len(dialects) == 1 else set()), possible
