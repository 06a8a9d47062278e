"""The embedded engine's vector folds, and wrong folds of real releases."""

from functools import cache

import pytest
from dialects.vector.programs import generated, grammar_for
from support import parse

from foldcheck.engines import make_engine
from foldcheck.engines.embedded.rules import declarations
from foldcheck.oracles import judge
from foldcheck.protocol.engine import Failure

FAULTS = [
    name
    for name, fault in declarations().faults.items()
    if all(".vector_" in rule.__module__ for rule in fault.arguments)
]
OVERLAPPING_INSERTS = """
func.func @f(%d: vector<8xi8>, %e: vector<6xi8>, %a: vector<3xi8>) -> vector<2xi8> {
  %p = vector.insert_strided_slice %e, %d {offsets = [0], strides = [1]}
      : vector<6xi8> into vector<8xi8>
  %q = vector.insert_strided_slice %a, %p {offsets = [2], strides = [1]}
      : vector<3xi8> into vector<8xi8>
  %r = vector.extract_strided_slice %q {offsets = [1], sizes = [2], strides = [1]}
      : vector<8xi8> to vector<2xi8>
  return %r : vector<2xi8>
}"""
SHORT_OFFSETS = """
func.func @f(%d: vector<4x4xi8>, %a: vector<2x2xi8>) -> vector<1x4xi8> {
  %p = vector.insert_strided_slice %a, %d {offsets = [0, 0], strides = [1, 1]}
      : vector<2x2xi8> into vector<4x4xi8>
  %r = vector.extract_strided_slice %p {offsets = [0], sizes = [1], strides = [1]}
      : vector<4x4xi8> to vector<1x4xi8>
  return %r : vector<1x4xi8>
}"""


def verdict_of(engine, text):
    before = parse(text)
    (after,) = make_engine(engine).fold([before])
    return after.verdict if isinstance(after, Failure) else judge(before, after).verdict


@pytest.mark.parametrize(
    ("text", "verdict"), [(OVERLAPPING_INSERTS, "wrong"), (SHORT_OFFSETS, "invalid")]
)
def test_the_planted_slice_fault_is_the_real_one(opt22, any_opt, text, verdict):
    assert verdict_of(any_opt, text) == verdict
    assert verdict_of("embedded:extract-slice-insert-slice", text) == verdict
    assert verdict_of("embedded", text) == "unchanged"


def test_all_the_faults_are_planted():
    assert len(FAULTS) == 11


@cache
def batch(start):
    """Generated programs, and what the sound folds make of them."""
    sound = make_engine("embedded")
    programs = list(generated(grammar_for(sound), range(start, start + 200)))
    return programs, sound.fold(programs)


@pytest.mark.parametrize("fault", FAULTS)
def test_fuzzing_the_dialect_catches_a_planted_fault(fault):
    engine = make_engine(f"embedded:{fault}")
    for start in range(0, 6000, 200):
        programs, folded = batch(start)
        for before, right, after in zip(programs, folded, engine.fold(programs), strict=True):
            if isinstance(after, Failure):
                assert after.verdict.is_finding
                return
            if not after.same_as(right) and judge(before, after).verdict.is_finding:
                return
    pytest.fail("no generated program shows the fault")
