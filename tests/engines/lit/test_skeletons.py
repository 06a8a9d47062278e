"""Changes outside the functions that no function's verdict shows. Model-labelled."""

from pathlib import Path

import pytest
from large_programs import sides

import foldcheck

CASES = Path(__file__).with_name("moved_neighbours.txt").read_text().strip().split("\n\n")


@pytest.mark.parametrize("text", CASES, ids=lambda text: text[3 : text.index(":")])
def test_a_change_beside_an_unknown_op_has_a_row(opt22, tmp_path, text):
    files = [tmp_path / "before.mlir", tmp_path / "after.mlir"]
    for file, side in zip(files, sides(text), strict=True):
        file.write_text(side)
    rows = foldcheck.compare(*files, engine="mlir-opt-22", out=None, jobs=1).results
    assert any(row.verdict == "unsupported" and "outside" in row.reason for row in rows), rows
