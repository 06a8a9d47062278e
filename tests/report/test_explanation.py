"""What is said of each op on a witness."""

import json

import pytest
from campaign.samples import AND_ONE

import foldcheck
from foldcheck.campaign import explaining
from foldcheck.findings import saved
from foldcheck.report import explanation
from foldcheck.report.page import html_text
from foldcheck.report.terminal import finding_text


@pytest.fixture
def compare(opt22, tmp_path):
    """Gives the report on a function and on what one replacement makes of it."""

    def run(signature, body, old, new, symbols=""):
        paths = tmp_path / "before.mlir", tmp_path / "after.mlir"
        for path, text in zip(paths, (body, body.replace(old, new)), strict=True):
            path.write_text(f"{symbols}\nfunc.func @f{signature} {{\n{text}\n}}")
        return foldcheck.compare(*paths, engine=opt22, out=tmp_path, jobs=1)

    return run


def marks(finding):
    return [(step.op, step.begins) for step in finding.steps_after if step.begins]


@pytest.mark.parametrize(
    ("op", "reason"),
    [
        ("arith.muli %x, %y overflow<nsw>", "poison: signed overflow with nsw"),
        ("arith.shli %x, %y", "poison: a shift by the width or more"),
        ("arith.shrui %x, %c exact", "poison: an inexact result with exact"),
        ("arith.remui %x, %y", "undefined behaviour: division by zero"),
    ],
)
def test_the_op_where_it_begins_is_marked_with_the_reason(compare, op, reason):
    body = """%c = arith.constant dense<1> : vector<2xi8>
      %0 = arith.ori %x, %y : vector<2xi8>
      %1 = arith.subi %0, %0 : vector<2xi8>
      return %1 : vector<2xi8>"""
    signature = "(%x: vector<2xi8>, %y: vector<2xi8>) -> vector<2xi8>"
    report = compare(signature, body, "arith.ori %x, %y", op)
    (finding,) = report.findings
    assert marks(finding) == [(op.split()[0], reason)]
    assert [step.name for step in finding.steps_before] == ["%cst", "%0", "%1"]
    assert finding.steps_before[-1].value == "[0, 0]"
    assert reason in " ".join(finding_text(finding).split()) and reason in html_text(report)
    loaded = saved.load(finding.file)
    assert explanation.values(loaded) == json.loads(json.dumps(explanation.values(finding)))


def test_a_call_shows_what_it_returned(compare):
    body = """%n = call @n() : () -> index
      %c = arith.constant 12345 : index
      %e = arith.cmpi eq, %n, %c : index
      %r = arith.select %e, %n, %x : index
      return %r : index"""
    symbols = "func.func private @n() -> index"
    (finding,) = compare("(%x: index) -> index", body, "return %r", "return %x", symbols).findings
    assert [step.value for step in finding.steps_before] == ["12345", "12345", "true", "12345"]


@pytest.mark.parametrize("count", [10, 100_000])
def test_a_loop_is_abridged(compare, count):
    body = f"""%c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %n = arith.constant {count} : i32
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0) -> i32 : i32 {{
        %b = arith.maxsi %a, %i : i32
        scf.yield %b : i32
      }}
      return %r : i32"""
    (finding,) = compare("() -> i32", body, "maxsi", "minsi").findings
    values = {step.op: step.value for step in finding.steps_before}
    assert values["scf.for"] == str(count - 1)
    assert values.get("arith.maxsi") == ("0; 1; 2; ...; 9 (10 times)" if count == 10 else None)


@pytest.mark.parametrize(
    ("signature", "body", "old", "new", "remark"),
    [
        (
            "(%v: vector<128xi8>, %x: i8) -> vector<128xi8>",
            "%0 = vector.insert %x, %v [99] : i8 into vector<128xi8>\nreturn %0 : vector<128xi8>",
            "return %0",
            "return %v",
            "where lane [99] of result 0 is ",
        ),
        (
            "(%m: memref<i8>, %x: i8, %y: i8)",
            "memref.store %x, %m[] : memref<i8>\nreturn",
            "store %x",
            "store %y",
            "where element [] of argument 0 is ",
        ),
        ("()", "call @g() : () -> ()\nreturn", "call @g() : () -> ()", "", "where only the input "),
    ],
)
def test_expected_and_actual_never_read_the_same(compare, signature, body, old, new, remark):
    (finding,) = compare(signature, body, old, new, "func.func private @g()").findings
    loaded = saved.load(finding.file)
    _, expected, actual, _ = finding.counterexample
    assert expected != actual and actual[-1].startswith(remark)
    assert (loaded.counterexample, loaded.cause) == (finding.counterexample, finding.cause)
    assert remark.removeprefix("where ") in explanation.sentences(finding)[0]


def test_a_need_for_poison_is_said_once(compare):
    body = "%no = arith.constant false\n%r = arith.select %a, %b, %no : i1\nreturn %r : i1"
    (finding,) = compare(
        "(%a: i1, %b: i1) -> i1", body, "select %a, %b, %no", "andi %a, %b"
    ).findings
    assert [line for line in explanation.sentences(finding) if "needs" in line] == [
        "it needs: poison"
    ]


def test_an_input_that_is_always_undefined_is_said_to_be(save, tool):
    text = """func.func @f(%x: index) -> index {
      %c = arith.constant 0 : index
      %0 = affine.apply affine_map<()[s0] -> (7 floordiv s0)>()[%c]
      return %0 : index
    }"""
    (finding,) = foldcheck.check(save(text), engine=tool("mlir-opt-16"), out=None, jobs=1).findings
    assert (finding.kind, finding.notes) == ("crash", [explaining.ALWAYS_UNDEFINED])


def test_a_failure_to_explain_does_not_cost_the_finding(save, monkeypatch):
    def check():
        (finding,) = foldcheck.check(save(AND_ONE), engine="embedded:and-one", out=None).findings
        return finding

    assert check().steps_before
    monkeypatch.setattr(explaining, "names_in", None)
    assert (check().kind, check().steps_before) == ("wrong", ())
