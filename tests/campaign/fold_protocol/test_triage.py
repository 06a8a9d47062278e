import os
from pathlib import Path

import pytest
from campaign.fold_protocol.slipping_engine import MASKS, SLIPS, Slipping

from foldcheck.api.protocol import check_protocol
from foldcheck.api.replay import replay
from foldcheck.campaign.workers import local
from foldcheck.engines.embedded import Folder
from foldcheck.protocol.cases import configuration_in, earlier_in


def findings(engine, seed=1, programs=500, **options):
    options = {"out": None, "jobs": 1, **options}
    return check_protocol(engine=engine, programs=programs, seed=seed, **options).findings


def test_an_engine_written_from_the_cpp_passes():
    assert check_protocol(engine=Slipping(), programs=2000, seed=1, jobs=1, out=None).passed


@pytest.mark.parametrize(
    "slip",
    [
        "single-beside-results-refused",
        "no-count-check",
        "replacing-sets-bit",
        "vector-ignores-failure",
        "vector-empty-fails",
        "traits-first",
        "failed-traits-lose-bit",
        "dispatch-skips-constant",
        "always-live-only",
        "refusal-skipped",
        "legacy-dispatches-once",
    ],
)
def test_one_slip_is_reported_once_under_its_rule(slip):
    (finding,) = findings(Slipping(slip))
    assert finding.rule in SLIPS[slip].split()


@pytest.mark.parametrize(
    "slips",
    [
        ("legacy-reverses", "legacy-lists-nothing"),
        ("vector-sets-bit", "drop-looks-back-only"),
        ("always-live-only", "refusal-leaks"),
        ("no-count-check", "bound-10"),
        ("bit-is-a-member", "refusal-skipped"),
    ],
    ids=" and ".join,
)
def test_two_slips_are_both_reported(slips):
    rules = SLIPS | {"bit-is-a-member": "result-bit-independent"}
    found = findings(Slipping(*slips), programs=800)
    assert sorted(f.rule for f in found) == sorted(rules[slip] for slip in slips)


@pytest.mark.parametrize(
    ("slip", "bits", "seed"),
    [("mask-any", 8, 1), ("mask-any", 16, 2), ("mask-drop", 32, 3), ("mask-live", 64, 4)],
)
def test_a_mask_is_caught_with_the_fewest_results_that_overflow_it(slip, bits, seed):
    (finding,) = findings(Slipping(slip, bits=bits), seed, programs=1500)
    assert finding.rule == MASKS[slip]
    assert configuration_in(finding.before).results == bits + 1


REMEMBERS = """
from foldcheck import FoldResults
from foldcheck.engines.embedded import Folder

changed = []


class Remembers(Folder):
    def dispatch(self, op, context):
        results = super().dispatch(op, context)
        changed.extend([op] * results.in_place)
        return FoldResults(*results.slots, in_place=bool(changed)) if results.slots else results
"""


def test_a_finding_carries_the_earlier_cases_that_it_needs(tmp_path, monkeypatch):
    (tmp_path / "remembers.py").write_text(REMEMBERS)
    engine, out = f"{tmp_path}/remembers.py:Remembers", tmp_path / "out"
    # Only workers search, so that the module in this process stays as a new run would load it.
    monkeypatch.setattr(local.LocalWorkers, "_is_long", lambda *_: True)
    (finding,) = findings(engine, programs=100, jobs=2, out=out)
    assert finding.rule == "result-bit-independent"
    assert "needs the engine's earlier state" in finding.reason
    assert [case.results for case in earlier_in(finding.before)] == [0]
    (again,) = replay(out, engine=engine).findings
    assert (again.rule, again.reason) == (finding.rule, finding.reason)
    assert replay(out, engine="embedded").passed


def test_a_failure_that_no_copy_repeats_is_reported_once_and_says_so():
    searching = os.getpid()

    class Flaky(Folder):
        def dispatch(self, op, context):
            if os.getpid() == searching and len(op.results) == 3:
                op.operands = []
            return super().dispatch(op, context)

    (finding,) = findings(Flaky(), programs=60)
    assert "not repeated" in finding.reason


def test_a_run_that_lost_a_batch_does_not_pass(monkeypatch):
    first = os.getpid()

    class Dies(Folder):
        def dispatch(self, op, context):
            if os.getpid() != first and len(op.results) == 3:
                os._exit(1)
            return super().dispatch(op, context)

    monkeypatch.setattr(local.LocalWorkers, "_is_long", lambda _, task: task.number > 0)
    report = check_protocol(engine=Dies(), programs=600, seed=1, jobs=2, out=None)
    assert (report.exit_status, report.total, report.tally.lost.total()) == (3, 500, 100)


def test_a_run_that_saw_no_rule_does_not_pass():
    class Stub(Folder):
        def dispatch(self, op, context):
            raise NotImplementedError

    report = check_protocol(engine=Stub(), programs=300, seed=1, jobs=1, out=None)
    assert report.exit_status == 3


def test_a_finding_of_format_1_still_replays():
    (finding,) = replay(Path(__file__).with_name("format-1.txt")).findings
    assert finding.rule == "drop-keeps-in-place"
