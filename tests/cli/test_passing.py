"""A run that passes has done what was asked, and one that has not says so."""

import io
import json
import sys
from pathlib import Path

import pytest
from campaign.samples import ADD_ZERO, AND_ONE, chain_text

from foldcheck.engines import make_engine
from foldcheck.ir import read_program

FAULTY = "--engine=embedded:and-one"
HELPER = chain_text("i32", name="helper")
REFUSED = ADD_ZERO.replace("(%x, %c0) : (i32, i32)", "(%x) : (i32)").replace("same", "bad")


def as_json(run, *words):
    status, out, _ = run(*words, "--json")
    document = json.loads(out)
    assert document["exit_status"] == status
    return document


def test_an_unchanged_helper_does_not_make_up_for_a_change_that_was_not_judged(run):
    Path("before.mlir").write_text(HELPER + ADD_ZERO)
    Path("after.mlir").write_text(HELPER + chain_text("i8", name="same"))
    document = as_json(run, "compare", "before.mlir", "after.mlir")
    assert (document["counts"], document["exit_status"]) == ({"unchanged": 1, "unsupported": 1}, 3)
    assert "none of them could be judged" in document["shortfall"]


@pytest.mark.parametrize(("text", "status"), [(REFUSED, 3), (REFUSED + HELPER, 0), (HELPER, 0)])
def test_a_run_fails_if_all_was_rejected(run, text, status):
    Path("other.mlir").write_text(text)
    assert run("check", "other.mlir")[0] == status


def test_empty_proofs_and_contested_differences_are_counted_apart(run, opt22):
    def function(name, body):
        return f"func.func @{name}(%x: i8, %y: i8) -> i8 {{\n{body}\nreturn %r : i8\n}}\n"

    zero, poison = "%r = arith.constant 0 : i8", "%r = ub.poison : i8"
    by_zero = "%z = arith.constant 0 : i8\n%r = arith.divui %x, %z : i8"
    plain = "%r = arith.subi %x, %x : i8"
    divided = "%p = ub.poison : i8\n%r = arith.remui %x, %p : i8"
    Path("a.mlir").write_text(function("f", by_zero) + function("g", plain) + function("h", poison))
    Path("b.mlir").write_text(function("f", zero) + function("g", zero) + function("h", divided))
    document = as_json(run, "compare", "a.mlir", "b.mlir")
    assert document["counts"] == {"proved": 2, "tested": 1}
    assert (document["always_undefined"], document["contested"]) == (1, 1)
    out = run("compare", "a.mlir", "b.mlir")[1]
    assert "1 proved only as the input is always undefined" in out and "1 tested with a" in out


@pytest.mark.parametrize("engines", [(FAULTY, "--engine=embedded"), ("--engine=embedded", FAULTY)])
@pytest.mark.parametrize("path", ["case.mlir", "-"])
def test_check_runs_every_engine(run, monkeypatch, engines, path):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((ADD_ZERO + AND_ONE).encode())))
    document = as_json(run, "check", path, *engines)
    rows = {(row["engine"], row["verdict"]) for row in document["results"][1::2]}
    assert rows == {("embedded", "unchanged"), ("embedded:and-one", "wrong")}
    assert (document["exit_status"], sum(document["counts"].values())) == (1, 4)


def test_an_engine_that_cannot_run_neither_hides_a_finding_nor_passes(run):
    status, out, _ = run("check", "case.mlir", "--engine=./no-opt", FAULTY, "--verbose")
    assert status == 1 and "./no-opt: " in out and "case.mlir:7: @low_bit" in out
    assert run("check", "case.mlir", "--engine=./no-opt", "--engine=embedded")[0] == 2


def test_each_engine_must_have_checked_something(run, opt22, tool):
    Path("new").mkdir()
    Path("new/a.mlir").write_text(chain_text("f8E8M0FNU"))
    Path("new/b.mlir").write_text(chain_text("f8E3M4"))
    old = tool("mlir-opt-15")
    assert run("check", "new", "--engine", opt22)[0] == 0
    status, out, _ = run("check", "new", "--engine", old, "--engine", opt22)
    assert status == 3 and f"nothing was checked on {old}" in out


@pytest.mark.parametrize(
    "words",
    [
        ["fuzz", FAULTY, "--engine=embedded"],
        ["protocol", FAULTY, "--engine=embedded"],
        ["compare", "case.mlir", "case.mlir", FAULTY, "--engine=embedded"],
        ["check", "case.mlir", "--pipeline=--cse", "--pipeline", "--canonicalize"],
        ["check", "case.mlir", "--index-width=16", "--index-width=32"],
        ["fuzz", "--shard=1/2", "--shard=2/2"],
        ["check", "case.mlir", "--engine="],
        ["replay", "case.mlir", "--engine="],
        ["check", "case.mlir", "--html="],
    ],
    ids=" ".join,
)
def test_no_option_is_dropped_in_silence(run, words):
    status, out, err = run(*words)
    assert (status, out) == (2, "") and ("takes one --" in err or "is empty" in err)


def test_known_folders_add_up_and_an_absent_one_is_empty(run):
    status, out, _ = run("check", "case.mlir", FAULTY, "--known=triaged", "--out=found")
    assert status == 1 and "there is no folder triaged" in out
    assert run("check", "case.mlir", FAULTY, "--known=found", "--known=triaged")[0] == 0


@pytest.mark.parametrize(("engine", "status"), [(FAULTY, 1), ("--engine=embedded", 2)])
def test_an_unwritable_page_hides_no_finding(run, engine, status):
    words = ["check", "case.mlir", engine, "--html=case.mlir/page.html"]
    assert as_json(run, *words)["exit_status"] == status
    assert "cannot write case.mlir/page.html" in run(*words)[2]


@pytest.fixture
def found(run):
    """A folder with one finding. Gives a way to add an edited copy, which is replayed first."""
    run("check", "case.mlir", FAULTY, "--out=found")
    (file,) = Path("found").iterdir()
    return lambda old, new: Path("found/0.mlir").write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize("engine", ["embedded", "mlir-opt-22"])
def test_a_missing_pass_costs_one_finding_of_a_replay(run, found, tool, engine):
    engine = engine if engine == "embedded" else tool(engine)
    found("pipeline: --canonicalize", "pipeline: --my-own-pass")
    document = as_json(run, "replay", "found", "--engine", engine)
    first, second = document["results"]
    assert (first["verdict"], second["verdict"]) == ("rejected", "unchanged")
    assert "my-own-pass" in first["reason"] and second["pipeline"] == "--canonicalize"
    assert document["exit_status"] == 3
    assert run("replay", "found")[0] == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [("kind: wrong", "kind: odd"), ("engine: embedded:and-one", "engine: their-opt")],
)
def test_a_finding_that_cannot_be_used_does_not_stop_the_others(run, found, old, new):
    found(old, new)
    document = as_json(run, "replay", "found")
    assert (document["counts"], document["lost"]["functions"]) == ({"wrong": 1}, 1)
    assert "found/0.mlir" in document["unreadable"][0]
    assert run("replay", "found", "--known", document["findings"][0]["file"])[0] == 2


def test_a_missing_engine_does_not_stop_the_others_of_a_replay(run, found):
    status, out, _ = run("replay", "found", "--engine=./no-opt", FAULTY)
    assert status == 1 and ["lost", "wrong"] in [line.split()[:2] for line in out.splitlines()]
    assert run("replay", "found", "--engine=./no-opt", "--engine=embedded")[0] == 2


def test_a_function_under_two_run_lines_is_counted_once_in_every_total(run, opt22):
    lines = "// RUN: mlir-opt %s --canonicalize\n// RUN: mlir-opt %s --cse --canonicalize\n"
    Path("other.mlir").write_text(lines + chain_text("i8", ("addi", 0), ("divui", 0)))
    document = as_json(run, "check", "other.mlir", "--engine", opt22)
    assert (document["counts"], document["always_undefined"]) == ({"proved": 1}, 1)


def test_one_blocker_is_not_split_by_its_types(run):
    Path("before.mlir").write_text(chain_text("i8", name="f") + chain_text("i16", name="g"))
    Path("after.mlir").write_text(chain_text("i4", name="f") + chain_text("i64", name="g"))
    document = as_json(run, "compare", "before.mlir", "after.mlir")
    assert document["blockers"] == {"the signature changed": 2}


def test_one_limit_is_not_split_by_its_types(run):
    Path("wide.mlir").write_text(chain_text("i8000", name="f") + chain_text("i9000", name="g"))
    document = as_json(run, "check", "wide.mlir")
    assert document["blockers"] == {"an integer wider than the limit of 4096 bits": 2}


def test_a_fold_that_trips_over_invalid_input_is_no_finding():
    (answer,) = make_engine("embedded").fold([read_program(REFUSED)])
    assert answer.verdict == "rejected" and "arith.addi does not fit" in answer.reason
