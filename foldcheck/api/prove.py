"""`foldcheck.prove`."""

import time
from collections.abc import Iterable, Sequence

from foldcheck.campaign.results import Finding, Report, Result
from foldcheck.campaign.trials import Trial
from foldcheck.errors import FoldcheckError
from foldcheck.ir import FLOAT_FORMATS, Type, integer_type, parse_type
from foldcheck.oracles.refinement import Options, judge
from foldcheck.protocol.verdicts import Judgement, Verdict
from foldcheck.strategies.rewrite_rules import Rule, Side, rule_meanings

TypeName = Type | str | int

_FAMILIES: dict[str, Sequence[TypeName]] = {
    "integers": [*range(1, 65), "index", "vector<4xi8>"],
    "floats": sorted(FLOAT_FORMATS, key=lambda name: FLOAT_FORMATS[name].width),
}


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
    report = Report("rule")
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
    def where(*verdicts: Verdict) -> list[str]:
        return [row.name for row in report.results if row.verdict in verdicts]

    for finding in report.findings:
        failing = where(Verdict.WRONG)
        finding.count = len(failing)
        finding.notes.append(f"it fails at {', '.join(failing)}")
    if open := where(Verdict.TESTED, Verdict.UNSUPPORTED):
        report.nothing_checked = f"there is no proof at {', '.join(open)}"
    elif all(row.reason for row in report.results) and not report.findings:
        report.nothing_checked = (
            "the rule applies to no value: `where` is false, or `before` undefined"
        )
