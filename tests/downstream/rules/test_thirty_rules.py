from pathlib import Path

import pytest

import foldcheck

HERE = Path(__file__).parent
INTEGERS = "i1 to i65, index, vector<4xT>, tensor<4xT>"
ELEMENTS = "(T = i1, i8, i32, index)"


@pytest.fixture(scope="module")
def right(proved):
    return proved(HERE / "right.pdll", HERE / "right.mlir", dialects=HERE / "natives.py")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return tmp_path_factory.mktemp("findings")


@pytest.fixture(scope="module")
def wrong(proved, saved):
    files = HERE / "wrong.pdll", HERE / "wrong.mlir"
    return proved(*files, dialects=HERE / "natives.py", out=saved)


def by_name(report):
    return {row.name: row for row in report.results}


def test_twenty_right_rules_are_proved(right):
    assert [row.verdict for row in right.results] == ["proved"] * 20
    assert right.exit_status == 0


@pytest.mark.parametrize(
    ("name", "types"),
    [
        ("SubOfAdd", f"{INTEGERS}, tensor<?xT> {ELEMENTS}"),
        ("GatherConstants", f"{INTEGERS} {ELEMENTS}"),
        ("MulByPowerOfTwo", "i64"),
        ("add_negative_zero", "f32"),
        ("TruncOfExt", "all 54 combinations that it admits of i1 to i4, i8, i16, i24, i32, "),
    ],
)
def test_a_proof_says_at_which_types(right, name, types):
    reason = by_name(right)[name].reason
    assert reason == f"proved at {types}" or (types.endswith(" ") and types in reason)
    assert name in str(right)


def test_each_row_has_the_line_of_its_rule(right, wrong):
    for row in (*right.results, *wrong.results):
        assert row.name in Path(row.file).read_text().splitlines()[row.line - 1]


@pytest.mark.parametrize(
    ("name", "kind", "shown"),
    [
        ("SignedDivToShift", "wrong", "arith.divsi %arg0, %c16_i8 : i8"),
        ("GatherAndKeepFlags", "wrong", "overflow<nsw> : i8"),
        ("SelectOfSum", "wrong", "overflow<nsw> : i8"),
        ("DoubleToShift", "wrong", "arith.addi %arg0, %arg0 : i1"),
        ("IndexRoundTrip", "wrong", "i65 to index"),
        ("EraseSharedProducer", "invalid", "return %1, %0 : i8, i8"),
        ("add_positive_zero", "wrong", "arith.addf"),
        ("select_to_and", "wrong", "arith.select"),
        ("sub_self", "invalid", "arith.subi %arg0, %arg0 : i8"),
        ("compare_extended", "wrong", "arith.cmpi slt"),
    ],
)
def test_ten_wrong_rules_are_refuted_in_plain_ir(wrong, name, kind, shown):
    (finding,) = [each for each in wrong.findings if each.culprit == name]
    assert finding.kind == by_name(wrong)[name].verdict == kind
    assert shown in finding.short_before
    assert "rule." not in f"{finding.before}{finding.after}"
    assert [place.name for place in finding.places] == [name]


def test_what_a_native_works_out_is_shown_as_a_constant(wrong):
    assert "arith.constant 4 : i8" in wrong.findings[0].short_after


def test_a_rule_that_fails_at_odd_types_says_where_it_holds(wrong):
    assert by_name(wrong)["DoubleToShift"].reason == "it fails at i1; proved at i2 to i65"


def test_a_finding_replays(wrong):
    again = foldcheck.replay(wrong.findings[0].file)
    assert [row.verdict for row in again.results] == ["wrong"]


def test_known_findings_fail_no_run(wrong, proved, saved):
    assert wrong.exit_status == 1
    again = proved(HERE / "wrong.mlir", known=saved)
    assert (again.exit_status, len(again.known)) == (0, 4)
