"""One seed of a sample of what `tests/planted/measure.py` measures."""

import pytest
from planted.measure import BUGS, cases, load, outcome

CASES = {str(case): case for case in cases()}
SAMPLE = """
    fixed_point.Mul:negative-ties
    fixed_point.Clamp:unsigned-bounds
    fixed_point.Add:sum-fits-unsigned
    bit_fields.Concat:halves-swapped
    bit_fields.Extract:position-by-own-width
    bit_fields.Parity:nothing-is-all-ones
    signals.Advance:undone-by-the-storage
    signals.Compare:last-step-of-a-byte
    signals.Gain:another-flag
    bit_fields.Concat:sound
    signals.Harmonic:sound
"""


@pytest.mark.parametrize("name", SAMPLE.split())
def test_a_planted_bug_is_caught_and_a_sound_op_passes(name, tmp_path):
    case = CASES[name]
    assert outcome(load(case, tmp_path), seed=1) == ("wrong" if case.bug else "passed")


def test_each_bug_fits_its_dialect(tmp_path):
    assert sum(map(len, BUGS.values())) == 40
    for case in CASES.values():
        assert load(case, tmp_path).__name__ == case.op
