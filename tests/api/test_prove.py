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


def test_literals_alone_take_the_rule_s_type():
    report = prove(lambda x: x.slt(0).select(-1, 1), lambda x: 1, types=[2, 8, "vector<2xi8>"])
    assert types_with(report, "wrong") == ["i2", "i8", "vector<2xi8>"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (lambda x: x.slt(0).select(-1, 0), lambda x: x.shrsi(7)),
        (lambda x: x.slt(0).select(300, 0), lambda x: x.extsi(to=16).shrsi(15) & 300),
        (lambda x: x.extsi(to=16).shrsi(15) & 300, lambda x: x.slt(0).select(299, -1) + 1),
        (lambda x: x.slt(0).select(256, 0) & x.extui(to=16), lambda: 0),
        (lambda x: x.slt(0).select(True, False), lambda x: x.slt(0)),
        (lambda x: x.slt(0).select(1, 2).ult(3), lambda: True),
        (lambda x: x.slt(0).select(1.0, 0.0), lambda x: x.shrui(7).uitofp(to="f16")),
        (lambda x: (300, x), lambda x: (x.extui(to=16).like(300), x)),
        (lambda x: x & 255, lambda x: x.minui(-1)),
    ],
)
def test_a_literal_takes_the_type_that_its_use_asks_for(before, after):
    assert types_with(prove(before, after, types=[8, "vector<2xi8>"]), "proved") == [
        "i8",
        "vector<2xi8>",
    ]


@pytest.mark.parametrize(
    ("before", "after", "type"),
    [
        (lambda x: x + 256, lambda x: x, "i8"),
        (lambda x: x - -129, lambda x: x - 127, "i8"),
        (lambda x: x ^ x, lambda: 256, "i8"),
        (lambda x: x.slt(128), lambda: False, "i8"),
        (lambda x: x.divsi(255), lambda x: -x, "i8"),
        (lambda x: x.maxsi(x.eq(0).select(128, 128)), lambda x: x, "i8"),
        (lambda x: x.addi(255, overflow="nsw"), lambda x: x - 1, "i8"),
        (lambda x: x * 1.00000001, lambda x: x, "f32"),
        (lambda x: x * 2049, lambda x: x * 2048, "f16"),
        (lambda x: x * (2**53 + 1), lambda x: x * 2**53, "f64"),
        (lambda x: x + 1e10, lambda x: x + float("inf"), "f16"),
        (lambda x: x + -0.0, lambda x: x, "f8E4M3FNUZ"),
        (lambda x: x + float("nan"), lambda x: x, "f4E2M1FN"),
    ],
)
def test_a_literal_never_wraps_or_rounds(before, after, type):
    report = prove(before, after, types=type)
    assert (report.counts, report.exit_status) == ({"rejected": 1}, 3)
    assert "does not fit" in str(report)


def test_the_types_that_a_literal_does_not_fit_are_named():
    report = prove(
        lambda c: c & 255, lambda c: c, where=lambda c: c.ult(256), constants="c", types=[7, 8, 9]
    )
    assert report.passed
    assert str(report) == "proved at i9\nit does not apply at i7 to i8: 256 does not fit"


def test_a_type_at_which_the_rule_is_vacuous_is_not_proved():
    report = prove(
        lambda x: x.shrui(7).minui(1), lambda: 1, where=lambda x: x.ugt(255), types=[8, 9]
    )
    assert [row.verdict for row in report.results] == ["rejected", "proved"]
    assert report.passed


@pytest.mark.parametrize(
    ("before", "after", "where"),
    [
        (lambda x: x.divui(0), lambda x: x.divui(0), None),
        (lambda x: x << 8, lambda x: x << 8, None),
        (lambda x: x << 8, lambda: 5, None),
        (lambda x, y: x, lambda x: x, lambda x: x.addi(1, overflow="nuw") == 0),
        (lambda x, y: x, lambda: 5, lambda x, y: x * (y + 1) != x * y + x),
        (lambda x: x, lambda: 5, lambda: False),
    ],
)
def test_a_rule_that_is_vacuous_everywhere_does_not_pass(before, after, where):
    report = prove(before, after, where=where, types=[8, "vector<2xi8>"])
    assert (types_with(report, "proved"), report.exit_status) == ([], 3)


@pytest.mark.parametrize(
    ("side", "type", "message"),
    [
        (lambda x: x + x.extsi(to=16), 8, "at i8: arith.addi cannot have the types i8, i16"),
        (lambda x: x.extsi(to=4), 8, "cannot have the types i8 -> i4"),
        (lambda x: x.extsi(to=8), 8, "cannot have"),
        (lambda x: x.trunci(to=0), 8, "above 0"),
        (lambda x: x.addf(x), 8, "cannot have"),
        (lambda x: x.sqrt(), 8, "cannot have"),
        (lambda x: x.select(x, x), 8, "cannot have"),
        (lambda x: x.addi(x, to=16), 8, "cannot have"),
        (lambda x: x.divui(x), "f32", "cannot have"),
        (lambda x: x.bitcast(to=8), "f32", "cannot have"),
        (lambda x: x.cmpf(x), "f32", "needs predicate"),
        (lambda x: x + 1.5, 8, "no value of i8"),
        (lambda x: x + True, 8, "cannot have"),
        (lambda x: None, 8, "neither a number"),
        (lambda x: (), 8, "gives 0 values"),
    ],
)
def test_an_ill_typed_op_is_an_error_though_both_sides_share_it(side, type, message):
    with pytest.raises(FoldcheckError, match=message):
        prove(side, side, types=type)


@pytest.mark.parametrize(
    ("side", "type"),
    [
        (lambda x, y: (x + y, x - y, x * y, x & y, x | y, x ^ y, ~x, -x, x << y), 8),
        (lambda x, y: (1 + x, 1 - x, 2 * x, 1 & x, 1 | x, 1 ^ x, 1 << x), 8),
        (lambda x, y: (x + y, x - y, x * y, x / y, 1 / x, -x, x.sqrt(), x.fpowi(2)), "f16"),
        (lambda x, y: (x.divsi(y), x.shrui(3), x.mului_extended(y)[1]), 8),
        (lambda x, y: (x.addi(y, overflow="nsw, nuw"), x.divui(y, exact=True)), 8),
        (lambda x, y: x.mulf(y, fastmath="nnan"), "f16"),
        (lambda x, y: x.mulf(y, fastmath="fast"), "f16"),
        (lambda x, y: x.sin(fastmath="nnan, ninf"), "f16"),
        (lambda x, y: ((x == y) | ~(x != y) & x.slt(y)).select(x, y), 8),
        (lambda x, y: (x == y, x != y, x.cmpf(y, predicate="olt")), "f16"),
        (lambda x, y: x.extsi(to=2 * x.width), 8),
        (lambda x, y: x.truncf(to="f16"), "f32"),
    ],
)
def test_each_documented_form_can_be_proved(side, type):
    assert types_with(prove(side, side, types=type), "proved")


def test_fastmath_has_its_meaning():
    plain, flagged = lambda x, y: x * y, lambda x, y: x.mulf(y, fastmath="nnan")
    assert prove(flagged, plain, types="f16").passed
    assert prove(plain, flagged, types="f16").findings
