"""The search gets its share of the budget, whatever else is slow."""

import time
from contextlib import nullcontext
from pathlib import Path

import pytest
from campaign.samples import chain_text

import foldcheck
from foldcheck.downstream import learned
from foldcheck.engines import make_engine
from foldcheck.errors import FoldcheckError

pytestmark = pytest.mark.usefixtures("undeclared_tosa")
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


def test_a_budget_that_learning_uses_up_is_work_not_done(opt22, tmp_path):
    for number in range(2):
        (tmp_path / f"{number}.mlir").write_text(chain_text("i8"))
    report = foldcheck.fuzz("tosa", engine=opt22, examples=tmp_path, budget=1e-6, out=None)
    assert report.exit_status == 3 and "try a larger --budget" in str(report)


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


def test_varying_the_examples_stops_within_a_round(opt22, tmp_path, monkeypatch):
    """The engine takes ten seconds for each program, by a clock that is moved on."""
    engine, clock, folded = make_engine(opt22), time.time, []
    fold_with = engine.fold_with
    monkeypatch.setattr(time, "time", lambda: clock() + 10 * len(folded))
    monkeypatch.setattr(
        engine, "fold_with", lambda some, flags: folded.extend(some) or fold_with(some, flags)
    )
    (tmp_path / "a.mlir").write_text(TOSA)
    learning, _ = learned.plan_learning(["tosa"], [str(tmp_path)], engine, time.time() + 1500)
    assert 100 <= len(folded) <= 200 and "no time to vary" in learning.notes[0]


@pytest.mark.parametrize("target", ["tosa", "tosa.matmul"])
def test_reading_starts_with_the_target_and_ends_in_time(target, opt22, tmp_path, monkeypatch):
    clock, read_file, files_read = time.time, learned.read_file, []
    monkeypatch.setattr(time, "time", lambda: clock() + 3600 * len(files_read))
    monkeypatch.setattr(
        learned, "read_file", lambda *given: files_read.append(given) or read_file(*given)
    )
    for number in range(8):
        (tmp_path / f"{number}.mlir").write_text(TOSA if number == 7 else chain_text("i8"))
    refused = pytest.raises(FoldcheckError, match=r"only 1 of 8 .* no tosa\.matmul; try a larger")
    with nullcontext() if target == "tosa" else refused:
        learned.plan_learning([target], [str(tmp_path)], make_engine(opt22), time.time() + 900)
    assert len(files_read) == 1
