import pytest

import foldcheck
from foldcheck import FoldcheckError, prove

EVERY_TYPE = [*(f"i{width}" for width in range(1, 65)), "index", "vector<4xi8>"]


def types_with(report, verdict):
    return [row.name for row in report.results if row.verdict == verdict]


@pytest.mark.parametrize(
    ("before", "after", "constants"),
    [
        (lambda x: x & -1, lambda x: x, ""),
        (lambda x: x - 0, lambda x: x, ""),
        (lambda x, a, b: (x * a) * b, lambda x, a, b: x * (a * b), "a b"),
        (lambda x: x ^ x, lambda: 0, ""),
    ],
)
def test_sound_rules_are_proved_at_every_type(before, after, constants):
    report = prove(before, after, constants=constants)
    assert types_with(report, "proved") == EVERY_TYPE
    assert report.passed


def test_and_with_one_holds_only_at_one_bit():
    report = prove(lambda x: x & 1, lambda x: x)
    assert types_with(report, "wrong") == EVERY_TYPE[1:]
    (finding,) = report.findings
    assert finding.counterexample[:3] == (("-2 : i2",), ("0 : i2",), ("-2 : i2",))
    assert not report.passed
    assert "it fails at i2 to i64, index, vector<4xi8>" in str(report)


def test_a_side_condition_decides():
    rule = (lambda x, c: x.remui(c), lambda x, c: x & (c - 1))
    assert not prove(*rule, constants="c", types=[4, 8]).passed
    assert prove(*rule, constants="c", types=[4, 8], where=lambda c: c & (c - 1) == 0).passed


def test_a_side_condition_does_not_rule_out_poison():
    rule, options = (lambda x, y: x, lambda x, y: x + y), {"where": lambda y: y == 0}
    assert prove(*rule, constants="y", types=[8, "vector<2xi8>"], **options).passed
    (finding,) = prove(*rule, types=[8, "vector<2xi8>"], **options).findings
    assert "poison" in finding.counterexample.inputs[1] and finding.count == 2
    assert prove(lambda x, y: x + y, lambda x: x, types=8, **options).passed


def test_keeping_a_flag_needs_proof():
    def before(x, a, b):
        return x.addi(a, overflow="nsw").addi(b, overflow="nsw")

    assert prove(before, lambda x, a, b: x + (a + b), constants="a b", types=8).passed
    kept = prove(before, lambda x, a, b: x.addi(a + b, overflow="nsw"), constants="a b", types=8)
    assert kept.findings[0].counterexample.actual == ("poison : i8",)


def test_a_constant_is_never_poison():
    rule = (lambda x, c: x, lambda x, c: x + (c - c))
    assert prove(*rule, constants="c", types=8).passed
    assert not prove(*rule, types=8).passed


def test_casts_comparisons_and_conditions_on_the_width():
    report = prove(
        lambda x: x.extsi(to=2 * x.width).slt(0),
        lambda x: x.shrui(x.width - 1).trunci(to=1),
        where=lambda x: x.width > 1,
        types=range(1, 9),
    )
    assert types_with(report, "proved") == EVERY_TYPE[1:8]


def test_a_rule_that_never_applies_does_not_pass():
    report = prove(lambda x: x + 1, lambda x: x, where=lambda x: x != x, types=8)
    assert report.exit_status == 3


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((lambda x: x, lambda y: y), {}, "y is no parameter"),
        ((lambda x: x, lambda x: x.eq(0)), {"types": 8}, "`after` is"),
        ((lambda x: x if x else -x, lambda x: x), {}, "no truth value"),
        ((lambda x: x.addi(1, overflow="nws"), lambda x: x), {}, "no value of overflow"),
    ],
)
def test_a_bad_rule_gets_one_clear_message(arguments, options, message):
    with pytest.raises(FoldcheckError, match=message):
        foldcheck.prove(*arguments, **options)


@pytest.mark.parametrize(
    ("side", "types", "advice"),
    [(lambda x: x >> 1, 8, "shrsi"), (lambda x: x < 0, 8, "ult"), (lambda x: x < 0, "f32", "olt")],
)
def test_an_operator_with_no_one_meaning_names_the_choices(side, types, advice):
    with pytest.raises(FoldcheckError, match=advice):
        prove(side, side, types=types)
