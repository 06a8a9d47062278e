"""The search gets its share of the budget, whatever else is slow."""

import time
from pathlib import Path

from campaign.samples import chain_text

import foldcheck
from foldcheck.downstream import learned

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


def test_mutants_are_tried_when_the_functions_themselves_used_the_budget(tmp_path, monkeypatch):
    clock, ticks = time.time, []
    monkeypatch.setattr(time, "time", lambda: clock() + 3600 * bool(ticks))
    (tmp_path / "a.mlir").write_text(chain_text("i8", ("andi", -1)))
    options = {"budget": 1800, "programs": 300, "seed": 1, "jobs": 1, "out": None}
    report = foldcheck.check(
        tmp_path,
        engine="embedded:and-one",
        mutate=True,
        progress=lambda *_: ticks.append(1),
        **options,
    )
    assert report.findings[0].places[0].name == "f, mutated"
