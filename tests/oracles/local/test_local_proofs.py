"""What changed is proved alone, and no slip in the matching gives a proof. Model-labelled."""

import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

from foldcheck.errors import Unsupported
from foldcheck.ir import read_program
from foldcheck.ir.modules import index_width, require_a_clear_layout
from foldcheck.oracles.local import alignment, fragments, gaps, symbols
from foldcheck.oracles.local.proof import LocalProof
from foldcheck.oracles.refinement import Options, decider_for, judge
from foldcheck.semantics import shared_code
from foldcheck.semantics.context import Context
from foldcheck.semantics.trace import Label
from tests import large_programs
from tests.brute_force.pairs import pairs
from tests.brute_force.refinement import Truth, decide
from tests.oracles.kernel.test_pairs import NEAR_MISSES, near_misses
from tests.support import parse

OWN = Path(__file__).with_name("near_misses.txt").read_text().split("\n\n")
CASES = {re.match(r"// (\S+):", text)[1]: text for text in OWN}
KERNEL = {
    name: text
    for path in NEAR_MISSES
    for name, expected, text in near_misses(path)
    if expected in ("wrong", "no proof")
}


def is_proved_locally(before, after):
    try:
        require_a_clear_layout(before.function)
    except Unsupported:
        return False
    options, width = Options(), index_width(before.function)
    return bool(LocalProof(before, after, options, width, decider_for(options.effort)).judge())


def generic(text, *flags):
    command = ["mlir-opt-22", "--mlir-print-op-generic", "--allow-unregistered-dialect", *flags]
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout


@cache
def parsed():
    """Both sides of each case, from one start of the engine."""
    cases = CASES | KERNEL
    sides = [side for text in cases.values() for side in large_programs.sides(text)]
    texts = generic("\n// -----\n".join(sides), "--split-input-file").split("// -----\n")
    return dict(zip(cases, zip(texts[::2], texts[1::2], strict=True), strict=True))


def case_is_proved(name):
    return is_proved_locally(*map(read_program, parsed()[name]))


@pytest.mark.parametrize("name", CASES)
def test_a_near_miss_gets_what_it_expects(opt22, name):
    assert case_is_proved(name) == CASES[name].startswith(f"// {name}: proved")


def test_no_near_miss_of_the_kernel_is_proved(opt22):
    judged = [name for name in KERNEL if read_program(parsed()[name][0]).name == "f"]
    assert len(judged) > 100
    assert [name for name in judged if case_is_proved(name)] == []


def refuted_proofs(count):
    for pair in pairs(count):
        is_proved = is_proved_locally(*map(read_program, pair.texts))
        if is_proved and decide(pair.before, pair.after)[0] is Truth.REFUTED:
            yield pair.seed


def test_brute_force_refutes_no_proof():
    assert list(refuted_proofs(200)) == []


def test_brute_force_catches_operands_that_are_taken_to_agree(monkeypatch):
    monkeypatch.setattr(gaps.Gaps, "_is_same", lambda *_: True)
    assert list(refuted_proofs(100))


def inexact(*fields, **named):
    return Label(*fields, **named)._replace(resumes=False)


FAULTS = {
    "choice-sunk-into-loop": (shared_code, "concurrently", lambda ctx, _: ctx.branch(ctx.path)),
    "one-nan-becomes-two": (shared_code, "Label", inexact),
    "unread-buffer-becomes-read": (alignment, "inspected", lambda op: None),
    "constant-global-changed": (symbols.Symbols, "_is_unchanged", lambda *_: True),
    "alignment-gained-on-shifted-view": (symbols.Symbols, "may_misalign", lambda _: False),
    "extent-of-poison-tensor": (Context, "any_result", Context.unknown),
    "racing-load-added": (fragments, "IN_ANY_THREAD", "no_inline"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_near_miss_catches_a_planted_fault(opt22, monkeypatch, name):
    monkeypatch.setattr(*FAULTS[name])
    assert case_is_proved(name)


LARGE = {
    "residual model": lambda factor: large_programs.residual_model(50, factor),
    "memory ops": lambda factor: large_programs.memory_ops(2000, factor),
    "chain of calls": lambda factor: large_programs.calls(300, factor),
    "tree of calls": lambda factor: large_programs.calls(40, factor, each=2),
    "loop nest": lambda factor: large_programs.loop_nest(12, factor),
}


@pytest.mark.parametrize("kind", LARGE)
def test_a_small_change_in_a_large_program(opt22, kind):
    right, wrong = ([*map(parse, large_programs.sides(LARGE[kind](n)))] for n in (1, 2))
    assert judge(*right).verdict == "proved"
    assert not is_proved_locally(*wrong)


def test_each_function_of_a_file_keeps_its_own_verdict(compared_files):
    wrong = large_programs.calls(12, 2).replace("private ", "")
    text = wrong.replace("f32", "f16").replace("@f", "@wrong") + large_programs.calls(12)
    rows = compared_files(*large_programs.sides(text))
    proved = [row.name for row in rows if row.verdict == "proved"]
    assert proved == [f"f{n}" for n in range(13)]


@pytest.mark.parametrize("seed", range(3))
def test_the_folds_of_a_large_function_are_proved(opt22, seed):
    text = large_programs.scattered_folds(400, seed)
    before, after = (read_program(generic(text, *x)) for x in ((), ["--canonicalize", "--cse"]))
    assert len([*after.function.walk()]) < 0.8 * len([*before.function.walk()])
    assert is_proved_locally(before, after)


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        (large_programs.perceptron(50), "--linalg-generalize-named-ops"),
        (
            large_programs.sides(large_programs.residual_model(50))[0],
            "--convert-elementwise-to-linalg",
        ),
    ],
    ids=["every op", "between shared ops"],
)
def test_a_graph_is_proved_op_by_op(opt22, text, flag):
    before, after = read_program(generic(text)), generic(text, flag)
    assert is_proved_locally(before, read_program(after))
    parts = after.split("arith.addf")
    damaged = "arith.addf".join(parts[:30]) + "arith.subf" + "arith.addf".join(parts[30:])
    assert not is_proved_locally(before, read_program(damaged))
