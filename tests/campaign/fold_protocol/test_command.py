import subprocess
from pathlib import Path

import pytest

from foldcheck.api.protocol import check_protocol
from foldcheck.api.replay import replay
from foldcheck.campaign.fold_protocol.probing import probes_for
from foldcheck.campaign.fold_protocol.replay import case_harness
from foldcheck.campaign.workers import local
from foldcheck.engines.embedded import EmbeddedEngine, Folder, timing
from foldcheck.engines.embedded.mutants import MUTANTS
from foldcheck.errors import FoldcheckError
from foldcheck.protocol.cases import configuration_in

EXAMPLE = f"{Path(__file__).parents[3]}/examples/my_fold_engine.py:MyEngine"


def test_the_embedded_engine_passes():
    report = check_protocol(programs=2000, seed=1, out=None)
    assert report.passed
    assert report.counts.keys() == {"tested"}
    assert not any("Could not" in note for note in report.notes)


@pytest.mark.parametrize("name", MUTANTS)
def test_a_planted_fault_is_found_under_its_rule_and_shrunk(name):
    (finding,) = check_protocol(engine=f"embedded:{name}", programs=500, seed=2, out=None).findings
    smallest = configuration_in(finding.before)
    assert (finding.kind, finding.rule) == ("violation", MUTANTS[name].rule)
    assert smallest.results <= 2
    assert len(smallest.scripts) <= 2
    assert sum(len(script.steps) for script in smallest.scripts.values()) <= 2


def test_workers_find_the_same_as_one_process(monkeypatch):
    monkeypatch.setattr(local, "_SECONDS_BEFORE_POOL", 0)

    class Local(MUTANTS["eager-insert"].folder):
        """Cannot be pickled."""

    one, two = (
        check_protocol(engine=Local(), programs=1200, seed=3, jobs=n, out=None) for n in (1, 2)
    )
    assert one.counts == two.counts
    assert [str(f.before) for f in one.findings] == [str(f.before) for f in two.findings] != []


def test_a_saved_finding_replays_until_it_is_fixed_and_can_be_known(tmp_path):
    options = {"engine": "embedded:eager-insert", "programs": 800}
    check_protocol(**options, seed=1, out=tmp_path)
    assert [finding.rule for finding in replay(tmp_path).findings] == ["materialize-atomic"]
    assert replay(tmp_path, engine="embedded").passed
    again = check_protocol(**options, seed=5, out=None, known=tmp_path)
    assert again.passed
    assert again.known


def test_plain_mlir_opt_reads_a_saved_finding(tmp_path, opt22):
    report = check_protocol(engine="embedded:no-drop", programs=200, seed=1, out=tmp_path)
    command = [opt22, "--allow-unregistered-dialect", report.findings[0].file]
    assert "test.fold_dispatch" in subprocess.check_output(command, text=True, timeout=30)


def test_the_example_engine_passes_and_its_gaps_are_named():
    report = check_protocol(engine=EXAMPLE, programs=2000, seed=1, out=None)
    checked, unchecked = report.notes
    assert report.passed
    assert "tryfold-bound" in checked
    assert "materialize-atomic" in unchecked


def test_an_engine_that_raises_is_a_crash():
    class Raises(Folder):
        def drop(self, op, results):
            return results.slots[2]

    report = check_protocol(engine=Raises(), programs=100, seed=1, out=None)
    assert {finding.kind for finding in report.findings} == {"crash"}


def test_an_engine_that_loops_is_a_hang(monkeypatch):
    class Loops(Folder):
        def dispatch(self, op, context):
            while len(op.results) == 2:
                pass
            return super().dispatch(op, context)

    monkeypatch.setattr(timing, "_FIRST_HANG_SECONDS", 0.05)
    monkeypatch.setattr(timing, "_LATER_HANG_SECONDS", 0.005)
    report = check_protocol(engine=Loops(), programs=20, seed=1, out=None)
    assert {finding.kind for finding in report.findings} == {"hang"}


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("missing.py:Engine", "no file missing"),
        ("pathlib:Path", r"foldcheck\.FoldEngine"),
        (f"{EXAMPLE}s", "did you mean MyEngine"),
    ],
)
def test_a_bad_engine_gets_one_message(spec, advice):
    with pytest.raises(FoldcheckError, match=advice):
        check_protocol(engine=spec, programs=1)


def test_a_probe_catches_an_engine_that_folds_nothing():
    engine = EmbeddedEngine()
    engine.fold = list
    trials = [next(case_harness(engine, p).run([p.program])) for p in probes_for(engine)]
    assert trials
    assert {trial.verdict for trial in trials} == {"violation"}


def test_a_release_shows_some_rules_and_names_the_rest(any_opt, tmp_path):
    report = check_protocol(engine=any_opt, out=tmp_path)
    checked, unchecked = report.notes
    assert "order-constant-operands" in checked
    assert "drop-is-total" in unchecked
    expected = {"19": ["crash"], "22": ["hang"]}.get(any_opt[-2:], [])
    assert [finding.kind for finding in report.findings] == expected
    if expected == ["crash"]:
        (again,) = replay(tmp_path, engine=any_opt).findings
        assert again.rule == "region-self-fold-terminates"
