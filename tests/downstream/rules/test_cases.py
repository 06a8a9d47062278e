import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CASES = re.findall(r"// (\w+): (.*)\nPattern (\w+)", (HERE / "cases.pdll").read_text())


@pytest.fixture(scope="module")
def report(proved):
    return proved(HERE / "cases.pdll", dialects=HERE / "cases_natives.py")


@pytest.mark.parametrize(("verdict", "reason", "name"), CASES, ids=[case[2] for case in CASES])
def test_each_rule_gets_its_verdict(report, verdict, reason, name):
    (row,) = [row for row in report.results if row.name == name]
    assert row.verdict == verdict
    assert reason in row.reason


def test_no_rule_is_left_out(report):
    assert len(report.results) == len(CASES)


def test_a_finding_says_that_it_needs_another_user(report):
    notes = {finding.culprit: finding.notes for finding in report.findings}
    assert "this needs another user of a matched op" in notes["seen_by_another_user"]
    assert not any("another user" in note for note in notes["either_flags"])
