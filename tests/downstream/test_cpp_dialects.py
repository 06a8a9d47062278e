import pytest

import foldcheck
from foldcheck.dialects import Discard
from foldcheck.downstream.learned import plan_learning
from foldcheck.engines import make_engine
from foldcheck.errors import FoldcheckError
from foldcheck.ir import Program
from foldcheck.semantics import plugins
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar

pytestmark = pytest.mark.usefixtures("undeclared_tosa")
TOSA = (
    "--pass-pipeline=builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-arith{include-apply-rescale=true},tosa-to-tensor))"
)
STABLEHLO = "--pass-pipeline=builtin.module(func.func(iree-stablehlo-canonicalize))"
NEGATE_TWICE = """func.func @f(%x: tensor<1xi8>) -> tensor<1xi8> {
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %a = tosa.negate %x, %z, %z : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  %b = tosa.negate %a, %z, %z : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  return %b : tensor<1xi8>
}"""
TIMES_ZERO = """func.func @f(%x: tensor<1xf32>) -> tensor<1xf32> {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %s = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.mul %x, %z, %s : (tensor<1xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}"""
ABS_TWICE = """func.func @f(%x: tensor<2xi32>) -> tensor<2xi32> {
  %a = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
  %b = tosa.abs %a : (tensor<2xi32>) -> tensor<2xi32>
  return %b : tensor<2xi32>
}"""
RESHAPE_TWICE = """func.func @f(%x: tensor<6xi8>) -> tensor<3x2xi8> {
  %s = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %t = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %a = tosa.reshape %x, %s : (tensor<6xi8>, !tosa.shape<2>) -> tensor<2x3xi8>
  %b = tosa.reshape %a, %t : (tensor<2x3xi8>, !tosa.shape<2>) -> tensor<3x2xi8>
  return %b : tensor<3x2xi8>
}"""
SUM_OF_ONE = """func.func @f(%x: tensor<1xi32>) -> tensor<1xi32> {
  %r = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<1xi32>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}"""
TRUE_PLUS_TRUE = """func.func @f() -> tensor<i1> {
  %t = stablehlo.constant dense<true> : tensor<i1>
  %r = stablehlo.add %t, %t : tensor<i1>
  return %r : tensor<i1>
}"""


@pytest.mark.parametrize(
    ("text", "verdict", "reason"),
    [
        (NEGATE_TWICE, "wrong", "the fold and the lowering of tosa.negate disagree"),
        (TIMES_ZERO, "wrong", "the fold and the lowering of tosa.mul disagree"),
        (ABS_TWICE, "proved", ""),
        (RESHAPE_TWICE, "proved", ""),
        (SUM_OF_ONE, "unsupported", "the lowering of tosa.reduce_sum only repeats its fold"),
    ],
    ids=["negate", "mul", "abs", "reshape", "reduce"],
)
def test_a_lowering_gives_meaning(opt22, save, text, verdict, reason):
    (row,) = foldcheck.check(save(text), engine=opt22, lowering=TOSA, jobs=1).results
    assert row.verdict == verdict
    assert (row.reason or "").startswith(reason)


def test_a_saved_finding_brings_its_lowering(opt22, save, tmp_path):
    foldcheck.check(save(TIMES_ZERO), engine=opt22, lowering=TOSA, jobs=1, out=tmp_path / "out")
    assert foldcheck.replay(tmp_path / "out", engine=opt22).counts == {"wrong": 1}


def test_a_lowering_that_does_not_reach_known_ops_says_so(opt22, save):
    (row,) = foldcheck.check(save(ABS_TWICE), engine=opt22, lowering="--cse", jobs=1).results
    assert row.verdict == "unsupported"
    assert row.reason.startswith("the lowering of tosa.abs leaves it in place; add a pass")
    with pytest.raises(FoldcheckError, match=r"'--tosa-to-nope'.*--lowering"):
        foldcheck.check(save(ABS_TWICE), engine=opt22, lowering="--tosa-to-nope", jobs=1)


def test_examples_become_valid_programs_of_other_types(opt22, examples):
    engine = make_engine(opt22)
    learning, rest = plan_learning(["tosa"], [examples / "tosa.mlir"], engine)
    grammar = Grammar.for_engine(learning.ops(engine), engine)
    programs = []
    for seed in range(300):
        try:
            programs.append(grammar.program(SeededDraw(seed)))
        except Discard:
            continue
    valid = [each for each in engine.fold_with(programs, ()) if isinstance(each, Program)]
    assert rest == []
    assert len(valid) > 0.8 * len(programs) > 200
    types = {value.type for program in valid for value in program.entry.arguments}
    assert {"f32", "i16", "i1"} <= {type.element.text for type in types}
    assert {(), (2,), (2, 2)} <= {type.shape for type in types}


def test_a_target_that_the_examples_lack_gets_a_hint(opt22, examples):
    with pytest.raises(FoldcheckError, match="uses tossa; did you mean tosa"):
        foldcheck.fuzz("tossa", engine=opt22, examples=examples / "tosa.mlir")


def test_tosa_is_fuzzed_from_examples_and_its_lowering(opt22, examples):
    options = {"examples": examples / "tosa.mlir", "lowering": TOSA, "seed": 0, "jobs": 1}
    report = foldcheck.fuzz("tosa.negate", engine=opt22, programs=200, **options)
    assert ("tosa.negate",) in {tuple(set(finding.ops)) for finding in report.findings}


def test_stablehlo_is_a_plugin_and_catches_iree(tool, save):
    path, engine = save(TRUE_PLUS_TRUE), tool("iree-opt")
    (row,) = foldcheck.check(path, engine=engine, pipeline=STABLEHLO, jobs=1).results
    assert row.verdict == "wrong"


def test_a_plugin_that_raises_gets_one_message(save, monkeypatch, tmp_path):
    (tmp_path / "broken-1.dist-info").mkdir()
    save("Name: broken\nVersion: 1\n", "broken-1.dist-info/METADATA")
    save("[foldcheck.dialects]\nbroken = broken_ops\n", "broken-1.dist-info/entry_points.txt")
    save("1 / 0", "broken_ops.py")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(plugins, "_entry_points", plugins._entry_points.__wrapped__)
    with pytest.raises(FoldcheckError, match=r"broken \(broken_ops\) raised ZeroDivisionError"):
        plugins.load_plugin("broken")
