from contextlib import suppress
from pathlib import Path

import pytest
from pair_tables import check_pair, each_pair_of

import foldcheck
from foldcheck.dialects import Discard
from foldcheck.engines import make_engine
from foldcheck.ir import Program
from foldcheck.oracles import judge
from foldcheck.semantics import registry
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar

TO_LINALG = "--pass-pipeline=builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg))"
OLD_LAYER = """!x = tensor<1x14x14x512xf32>
func.func @f(%x: !x, %w: tensor<512x1x1x512xf32>, %b: tensor<512xf32>) -> !x {
  %r = "tosa.conv2d"(%x, %w, %b) {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>,
    dilation = array<i64: 1, 1>} : (!x, tensor<512x1x1x512xf32>, tensor<512xf32>) -> !x
  return %r : !x
}"""
OLD_CAST = """func.func @f(%x: tensor<1xf32>) -> tensor<1xi8> {
  %r = "tosa.cast"(%x) : (tensor<1xf32>) -> tensor<1xi8>
  return %r : tensor<1xi8>
}"""
OLD_MISSHAPEN = """func.func @f(%x: tensor<4xi8>) -> tensor<4xi8> {
  %r = "tosa.slice"(%x) {start = array<i64: 1>, size = array<i64: 4>}
    : (tensor<4xi8>) -> tensor<4xi8>
  return %r : tensor<4xi8>
}"""


@each_pair_of(Path(__file__).with_name("readings.txt"))
def test_readings(opt22, path, name):
    check_pair(path, name)


@pytest.mark.parametrize(
    ("text", "release", "pipeline", "verdict"),
    [
        (OLD_LAYER, 16, TO_LINALG, "proved"),
        (OLD_LAYER, 19, TO_LINALG, "proved"),
        (OLD_CAST, 16, TO_LINALG, "tested"),
        (OLD_MISSHAPEN, 16, "--canonicalize", "unsupported"),
    ],
    ids=["bias-last", "bias-first", "loose-cast", "misshapen"],
)
def test_older_releases_are_judged(tool, save, text, release, pipeline, verdict):
    options = {"engine": tool(f"mlir-opt-{release}"), "pipeline": pipeline, "jobs": 1, "out": None}
    assert foldcheck.check(save(text), **options).counts == {verdict: 1}


def test_a_program_keeps_its_meaning_on_its_way_through_a_release(any_opt):
    engine, ops = make_engine(any_opt), registry.all_ops("tosa")
    known = engine.known_ops([op.name for op in ops])
    grammar, programs = Grammar.for_engine([op for op in ops if op.name in known], engine), []
    for seed in range(80):
        with suppress(Discard):
            programs.append(grammar.program(SeededDraw(seed)))
    pairs = zip(programs, engine.fold_with(programs, ()), strict=True)
    read = [(before, after) for before, after in pairs if isinstance(after, Program)]
    assert {"tosa.intdiv", "tosa.reduce_product"} <= known
    assert len(read) > 0.9 * len(programs) > 50
    assert {judge(*pair).verdict for pair in read} <= {"proved", "unchanged"}
