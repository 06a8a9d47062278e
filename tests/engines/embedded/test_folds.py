"""Every fold and pattern is fuzzed and must fire, and every planted fault must be caught."""

import pytest

import foldcheck
from foldcheck.campaign.harness import harness_for
from foldcheck.engines.embedded import EmbeddedEngine
from foldcheck.engines.embedded.rules import declarations
from foldcheck.semantics import registry

DECLARED = declarations()
TABLES = (DECLARED.folds, DECLARED.traits, DECLARED.patterns)


def has_sound_rules(op):
    return any(list(DECLARED.under(None, table.get(op, []))) for table in TABLES)


def ops_of(fault):
    rules = DECLARED.faults[fault].arguments
    ops = [op for table in TABLES for op in table if rules.keys() & table[op]]
    # One rule may serve many ops, so the op that the fault is named after goes first.
    ops.sort(key=lambda op: op.partition(".")[2] not in fault)
    return [op for op in dict.fromkeys(ops) if registry.lookup(op)]


@pytest.mark.parametrize("op", [op.name for op in registry.all_ops() if has_sound_rules(op.name)])
def test_the_folds_of_an_op_are_right(op):
    assert foldcheck.verify(op, engine="embedded", examples=10, out=None).passed


def findings_of(fault):
    options = {"engine": f"embedded:{fault}", "out": None}
    try:
        for op in ops_of(fault):
            foldcheck.verify(op, **options)
    except AssertionError as error:
        return error.report.findings
    # A fault of shaped ops may need a rare chain, which only the guided search meets soon.
    return foldcheck.fuzz(*ops_of(fault), programs=1500, seed=0, jobs=1, **options).findings


@pytest.mark.parametrize("fault", DECLARED.faults)
def test_a_planted_fault_is_caught_and_shrunk(fault):
    finding, *_ = findings_of(fault)
    assert len(finding.ops) <= 3
    (without_fault,) = harness_for(EmbeddedEngine()).run([finding.before])
    assert not without_fault.verdict.is_finding
