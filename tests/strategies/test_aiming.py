"""The steps by which a search reaches a rule that needs several ops in one structure."""

from contextlib import suppress
from itertools import islice
from random import Random

import pytest
from support import one_op, parse

from foldcheck.dialects import Discard
from foldcheck.engines import make_engine
from foldcheck.ir import Program
from foldcheck.semantics import registry
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.hints import hints_in
from foldcheck.strategies.mutations import attributes, operands, structure
from foldcheck.strategies.mutations.mutator import Mutator, near_misses
from foldcheck.strategies.styles import ChainBuilder

LOOP = """func.func @f(%t: tensor<?xi8>, %n: index, %x: i8) -> tensor<?xi8> {
  %one = arith.constant 1 : index
  %r = scf.for %i = %one to %n step %one iter_args(%a = %t) -> tensor<?xi8> {
    %b = tensor.insert %x into %a[%i] : tensor<?xi8>
    scf.yield %b : tensor<?xi8>
  }
  return %r : tensor<?xi8>
}"""
INSERT = """func.func @f(%x: i8, %v: vector<2xi8>) -> vector<2x2xi8> {
  %b = vector.broadcast %x : i8 to vector<2x2xi8>
  %r = vector.insert %v, %b[1] : vector<2xi8> into vector<2x2xi8>
  return %r : vector<2x2xi8>
}"""
BRANCHES = """func.func @f(%p: i1, %c: i1, %x: i8, %y: i8, %z: i8) -> i8 {
  cf.cond_br %p, ^a, ^z
^a:
  cf.cond_br %c, ^b, ^z
^b:
  cf.cond_br %c, ^x, ^y
^x:
  return %x : i8
^y:
  return %y : i8
^z:
  return %z : i8
}"""
SCOPE = """func.func @f(%x: i8) {
  memref.alloca_scope {
    %m = memref.alloca() : memref<i8>
    func.call @use(%m) : (memref<i8>) -> ()
  }
  return
}
func.func private @use(memref<i8>)"""
SELECT = """func.func @f(%c: i1, %x: i8, %y: i8) -> i8 {
  %r = arith.select %c, %x, %y : i8
  return %r : i8
}"""
TWO_IFS = """func.func @f(%c: i1, %d: i1, %x: i8) {
  scf.if %c { func.call @use(%x) : (i8) -> () }
  scf.if %d { func.call @use(%x) : (i8) -> () }
  return
}
func.func private @use(i8)"""


def grammar_of(engine, *dialects):
    ops = [op for dialect in dialects for op in registry.all_ops(dialect)]
    known = engine.known_ops([op.name for op in ops])
    return Grammar.for_engine([op for op in ops if op.name in known], engine)


def valid(engine, make, count):
    programs = []
    for seed in range(count):
        with suppress(Discard):
            programs.append(make(SeededDraw(seed)))
    answers = engine.fold(programs)
    return [p for p, answer in zip(programs, answers, strict=True) if isinstance(answer, Program)]


def fired(engine, programs):
    traces = filter(None, engine.coverage(programs).traces)
    return {pattern.name for trace in traces for pattern in trace.fired}


@pytest.mark.parametrize(
    ("text", "mutation", "pattern"),
    [
        (LOOP, structure.new_producer, "ForOpTensorCastFolder"),
        (INSERT, structure.sibling_producer, "InsertSplatToSplat"),
        (BRANCHES, structure.other_block_order, "SimplifyCondBranchFromCondBranchOnSameCondition"),
        (SCOPE, structure.guarded, "AllocaScopeHoister"),
        (SELECT, operands.to_neutrals, "SelectToExtUI"),
        (TWO_IFS, operands.shared_leaves, "CombineIfs"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_one_mutation_reaches_a_pattern(opt22, text, mutation, pattern):
    engine, program = make_engine(opt22), parse(text)
    grammar, before = grammar_of(engine, "scf"), str(program)
    mutants = valid(engine, lambda draw: near_misses(program, draw, grammar, [mutation]), 150)
    assert pattern in fired(engine, mutants) - fired(engine, [program])
    assert str(program) == before


def test_a_map_changes_together_with_its_operand(opt22):
    engine = make_engine(opt22, "--cse")
    program = parse("""func.func @f(%x: tensor<2x3xf32>, %o: tensor<2x3xf32>) -> tensor<2x3xf32> {
      %r = linalg.elementwise kind=#linalg.elementwise_kind<negf>
        ins(%x : tensor<2x3xf32>) outs(%o : tensor<2x3xf32>) -> tensor<2x3xf32>
      return %r : tensor<2x3xf32>
    }""")
    grammar, change = grammar_of(engine), [attributes.other_indexing]
    mutants = valid(engine, lambda draw: near_misses(program, draw, grammar, change, 1), 30)
    assert len(mutants) == 30
    assert {mutant.type.inputs[-1].shape for mutant in mutants} == {(3, 2), (2,), (3,)}


def test_a_chain_goes_on_through_a_region(opt22):
    engine = make_engine(opt22)
    grammar = grammar_of(engine, "scf")

    def chain(draw):
        builder = ChainBuilder(grammar, draw)
        for name in ("scf.forall", "tensor.dim"):
            builder.link(registry.lookup(name))
        return builder.finish()

    assert {"DimOfForallOp", "DimOfDestStyleOp"} & fired(engine, valid(engine, chain, 30))


def test_a_name_gives_one_hint_for_each_op_that_it_has():
    ops = [*registry.all_ops("tensor"), *registry.all_ops("linalg")]
    hints = hints_in("FoldInsertPadIntoFill", "tensor.insert_slice", ops)
    sure = [{op.name for op in hint.ops} for hint in hints if hint.is_sure]
    assert sure == [{"tensor.pad"}, {"linalg.fill"}]


def test_a_sweep_of_formats_starts_with_every_pair_of_tiny_ones(opt22):
    chain = parse("""func.func @f(%x: f16) -> f32 {
      %w = arith.extf %x : f16 to f64
      %r = arith.truncf %w : f64 to f32
      return %r : f32
    }""")
    mutator = Mutator(grammar_of(make_engine(opt22), "arith"), Random(1), verified=True)
    rows = [
        [op.result.type for op in program.entry.operations[:2]] + list(program.type.inputs)
        for program in islice(mutator.sweep(chain), 80)
    ]
    trips = {(wide, source) for wide, end, source in rows if end is source and wide.width <= 8}
    assert len(trips) >= 2 + 3 * 8


def test_trimming_keeps_the_op_and_drops_others(opt22):
    program = parse("""func.func @f(%x: i8, %y: i8) -> i8 {
      %a = arith.muli %x, %y : i8
      %b = arith.xori %a, %y : i8
      %c = arith.addi %b, %x : i8
      %d = arith.subi %c, %a : i8
      return %d : i8
    }""")
    engine = make_engine(opt22)
    mutator = Mutator(grammar_of(engine, "arith"), Random(1), verified=True)
    shorter = valid(engine, lambda _: mutator.trimmed(program, "arith.addi"), 10)
    assert shorter
    for each in shorter:
        assert "arith.addi" in str(each) and len(each.entry.operations) < 5


def test_a_repeated_operand_is_swept_in_containers_of_unknown_size(opt22):
    grammar = Grammar.for_engine(registry.all_ops("arith"), make_engine(opt22))
    lone = one_op("arith.subi", ["i8", "i8"], ["i8"])
    swept = Mutator(grammar, Random(1), verified=True).sweep(lone)
    ops = [program.entry.operations[-2] for program in swept]
    types = {str(op.result.type) for op in ops if op.operands[0] is op.operands[1]}
    assert types >= {"tensor<?xi8>", "vector<[2]xi8>"}
