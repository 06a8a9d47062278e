import pytest
from damage import FAMILIES, attack

from foldcheck.protocol.verdicts import Judgement, Verdict


@pytest.fixture(autouse=True)
def _tools(opt22, tool):
    tool("mlir-runner-22")


@pytest.mark.parametrize("family", FAMILIES)
def test_damage_that_the_runner_shows_is_never_proved(family):
    tally, missed = attack(family, 50, seed=0)
    assert tally["differs: proved"] == tally["differs: unchanged"] == 0, missed
    assert tally["differs: wrong"] >= 10
    assert len(missed) <= 1 + tally["differs: wrong"] // 100, missed


def test_the_attack_exposes_a_judge_that_proves_anything():
    tally, _ = attack(FAMILIES[0], 20, 0, judge=lambda *_: Judgement(Verdict.PROVED))
    assert tally["differs: proved"] > 0
