import pytest
from engines.samples import ill_typed, invalid, outcome, sum_of

import foldcheck
from foldcheck.engines import make_engine
from foldcheck.errors import FoldcheckError

LOOPS_ON_77 = """
import pycde.circt.passmanager as real

class PassManager:
    def __init__(self, manager):
        self.manager, self.enable_verifier = manager, manager.enable_verifier

    @classmethod
    def parse(cls, *given, **options):
        return cls(real.PassManager.parse(*given, **options))

    def run(self, op):
        while "77 : i32" in str(op):
            pass
        self.manager.run(op)
"""


def test_each_failure_stays_with_its_function(circt):
    """These bindings have assertions, so the invalid op that a pattern makes is a crash."""
    odd = {3: invalid(), 11: ill_typed()}
    answers = make_engine(circt).fold([odd.get(n) or sum_of(n, 1) for n in range(20)])
    assert [outcome(answers[n]) for n in odd] == ["crash", "rejected"]
    assert "::fold" in answers[3].key
    sums = [answers[n].entry.operations[0].attributes["value"].value for n in (0, 4, 19)]
    assert sums == [1, 5, 20]


def test_bindings_that_hang_cost_one_function(circt, tmp_path, monkeypatch):
    """A package of another name, whose pass manager never ends on one constant."""
    (tmp_path / "slow/_mlir_libs").mkdir(parents=True)
    (tmp_path / "slow/__init__.py").write_text("from pycde.circt import register_dialects")
    (tmp_path / "slow/ir.py").write_text("from pycde.circt.ir import *")
    (tmp_path / "slow/passmanager.py").write_text(LOOPS_ON_77)
    monkeypatch.syspath_prepend(tmp_path)
    first, stuck, last = make_engine("slow").fold([sum_of(n, 1) for n in (1, 77, 2)])
    assert outcome(stuck) == "hang"
    assert len(first.entry.operations) == len(last.entry.operations) == 2


def test_custom_syntax_and_run_lines_are_read(circt, save):
    path = save(
        "// RUN: circt-opt %s --cse\n"
        "func.func @f(%x: i4) -> i4 {\n  %0 = comb.add %x, %x : i4\n  return %x : i4\n}\n"
        "func.func @g(%x: i4) -> i4 {\n  %0 = comb.add %x, %y : i4\n  return %0 : i4\n}\n"
    )
    good, bad = foldcheck.check(path, engine=f"{circt}.circt.ir", jobs=1, out=None).results
    assert (good.verdict, good.pipeline) == ("proved", "--cse")
    assert bad.verdict == "rejected" and ":7:" in bad.reason


def test_output_that_fails_the_verifier_is_shown(package):
    (answer,) = make_engine(package("iree")).fold([invalid()])
    assert outcome(answer) == "invalid" and "arith.extsi" in answer.output


def test_a_pass_that_the_bindings_lack_is_one_message(circt):
    with pytest.raises(FoldcheckError, match="'nope' does not refer to a registered pass"):
        make_engine(circt, "--nope").fold([sum_of(1, 1)])


def test_a_package_without_bindings_is_told_from_a_missing_engine():
    with pytest.raises(FoldcheckError, match="numpy has no MLIR bindings"):
        make_engine("numpy")
    with pytest.raises(FoldcheckError, match="no_such_package was not found"):
        make_engine("no_such_package")
