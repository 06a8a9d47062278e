"""The enumerator is right on pairs with known answers, and the pairs are fit to be judged."""

import itertools
import re
import subprocess
from collections import Counter

import pytest

from tests.brute_force.pairs import FEATURES, Outcome, pair_of, pairs
from tests.brute_force.programs import Block, Op, Program, is_valid
from tests.brute_force.refinement import Truth, decide

REFUTED, OPEN, CLEARED = Truth


def program(arguments, text):
    """Reads `result = name:detail operands { arguments | ... }; ...; ^ yields`."""

    def block(tokens):
        read, words, regions = Block([], [], []), [], []
        for token in tokens:
            if token == "{":
                regions.append(block(tokens))
            elif token == "|":
                read.arguments, words = words, []
            elif token not in ";}":
                words.append(token)
            elif words[:1] == ["^"]:
                read.yields = words[1:]
            elif words:
                result, _, name, *operands = words if "=" in words else ["", "=", *words]
                name, _, detail = name.partition(":")
                read.ops.append(Op(name, operands, result, detail, regions))
                words, regions = [], []
            if token == "}":
                return read
        raise ValueError(text)

    body = block(iter(re.findall(r"[\w:]+|\S", f"{arguments} | {text} }}")))
    attributes = {tuple(name.split(":")) for name in body.arguments if ":" in name}
    body.arguments = [name.split(":")[0] for name in body.arguments]
    read = Program(body, has_global=True, attributes=attributes)
    assert is_valid(read)
    return read


DIVIDE, LOAD, STORE = "v2 = divui v0 v1", "v2 = load m0 x_0", "store v0 m0 x_0"
ZERO = "f{0} = maxnumf f_0 f_1; b{0} = sign f{0}"
SUM = "v2 = load m0 x_0; v3 = addi v2 v_1; store v3 m0 x_0"
ESCAPE = "m2 = alloc; call m2"

# The arguments, two bodies, then whether the second refines the first, and the first the second.
KNOWN = {
    "flag": ("v0", "v2 = addi:nsw v0 v_1; ^ v2", "v2 = addi v0 v_1; ^ v2", CLEARED, REFUTED),
    "poison spreads": ("v0", "v2 = muli v0 v_0; ^ v2", "^ v_0", CLEARED, REFUTED),
    "signed overflow": ("v0", "v2 = divsi v0 v_3", "v2 = divsi v0 v_1", CLEARED, REFUTED),
    "branch on poison": (
        "b0",
        "v2 = if b0 { ^ v_0 } { ^ v_1 }; ^ v2",
        "v2 = select b0 v_0 v_1; ^ v2",
        CLEARED,
        REFUTED,
    ),
    "division and call": ("v0 v1", f"{DIVIDE}; call", f"call; {DIVIDE}", CLEARED, REFUTED),
    "division and print": ("v0 v1", f"{DIVIDE}; print v0", f"print v0; {DIVIDE}", CLEARED, REFUTED),
    "assertion": ("b0", "assert b0", "", REFUTED, REFUTED),
    "freed argument": ("m0", LOAD, "", CLEARED, REFUTED),
    "read-only argument": ("m0", f"{LOAD}; store v2 m0 x_0", LOAD, CLEARED, REFUTED),
    "callee frees": ("m0", f"{LOAD}; call; v3 = load m0 x_0", f"{LOAD}; call", CLEARED, REFUTED),
    "callee writes a global": (
        "",
        "v2 = load m_g x_0; call; ^ v2",
        "call; v2 = load m_g x_0; ^ v2",
        REFUTED,
        REFUTED,
    ),
    "callee remembers": (
        "",
        f"{ESCAPE}; store v_1 m2 x_0; call; store v_0 m2 x_0",
        f"{ESCAPE}; call; store v_0 m2 x_0",
        REFUTED,
        REFUTED,
    ),
    "callee reads past a view": (
        "",
        "m2 = alloc; s3 = subview m2 x_0; call s3",
        "m2 = alloc; store v_1 m2 x_1; s3 = subview m2 x_0; call s3",
        CLEARED,
        REFUTED,
    ),
    "callee frees the stack": ("", "m2 = alloca; call m2", ESCAPE, CLEARED, REFUTED),
    "callee returns an alias": (
        "",
        f"{ESCAPE}; m3 = call; store v_0 m2 x_0; store v_1 m3 x_0; v4 = load m2 x_0; ^ v4",
        f"{ESCAPE}; m3 = call; store v_0 m2 x_0; store v_1 m3 x_0; ^ v_0",
        REFUTED,
        REFUTED,
    ),
    "pure call": ("v0", "v2 = pure v0; v3 = pure v0; ^ v3", "v2 = pure v0; ^ v2", CLEARED, CLEARED),
    "shifted arguments": (
        "m0 m1",
        "store v_0 m0 x_0; store v_1 m1 x_1",
        "store v_1 m1 x_1; store v_0 m0 x_0",
        REFUTED,
        REFUTED,
    ),
    "noalias": (
        "m0:noalias m1",
        "store v_0 m0 x_0; store v_1 m1 x_1",
        "store v_1 m1 x_1; store v_0 m0 x_0",
        CLEARED,
        CLEARED,
    ),
    "leak": ("m0", "dealloc m0", "", CLEARED, REFUTED),
    "dangling result": ("", "m2 = alloca; ^ m2", "m2 = alloc; ^ m2", CLEARED, REFUTED),
    "choice": (
        "",
        f"{ZERO.format(2)}; {ZERO.format(3)}; ^ b2 b3",
        f"{ZERO.format(2)}; ^ b2 b2",
        CLEARED,
        REFUTED,
    ),
    "disjoint iterations": (
        "v0 m0",
        "parallel x_2 { x1 | store v0 m0 x1 }",
        "for x_2 { x1 | store v0 m0 x1 }",
        CLEARED,
        CLEARED,
    ),
    "race": ("v0 m0", f"parallel x_2 {{ x1 | {STORE} }}", STORE, CLEARED, REFUTED),
    "order of calls": ("", "parallel x_2 { x1 | call x1 }", "call x_1; call x_0", CLEARED, REFUTED),
    "interleaving": (
        "",
        "parallel x_2 { x1 | print v_0; print v_1 }",
        "print v_0; print v_0; print v_1; print v_1",
        CLEARED,
        REFUTED,
    ),
    "ticket": (
        "m0",
        "m2 = alloc; store v_0 m2 x_0;"
        "parallel x_2 { x1 | v3 = atomic:addi v_1 m2 x_0; store v3 m0 x1 }",
        "store v_0 m0 x_0; store v_1 m0 x_1",
        CLEARED,
        REFUTED,
    ),
    "visible atomic": ("m0", "v2 = atomic:addi v_1 m0 x_0", SUM, REFUTED, REFUTED),
    "other threads": (
        "v0 m0",
        f"{STORE}; v2 = atomic:ori v_0 m0 x_0; ^ v2",
        f"{STORE}; v2 = atomic:ori v_0 m0 x_0; ^ v0",
        OPEN,
        OPEN,
    ),
    "late iteration": (
        "x0",
        "v2 = for x0 v_0 { x1 v3 | b4 = cmpi:ult x_3 x1; v5 = cast b4; ^ v5 }; ^ v2",
        "for x0 { x1 | }; ^ v_0",
        REFUTED,
        REFUTED,
    ),
    "unbounded loop": ("x0", "for x0 { x1 | }", "", OPEN, REFUTED),
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_answers(name):
    arguments, first, second, forwards, backwards = KNOWN[name]
    first, second = program(arguments, first), program(arguments, second)
    assert (decide(first, second)[0], decide(second, first)[0]) == (forwards, backwards)


@pytest.mark.parametrize("attribute", ["v0:noundef m0 m1", "v0 m0:noalias m1"])
def test_an_attribute_may_be_dropped_and_not_gained(attribute):
    body = f"{STORE}; v2 = load m1 x_0; ^ v2"
    with_it, without = program(attribute, body), program("v0 m0 m1", body)
    assert (decide(with_it, without)[0], decide(without, with_it)[0]) == (CLEARED, REFUTED)


@pytest.fixture(scope="module")
def sample():
    return list(pairs(300))


def test_pairs_are_seeded_distinct_and_differ(sample):
    assert len({pair.texts for pair in sample}) == 300
    assert all(pair.texts[0] != pair.texts[1] for pair in sample)
    assert all(pair_of(pair.seed).texts == pair.texts for pair in sample[:20])


def test_pairs_are_valid_mlir(sample, opt22):
    text = "// -----\n".join(itertools.chain.from_iterable(pair.texts for pair in sample))
    run = subprocess.run([opt22, "--split-input-file"], input=text, text=True, capture_output=True)
    assert (run.returncode, run.stderr) == (0, "")


def test_no_program_is_refuted_by_itself(sample):
    assert not [pair.seed for pair in sample[:100] if decide(pair.after, pair.after)[0] is REFUTED]


def test_each_feature_has_refuted_and_cleared_pairs(sample):
    seen = Counter(
        itertools.chain.from_iterable(
            itertools.product(pair.features(), decide(pair.before, pair.after)[:1])
            for pair in [
                *sample,
                *pairs(40, 0, ["unbounded-loops"]),
                *pairs(40, 0, ["internal-calls"]),
            ]
        )
    )
    missing = [key for key in itertools.product(FEATURES, (REFUTED, CLEARED)) if not seen[key]]
    assert missing == [("unbounded-loops", CLEARED)]


def test_pairs_are_picked_by_feature():
    for pair in pairs(5, features=["parallel", "calls"]):
        assert "scf.parallel" in "".join(pair.texts)
        assert "func.call" in "".join(pair.texts)
    with pytest.raises(ValueError, match="no such features"):
        pairs(1, features=["paralel"])


@pytest.mark.parametrize(
    ("truth", "verdict", "disagrees"),
    [
        (REFUTED, "proved", True),
        (REFUTED, "unchanged", True),
        (REFUTED, "tested", False),
        (CLEARED, "wrong", True),
        (CLEARED, "proved", False),
        (OPEN, "wrong", False),
    ],
)
def test_what_counts_as_a_disagreement(sample, truth, verdict, disagrees):
    assert Outcome(sample[0], truth, None, verdict).disagrees is disagrees
