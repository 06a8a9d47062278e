"""Pairs of files whose symbols or modules are easy to pair wrongly. All rows of a pair count."""

import re
from pathlib import Path

import pytest

import foldcheck

EXPECTED = {
    "no proof": lambda verdicts: not verdicts <= {"proved", "unchanged"},
    "no finding": lambda verdicts: verdicts <= {"proved", "tested", "unchanged", "unsupported"},
    "judged": lambda verdicts: verdicts <= {"proved", "unchanged"},
}


def pairings():
    """Each starts with `// name: expectation`, and `[[old|new]]` marks where its sides differ."""
    for part in Path(__file__).with_name("pairings.txt").read_text().split("\n\n"):
        name, expected = re.match(r"// (\S+): (.*)", part).groups()
        yield pytest.param(part, expected, id=name)


@pytest.mark.parametrize(("text", "expected"), list(pairings()))
def test_a_file_gets_what_it_expects(opt22, tmp_path, text, expected):
    sides = [tmp_path / f"{side}.mlir" for side in ("before", "after")]
    for number, side in enumerate(sides, 1):
        side.write_text(re.sub(r"\[\[(.*?)\|(.*?)\]\]", rf"\{number}", text, flags=re.DOTALL))
    results = foldcheck.compare(*sides, engine="mlir-opt-22", out=None, jobs=1).results
    verdicts = {str(row.verdict) for row in results}
    assert verdicts and "rejected" not in verdicts, results
    assert not any("internal error" in str(row.reason) for row in results)
    assert EXPECTED[expected](verdicts), results
