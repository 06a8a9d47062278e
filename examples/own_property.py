"""Properties built from the public strategies and oracles: `pytest examples/own_property.py`."""

from hypothesis import given, settings
from hypothesis import strategies as st

from foldcheck.engines import make_engine
from foldcheck.oracles import judge, run
from foldcheck.strategies import arguments, ops, programs

ENGINE = make_engine("embedded")


@settings(deadline=None)
@given(programs("arith.addi", "arith.muli", "arith.mulsi_extended"))
def test_folding_is_right_and_leaves_nothing_to_fold(before):
    (once,) = ENGINE.fold([before])
    judgement = judge(before, once)
    assert not judgement.verdict.is_finding, judgement
    (twice,) = ENGINE.fold([once])
    assert twice.same_as(once)


@settings(deadline=None)
@given(ops("arith.andi", "arith.xori"), st.data())
def test_a_folded_op_gives_the_same_results(op, data):
    values = data.draw(arguments(op))
    (folded,) = ENGINE.fold([op])
    expected = run(op, *values).results
    # Poison, which is `None`, may become any value.
    assert "None" in str(expected) or run(folded, *values).results == expected
