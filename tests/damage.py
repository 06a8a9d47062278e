"""Attacks the judge: damages folded programs, and asks mlir-runner-22 whether it shows.

    python tests/damage.py PAIRS FOLDER

A pair *differs* if the runner gives other results for the two sides, on arguments where both are
defined and the input has no choice. Such a pair must never be `proved`. The attack goes on until
PAIRS distinct pairs differ. Each seeded piece of it is kept in FOLDER, with every pair that was
not `wrong`, so a stopped run goes on where it was.
"""

import json
import math
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from random import Random
from unittest.mock import patch

from corrections import corrected
from runnable import NATIVE, can_run, has_loop, lowerable, on_scalars
from runner import LOWERING, allows, run_natively

from foldcheck import oracles
from foldcheck.dialects import Discard
from foldcheck.engines import make_engine
from foldcheck.errors import Unsupported
from foldcheck.ir import INDEX, IntegerType, Program, ShapedType
from foldcheck.oracles.refinement import THOROUGH, Options, judge
from foldcheck.semantics import registry
from foldcheck.strategies.constant_values import draw_element
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.mutations.mutator import near_misses

FAMILIES = [
    "arith index ub",
    "math complex",
    "vector",
    "tensor linalg",
    "memref",
    "tosa",
    "scf cf affine func",
    "spirv",
    "arith vector tensor memref scf affine",
    "llvm",
]
# `arith-expand` takes -0.0 and 0.0 for equal in `maximumf`, and the conversion to LLVM does not.
WITH_REWRITING = [flag for flag in LOWERING if flag != "--arith-expand"]
FROM_TOSA = [
    "--pass-pipeline=builtin.module(func.func(tosa-optional-decompositions,tosa-to-scf,"
    "tosa-to-linalg-named,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale}),"
    "one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops,"
    "expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-math-to-llvm,"
    "convert-math-to-libm,convert-to-llvm,reconcile-unrealized-casts)"
]
# The other passes run the greedy rewriter, which hangs on some loops of blocks.
WITHOUT_REWRITING = [
    "--lower-affine",
    "--scf-forall-to-for",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
THROUGH_LLVM = ["--convert-spirv-to-llvm", "--convert-to-llvm", "--reconcile-unrealized-casts"]
CALLS = 3
DAMAGES = 12
PROGRAMS_IN_A_PIECE = 150


class Side:
    """A program as the judge, the interpreter and the runner get it."""

    def __init__(self, program):
        self.program, self.plain = program, on_scalars(program)
        self.native = corrected(self.plain)


class Subject(Side):
    """An input, with arguments on which it is defined and has no choice, and its results."""

    def __init__(self, program, random):
        super().__init__(program)
        self.calls, small = [], has_loop(program)
        for _ in range(2 * CALLS):
            arguments = [argument(type, random, small) for type in self.plain.type.inputs]
            if len(self.calls) < CALLS and all(arguments != other for other, _ in self.calls):
                outcome = interpret(self.plain, arguments)
                if outcome and not outcome.has_choices:
                    self.calls.append((arguments, outcome.results))


def attack(family, programs, seed, judge=judge):
    """Each pair's outcome by its digest, and an account of those that differ but are not `wrong`.

    An outcome is the verdict, or `alike` if the runner shows no difference.
    """
    engine = make_engine("mlir-opt-22")
    grammar, random = grammar_of(family, engine), Random(f"{family}{seed}")
    lowering = WITHOUT_REWRITING if "cf" in family.split() else WITH_REWRITING
    lowering = {"tosa": FROM_TOSA, "spirv": THROUGH_LLVM}.get(family, lowering)
    subjects = draw_subjects(grammar, lowering, random, programs)
    pairs = damaged_pairs(subjects, grammar, engine, random)
    accepted = lowerable([after.native for _, after in pairs], lowering)
    pairs = [pair for pair in pairs if pair[1].native in accepted]
    outcomes, missed = {}, []
    for (before, after), difference in run_both(pairs, lowering).items():
        outcome = "alike"
        if difference:
            judgement = judge(before, after, Options(effort=THOROUGH // 10))
            outcome = judgement.verdict.value
            if outcome != "wrong":
                account = {"verdict": outcome, "reason": judgement.reason, **difference}
                missed.append({"before": str(before), "after": str(after), **account})
        outcomes[sha256(f"{before}{after}".encode()).hexdigest()[:16]] = outcome
    return outcomes, missed


def grammar_of(family, engine):
    ops = [op for dialect in family.split() for op in registry.all_ops(dialect)]
    known = engine.known_ops([op.name for op in ops])
    return Grammar(
        [op for op in ops if op.name in known],
        known_ops=engine.known_ops,
        accepts_attribute=lambda op, name: (
            not name.startswith("fastmath") and engine.accepts_attribute(op, name)
        ),
        accepts_type=lambda type: type.text in NATIVE,
    )


def draw_subjects(grammar, lowering, random, count):
    subjects = []
    while len(subjects) < count:
        with suppress(Discard):
            program = grammar.program(SeededDraw(random.getrandbits(32)))
            if can_run(program) and (subject := Subject(program, random)).calls:
                subjects.append(subject)
    accepted = lowerable([subject.native for subject in subjects], lowering)
    return [subject for subject in subjects if subject.native in accepted]


def damaged_pairs(subjects, grammar, engine, random):
    pairs = []
    for subject, folded in zip(subjects, engine.fold([s.program for s in subjects]), strict=True):
        damaged = {}
        for _ in range(DAMAGES * isinstance(folded, Program)):
            with suppress(Discard):
                after = damage(folded, SeededDraw(random.getrandbits(32)), grammar)
                if after.type is subject.program.type:
                    damaged[str(after)] = after
        pairs += [(subject, Side(p)) for p in damaged.values() if can_run(p)]
    return pairs


def damage(program, draw, grammar):
    """Another constant, flag, operand, lane or mask, or a dropped store or call."""
    mutant = program.clone()
    effects = [
        (block, op)
        for block in mutant.function.blocks()
        for op in block.operations[:-1]
        if not op.results
    ]
    if not effects or not draw.chance(0.4):
        return near_misses(program, draw, grammar)
    block, op = draw.pick(effects)
    block.operations.remove(op)
    return mutant


def argument(type, random, small):
    if isinstance(type, ShapedType):
        lanes = [
            argument(type.element, random, small)
            for _ in range(math.prod(n or 2 for n in type.shape))
        ]
        for extent in reversed(type.shape):
            lanes = [lanes[n : n + (extent or 2)] for n in range(0, len(lanes), extent or 2)]
        return lanes[0]
    if type is INDEX or (isinstance(type, IntegerType) and (small or random.random() < 0.4)):
        return random.choice((0, 0, 1, 1, 2, 3)) % 2**type.width
    return draw_element(SeededDraw(random.getrandbits(32)), type, ())


def interpret(program, arguments):
    """The outcome, if the run is defined and short: a leap may pass over billions of trips."""
    with (
        suppress(Unsupported),
        patch("foldcheck.semantics.control.loops.accelerated", lambda *_: None),
    ):
        outcome = oracles.run(program, *arguments)
        return outcome if outcome.results else None


def run_both(pairs, lowering):
    """Each pair that is defined on some arguments, with any on which its results differ."""
    calls, cases = {}, []
    for before, after in pairs:
        for n, (arguments, _) in enumerate(before.calls):
            if interpret(after.plain, arguments):
                calls |= {(side, n): (side.native, arguments) for side in (before, after)}
                cases.append((before, after, n))
    native = dict(zip(calls, natively(list(calls.values()), lowering), strict=True))
    seen = {}
    for before, after, n in cases:
        pair, old, new = (before.program, after.program), native[before, n], native[after, n]
        if old and new and not seen.setdefault(pair):
            arguments, interpreted = before.calls[n]
            old = without_poison(old, interpreted)
            if not all(map(allows, old, new, before.plain.type.results)):
                seen[pair] = {"arguments": arguments, "old": old, "new": new}
    return seen


def natively(calls, lowering):
    """The results of each call, or `None` where the runner cannot run it."""
    try:
        return run_natively(calls, lowering, seconds=2 + len(calls) // 100)
    except (AssertionError, subprocess.TimeoutExpired):
        half = len(calls) // 2
        if not half:
            return [None] * len(calls)
        return natively(calls[:half], lowering) + natively(calls[half:], lowering)


def without_poison(native, interpreted):
    if isinstance(interpreted, list | tuple):
        return [without_poison(a, b) for a, b in zip(native, interpreted, strict=True)]
    return None if interpreted is None else native


def main(pairs, folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    outcomes, differing = {family: {} for family in FAMILIES}, set()
    for seed in count():
        for family in FAMILIES:
            piece = Path(folder, f"{family.replace(' ', '-')}.{seed}.json")
            if not piece.exists():
                draft = piece.with_suffix(".draft")
                draft.write_text(json.dumps(attack(family, PROGRAMS_IN_A_PIECE, seed), indent=1))
                draft.rename(piece)
            found, _ = json.loads(piece.read_text())
            new = {key: outcome for key, outcome in found.items() if key not in differing}
            outcomes[family] |= new
            differing |= {key for key, outcome in new.items() if outcome != "alike"}
        print(f"{len(differing)} pairs differ", flush=True)
        if len(differing) >= int(pairs):
            break
    for family, found in outcomes.items():
        print(f"{family}: {dict(Counter(found.values()).most_common())}")
    return any("proved" in found.values() for found in outcomes.values())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
