import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest

import foldcheck
from foldcheck import oracles
from foldcheck.campaign.harness import harness_for
from foldcheck.engines import make_engine
from foldcheck.errors import Unsupported
from foldcheck.ir import IntegerType
from foldcheck.oracles.refute.interpreter import machine
from tests.runner import LOWERING, disagreements

DIALECTS = ("scf.", "cf.", "affine.", "func.", "builtin.")
FAULTS = ("if-ignores-else", "if-loses-effects", "for-swapped", "for-always-runs", "for-span-wraps")


def test_right_rewrites_are_judged_and_give_no_finding(opt22, tmp_path):
    path = Path(__file__).with_name("rewritten.mlir")
    report = foldcheck.check(path, engine=opt22, out=tmp_path, jobs=1)
    verdicts = Counter(str(result.verdict) for result in report.results)
    assert verdicts.keys() == {"proved", "tested"}
    assert verdicts["proved"] >= 27


def is_runnable(program):
    types = (*program.type.inputs, *program.type.results)
    ops = {op.name for op in program.function.walk()}
    return (
        all(isinstance(type, IntegerType) for type in types)
        and program.type.results
        and all(any(symbol.regions) for symbol in program.symbols.values())
        # The runner crashes on a switch with no case.
        and all(len(op.successors) > 1 for op in program.function.walk() if op.name == "cf.switch")
        # The lowering folds, and MLIR wrongly distributes a division by a symbol over a sum.
        and not re.search(r"\) (?:ceil|floor)div s\d", str(program))
        and ops.isdisjoint(["builtin.module", "tensor.parallel_insert_slice"])
    )


def drop_unreachable_blocks(program):
    """The runner crashes on them."""
    for op in (program.function, *program.function.walk()):
        for region in op.regions:
            reached = region[:1]
            for block in reached:
                successors = block.operations[-1].successors if block.operations else ()
                reached += [b for b in dict.fromkeys(successors) if b not in reached]
            region[:] = reached


def ends(program, arguments):
    try:
        return bool(oracles.run(program, *arguments, seconds=0.1).results)
    except Unsupported:
        return False


def test_generated_programs_agree_with_the_runner(opt22, tool, generated, monkeypatch):
    tool("mlir-runner-22")
    # With no leaps, `ends` leaves out the loops that the runner would need years for.
    monkeypatch.setattr(machine, "accelerated", lambda *arguments: None)
    random, calls = Random(1), []
    programs = generated(make_engine(opt22, None, False), DIALECTS[:4], 400)
    for program in filter(is_runnable, programs):
        drop_unreachable_blocks(program)
        for _ in range(3):
            numbers = [random.randint(-3, 9) % 2**type.width for type in program.type.inputs]
            if ends(program, numbers):
                calls.append((program, numbers))
    differing, compared = disagreements(calls, [*LOWERING, "--llvm-legalize-for-export"])
    assert differing == []
    assert compared > 300


def embedded_verdicts(generated, name):
    engine = make_engine(name, None, False)
    programs = generated(engine, ["scf.if", "scf.for"], 400)
    return (str(trial.verdict) for trial in harness_for(engine, quick=True).run(programs))


def test_the_embedded_folds_are_right(generated):
    verdicts = Counter(embedded_verdicts(generated, "embedded"))
    assert verdicts.keys() <= {"proved", "tested", "unchanged", "unsupported"}
    assert verdicts["proved"] > 200


@pytest.mark.parametrize("fault", FAULTS)
def test_each_planted_fault_is_found(generated, fault):
    assert "wrong" in embedded_verdicts(generated, f"embedded:{fault}")
