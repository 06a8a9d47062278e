"""`foldcheck.prove`."""

import time
from collections.abc import Iterable, Sequence

from foldcheck.campaign.harness import harness_for
from foldcheck.campaign.results import Report, Result
from foldcheck.engines.embedded import EmbeddedEngine
from foldcheck.errors import FoldcheckError
from foldcheck.findings.finding import Finding
from foldcheck.findings.trials import Trial
from foldcheck.ir import FLOAT_FORMATS, Type, integer_type, parse_type
from foldcheck.report.terminal import finding_text
from foldcheck.strategies.rewrite_rules import RULE_MEANINGS, Rule, Side, listed_types
from foldcheck.strategies.rule_expressions import DoesNotFit
from foldcheck.strategies.vacuity import unless_vacuous
from foldcheck.verdicts import Judgement, Verdict

TypeName = Type | str | int

_FAMILIES: dict[str, Sequence[TypeName]] = {
    "integers": [*range(1, 65), "index", "vector<4xi8>"],
    "floats": sorted(FLOAT_FORMATS, key=lambda name: FLOAT_FORMATS[name].width),
}
_VACUOUS = "`where` is never true, or `before` is always undefined or poison"


class RuleReport(Report):
    def __str__(self) -> str:
        if self.findings:
            return finding_text(self.findings[0])
        proved = [row.name for row in self.results if row.verdict is Verdict.PROVED]
        outcome = self.nothing_checked or f"proved at {listed_types(proved)}"
        return "\n".join([outcome, *self.notes])


def _types(report: Report, *verdicts: Verdict) -> list[str]:
    return [row.name for row in report.results if row.verdict in verdicts]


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
    if the rule applies at some type, and is proved at all where it does. A type is `rejected` if
    a literal does not fit it, or the rule is vacuous there.
    """
    started = time.perf_counter()
    names = constants.replace(",", " ").split() if isinstance(constants, str) else list(constants)
    rule = Rule(before, after, where, names)
    report = RuleReport("prove")
    judge = harness_for(EmbeddedEngine(), meanings=RULE_MEANINGS).judge
    for type in _expanded(types):
        try:
            if (pair := rule.programs(type)) is None:
                continue
        except DoesNotFit as error:
            judgement = Judgement(Verdict.REJECTED, str(error))
        except FoldcheckError as error:
            raise FoldcheckError(f"at {type}: {error}") from None
        else:
            judgement = judge(*pair)
            if judgement.verdict is not Verdict.WRONG:
                plain, _ = rule.programs(type, plain=True) or pair
                judgement = unless_vacuous(judgement, plain, judge, _VACUOUS)
            elif not report.findings:
                report.findings.append(Finding(Trial(*pair, judgement), report.engine))
        report.tally.count_judgement(judgement)
        report.results.append(Result(type.text, "", None, judgement.verdict, judgement.reason))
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
        finding.notes.append(f"it fails at {listed_types(failing)}")
    left_out = [row for row in report.results if row.verdict is Verdict.REJECTED]
    for reason in dict.fromkeys(row.reason for row in left_out):
        types = listed_types([row.name for row in left_out if row.reason == reason])
        report.notes.append(f"it does not apply at {types}: {reason}")
    if open := _types(report, Verdict.TESTED, Verdict.UNSUPPORTED):
        report.nothing_checked = f"there is no proof at {listed_types(open)}"
    elif len(left_out) == len(report.results):
        report.nothing_checked = "the rule applies at no type"
