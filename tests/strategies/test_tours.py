"""The early programs of a search: a tour of all ops, and the corners of each rewrite."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from support import parse

import foldcheck
from foldcheck.campaign.learning import RewriteKind, changes
from foldcheck.dialects import Discard
from foldcheck.engines import make_engine
from foldcheck.findings.features import computing_ops
from foldcheck.ir import Program
from foldcheck.semantics import registry
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.hints import hints_in
from foldcheck.strategies.mutations.corners import CORNERS
from foldcheck.strategies.mutations.mutator import Mutator
from foldcheck.strategies.tours import lap_of

CHAIN = """func.func @f(%x: i8) -> i8 {
  %c = arith.constant 3 : i8
  %a = arith.muli %x, %c : i8
  %b = arith.muli %a, %c : i8
  return %b : i8
}"""
STORE = """func.func @f(%m: memref<4xf32>, %i: index, %k: vector<2xi1>) {
  %v = arith.constant dense<1.0> : vector<2xf32>
  vector.maskedstore %m[%i], %k, %v : memref<4xf32>, vector<2xi1>, vector<2xf32>
  return
}"""
USERS = """func.func @f(%x: f32) -> (f32, f32, f32, f32) {
  %n = arith.negf %x : f32
  %a = arith.negf %n : f32
  %b = math.exp %n : f32
  %c = math.sin %n : f32
  %d = math.cos %n : f32
  return %a, %b, %c, %d : f32, f32, f32, f32
}"""
READ = """func.func @f(%t: tensor<4xi8>, %p: i8) -> vector<2xi8> {
  %i = arith.constant 0 : index
  %v = vector.transfer_read %t[%i], %p : tensor<4xi8>, vector<2xi8>
  return %v : vector<2xi8>
}"""


def cornered(engine, text, verified=True):
    grammar = Grammar.for_engine(registry.all_ops("arith"), engine)
    mutator, program, made = Mutator(grammar, Random(1), verified=verified), parse(text), []
    for corner in CORNERS * 3:
        with suppress(Discard):
            made.append(mutator.cornered(program, corner))
    assert program.same_as(parse(text))
    return made


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        (CHAIN, "ub.poison overflow< arith.mulf index i1) tensor<?xi8> vector<[2]xi8>"),
        (STORE, "sparse< strided< vector<[2]xf32> memref<?xf32> memref<4xf8 -1"),
    ],
    ids=["scalars", "shapes"],
)
def test_a_program_is_put_into_each_corner(opt22, text, marks):
    engine = make_engine(opt22, "--cse")
    made = cornered(engine, text)
    valid = [p for p, x in zip(made, engine.fold(made), strict=True) if isinstance(x, Program)]
    assert [mark for mark in marks.split() if not any(mark in str(p) for p in valid)] == []


@pytest.mark.parametrize("text", [CHAIN, STORE, READ], ids=["scalars", "store", "read"])
def test_an_engine_with_no_verifier_gets_no_other_shape(opt22, text):
    made = cornered(make_engine("embedded"), text, verified=False)
    shapes = {getattr(type, "shape", None) for each in made for type in each.type.inputs}
    assert made and shapes <= {None, (2,), (4,)}


def test_a_lap_stops_at_each_op_and_more_often_at_a_heavy_one():
    ops = [*map(registry.lookup, ["vector.extract", "vector.scan", "math.exp", "cf.br"])]
    stops = Counter(stop.op for stop in lap_of(ops))
    assert min(stops[op.name] for op in ops) > 1
    assert stops["vector.extract"] > 10 * stops["vector.scan"]


def test_one_lap_finds_wrong_identities_and_wrong_pairs(opt22):
    report = foldcheck.fuzz("complex", engine=opt22, programs=400, seed=1, jobs=1, out=None)
    found = {name.removeprefix("complex.") for finding in report.findings for name in finding.ops}
    assert found >= {"add", "sub", "mul", "div", "log", "exp"}


def learnt(engine, text):
    program = parse(text)
    return changes(computing_ops(program), *engine.fold([program]))[1]


def test_a_chain_is_told_among_the_other_users_of_its_first_op(opt22):
    (rewrite,) = learnt(make_engine(opt22), USERS)
    assert (rewrite.kind, rewrite.rule.op) == (RewriteKind.CHAIN, "arith.negf")


def test_a_fold_that_changes_only_an_attribute_is_learnt(opt22):
    (rewrite,) = learnt(make_engine(opt22), READ.replace("%p :", "%p {in_bounds = [false]} :"))
    assert rewrite.rule.op == "vector.transfer_read"


@pytest.mark.parametrize(
    ("name", "root", "sure"),
    [
        ("AddISubConstantLHS", "arith.addi", {"arith.subi"}),
        ("SelectToExtUI", "arith.select", set()),
    ],
)
def test_a_name_is_not_split_in_its_op_and_its_result_is_no_producer(name, root, sure):
    ops = [*map(registry.lookup, [root, "arith.subi", "arith.extui", "spirv.ISub"])]
    assert {
        op.name for hint in hints_in(name, root, ops) if hint.is_sure for op in hint.ops
    } == sure
