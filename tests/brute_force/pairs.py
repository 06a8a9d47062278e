"""Seeded pairs of tiny programs, and what the enumerator and the judge each say of them."""

import itertools
import random
from dataclasses import dataclass
from typing import NamedTuple

import foldcheck.ir
import foldcheck.oracles
from tests.brute_force.edits import edited
from tests.brute_force.generator import DIVISIONS, draw_program
from tests.brute_force.printer import text_of
from tests.brute_force.programs import SIZES, Program, is_valid
from tests.brute_force.refinement import Truth, decide

OP_FEATURES = {
    "calls": {"call"},
    "pure-calls": {"pure"},
    "internal-calls": {"helper"},
    "prints-asserts": {"print", "assert"},
    "allocations": {"alloc", "alloca"},
    "frees": {"dealloc"},
    "views": {"subview"},
    "loops": {"for"},
    "parallel": {"parallel"},
    "atomics": {"atomic"},
    "choices": {"maxnumf"},
    "division": set(DIVISIONS),
}
FEATURES = (*OP_FEATURES, "aliasing", "globals", "unbounded-loops", "poison", "attributes")
FORBIDDEN = {Truth.REFUTED: ("proved", "unchanged"), Truth.CLEARED: ("wrong",), Truth.OPEN: ()}


class Pair(NamedTuple):
    seed: int
    before: Program
    after: Program
    texts: tuple

    def features(self):
        ops = [op for side in (self.before, self.after) for _, op in side.walk()]
        used = {name for op in ops for name in op.operands}
        outside = {*self.before.body.arguments, "m_g", *(o.result for o in ops if o.name == "call")}
        has = {
            "aliasing": sum(name[0] in SIZES for name in used & outside) > 1,
            "globals": "m_g" in used,
            "unbounded-loops": "x0" in used,
            "poison": used & {"v_p", "b_p"} or any(op.detail in ("nsw", "nuw") for op in ops),
            "attributes": self.before.attributes
            or self.after.attributes
            or any(op.tagged for op in ops),
        } | {name: any(op.name in names for op in ops) for name, names in OP_FEATURES.items()}
        return {name for name in FEATURES if has[name]}


@dataclass
class Outcome:
    pair: Pair
    truth: Truth
    witness: dict | None
    verdict: str

    @property
    def disagrees(self):
        return self.verdict in FORBIDDEN[self.truth]

    def __str__(self):
        lines = [f"// Seed {self.pair.seed} is {self.truth.name.lower()}, but {self.verdict}."]
        lines += [f"//   {key}: {answer}" for key, answer in (self.witness or {}).items()]
        return "\n".join([*lines, "// -----\n".join(self.pair.texts)])


def pair_of(seed):
    """A program, and what one or two edits make of it. Each of them changes the text."""
    rng = random.Random(seed)
    while True:
        before = after = draw_program(rng)
        if not is_valid(before):
            continue
        texts, wanted = [text_of(before)], rng.choice((2, 2, 3))
        for _ in range(30):
            candidate = edited(rng, after)
            if candidate != after and is_valid(candidate):
                text = text_of(candidate)
                if text not in texts:
                    after = candidate
                    texts.append(text)
            if len(texts) == wanted:
                return Pair(seed, before, after, (texts[0], texts[-1]))


def pairs(count, start=0, features=()):
    """The first `count` distinct pairs, from the seed `start` on, that have all of `features`."""
    if unknown := set(features) - set(FEATURES):
        raise ValueError(f"no such features: {sorted(unknown)}")

    def distinct():
        seen = set()
        for pair in map(pair_of, itertools.count(start)):
            if hash(pair.texts) not in seen and pair.features().issuperset(features):
                seen.add(hash(pair.texts))
                yield pair

    return itertools.islice(distinct(), count)


def examine(pair):
    try:
        judgement = foldcheck.oracles.judge(*map(foldcheck.ir.read_program, pair.texts))
        return Outcome(pair, *decide(pair.before, pair.after), judgement.verdict.value)
    except Exception as error:
        error.add_note(f"on the pair of seed {pair.seed}:\n" + "// -----\n".join(pair.texts))
        raise


def disagreements(count, start=0, features=()):
    """Yields the outcomes in which a refuted pair is proved, or a cleared one is wrong."""
    outcomes = map(examine, pairs(count, start, features))
    return (outcome for outcome in outcomes if outcome.disagrees)
