"""Every fold and pattern is fuzzed and must fire, and every planted fault must be caught."""

from itertools import product

import pytest

import foldcheck
from foldcheck.campaign.trials import bench_for
from foldcheck.dialects import registry
from foldcheck.engines.embedded import EmbeddedEngine
from foldcheck.engines.embedded.rules import declarations

DECLARED = declarations()
TABLES = (DECLARED.folds, DECLARED.traits, DECLARED.patterns)


def has_sound_rules(op):
    return any(list(DECLARED.under(None, table.get(op, []))) for table in TABLES)


def ops_of(fault):
    rules = DECLARED.faults[fault].arguments
    ops = [op for table in TABLES for op in table if rules.keys() & table[op]]
    return [op for op in dict.fromkeys(ops) if registry.lookup(op)]


@pytest.mark.parametrize("op", [op.name for op in registry.all_ops() if has_sound_rules(op.name)])
def test_the_folds_of_an_op_are_right(op):
    assert foldcheck.verify(op, engine="embedded", examples=10, out=None).passed


@pytest.mark.parametrize("fault", DECLARED.faults)
def test_a_planted_fault_is_caught_and_shrunk(fault):
    with pytest.raises(AssertionError) as raised:
        # Some faults of shaped ops need a rare chain, which a short search meets by luck alone.
        for examples, op in product((100, 1000), ops_of(fault)):
            foldcheck.verify(op, engine=f"embedded:{fault}", examples=examples, out=None)
    (finding,) = raised.value.report.findings
    assert len(finding.ops) <= 3
    (without_fault,) = bench_for(EmbeddedEngine()).run([finding.before])
    assert not without_fault.verdict.is_finding
