from functools import partial

import pytest
from hypothesis import find, given, settings
from hypothesis.errors import InvalidArgument
from wrong_folders import WRONG_FOLDERS

from foldcheck.engines.embedded import Folder
from foldcheck.engines.embedded.mutants import MUTANTS
from foldcheck.errors import FoldcheckError
from foldcheck.ir import read_program
from foldcheck.oracles.invariants import INVARIANTS, check_invariants
from foldcheck.protocol.cases import case_program, configuration_in
from foldcheck.protocol.configurations import FoldConfiguration
from foldcheck.strategies.configurations import fold_configurations

BREAKING = WRONG_FOLDERS | {mutant.rule: mutant.folder for mutant in MUTANTS.values()}


@pytest.fixture(scope="module")
def drawn():
    """What Hypothesis draws. That it can show every rule broken is tested below."""
    configurations = []

    @settings(max_examples=4000)
    @given(fold_configurations())
    def keep(configuration):
        configurations.append(configuration)

    keep()
    return configurations


def test_the_embedded_engine_keeps_every_invariant(drawn):
    assert [c for c in drawn if check_invariants(Folder(), c)] == []


def test_hypothesis_shrinks_a_configuration():
    smallest = find(fold_configurations(), partial(check_invariants, MUTANTS["no-drop"].folder()))
    assert smallest.results <= 2


@pytest.mark.parametrize("rule", INVARIANTS)
def test_each_invariant_catches_an_engine_that_breaks_it(rule, drawn):
    violations = (check_invariants(BREAKING[rule](), c) for c in drawn)
    assert rule in (violation.rule for violation in violations if violation)


@pytest.mark.parametrize("name", MUTANTS)
def test_a_planted_fault_is_blamed_on_its_own_rule_alone(name, drawn):
    violations = [check_invariants(MUTANTS[name].folder(), c) for c in drawn[:400]]
    assert {violation.rule for violation in violations if violation} == {MUTANTS[name].rule}


def test_a_configuration_survives_being_saved(drawn):
    for configuration in drawn[:200]:
        assert configuration_in(read_program(str(case_program(configuration)))) == configuration


@given(fold_configurations(max_results=2, entries=["try_fold"], errors=False))
def test_the_strategy_keeps_to_its_options(configuration):
    assert configuration.results <= 2
    assert configuration.entry == "try_fold"
    assert not configuration.prefilled


def test_the_strategy_refuses_bad_options_by_name():
    with pytest.raises(InvalidArgument, match="entries"):
        fold_configurations(entries=["refold"])


@pytest.mark.parametrize(
    "data",
    [
        {"results": 10**9},
        {"results": "two"},
        {"colour": "red"},
        {"results": 1, "operands": ["result:0"]},
        {"results": 1, "folds": [{"steps": [{"slots": ["operand:0"]}]}]},
        {"folds": [{"form": "round"}]},
    ],
)
def test_a_damaged_configuration_is_refused(data):
    with pytest.raises(FoldcheckError, match="not valid"):
        FoldConfiguration.from_dict(data)
