import cProfile
import math
import pstats
import time
from types import SimpleNamespace

import pytest
from campaign.samples import chain, chain_text

import foldcheck
from foldcheck.campaign.harness import harness_for
from foldcheck.campaign.triage import UNSHRUNK, Hit, Memory, triage
from foldcheck.engines import make_engine
from foldcheck.findings.causes import cause_of
from foldcheck.findings.compact import compact
from foldcheck.findings.features import computing_ops
from foldcheck.findings.trials import Harness
from foldcheck.ir import float_type, read_program
from foldcheck.protocol.engine import Failure
from foldcheck.reduce import rounds
from foldcheck.reduce.edits.draft import WHOLE, Edit, edited
from foldcheck.reduce.edits.numbers import simpler_elements, simpler_integers
from foldcheck.reduce.sweep import Sweep
from foldcheck.verdicts import Verdict


def shrink(harness, trials):
    return [hit.finding.trial for hit in triage(harness, [*map(Hit, trials)], Memory(), math.inf)]


def shrunk(fault, program):
    harness = harness_for(make_engine(f"embedded:{fault}"))
    (trial,) = harness.run([program])
    assert trial.verdict == "wrong"
    return shrink(harness, [trial])[0]


def checked(text, engine, tmp_path):
    (tmp_path / "case.mlir").write_text(text)
    (finding,) = foldcheck.check(tmp_path / "case.mlir", engine=engine, out=None).findings
    return finding


def test_a_long_chain_of_vectors_ends_as_one_scalar_op():
    steps = [("muli", "dense<7>"), ("xori", "dense<[1, 2, 3]>"), ("andi", "dense<1>")]
    trial = shrunk("and-one", chain("vector<3xi64>", *steps, ("addi", "dense<9>")))
    assert compact(trial.before) == (
        "func.func @f(%arg0: i8) -> i8 {\n"
        "  %c0 = arith.constant 1 : i8\n"
        "  %0 = arith.andi %arg0, %c0 : i8\n"
        "  return %0 : i8\n"
        "}\n"
    )


def test_what_the_fault_needs_stays():
    trial = shrunk("mul-chain-nsw", chain("i8", ("addi", 100, "nsw"), ("addi", 60, "nsw")))
    assert len(computing_ops(trial.before)) == 2 and "overflow<nsw>" in str(trial.before)
    assert str(trial.before.type) == "(i8) -> i8"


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
    honest, judged = harness_for(make_engine("embedded:and-one")), []
    harness = Harness(honest.engine, lambda *pair: judged.append(pair) or honest.judge(*pair))
    hits = [Hit(trial) for trial in honest.run([chain("i64", ("andi", 1))])]
    memory = Memory()
    (first,) = triage(harness, hits, memory, time.time() + 60)
    cost = len(judged)
    (second,) = triage(harness, hits, memory, time.time() + 60)
    assert first.finding and not second.finding and first.cause == second.cause
    assert len(judged) - cost < cost / 2


def test_a_finding_survives_when_there_is_no_time_to_shrink_it():
    harness = harness_for(make_engine("embedded:and-one"))
    hits = [Hit(trial) for trial in harness.run([chain("i8", ("muli", 3), ("andi", 1))])]
    (triaged,) = triage(harness, hits, Memory(), deadline=0)
    assert triaged.finding.notes == [UNSHRUNK]


def test_a_bug_in_a_meaning_costs_one_verdict():
    harness = Harness(make_engine("embedded"), lambda before, after: 1 // 0)
    (trial,) = harness.run([chain("i8", ("addi", 0))])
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
    assert str(finding.before.type) == "(tensor<?xi8>) -> tensor<?xi8>"


def findings_in(engine, tmp_path, *functions):
    (tmp_path / "cases.mlir").write_text("\n// -----\n".join(functions))
    return foldcheck.check(tmp_path / "cases.mlir", engine=engine, out=None, jobs=1).findings


def overflowing_loop(body):
    return f"""
    func.func @f(%p: i1, %x: i8, %m: memref<i8>) {{
      %low = arith.constant -100 : i8
      %high = arith.constant 100 : i8
      %step = arith.constant 100 : i8
      scf.for %i = %low to %high step %step : i8 {{
        {body}
      }}
      return
    }}"""


def test_what_a_dropped_loop_held_is_no_part_of_its_cause(opt22, tmp_path):
    bodies = ['cf.assert %p, "no"', "memref.store %x, %m[] : memref<i8>"]
    (finding,) = findings_in(opt22, tmp_path, *map(overflowing_loop, bodies))
    assert finding.count == 2


def cycle(op):
    return f"""
    func.func @f(%x: i8) -> i8 {{
      %y = arith.muli %x, %x : i8
      builtin.module {{
        %c = arith.constant 6 : i8
        %0 = arith.{op} %0, %c : i8
      }}
      return %y : i8
    }}"""


def test_ops_that_hang_on_their_own_result_are_one_cause(opt22, tmp_path):
    (finding,) = findings_in(opt22, tmp_path, cycle("addi"), cycle("andi"))
    assert (finding.kind, finding.count) == ("hang", 2)
    assert "arith.muli" not in finding.ops


@pytest.mark.parametrize("is_cut_short", [False, True])
def test_a_hang_that_only_a_short_limit_shows_is_not_kept(is_cut_short, monkeypatch):
    class Slow(type(make_engine("embedded"))):
        def fold(self, programs):
            return self.fold_suspects(programs, [None] * len(programs))

        def fold_suspects(self, programs, likely):
            if is_cut_short and Verdict.HANG in likely:
                monkeypatch.setattr(rounds, "time", SimpleNamespace(time=lambda: math.inf))
            return [
                Failure(Verdict.HANG, "it did not finish")
                if guess is Verdict.HANG or len(computing_ops(program)) == 2
                else program
                for program, guess in zip(programs, likely, strict=True)
            ]

    harness = harness_for(Slow())
    (trial,) = harness.run([chain("i8", ("muli", 3), ("andi", 5))])
    assert shrink(harness, [trial]) == [trial]


def test_an_op_that_only_meets_invalid_output_is_no_part_of_the_cause(opt22, tmp_path):
    text = """
    func.func @f(%x: f32, %a: tensor<2xf32>, %b: tensor<2xi8>, %i: index) -> i8 {
      %0 = linalg.fill ins(%x : f32) outs(%a : tensor<2xf32>) -> tensor<2xf32>
      %1 = linalg.copy ins(%0 : tensor<2xf32>) outs(%b : tensor<2xi8>) -> tensor<2xi8>
      %2 = tensor.extract %1[%i] : tensor<2xi8>
      return %2 : i8
    }"""
    assert checked(text, opt22, tmp_path).ops == ["linalg.fill", "linalg.copy"]


def test_a_right_pattern_is_not_blamed_for_the_fold_after_it(opt22, tmp_path):
    text = """
    func.func @f(%t: tensor<?x4x4xi8>, %x: i8, %i: index) -> vector<2x2xi8> {
      %one = arith.constant 1 : index
      %far = arith.constant 9223372036854775807 : index
      %s = tensor.extract_slice %t[0, 0, 0] [2, 2, %one] [1, 1, 1]
        : tensor<?x4x4xi8> to tensor<2x2x?xi8>
      %0 = vector.transfer_read %s[%i, %i, %far], %x : tensor<2x2x?xi8>, vector<2x2xi8>
      return %0 : vector<2x2xi8>
    }"""
    finding = checked(text, opt22, tmp_path)
    assert finding.culprit == "vector.transfer_read fold"
    assert finding.ops == ["vector.transfer_read"]
    assert finding.before.type.inputs[0].rank == 1


def test_a_loop_keeps_its_bounds_where_the_verifier_lets_them_go(tool, tmp_path):
    text = """
    func.func @f(%x: index, %y: index, %p: i1) {
      %zero = arith.subi %x, %x : index
      scf.parallel (%i, %j) = (%x, %x) to (%y, %y) step (%x, %zero) {
        cf.assert %p, "no"
      }
      return
    }"""
    tool("mlir-opt-16")
    finding = checked(text, "mlir-opt-16", tmp_path)
    (loop,) = [op for op in finding.before.entry.operations if op.regions]
    assert len(loop.operands) == 3 * len(next(loop.blocks()).arguments)


def test_many_findings_take_no_more_rounds_than_the_slowest():
    honest, batches = harness_for(make_engine("embedded:zero-low-bits")), []
    harness = honest._replace(prepare=batches.append)
    programs = [chain("i64", ("muli", 3), (op, 8)) for op in ("xori", "ori", "addi", "subi")]
    hits = [Hit(trial) for trial in honest.run(programs)]
    counts = []
    for group in [*([hit] for hit in hits), hits]:
        batches.clear()
        triaged_hits = triage(harness, group, Memory(), math.inf)
        counts.append(len(batches))
    assert len({triaged.cause for triaged in triaged_hits}) == 4
    assert counts[-1] < 2 * max(counts[:-1]) < sum(counts[:-1])


def test_no_edit_makes_an_op_use_its_own_result():
    loop = read_program("""
    "func.func"() ({
      "func.return"() : () -> ()
    ^dead(%i: i8):
      %next = "arith.addi"(%i, %i) : (i8, i8) -> i8
      "cf.br"()[^back] : () -> ()
    ^back:
      "cf.br"(%next)[^dead] : (i8) -> ()
    }) {function_type = () -> (), sym_name = "f"} : () -> ()
    """)
    addition = computing_ops(loop)[0]

    def feed(operand):
        def apply(draft):
            draft[addition].operands = [draft[operand]] * 2

        return Edit(apply, addition)

    for operand, is_offered in ((addition.result, False), (addition.operands[0], True)):
        sweep = Sweep(loop, iter([feed(operand)]), set())
        assert any(sweep.singles(lambda text: True, 1)) is is_offered


def test_a_long_function_shrinks_by_halves():
    honest, folded = harness_for(make_engine("embedded:and-one")), []
    steps = [("muli", 3), ("xori", 5)] * 60
    (trial,) = honest.run([chain("i8", *steps, ("andi", 1), *steps)])
    (small,) = shrink(honest._replace(prepare=folded.extend), [trial])
    assert len(computing_ops(small.before)) == 1 and len(folded) < 120


def test_a_crash_is_keyed_on_its_frames_down_to_the_first_nameless_one():
    def cause(*frames):
        failure = Failure(Verdict.CRASH, "it died", " < ".join(frames))
        return cause_of(
            harness_for(make_engine("embedded")).trial(chain("i8", ("addi", 1)), failure)
        )

    assert cause("+893", "+227", "+25d") == cause("+893", "+2cf") != cause("+fb1", "+2cf")
    assert cause("a::b", "+9c6", "+86a") == cause("a::b", "+9c6") != cause("a::b", "+966")


def test_a_user_of_the_wrong_value_falls_away_beside_an_effect(opt22, tmp_path):
    (tmp_path / "case.mlir").write_text("""
    func.func @f(%m: memref<1xi8>, %x: i8, %i: index, %n: index) -> vector<2xi8> {
      %t = tensor.generate %n {
      ^bb0(%j: index):
        %v = memref.load %m[%j] : memref<1xi8>
        tensor.yield %v : i8
      } : tensor<?xi8>
      memref.store %x, %m[%i] : memref<1xi8>
      %e = tensor.extract %t[%i] : tensor<?xi8>
      %s = vector.broadcast %e : i8 to vector<2xi8>
      return %s : vector<2xi8>
    }""")
    (finding,) = foldcheck.check(tmp_path / "case.mlir", engine=opt22, out=None).findings
    assert "tensor.extract" in finding.ops and "vector.broadcast" not in finding.ops


def test_dropping_a_dead_chain_takes_work_in_step_with_its_length():
    def calls_to_drop(length):
        program = chain("i8", *[("addi", 1)] * length)

        def return_the_argument(draft):
            draft.entry.operations[-1].operands = list(draft.entry.arguments)

        profile = cProfile.Profile()
        left = profile.runcall(edited, program, [Edit(return_the_argument, WHOLE)])
        assert len(left.entry.operations) == 1
        return pstats.Stats(profile).total_calls

    assert calls_to_drop(400) < 5 * calls_to_drop(100)


def test_a_finding_that_is_dear_to_judge_stops_shrinking_and_says_so(monkeypatch):
    honest, judged = harness_for(make_engine("embedded:and-one")), []
    (trial,) = honest.run([chain("i32", *[("xori", 7)] * 20, ("andi", 1))])
    harness = honest._replace(judge=lambda *pair: judged.append(pair) or honest.judge(*pair))
    monkeypatch.setattr("foldcheck.reduce.reducer.process_time", lambda: 4.0 * len(judged))
    (triaged,) = triage(harness, [Hit(trial)], Memory(), math.inf)
    assert len(judged) <= 8 and triaged.finding.kind == "wrong"
    assert triaged.finding.notes == ["shrinking stopped after 5 CPU-seconds"]
