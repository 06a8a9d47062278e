"""The search gets its share of the budget, whatever else is slow."""

import time
from pathlib import Path

import foldcheck
from foldcheck.campaign.downstream import learned

TOSA = (Path(__file__).parents[2] / "examples" / "tosa.mlir").read_text()


def test_learning_leaves_time_to_search(opt22, tmp_path, monkeypatch):
    """Each file takes an hour to read, by a clock that is moved on."""
    clock, read_file, files_read = time.time, learned.read_file, []
    monkeypatch.setattr(time, "time", lambda: clock() + 3600 * len(files_read))
    monkeypatch.setattr(
        learned, "read_file", lambda *given: files_read.append(given) or read_file(*given)
    )
    for number in range(8):
        (tmp_path / f"{number}.mlir").write_text(TOSA)
    report = foldcheck.fuzz(
        "tosa", engine=opt22, examples=tmp_path, budget=1800, programs=40, seed=1, jobs=1, out=None
    )
    assert (len(files_read), report.total) == (1, 40)
    assert "only 1 of 8 example files" in report.notes[0]
