import pytest
from engines.samples import binary, function, op_names, outcome

import foldcheck
from foldcheck.api.protocol import check_protocol
from foldcheck.engines import make_engine
from foldcheck.engines.saved_pipelines import safe_pipeline
from foldcheck.errors import FoldcheckError
from foldcheck.protocol.engine import Failure

pytest.importorskip("xdsl")

from foldcheck.engines import xdsl as support
from foldcheck.engines.xdsl.isolation import isolated

OVERFLOW = """func.func @f() -> index {
  %a = arith.constant 4294967296 : index
  %r = arith.muli %a, %a : index
  func.return %r : index
}"""
NO_TRIP = """func.func @f(%x: i8, %y: i8) -> i8 {
  %lb = arith.constant 9223372036854775807 : index
  %one = arith.constant 1 : index
  %ub = arith.addi %lb, %one : index
  %r = scf.for %i = %lb to %ub step %one iter_args(%v = %x) -> (i8) {
    scf.yield %y : i8
  }
  func.return %r : i8
}"""
BY_ZERO = """func.func @f() -> i8 {
  %z = arith.constant 0 : i8
  %r = arith.remsi %z, %z : i8
  func.return %r : i8
}"""


@pytest.mark.parametrize(
    ("text", "pipeline", "verdict"),
    [
        (OVERFLOW, None, "invalid"),
        (OVERFLOW.replace("4294967296", "3"), None, "proved"),
        (NO_TRIP, None, "wrong"),
        (BY_ZERO, "--constant-fold-interp", "crash"),
        (BY_ZERO, "--pass-pipeline=builtin.module(func.func(cse,dce))", "unchanged"),
    ],
    ids=["range", "sound", "loop", "exception", "anchors"],
)
def test_check_needs_no_binary(save, monkeypatch, text, pipeline, verdict):
    monkeypatch.setenv("PATH", "")
    report = foldcheck.check(save(text), engine="xdsl", pipeline=pipeline, jobs=1)
    assert [row.verdict for row in report.results] == [verdict]


def test_a_function_that_xdsl_cannot_read_costs_no_other(save):
    path = save(BY_ZERO.replace("%z, %z", "%z %z") + "\n" + BY_ZERO.replace("@f", "@g"))
    first, second = foldcheck.check(path, engine="xdsl", jobs=1).results
    assert (first.verdict, second.verdict) == ("rejected", "unchanged")
    assert first.reason.startswith(f"{path}:3:")


def test_folds_only_runs_no_pattern():
    chain = function(
        """%c = "arith.constant"() {value = true} : () -> i1
        %r = "arith.select"(%c, %x, %x) : (i1, i8, i8) -> i8
        "func.return"(%r) : (i8) -> ()"""
    )
    kept, folded = make_engine("xdsl", folds_only=True).fold([chain, binary("addi", 0)])
    assert kept.same_as(chain)
    assert op_names(folded) == op_names(make_engine("xdsl").fold([chain])[0]) == ["func.return"]


@pytest.mark.parametrize(
    ("value", "type", "expected"),
    [
        ("dense<[0.0, -0.0]>", "tensor<2xf32>", "folded"),
        ("dense<0x7F800000>", "tensor<2xf32>", "folded"),
        ("1.0e-7", "f16", "folded"),
        ("0x7F800001", "f32", "rejected"),
    ],
)
def test_a_float_arrives_exactly_or_not_at_all(value, type, expected):
    program = function(
        f"""%c = "arith.constant"() {{value = {value} : {type}}} : () -> {type}
        "func.return"(%c) : ({type}) -> ()""",
        "",
        f"() -> {type}",
    )
    (answer,) = make_engine("xdsl").fold([program])
    assert outcome(answer) == expected
    assert isinstance(answer, Failure) or answer.same_as(program)


def test_a_fork_that_loops_or_dies_costs_one_item():
    def work(item):
        while item == "loop":
            pass
        return __import__("os").abort() if item == "die" else item

    answers = isolated(work, ["a", "loop", "b", "die", "c"], lambda _: 0.05)
    assert [getattr(answer, "verdict", answer) for answer in answers] == [
        *("a", "hang", "b", "crash", "c")
    ]


def test_many_hangs_cost_little_and_only_the_first_count():
    def work(item):
        while item == "loop":
            pass
        return item

    answers = isolated(work, ["loop"] * 3 + ["a"], lambda _: 0.05, may_hurry=True)
    assert [getattr(a, "verdict", a) for a in answers] == ["hang", "hang", "unsupported", "a"]


@pytest.mark.parametrize("pipeline", ["--mlir-opt", "--apply-pdl=pdl_file=rules"])
def test_a_file_may_name_no_pass_that_starts_a_program_or_reads_a_file(pipeline):
    with pytest.raises(FoldcheckError, match="may touch files"):
        safe_pipeline(pipeline, "xdsl")


def test_a_fold_that_only_mlir_has_is_no_rule_of_the_protocol():
    assert check_protocol(engine="xdsl", out=None).exit_status == 3


def test_an_unknown_pass_or_version_gets_one_message(monkeypatch):
    with pytest.raises(FoldcheckError, match="did you mean canonicalize"):
        make_engine("xdsl", "--canonicalise")
    with pytest.raises(FoldcheckError, match="refuses the pass"):
        make_engine("xdsl", "--canonicalize=nope=1")
    monkeypatch.setattr(support, "version", lambda _: "0.40.1")
    with pytest.raises(FoldcheckError, match=r"supports xDSL 0\.75, and not 0\.40\.1; run `pip"):
        support.installed_version()


def test_a_memory_space_comes_back_as_it_was_written():
    type = "memref<2xi8, 1>"
    program = function(f'"func.return"(%x) : ({type}) -> ()', f"%x: {type}", f"({type}) -> {type}")
    assert make_engine("xdsl").fold([program])[0].same_as(program)
