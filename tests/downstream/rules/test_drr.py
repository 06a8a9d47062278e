from pathlib import Path

import pytest

import foldcheck
from foldcheck import FoldcheckError
from foldcheck.downstream.rules.drr import has_rules

RULES = Path(__file__).parent / "Rules.td"


@pytest.fixture(scope="module", autouse=True)
def tablegen(tool, pdll):
    tool("llvm-tblgen-22")


def test_each_source_pattern_seeds_the_search(proved, opt22):
    report = proved(RULES, engine=opt22, programs=200, seed=1)
    assert [(row.name, row.line, row.verdict) for row in report.results] == [
        ("CmpIExtSI", 7, "tested"),
        ("SubISubILHSRHSLHS", 9, "tested"),
        ("TruncIShrSIToTrunciShrUI", 10, "wrong"),
        ("NotBuiltIn", 12, "unsupported"),
    ]
    assert report.results[-1].reason == "the engine's pipeline has no pattern of this name"
    assert "TruncIShrSIToTrunciShrUI" in [finding.culprit for finding in report.findings]
    assert any(note.startswith("3 of 4 rules fired: CmpIExtSI, ") for note in report.notes)
    assert report.not_run == "1 rule could not be tested"


def test_fuzz_takes_the_same_seeds(opt22):
    report = foldcheck.fuzz(RULES, engine=opt22, programs=100, seed=1, jobs=1, out=None)
    assert {row.name: row.fired for row in report.patterns}["SubISubILHSRHSLHS"] > 3


def test_it_needs_the_binary(proved):
    with pytest.raises(FoldcheckError, match="name it with --engine"):
        proved(RULES)


def test_a_rule_with_too_few_arguments_is_refused(proved, opt22, save):
    path = save(RULES.read_text().replace("$x, $y, $_", "$x, $y"), "Bad.td")
    with pytest.raises(FoldcheckError, match=r"Bad\.td:9: .* Arith_SubIOp takes 3 arguments"):
        proved(path, engine=opt22)


def test_definitions_alone_are_no_rules():
    assert has_rules(str(RULES))
    assert not has_rules("UBOps.td")
    assert not has_rules("arith")
