from collections import Counter

import pytest
from damage import FAMILIES, attack

from foldcheck.verdicts import Judgement, Verdict


@pytest.fixture(autouse=True)
def _tools(opt22, tool):
    tool("mlir-runner-22")


@pytest.mark.parametrize("family", FAMILIES)
def test_damage_that_the_runner_shows_is_never_proved(family):
    outcomes, missed = attack(family, 50, seed=0)
    tally = Counter(outcomes.values())
    assert tally["proved"] == tally["unchanged"] == 0, missed
    assert tally["wrong"] >= 40
    assert len(missed) <= 2 + tally["wrong"] // 100, missed


def test_the_attack_exposes_a_judge_that_proves_anything():
    outcomes, missed = attack(FAMILIES[0], 10, 0, judge=lambda *_: Judgement(Verdict.PROVED))
    assert Counter(outcomes.values())["proved"] == len(missed) > 0
