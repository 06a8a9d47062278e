"""`foldcheck.prove`."""

import time
from collections.abc import Iterable, Sequence

from foldcheck.campaign.results import Finding, Report, Result
from foldcheck.campaign.trials import Trial
from foldcheck.errors import FoldcheckError
from foldcheck.ir import FLOAT_FORMATS, Type, integer_type, parse_type
from foldcheck.oracles.refinement import Options, judge
from foldcheck.protocol.verdicts import Judgement, Verdict
from foldcheck.report.terminal import finding_text
from foldcheck.strategies.rewrite_rules import Rule, Side, rule_meanings

TypeName = Type | str | int

_FAMILIES: dict[str, Sequence[TypeName]] = {
    "integers": [*range(1, 65), "index", "vector<4xi8>"],
    "floats": sorted(FLOAT_FORMATS, key=lambda name: FLOAT_FORMATS[name].width),
}


class RuleReport(Report):
    def __str__(self) -> str:
        if self.findings:
            return finding_text(self.findings[0])
        return self.nothing_checked or f"proved at {_listed(_types(self, Verdict.PROVED))}"


def _types(report: Report, *verdicts: Verdict) -> list[str]:
    return [row.name for row in report.results if row.verdict in verdicts]


def _listed(types: list[str]) -> str:
    """With each run of widths as `i2 to i64`."""
    runs: list[list[str]] = []
    for name in types:
        follows = runs and runs[-1][-1][1:].isdigit() and name == f"i{int(runs[-1][-1][1:]) + 1}"
        runs[-1:] = [[*runs[-1], name]] if follows else [*runs[-1:], [name]]
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)


def prove(
    before: Side,
    after: Side,
    *,
    where: Side | None = None,
    constants: str | Iterable[str] = (),
    types: TypeName | Iterable[TypeName] = "integers",
) -> Report:
    """Checks that `after` may replace `before` for all values of its parameters, at each type.

    `constants` names the parameters that are symbolic constants: never poison, and splats on
    vectors. `types` holds widths, type names, `"integers"` or `"floats"`. The report has a result
    for each type, and a finding with the counterexample at the first that fails. It passes only
    if the rule is proved at every type where it applies.
    """
    started = time.perf_counter()
    names = constants.replace(",", " ").split() if isinstance(constants, str) else list(constants)
    rule = Rule(before, after, where, names)
    report = RuleReport("prove")
    for type in _expanded(types):
        if (pair := rule.programs(type)) is None:
            continue
        if pair[0].type is not pair[1].type:
            raise FoldcheckError(f"`before` is {pair[0].type}, and `after` is {pair[1].type}")
        judgement = judge(*pair, Options(meanings=rule_meanings))
        if judgement.verdict is Verdict.UNCHANGED:
            judgement = Judgement(Verdict.PROVED)
        report.tally.count_judgement(judgement)
        report.results.append(Result(type.text, "", None, judgement.verdict, judgement.reason))
        if judgement.verdict is Verdict.WRONG and not report.findings:
            report.findings.append(Finding(Trial(*pair, judgement), report.engine))
    _conclude(report)
    report.seconds = time.perf_counter() - started
    return report


def _expanded(types: TypeName | Iterable[TypeName]) -> list[Type]:
    given = [types] if isinstance(types, TypeName) else types
    names = [name for item in given for name in _FAMILIES.get(str(item), [item])]
    return [
        integer_type(name) if isinstance(name, int) else parse_type(str(name)) for name in names
    ]


def _conclude(report: Report) -> None:
    for finding in report.findings:
        failing = _types(report, Verdict.WRONG)
        finding.count = len(failing)
        finding.notes.append(f"it fails at {_listed(failing)}")
    if open := _types(report, Verdict.TESTED, Verdict.UNSUPPORTED):
        report.nothing_checked = f"there is no proof at {_listed(open)}"
    elif all(row.reason for row in report.results) and not report.findings:
        report.nothing_checked = (
            "the rule applies to no value: `where` is false, or `before` undefined"
        )
