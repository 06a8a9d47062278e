from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis.errors import InvalidArgument
from protocol.wrong_folders import WRONG_FOLDERS

from foldcheck.campaign.protocol import seeded_configurations
from foldcheck.engines.embedded import Folder
from foldcheck.engines.embedded.mutants import MUTANTS
from foldcheck.errors import FoldcheckError
from foldcheck.ir import read_program
from foldcheck.oracles.invariants import INVARIANTS, check_invariants
from foldcheck.protocol.cases import case_program, configuration_in
from foldcheck.protocol.configurations import FoldConfiguration
from foldcheck.strategies.configurations import fold_configurations

CONFIGURATIONS = list(islice(seeded_configurations(0), 4000))
BREAKING = WRONG_FOLDERS | {mutant.rule: mutant.folder for mutant in MUTANTS.values()}


@settings(max_examples=300)
@given(fold_configurations())
def test_the_embedded_engine_keeps_every_invariant(configuration):
    assert check_invariants(Folder(), configuration) is None


@pytest.mark.parametrize("rule", INVARIANTS)
def test_each_invariant_catches_an_engine_that_breaks_it(rule):
    violations = (check_invariants(BREAKING[rule](), c) for c in CONFIGURATIONS)
    assert rule in (violation.rule for violation in violations if violation)


@pytest.mark.parametrize("name", MUTANTS)
def test_a_planted_fault_is_blamed_on_its_own_rule_alone(name):
    violations = [check_invariants(MUTANTS[name].folder(), c) for c in CONFIGURATIONS[:400]]
    assert {violation.rule for violation in violations if violation} == {MUTANTS[name].rule}


def test_a_configuration_survives_being_saved():
    for configuration in CONFIGURATIONS[:200]:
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
