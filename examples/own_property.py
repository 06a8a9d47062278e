"""A property built from the public strategies and oracles: `pytest examples/own_property.py`."""

from hypothesis import given, settings

from foldcheck.engines import make_engine
from foldcheck.oracles import judge
from foldcheck.strategies import programs

ENGINE = make_engine("embedded")


@settings(deadline=None)
@given(programs("arith.addi", "arith.muli", "arith.mulsi_extended"))
def test_folding_is_right_and_leaves_nothing_to_fold(before):
    (once,) = ENGINE.fold([before])
    judgement = judge(before, once)
    assert not judgement.verdict.is_finding, judgement
    (twice,) = ENGINE.fold([once])
    assert twice.same_as(once)
