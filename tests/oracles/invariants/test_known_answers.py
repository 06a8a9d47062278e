"""Answers that LLVM's PRs 228766 and 228801 fix, and others that follow from the rules.

The embedded engine and the oracles' requirements are each held to them.
"""

from collections import Counter

import pytest

from foldcheck.engines.embedded import Folder
from foldcheck.oracles.invariants import observe
from foldcheck.oracles.invariants.requirements import Requirements
from foldcheck.protocol.configurations import Entry, FoldConfiguration, Script, Step
from foldcheck.protocol.fold_engine import Form

SPELLING = {"r": "result:", "o": "operand:", "a": "operand_attr:", "_": "keep"}


def slot(word):
    if word == "bad" or word.isdigit():
        return f"attr:{word}"
    return SPELLING[word[0]] + word[1:]


def script(text, form=Form.VECTOR):
    """Steps between semicolons: slots, `!` for the in-place bit, and `xN` for N times."""
    steps = []
    for words in map(str.split, filter(None, text.split(";"))):
        times = int(words.pop()[1:]) if words[-1].startswith("x") else 1
        steps.append(Step(tuple(slot(word) for word in words if word != "!"), "!" in words, times))
    return Script(form, tuple(steps))


def op(fold, *traits, entry="fold", fallback="", form=Form.RESULTS, results=2, **shape):
    return FoldConfiguration(
        results=results,
        one_result=form is Form.SINGLE,
        folds=() if fold is None else (script(fold, form),),
        traits=tuple(map(script, traits)),
        fallback=script(fallback),
        entry=Entry(entry),
        **{"materializer": (("bad", "refuse"),), **shape},
    )


@pytest.fixture(params=["engine", "oracle"])
def run(request):
    if request.param == "engine":
        return lambda configuration: observe(Folder(), configuration)
    return lambda configuration: Requirements(configuration).observation


def calls(seen):
    """Of the op fold, of all traits together, and of the fallback."""
    counts = Counter(name.partition(":")[0] for name in seen.calls)
    return counts["fold"], counts["trait"], counts["fallback"]


SWAPPED = {"operands": ("result:1", "result:0")}
TRY = {"entry": "try_fold"}


@pytest.mark.parametrize(
    ("configuration", "outcome", "counts"),
    [
        (op("_ 42", "!"), "[keep, attr:42]", (1, 0, 0)),
        (op("!", "1 2"), "[attr:1, attr:2] in place", (1, 1, 0)),
        (op("!", "r0 1"), "[keep, attr:1] in place", (1, 1, 0)),
        (op("", "!"), "in place", (1, 1, 0)),
        (op("r0 r1", "1 1"), "[attr:1, attr:1]", (1, 1, 0)),
        (op("42 _", "", fallback="7 7"), "[attr:42, keep]", (1, 0, 0)),
        (op("a0 a1", "", operands=("const:7", "arg")), "[attr:7, keep]", (1, 0, 0)),
        (op("r1 1", ""), "failure", (1, 1, 1)),
        (op("r1 1 !", ""), "in place", (1, 1, 0)),
        (op("r1 _", ""), "[result:1, keep]", (1, 0, 0)),
        (op("r1 r1", ""), "[result:1, keep]", (1, 0, 0)),
        (op("o0 o1", "", region="graph", used=(0, 1), **SWAPPED), "failure", (1, 1, 1)),
        (op("o0 o1", "", region="unreachable", **SWAPPED), "failure", (1, 1, 1)),
        (op("r1 1", form=Form.VECTOR), "[result:1, attr:1]", (1, 0, 0)),
        (
            op("r1 1 2", "r0 r1 r2", fallback="r1 8 r2", results=3),
            "[result:1, attr:8, keep]",
            (1, 1, 1),
        ),
        (op(None, "", "!", "1 2"), "in place", (0, 2, 0)),
        (op("r0", "", form=Form.SINGLE, results=1), "in place", (1, 1, 0)),
        (op("_ 42", "", **TRY), "[keep, attr:42]", (1, 0, 0)),
        (op("!; 1 1", "", **TRY), "[attr:1, attr:1] in place", (2, 1, 0)),
        (op("!", "", **TRY), "in place", (2, 2, 1)),
        (op("! x100", "", **TRY), "failure", (64, 64, 0)),
        (op("7", form=Form.SINGLE, results=1, constant=True, **TRY), "failure", (0, 0, 0)),
        (op("7", form=Form.SINGLE, results=1, constant=True), "[attr:7]", (1, 0, 0)),
        (op("! x62; 1 2", **TRY), "[attr:1, attr:2] in place", (63, 0, 0)),
        (op("! x63; 1 2", **TRY), "failure", (64, 0, 0)),
        (op("! x63", **TRY), "in place", (64, 0, 1)),
        (op("! x64", **TRY), "failure", (64, 0, 0)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_fold_results(run, configuration, outcome, counts):
    seen = run(configuration)
    assert (str(seen.outcome), calls(seen), seen.inserted) == (outcome, counts, ())


ALL, LIVE = {"entry": "materialize"}, {"entry": "materialize_live_only"}
LEGACY, ARGUMENT = {"entry": "legacy_try_fold"}, {"operands": ("arg",)}


@pytest.mark.parametrize(
    ("configuration", "ok", "values", "dispatches"),
    [
        (op("42 o0", **ALL, **ARGUMENT), True, ["const:42", "operand:0"], 1),
        (op("_ 43", **ALL), True, [None, "const:43"], 1),
        (op("44 bad", **ALL), False, [], 1),
        (op("1 2", used=(1,), **LIVE), True, [None, "const:2"], 1),
        (
            op("bad o0 5 6 5", results=5, used=(2, 3, 4), **LIVE, **ARGUMENT),
            True,
            [None, None, "const:5", "const:6", "const:5"],
            1,
        ),
        (op("1 _", **LEGACY), False, [], 1),
        (op("1 _ ! x2", **LEGACY), True, [], 1),
        (op("1 o0", **LEGACY, **ARGUMENT), True, ["const:1", "operand:0"], 1),
        (op("!; 1 _", **LEGACY), True, [], 2),
        (op("!; 1 bad", **LEGACY), False, [], 2),
        (op("_ 1", "", fallback="1 2", entry="legacy_fold"), False, [], 1),
    ],
)
def test_values(run, configuration, ok, values, dispatches):
    seen = run(configuration)
    assert (seen.ok, list(seen.values), calls(seen)) == (ok, values, (dispatches, 0, 0))
    assert list(seen.inserted) == [value for value in values if value and "const" in value]


def defining(*forms, one_result):
    return FoldConfiguration(1, one_result=one_result, folds=tuple(map(Script, forms)))


@pytest.mark.parametrize(
    ("configuration", "rule"),
    [
        (op("o0 _", operands=("arg:f32",)), "error-value-type"),
        (op("1 1 1"), "error-slot-count"),
        (op("1 _", form=Form.VECTOR), "error-legacy-null"),
        (op("1 _", materializer=(("1", "wrong_type"),), **ALL), "error-constant-type"),
        (op("1 _", materializer=(("1", "not_constant"),), **ALL), "error-not-a-constant"),
        (op("", prefilled=True, **LEGACY), "error-results-not-empty"),
        (defining(Form.RESULTS, Form.VECTOR, one_result=False), "form-results-excludes-vector"),
        (defining(Form.RESULTS, one_result=True), "form-results-excludes-one-result"),
        (defining(Form.SINGLE, one_result=False), "form-single-needs-one-result"),
    ],
)
def test_programmer_errors(run, configuration, rule):
    assert run(configuration).error == rule


@pytest.mark.parametrize("results", [0, 1, 2])
def test_the_results_form_is_used_beside_the_single_form(run, results):
    folds = (script("7", Form.SINGLE), script("!", Form.RESULTS))
    seen = run(FoldConfiguration(results, folds=folds))
    assert (seen.error, seen.calls, str(seen.outcome)) == (None, ("fold:results",), "in place")


def test_the_bound_undoes_nothing(run):
    assert run(op("! x100", **TRY)).changes == 64
