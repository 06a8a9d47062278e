import os
from copy import copy
from pathlib import Path

import pytest
from engines.samples import (
    binary,
    crashing,
    function,
    hanging,
    ill_typed,
    invalid,
    op_names,
    outcome,
    sum_of,
)

from foldcheck.engines import make_engine
from foldcheck.engines.opt.binary import Binary, find_binary
from foldcheck.engines.opt.engine import OptEngine
from foldcheck.engines.opt.tracing import GENERIC
from foldcheck.engines.steps import first_wrong_steps
from foldcheck.engines.text_engine import generalized
from foldcheck.errors import FoldcheckError
from foldcheck.ir import I8, float_type
from foldcheck.reasons import RELEASE_READINGS
from foldcheck.verdicts import Verdict


def fresh(name, flags=("--canonicalize",)):
    return OptEngine(find_binary(name), name, flags)


def value_of(program):
    return program.entry.operations[0].attributes["value"].value


def test_a_batch_takes_one_start_and_keeps_order_names_and_inputs(any_opt):
    engine = fresh(any_opt)
    programs = [sum_of(n, 1) for n in range(100)]
    texts = list(map(str, programs))
    answers = engine.fold(programs)
    assert list(map(value_of, answers)) == list(range(1, 101))
    assert {answer.name for answer in answers} == {"f"}
    assert list(map(str, programs)) == texts
    assert engine.starts == 1


def test_an_untouched_program_comes_back_the_same(any_opt):
    kept = binary("addi", 3, extra=', sym_visibility = "private"')
    assert make_engine(any_opt, "--canonicalize --symbol-dce").fold([kept])[0].same_as(kept)


def test_each_failure_stays_with_its_function(opt22):
    odd = {3: crashing(), 40: invalid(), 41: ill_typed(), 70: hanging(), 99: crashing("i32")}
    engine = fresh(opt22)
    answers = engine.fold([odd.get(n) or sum_of(n, 0) for n in range(100)])
    assert [outcome(answers[n]) for n in odd] == ["crash", "invalid", "rejected", "hang", "crash"]
    assert all(value_of(answers[n]) == n for n in range(100) if n not in odd)
    assert answers[3].key == answers[99].key
    assert "AddUIExtendedOp::fold" in answers[3].key
    assert "arith.extsi" in answers[40].output
    assert engine.starts <= 9


def test_a_release_that_loses_buffered_output_still_answers_all(tool):
    programs = [crashing() if n % 20 == 19 else sum_of(n, 0) for n in range(60)]
    answers = fresh(tool("mlir-opt-19")).fold(programs)
    assert [n for n, answer in enumerate(answers) if outcome(answer) == "crash"] == [19, 39, 59]
    assert all(value_of(answers[n]) == n for n in range(60) if n % 20 != 19)


def test_frequent_crashes_cost_one_start_each(opt22):
    engine = fresh(opt22)
    batch = [crashing() if n % 10 == 5 else sum_of(n, 0) for n in range(50)]
    engine.fold(batch)
    before = engine.starts
    assert list(map(outcome, engine.fold(batch))).count("crash") == 5
    assert engine.starts - before <= 6


def test_a_crash_that_is_expected_does_not_break_up_the_next_batch(opt22):
    engine = fresh(opt22)
    engine.fold_suspects([crashing()] * 3, [Verdict.CRASH] * 3)
    assert not engine._runner("--canonicalize", GENERIC).dies_often


def test_known_ops_are_kept_on_disk_for_each_command(opt22, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    first, second, other = fresh(opt22), fresh(opt22), fresh(opt22)
    other.binary = copy(other.binary)
    other.binary.command += ("--mlir-print-op-on-diagnostic=0",)
    for engine in (first, second, other):
        assert engine.known_ops(["arith.addi", "arith.nope"]) == {"arith.addi"}
    assert (first.starts, second.starts, other.starts) == (1, 0, 1)
    assert second.known_ops(["arith.nope", "arith.subi"]) == {"arith.subi"}


def test_many_refusals_cost_two_starts_and_then_one(opt22):
    engine = fresh(opt22)
    batch = [ill_typed() if n % 2 else sum_of(n, 0) for n in range(80)]
    for starts in (2, 3):
        assert list(map(outcome, engine.fold(batch))) == ["folded", "rejected"] * 40
        assert engine.starts == starts


def test_a_key_leaves_out_what_comes_from_the_input():
    said = "'vector.extract' op position #{} of '{}' is not in [0, {})"
    assert generalized(said.format(1, "vector<2xi8>", 2)) == generalized(said.format(0, "f32", 9))
    assert generalized("'a.b' op is bad") != generalized("'a.c' op is bad")


def test_folds_only_runs_no_pattern(any_opt):
    chain = function(
        """%c = "arith.constant"() {value = 1 : i8} : () -> i8
        %a = "arith.addi"(%x, %c) : (i8, i8) -> i8
        %b = "arith.addi"(%a, %c) : (i8, i8) -> i8
        "func.return"(%b) : (i8) -> ()"""
    )
    engine = make_engine(any_opt, folds_only=True)
    kept, folded = engine.fold([chain, binary("addi", 0)])
    assert kept.same_as(chain)
    assert op_names(folded) == ["func.return"]
    assert not make_engine(any_opt).fold([chain])[0].same_as(chain)
    assert make_engine(any_opt, engine.pipeline, folds_only=True).pipeline == engine.pipeline


def test_a_pipeline_that_runs_nothing_is_noticed(tool, opt22):
    wrapped = "--pass-pipeline=builtin.module(func.func(canonicalize))"
    with pytest.raises(FoldcheckError, match=r"runs no pass.*without the outer"):
        make_engine(tool("mlir-opt-15"), wrapped).fold([binary("addi", 0)])
    with pytest.raises(FoldcheckError, match="runs no pass"):
        make_engine(opt22, wrapped.replace("func.func", "gpu.module")).fold([binary("addi", 0)])


def test_a_pass_with_nothing_to_do_is_no_error(any_opt):
    program = binary("addi", 0)
    assert make_engine(any_opt, "--cse").fold([program])[0].same_as(program)


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ("--canonicalise", "Did you mean '--canonicalize'"),
        ("--pass-pipeline=builtin.module(nope)", "'nope' does not refer"),
        ("--canonicalize=nope=1", "no such option nope"),
        ("canonicalize", "write it as --pipeline=--canonicalize"),
        ("--mlir-print-local-scope", "has no pass"),
    ],
)
@pytest.mark.parametrize("count", [1, 40])
def test_a_bad_pipeline_gets_one_line(opt22, pipeline, message, count):
    with pytest.raises(FoldcheckError, match=message) as error:
        make_engine(opt22, pipeline).fold([binary("addi", 0)] * count)
    assert "\n" not in str(error.value)


def test_a_pass_that_declines_is_no_finding_but_its_invalid_output_is(opt22):
    (answer,) = make_engine(opt22, "--canonicalize --loop-invariant-code-motion").fold([invalid()])
    assert outcome(answer) == "invalid"
    on_tensor = function(
        '%r = "test.op"() : () -> tensor<2xi8>\n"func.return"(%r) : (tensor<2xi8>) -> ()',
        type="(i8) -> tensor<2xi8>",
    )
    flags = "--one-shot-bufferize=bufferize-function-boundaries"
    assert outcome(make_engine(opt22, flags).fold([on_tensor])[0]) == "rejected"


def test_a_conversion_that_cannot_legalize_an_op_is_no_finding(opt22):
    scaled = function(
        '%s = "arith.constant"() {value = 1.0 : f8E5M2} : () -> f8E5M2\n'
        '%r = "arith.scaling_extf"(%s, %s) : (f8E5M2, f8E5M2) -> f32\n'
        '"func.return"(%r) : (f32) -> ()',
        type="(i8) -> f32",
    )
    (answer,) = make_engine(opt22, "--arith-expand").fold([scaled])
    assert outcome(answer) == "rejected" and answer.reason.startswith("failed to legalize")


@pytest.mark.parametrize(
    "attribute", [f"affine_map<(d) -> ({'d mod 3 + ' * 200}d)>", "[" * 101 + "]" * 101]
)
def test_output_past_a_limit_of_foldcheck_is_no_fault_of_the_engine(opt22, attribute):
    output = f'"a.b"() {{a = {attribute}}} : () -> ()'
    assert outcome(make_engine(opt22).read(output)) == "unsupported"
    assert outcome(make_engine(opt22).read(output[:9])) == "invalid"


def test_a_function_that_is_lowered_to_another_op_comes_back(opt22):
    (answer,) = make_engine(opt22, "--convert-func-to-llvm").fold([binary("addi", 1)])
    assert answer.function.name == "llvm.func"


def test_a_missing_engine_suggests_the_nearest():
    with pytest.raises(FoldcheckError, match="did you mean embedded"):
        make_engine("embeded")


def test_the_environment_names_the_default(opt22, monkeypatch):
    monkeypatch.setenv("FOLDCHECK_ENGINE", opt22)
    assert make_engine(None).name == opt22


def test_what_a_release_knows(any_opt):
    engine, major = make_engine(any_opt), int(any_opt[-2:])
    assert engine.version.startswith(f"{major}.")
    names = [
        "arith.maximumf",
        "tensor.empty",
        "arith.nope",
        "no.such",
        "module",
        "test.use",
        "ub.poison",
    ]
    assert engine.known_ops(names) == {*names[:2], *(names[-1:] if major >= 19 else ())}
    assert engine.accepts_attribute("arith.addi", "overflowFlags") == (major >= 19)
    assert engine.accepts_attribute("arith.divsi", "isExact") == (major >= 22)
    assert engine.accepts_type(I8)
    assert engine.accepts_type(float_type("f4E2M1FN")) == (major >= 22)
    assert engine.readings == (RELEASE_READINGS if major <= 16 else set())


def test_show_gives_custom_syntax(opt22):
    good, bad = make_engine(opt22).show([binary("addi", 0), ill_typed()])
    assert good.startswith("func.func @f(%arg0: i8) -> i8 {\n  %c0_i8 = arith.constant 0 : i8")
    assert bad is None


def test_the_kept_version_is_dropped_when_the_binary_changes(opt22):
    path = find_binary(opt22).path
    version = Binary(path, "first").version
    notes = Path(os.environ["XDG_CACHE_HOME"], "foldcheck").iterdir()
    (note,) = [note for note in notes if note.read_text().startswith("first")]
    note.write_text("first\n1.2.3\n")
    assert Binary(path, "first").version == "1.2.3"
    assert Binary(path, "second").version == version


def test_the_first_wrong_step_names_a_pattern_or_none(opt22):
    engine = make_engine(opt22)
    programs = [binary("addi", 1), crashing(), invalid()]
    right, deadly, step = first_wrong_steps(engine, programs, lambda _, a: outcome(a) != "folded")
    assert (right, deadly, step.pattern) == (None, None, "MulSIExtendedRHSOne")
