"""The judge agrees with an enumerator that shares no code with it, and would not with a fault."""

from dataclasses import replace

import pytest

from foldcheck.oracles.kernel import refines
from foldcheck.semantics import value_attributes
from foldcheck.semantics.control import forks
from foldcheck.semantics.memory.state import Memory
from foldcheck.semantics.run import Run
from foldcheck.semantics.trace import Trace
from foldcheck.terms import FALSE, TRUE, Int
from tests.brute_force.pairs import FEATURES, disagreements


@pytest.mark.parametrize("feature", FEATURES)
def test_the_judge_agrees_with_brute_force(feature):
    start = 10_000 * FEATURES.index(feature)
    assert [str(each) for each in disagreements(40, start, [feature])] == []


def apart(original):
    def unknown_view(self, ctx, type, name, shape, at):
        view = original(self, ctx, type, name, shape, at)
        number = 0x8000 + len(self.outside)
        return replace(view, block=view.block.lift(number))

    return unknown_view


FAULTS = {
    "outside memory is live and writable": (
        ["aliasing"], Run, "perhaps_undefined_if", lambda *_: None
    ),
    "every call returns": (["calls", "division"], Trace, "so_far", lambda *_: TRUE),
    "no iterations race": (["parallel"], forks, "race", lambda *_: FALSE),
    "a callee writes nothing": (["calls"], Memory, "overwrite_public", lambda *_: None),
    "a callee reads nothing": (["calls"], refines, "compare_public", lambda *_: None),
    "a freed block stays live": (["frees"], Memory, "is_freed", lambda *_: FALSE),
    "arguments never overlap": (["aliasing"], Memory, "unknown_view", apart(Memory.unknown_view)),
    "a copied op chooses alike": (["choices"], Run, "choice_name", lambda self, *key: key),
    "noundef promises nothing": (
        ["attributes"], value_attributes, "definite", lambda ctx, datum, **_: datum
    ),
    "poison refines a value": (
        ["poison"], Int, "mismatch", lambda old, new, _: ~old.poison & old.bits.ne(new.bits)
    ),
    "events may lose their order": (
        ["parallel", "prints-asserts"], forks.Fork, "has_several", False
    ),
    "a loop ends where it is cut": (
        ["unbounded-loops"], Run, "assume", lambda self, holds, _: self.stop_if(~holds)
    ),
}  # fmt: skip
STARTS = {
    "a callee writes nothing": 700,
    "a callee reads nothing": 800,
    "a copied op chooses alike": 2200,
    "a loop ends where it is cut": 1400,
}
"""For faults that few pairs show, where to begin so that the test is quick."""


@pytest.mark.parametrize("fault", FAULTS)
def test_brute_force_catches_a_planted_fault(monkeypatch, fault):
    features, owner, name, replacement = FAULTS[fault]
    monkeypatch.setattr(owner, name, replacement)
    assert next(disagreements(250, STARTS.get(fault, 0), features), None)
