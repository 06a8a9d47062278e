import time

import pytest
from campaign.samples import chain, chain_text

import foldcheck
from foldcheck.campaign.causes import cause_of
from foldcheck.campaign.edits.numbers import simpler_elements, simpler_integers
from foldcheck.campaign.reducer import shrink
from foldcheck.campaign.traits import computing_ops
from foldcheck.campaign.triage import UNSHRUNK, Hit, Memory, triage
from foldcheck.campaign.trials import Bench, bench_for
from foldcheck.engines import make_engine
from foldcheck.ir import float_type, read_program
from foldcheck.report.compact import compact


def shrunk(fault, program):
    bench = bench_for(make_engine(f"embedded:{fault}"))
    (trial,) = bench.run([program])
    assert trial.verdict == "wrong"
    return shrink(bench, [trial])[0]


def checked(text, engine, tmp_path):
    (tmp_path / "case.mlir").write_text(text)
    (finding,) = foldcheck.check(tmp_path / "case.mlir", engine=engine, out=None).findings
    return finding


def test_a_long_chain_of_vectors_ends_as_one_narrow_scalar_op():
    steps = [("muli", "dense<7>"), ("xori", "dense<[1, 2, 3]>"), ("andi", "dense<1>")]
    trial = shrunk("and-one", chain("vector<3xi64>", *steps, ("addi", "dense<9>")))
    assert compact(trial.before) == (
        "func.func @f(%arg0: i2) -> i2 {\n"
        "  %c0 = arith.constant 1 : i2\n"
        "  %0 = arith.andi %arg0, %c0 : i2\n"
        "  return %0 : i2\n"
        "}\n"
    )


def test_what_the_fault_needs_stays():
    trial = shrunk("mul-chain-nsw", chain("i8", ("addi", 100, "nsw"), ("addi", 60, "nsw")))
    assert len(computing_ops(trial.before)) == 2 and "overflow<nsw>" in str(trial.before)
    assert str(trial.before.type) == "(i2) -> i2"


def test_steps_that_the_engine_gets_right_are_taken_for_it():
    # The mask is 3 ^ 2, and no cut can put a 1 in its place.
    text = chain_text("i8", ("xori", 2), ("andi", 3))
    text = text.replace("(%0, %c1)", "(%x, %0)").replace("(%x, %c0)", "(%c1, %c0)").split("\n")
    text.insert(2, text.pop(4))
    trial = shrunk("and-one", read_program("\n".join(text)))
    assert [op.name for op in computing_ops(trial.before)] == ["arith.andi"]


def test_one_bug_has_one_cause_and_two_bugs_on_one_op_have_two():
    first = shrunk("and-one", chain("i64", ("subi", 77), ("andi", 1)))
    second = shrunk("and-one", chain("vector<2xi8>", ("andi", "dense<1>")))
    other = shrunk("zero-low-bits", chain("i32", ("xori", 8)))
    another = shrunk(
        "xori-self", read_program(chain_text("i8", ("xori", 1)).replace("%c0)", "%x)"))
    )
    assert cause_of(first) == cause_of(second)
    assert cause_of(other) != cause_of(another)


def test_a_repeated_hit_is_not_shrunk_to_the_end_again():
    honest, judged = bench_for(make_engine("embedded:and-one")), []
    bench = Bench(honest.engine, lambda *pair: judged.append(pair) or honest.judge(*pair))
    hits = [Hit(trial) for trial in honest.run([chain("i64", ("andi", 1))])]
    memory = Memory()
    (first,) = triage(bench, hits, memory, time.time() + 60)
    cost = len(judged)
    (second,) = triage(bench, hits, memory, time.time() + 60)
    assert first.finding and not second.finding and first.cause == second.cause
    assert len(judged) - cost < cost / 2


def test_a_finding_survives_when_there_is_no_time_to_shrink_it():
    bench = bench_for(make_engine("embedded:and-one"))
    hits = [Hit(trial) for trial in bench.run([chain("i8", ("muli", 3), ("andi", 1))])]
    (sighting,) = triage(bench, hits, Memory(), deadline=0)
    assert sighting.finding.notes == [UNSHRUNK]


def test_a_bug_in_a_meaning_costs_one_verdict():
    bench = Bench(make_engine("embedded"), lambda before, after: 1 // 0)
    (trial,) = bench.run([chain("i8", ("addi", 0))])
    assert trial.verdict == "unsupported" and "ZeroDivisionError" in trial.reason


@pytest.mark.parametrize("value", [2**63 - 1, -(2**63), 123456789, -17, 5])
def test_simpler_integers_lead_to_zero_and_never_back(value):
    seen = []
    while options := simpler_integers(value):
        assert value not in seen
        seen.append(value)
        value = options[-1] if len(seen) < 20 else options[0]
    assert value == 0


def test_floats_move_toward_short_decimals():
    f32 = float_type("f32")
    options = simpler_elements(f32.format.encode(1234.5677), f32)
    assert options[0] == 0 and f32.format.encode(1200.0) in options


def test_regions_and_blocks_around_a_crash_fall_away(opt22, tmp_path):
    text = """
    func.func @f(%x: i32, %n: index, %p: i1, %m: memref<4xi32>) -> (i32, i32) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      cf.cond_br %p, ^loop(%x : i32), ^out(%x, %x : i32, i32)
    ^loop(%y: i32):
      %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %y, %b = %x) -> (i32, i32) {
        %poison = ub.poison : i32
        %sum, %carry = arith.addui_extended %poison, %poison : i32, i1
        memref.store %a, %m[%i] : memref<4xi32>
        scf.yield %sum, %a : i32, i32
      }
      cf.br ^out(%r#0, %r#1 : i32, i32)
    ^out(%u: i32, %v: i32):
      return %u, %v : i32, i32
    }"""
    finding = checked(text, opt22, tmp_path)
    assert (finding.kind, finding.ops) == ("crash", ["arith.addui_extended"])
    assert len(finding.before.function.regions[0]) == 1


def test_ranks_and_extents_shrink(opt22, tmp_path):
    text = """
    func.func @f(%x: tensor<5x?x7xi32>) -> tensor<5x?x7xi32> {
      %0 = arith.xori %x, %x : tensor<5x?x7xi32>
      return %0 : tensor<5x?x7xi32>
    }"""
    finding = checked(text, opt22, tmp_path)
    assert str(finding.before.type) == "(tensor<?xi2>) -> tensor<?xi2>"
