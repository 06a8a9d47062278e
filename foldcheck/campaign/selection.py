"""Which findings a run is about: `--only`, `--exclude`, its targets, and waivers."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from foldcheck.findings.finding import Finding
from foldcheck.findings.trials import Rewriter
from foldcheck.protocol.engine import Pattern


class Selection(NamedTuple):
    """Each name is that of a dialect, an op, a pattern or a pass. `waivers` give reasons by name.

    A finding must hold one of the `targets`, which are ops, if there are any.
    """

    only: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    waivers: Mapping[str, str] = {}
    targets: Collection[str] = ()

    def keeps(self, finding: Finding) -> bool:
        """A name drops only what it surely names, and keeps whatever it may name."""
        sure, possible = _names_of(finding)
        is_on_target = not self.targets or not finding.ops or _meets(self.targets, finding.ops)
        is_wanted = not self.only or _meets(self.only, possible)
        return is_on_target and is_wanted and not _meets(self.exclude, sure)

    def waiver(self, finding: Finding) -> str | None:
        sure, _ = _names_of(finding)
        return next((reason for name, reason in self.waivers.items() if name in sure), None)

    def asks_for(self, rule: Pattern) -> bool:
        return _meets(self.only, names_of_pattern(rule.identity, rule.op))


def _meets(names: Collection[str], others: Iterable[str]) -> bool:
    return any(name in names for name in others)


def _with_dialects(ops: Iterable[str]) -> set[str]:
    return {name for op in ops for name in (op, op.partition(".")[0])}


def names_of_pattern(name: str, op: str) -> set[str]:
    """A C++ class also goes by its name with no namespace and no template arguments."""
    plain = name.partition("<")[0]
    return {name, plain, plain.rpartition("::")[2], *_with_dialects([op])} - {""}


def _names_of(finding: Finding) -> tuple[set[str], set[str]]:
    """Those that surely name its culprit, and those that may."""
    culprit, ops = finding.trial.culprit, finding.ops
    if culprit and culprit.kind is Rewriter.FOLDER and culprit.name:
        names = {f"{culprit.title}", *_with_dialects([culprit.name])}
        return names, names
    # A shrunk program needs each of its ops, so the rule that goes wrong matches on them all.
    sure = {*ops, *(names_of_pattern(culprit.name, culprit.root) if culprit else ())}
    if culprit and culprit.root:
        return sure, sure
    dialects = _with_dialects(ops) - set(ops)
    return sure | (dialects if len(dialects) == 1 else set()), sure | dialects
