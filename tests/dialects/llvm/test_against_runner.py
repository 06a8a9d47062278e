"""Each op that mlir-runner can run gives the same values there as in the interpreter."""

from contextlib import suppress
from random import Random

from damage import Subject
from runnable import NATIVE, can_run
from runner import allows, run_natively

from foldcheck.dialects import Discard
from foldcheck.semantics import registry
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.grammar import Grammar

# The runner lowers no matrix. The others give what a run may choose, or no value at all.
NOT_RUN = {
    *("llvm.intr.matrix.multiply", "llvm.intr.matrix.transpose", "llvm.intr.vscale"),
    *("llvm.mlir.undef", "llvm.mlir.poison", "llvm.intr.assume", "llvm.ptrtoint", "llvm.inttoptr"),
}
PROGRAMS, TRIES, ULPS = 3, 40, 8


def subjects_of(op, grammar, random):
    found = []
    for _ in range(TRIES):
        with suppress(Discard):
            builder = FunctionBuilder(grammar, SeededDraw(random.getrandbits(32)))
            builder.grow(1, [op])
            program = builder.finish()
            if can_run(program) and '"llvm.mlir.poison"' not in str(program):
                subject = Subject(program, random)
                found += [subject] if subject.calls else []
        if len(found) == PROGRAMS:
            break
    return found


def is_near(expected, actual):
    if isinstance(expected, list):
        return all(map(is_near, expected, actual))
    return abs(expected - actual) <= ULPS


def test_values_agree(opt22, tool):
    tool("mlir-runner-22")
    ops = [op for op in registry.all_ops("llvm") if can_generate(op) and op.name not in NOT_RUN]
    grammar = Grammar(
        ops,
        accepts_attribute=lambda op, name: name != "fastmathFlags",
        accepts_type=lambda type: type.text in NATIVE,
    )
    random = Random(0)
    subjects = {op: subjects_of(op, grammar, random) for op in ops}
    assert [op.name for op in ops if not subjects[op]] == []
    cases = [(op, x, *call) for op in ops for x in subjects[op] for call in x.calls]
    calls = [(subject.native, arguments) for _, subject, arguments, _ in cases]
    native = run_natively(calls, ["--convert-to-llvm", "--reconcile-unrealized-casts"])
    differing = [
        (str(subject.plain), arguments, expected, actual)
        for (op, subject, arguments, expected), actual in zip(cases, native, strict=True)
        for old, new, type in zip(expected, actual, subject.plain.type.results, strict=True)
        if not (allows(old, new, type) or (not op.can_prove and is_near(old, new)))
    ]
    assert differing == []
    assert len(cases) > 4 * len(ops)
