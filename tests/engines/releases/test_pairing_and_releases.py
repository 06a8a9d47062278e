"""Each side is read, and paired with the other, as its author meant."""

import pytest
from support import parse

import foldcheck
from foldcheck.engines.releases.respelling import release_of
from foldcheck.findings import saved
from foldcheck.findings.finding import Finding
from foldcheck.findings.trials import Trial
from foldcheck.verdicts import Judgement, Verdict

GENERIC = """
"func.func"() ({
^bb0(%x: i8):
  "my.generic"() {iterator_types = ["parallel"]} : () -> ()
  %r = "arith.addi"(%x, %x) {overflowFlags = #arith.overflow<none>} : (i8, i8) -> i8
  "func.return"(%r) : (i8) -> ()
}) {function_type = (i8) -> i8, sym_name = "f"} : () -> ()
"""
DROPPED = "module @a { func.func private @f(%x: i8, %y: i8) -> i8 { return %x : i8 } }\n"
KEPT = "module @b { func.func @f(%x: i8, %y: i8) -> i8 { return %y : i8 } }\n"
UNSIGNED = """func.func @f(%from: i8, %to: i8) -> i8 {
  %c1 = arith.constant 1 : i8
  %r = scf.for unsigned %i = %from to %to step %c1 iter_args(%x = %to) -> i8 : i8 {
    scf.yield %i : i8
  }
  return %r : i8
}"""


@pytest.fixture
def verdicts(compared_files):
    return lambda *texts: [row.verdict for row in compared_files(*texts)]


def test_an_attribute_that_looks_old_costs_no_op_its_flags(verdicts):
    assert verdicts(GENERIC, GENERIC.replace("<none>", "<nsw>")) == ["wrong"]


def test_functions_of_one_name_are_paired_by_their_modules(verdicts):
    assert verdicts(DROPPED + KEPT, KEPT) == ["unchanged"]
    assert verdicts(DROPPED + KEPT, DROPPED + KEPT) == ["unchanged"] * 2


def test_a_release_that_lacks_an_attribute_is_not_blamed(opt22, tool, tmp_path):
    finding = Finding(Trial(parse(UNSIGNED), None, Judgement(Verdict.CRASH, "it died")), opt22)
    path = saved.save(finding, tmp_path)
    report = foldcheck.replay(path, engine=tool("mlir-opt-19"), out=None)
    assert [row.verdict for row in report.results] == ["rejected"]


def test_an_attribute_in_angled_braces_does_not_date_a_text():
    old = '"vector.splat"(%x) {a = #my.encoding<{b = 1}>, operand_segment_sizes = dense<1>} : '
    assert release_of(old).major < 17 <= release_of('"my.op"() <{b = 1}> : ' + old).major
