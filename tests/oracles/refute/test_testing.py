"""What real runs find, and when they have earned a `tested`."""

import large_programs
import pytest
from support import parse

from foldcheck.errors import TooLarge
from foldcheck.oracles import judge
from foldcheck.oracles.refute import choosing, replaying
from foldcheck.oracles.refute.comparing import Comparison
from foldcheck.oracles.refute.coverage import Coverage
from foldcheck.oracles.refute.testing import Tester as Runs
from foldcheck.oracles.scenarios import decider_for
from foldcheck.reasons import Ground
from foldcheck.semantics.scenario import QUICK, Options
from foldcheck.verdicts import Verdict

pytestmark = pytest.mark.usefixtures("opt22")

M = "memref<?xf32>"


def judged(text, **options):
    return judge(*map(parse, large_programs.sides(text)), Options(**options))


def tiling(tile, runs, extra=""):
    """The output runs `runs` iterations of each `tile`."""
    return f"""func.func @f(%m: {M}, %n: index) {{
      [[affine.for %i = 0 to %n {{|affine.for %t = 0 to %n step {tile} {{
        affine.for %i = affine_map<(t) -> (t)>(%t)
            to min affine_map<(t)[n] -> (t + {runs}, n)>(%t)[%n] {{]]
        %x = affine.load %m[%i] : {M}
        %y = arith.mulf %x, %x : f32
        affine.store %y, %m[%i] : {M}
        {extra}
      }}[[|}}]]
      return }}"""


@pytest.mark.parametrize("tile", [8, 32, 100, 256])
def test_a_tile_that_skips_an_iteration_is_wrong(tile):
    found = judged(tiling(tile, tile - 1))
    assert found.verdict is Verdict.WRONG
    assert f"element [{tile - 1}] of argument 0" in found.counterexample.notes[0]


def test_a_right_tiling_says_how_many_runs_were_made():
    found = judged(tiling(32, 32), effort=QUICK)
    assert found.verdict is Verdict.TESTED and found.runs > 5
    assert f"({found.runs} runs)" in found.reason


def test_one_element_is_tried_on_both_sides_of_a_threshold():
    grid = "memref<9000xf32>"
    text = f"""func.func @f(%m: {grid}) {{
      affine.for %i = 0 to 9000 {{
        %x = affine.load %m[%i] : {grid}
        %six = arith.constant 6.0 : f32
        %y = arith.minimumf %x, %six : f32
        %c77 = arith.constant 7777 : index
        %is_odd = arith.cmpi eq, %i, %c77 : index
        %z = arith.select %is_odd, [[%y|%x]], %y : f32
        affine.store %z, %m[%i] : {grid} }}
      return }}"""
    sides = [*map(parse, large_programs.sides(text))]
    assert Runs(sides, Options(), 64, 1e9, decider_for(QUICK)).search().verdict is Verdict.WRONG


def test_a_counter_gets_past_a_number_that_it_is_compared_with():
    text = """func.func @f(%n: i32, %p: i32) -> i32 {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c90 = arith.constant 90 : i32
      %r:2 = scf.while (%i = %c0, %s = %c0) : (i32, i32) -> (i32, i32) {
        %goes_on = arith.cmpi ult, %i, %n : i32
        scf.condition(%goes_on) %i, %s : i32, i32
      } do {
      ^bb0(%i: i32, %s: i32):
        %next = arith.addi %i, %c1 : i32
        %is_late = arith.cmpi eq, %i, %c90 : i32
        %t = arith.select %is_late, [[%s|%p]], %s : i32
        scf.yield %next, %t : i32, i32 }
      return %r#1 : i32 }"""
    assert judged(text).verdict is Verdict.WRONG


def test_an_output_that_frees_an_argument_after_a_long_loop_is_wrong():
    text = tiling(8, 8).replace("return", f"[[|memref.dealloc %m : {M}]]\nreturn")
    sides = [*map(parse, large_programs.sides(text))]
    found = Runs(sides, Options(), 64, 1e9, decider_for(QUICK)).search()
    assert found.counterexample.notes == ("the output frees argument 0",)


def test_a_nan_that_starts_a_maximum_hides_no_difference():
    t = "tensor<70x3xf32>"
    text = f"""func.func @f(%a: {t}, %d: {t}) -> {t} {{
      %r = linalg.softmax dimension([[0|1]]) ins(%a : {t}) outs(%d : {t}) -> {t}
      return %r : {t} }}"""
    assert judged(text).verdict is Verdict.WRONG


def only_small_sizes(monkeypatch):
    monkeypatch.setattr(choosing, "sizes_for", lambda *_: [3, 2])


def test_runs_that_stay_inside_one_tile_earn_nothing(monkeypatch):
    only_small_sizes(monkeypatch)
    found = judged(tiling(32, 31), effort=QUICK)
    assert (found.verdict, found.ground) == (Verdict.UNSUPPORTED, Ground.NOT_REACHED)


def test_that_pair_would_pass_if_nothing_had_to_be_reached(monkeypatch):
    only_small_sizes(monkeypatch)
    monkeypatch.setattr(Coverage, "shortfall", lambda _: None)
    assert judged(tiling(32, 31), effort=QUICK).verdict is Verdict.TESTED


def test_an_op_that_no_run_reaches_is_named():
    late = f"""affine.if affine_set<(i) : (i - 1000000007 == 0)>(%i) {{
      %z = math.sqrt %x : f32
      affine.store [[%z|%x]], %m[%i] : {M} }}"""
    found = judged(tiling(8, 8, late), effort=QUICK)
    assert found.verdict is Verdict.UNSUPPORTED and "math.sqrt" in found.reason


@pytest.mark.parametrize(
    "text",
    [
        large_programs.residual_model(2, factor=2),
        large_programs.memory_ops(1_000, factor=2),
        large_programs.calls(75, factor=2),
        large_programs.loop_nest(5, factor=2),
    ],
    ids=["model", "memory", "calls", "loops"],
)
def test_a_small_wrong_change_in_a_large_program_is_found(text):
    assert judged(text).verdict is Verdict.WRONG


def test_a_difference_that_no_run_could_explain_is_not_tested(monkeypatch):
    def too_dear(*_):
        raise TooLarge(1, "units of work")

    monkeypatch.setattr(Comparison, "_loosely", too_dear)
    found = judged(large_programs.residual_model(2, factor=2))
    assert found.verdict is Verdict.UNSUPPORTED and "showed a difference" in found.reason


def test_a_witness_that_real_runs_do_not_confirm_is_no_finding(monkeypatch):
    text = """func.func @f(%x: i32, %y: i32) -> i32 {
      %r = arith.[[ori|xori]] %x, %y : i32
      return %r : i32 }"""
    assert judged(text).verdict is Verdict.WRONG
    real = replaying.inputs_of

    def with_zeros(source, witness):
        inputs = real(source, witness)
        return inputs._replace(arguments=[x - x for x in inputs.arguments])

    monkeypatch.setattr(replaying, "inputs_of", with_zeros)
    assert judged(text).ground is Ground.INTERNAL_ERROR


def test_sizes_on_which_the_input_is_undefined_leave_work_for_others():
    text = """func.func @f(%t: tensor<?x?xf32>, %low: index) -> tensor<64x200xf32> {
      %zero = arith.constant 0.0 : f32
      %r = tensor.pad %t low[%low, %low] high[7, 0] {
      ^bb0(%i: index, %j: index):
        tensor.yield %zero : f32
      } : tensor<?x?xf32> to tensor<64x200xf32>
      return %r : tensor<64x200xf32> }"""
    runs = Runs([parse(text)] * 2, Options(), 64, 2e6, decider_for(QUICK))
    assert runs.search() is None and not runs.runs
    assert 0 < runs.meter.spent < runs.meter.limit
