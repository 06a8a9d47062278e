"""LLVM's main branch, as `iree-opt` has it."""

from pathlib import Path

import pytest
from engines.releases.release_checks import (
    check_numbering,
    check_round_trip,
    check_search,
    generated,
)
from pair_tables import check_pair, each_pair_of
from support import one_op

import foldcheck
from foldcheck.engines import make_engine
from foldcheck.engines.releases.differences import MAIN, NEWEST, Release
from foldcheck.engines.releases.newer import note_on_newer
from foldcheck.ir import I32, integer_attr
from foldcheck.protocol.forms import UPCOMING_FORMS, OpForm
from foldcheck.semantics import registry

EXTENDS = """func.func @f(%x: i8) -> i32 {
  %r = "arith.extui"(%x) {nonNeg} : (i8) -> i32
  return %r : i32
}"""
CASTS = """func.func @f(%m: memref<2xf32>, %n: memref<2xf32>) -> memref<vector<2xf32>> {
  %v = vector.type_cast %m : memref<2xf32> to memref<vector<2xf32>>
  return %v : memref<vector<2xf32>>
}"""


@pytest.fixture
def main(tool):
    return tool("iree-opt")


@each_pair_of(Path(__file__).with_name("main_branch.mlir"))
def test_a_pair(main, path, name):
    check_pair(path, name, main)


@pytest.mark.parametrize("check", [check_round_trip, check_search, check_numbering])
def test_the_build(main, check):
    check(main)


def upcoming_in(engine):
    ops = [op for p in generated(make_engine(engine), "arith", 300) for op in p.function.walk()]
    keys = {key for op in ops for key in registry.upcoming_attributes(op.name) & {*op.attributes}}
    return keys | {op.name for op in ops if registry.lookup(op.name).is_upcoming}


def test_what_it_adds_is_generated_for_it_alone(main, opt22):
    ops = {op.name for op in registry.all_ops("arith") if op.is_upcoming}
    assert upcoming_in(main) == ops | {"nonNeg", "roundingmode"}
    assert upcoming_in(opt22) == upcoming_in("embedded") == set()


def test_the_declarations_and_the_table_agree_on_what_is_upcoming():
    for op in filter(registry.is_built_in, registry.all_ops()):
        keys = [*(field.name for field in op.attribute_fields), *OpForm]
        lacking = {key for key in keys if not Release(NEWEST).has_attribute(op.name, key)}
        assert lacking == registry.upcoming_attributes(op.name) | UPCOMING_FORMS, op.name


def test_a_release_is_not_held_to_a_flag_that_it_lacks(main, opt22, save):
    dropped = EXTENDS.replace("{nonNeg}", "")
    files = save(dropped), save(EXTENDS, "b.mlir")
    assert foldcheck.compare(*files, engine=main, out=None, jobs=1).counts == {"wrong": 1}
    assert foldcheck.compare(*files, engine=opt22, out=None, jobs=1).counts == {"unchanged": 1}


def test_the_embedded_engine_leaves_a_rounding_mode_alone():
    program = one_op("arith.subf", ["f32"] * 2, ["f32"], {"roundingmode": integer_attr(1, I32)})
    op = program.entry.operations[0]
    op.operands[1] = op.operands[0]
    op.attributes = {**op.attributes, "fastmath": foldcheck.ir.OpaqueAttr("#arith.fastmath<nnan>")}
    assert make_engine("embedded").fold([program])[0].same_as(program)


def test_a_newer_engine_gets_a_note_that_names_what_has_no_meaning(main, opt22, save):
    files = save(CASTS), save(CASTS.replace("cast %m", "cast %n"), "b.mlir")
    (note,) = foldcheck.compare(*files, engine=main, out=None, jobs=1).notes
    assert "vector.type_cast" in note
    assert not foldcheck.compare(*files, engine=opt22, out=None, jobs=1).notes


def test_an_engine_past_the_tested_build_always_gets_a_note():
    assert note_on_newer("my-opt", f"{MAIN + 1}.0.0git", [])
    assert not note_on_newer("my-opt", f"{MAIN}.0.0git", [])
