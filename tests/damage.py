"""Attacks the judge: damages folded programs, and asks mlir-runner-22 whether it shows.

    python tests/damage.py PAIRS [SEED]

A pair *differs* if the runner gives other results for the two sides, on arguments where both are
defined and the input has no choice. Such a pair must never be `proved`.
"""

import math
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from itertools import product
from random import Random

from runner import LOWERING, QUIET, allows, run_natively

from foldcheck import oracles
from foldcheck.dialects import Discard, registry
from foldcheck.engines import make_engine
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    I1,
    I8,
    I32,
    INDEX,
    IntArrayAttr,
    IntegerType,
    MemRefType,
    Operation,
    Program,
    ShapedType,
    Value,
    VectorType,
    index_attr,
    make_function,
)
from foldcheck.oracles.refinement import THOROUGH, Options, judge
from foldcheck.strategies.constant_values import draw_element
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.mutations import near_misses

FAMILIES = [
    "arith index",
    "math complex",
    "vector",
    "tensor linalg",
    "memref",
    "scf cf affine func",
]
NATIVE = {"i1", "i8", "i16", "i32", "i64", "index", "f32", "f64", "complex<f32>"}
NO_SIZES = {"operandSegmentSizes": IntArrayAttr((0, 0), I32)}
# The other passes run the greedy rewriter, which hangs on some loops of blocks.
WITHOUT_REWRITING = [
    "--lower-affine",
    "--scf-forall-to-for",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
CALLS = 3
BATCH = 150


def attack(family, count, seed, judge=judge):
    """Verdicts on the pairs that differ, under `differs: VERDICT`, and the pairs not `wrong`."""
    engine = make_engine("mlir-opt-22")
    ops = [op for dialect in family.split() for op in registry.all_ops(dialect)]
    known = engine.known_ops([op.name for op in ops])
    grammar = Grammar(
        [op for op in ops if op.name in known],
        known_ops=engine.known_ops,
        accepts_attribute=lambda op, name: (
            name != "fastmath" and engine.accepts_attribute(op, name)
        ),
        accepts_type=lambda type: type.text in NATIVE,
    )
    random, tally, missed = Random(f"{family}{seed}"), Counter(), []
    lowering = WITHOUT_REWRITING if "cf" in family else LOWERING
    while tally["pairs"] < count:
        pairs = damaged_pairs(grammar, engine, lowering, random, min(BATCH, 2 * count))
        for before, after, differs in run_both(pairs, lowering, random):
            tally["pairs"] += 1
            if differs:
                verdict = judge(before, after, Options(effort=THOROUGH // 10))
                tally[f"differs: {verdict.verdict}"] += 1
                missed += [(before, after, differs, verdict)] * (verdict.verdict != "wrong")
    return tally, missed


def damaged_pairs(grammar, engine, lowering, random, count):
    programs = []
    while len(programs) < count:
        with suppress(Discard):
            program = grammar.program(SeededDraw(random.getrandbits(32)))
            programs += [program] * can_run(program)
    programs = lowerable(programs, lowering)
    pairs = []
    for before, folded in zip(programs, engine.fold(programs), strict=True):
        for _ in range(4 * isinstance(folded, Program)):
            with suppress(Discard):
                after = damage(folded, SeededDraw(random.getrandbits(32)), grammar)
                pairs += [(before, after)] * (after.type is before.type and can_run(after))
    accepted = lowerable([after for _, after in pairs], lowering)
    return [pair for pair in pairs if pair[1] in accepted]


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


def can_run(program):
    def is_plain(type):
        if not isinstance(type, ShapedType):
            return type.text in NATIVE
        sized = type.is_static or (type.keyword == "tensor" and type in program.type.inputs)
        sized &= 0 < math.prod(2 if n is None else n for n in type.shape) <= 64
        return sized and not type.extras and type.element.text in NATIVE

    text, results = str(program), program.type.results
    return (
        is_in_order(program)
        and not (has_loop(program) and re.search(r"\d{5}", text))
        and all(map(is_plain, program.type.inputs + results))
        and all(
            getattr(type, "is_static", True) and not isinstance(type, MemRefType)
            for type in results
        )
        and text.count('"func.return"') == 1 + len(program.symbols)
        and not re.search(
            r'"(cf\.assert|vector\.print|vector\.vscale|math\.[if]powi|test\.|builtin\.)|<(\d+x)*\[\d',
            text,
        )
    )


def has_loop(program):
    """The interpreter can leap over billions of trips, so a loop gets only small numbers."""
    names = ("scf.for", "scf.while", "scf.parallel", "affine.for", "affine.parallel", "cf.")
    return any(op.name.startswith(names) for op in program.function.walk())


def is_in_order(program):
    """A use before its definition can hang the lowering."""
    defined = {value for block in program.function.blocks() for value in block.arguments}
    for op in program.function.walk():
        if not defined.issuperset(op.operands):
            return False
        defined.update(op.results)
    return True


def lowerable(programs, lowering):
    """Those that the engine accepts and lowers to LLVM whole."""
    command = ["mlir-opt-22", "--split-input-file", "--mlir-print-op-generic", *lowering]
    command += ["--mlir-disable-threading", "--mlir-pass-pipeline-crash-reproducer=crash.mlir"]
    text = "// -----\n".join(str(on_scalars(program)) for program in programs)
    try:
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(
                command,
                input=text,
                capture_output=True,
                text=True,
                timeout=10,
                env=QUIET,
                cwd=folder,
            )
        chunks = done.stdout.split("// -----") if done.returncode >= 0 else []
    except subprocess.TimeoutExpired:
        chunks = []
    if len(chunks) != len(programs):
        half = len(programs) // 2
        return [
            p
            for part in (programs[:half], programs[half:]) * bool(half)
            for p in lowerable(part, lowering)
        ]
    return [
        program
        for program, chunk in zip(programs, chunks, strict=True)
        if chunk.strip() and not re.search(r'"(?!llvm\.|builtin\.module)[\w.]+"\(', chunk)
    ]


def is_mask(type):
    """LLVM cannot always pass these between functions, so they travel as bytes."""
    return isinstance(type, VectorType) and type.element is I1


def on_scalars(program):
    """Each memref argument becomes a new buffer, filled and returned lane by lane."""
    program = program.clone()
    entry, arguments, start, end = program.entry, [], [], []
    for value in entry.arguments:
        if is_mask(value.type):
            arguments.append(Value(value.type.with_element(I8)))
            start.append(Operation("arith.trunci", arguments[-1:]))
            start[-1].results, value.owner = [value], start[-1]
            continue
        if not isinstance(value.type, MemRefType):
            arguments.append(value)
            continue
        start.append(Operation("memref.alloc", attributes=NO_SIZES))
        start[-1].results, value.owner = [value], start[-1]
        for at in product(*map(range, value.type.shape)):
            indices = [
                Operation("arith.constant", (), [INDEX], {"value": index_attr(n)}) for n in at
            ]
            place = [value, *(index.result for index in indices)]
            arguments.append(Value(value.type.element))
            start += [*indices, Operation("memref.store", [arguments[-1], *place])]
            end.append(Operation("memref.load", place, [value.type.element]))
    blocks = program.function.regions[0]
    last = next((b for b in blocks if b.operations[-1].name == "func.return"), entry)
    returned = last.operations[-1].operands
    end += [
        Operation("arith.extui", [v], [v.type.with_element(I8)])
        for v in returned
        if is_mask(v.type)
    ]
    last.operations[-1:-1] = end
    returned[:] = [v for v in returned if not is_mask(v.type)] + [op.result for op in end]
    entry.arguments, entry.operations = arguments, start + entry.operations
    return Program(make_function("f", blocks, last.operations[-1].operands), program.symbols)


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


def run_both(pairs, lowering, random):
    """Each pair that is defined on some arguments, with any on which its results differ."""
    cases = []
    for before, after in pairs:
        sides = on_scalars(before), on_scalars(after)
        for _ in range(CALLS):
            arguments = [argument(type, random, has_loop(before)) for type in sides[0].type.inputs]
            with suppress(Unsupported):
                old, new = (oracles.run(side, *arguments) for side in sides)
                if old.results and new.results and not old.has_choices:
                    cases.append(((before, after), sides, arguments, old.results))
    seen = {}
    for (pair, sides, arguments, defined), native in zip(
        cases, natively(cases, lowering), strict=True
    ):
        if native:
            old = without_poison(native[0], defined)
            alike = all(map(allows, old, native[1], sides[0].type.results))
            seen[pair] = seen.get(pair) or (None if alike else (arguments, old, native[1]))
    return [(*pair, differs) for pair, differs in seen.items()]


def natively(cases, lowering):
    """Both sides' results for each case, or `None` where the runner cannot run it."""
    try:
        calls = [(side, arguments) for _, sides, arguments, _ in cases for side in sides]
        results = run_natively(calls, lowering, seconds=3 + len(calls) / 20)
        return list(zip(results[::2], results[1::2], strict=True))
    except (AssertionError, subprocess.TimeoutExpired):
        half = len(cases) // 2
        return (
            natively(cases[:half], lowering) + natively(cases[half:], lowering)
            if half
            else [None] * len(cases)
        )


def without_poison(native, interpreted):
    if isinstance(interpreted, list | tuple):
        return [without_poison(a, b) for a, b in zip(native, interpreted, strict=True)]
    return None if interpreted is None else native


def main(pairs, seed="0"):
    total = Counter()
    for family in FAMILIES:
        tally, missed = attack(family, int(pairs) // len(FAMILIES), seed)
        for row in missed:
            print(*row, sep="\n")
        print(f"## {family}: {dict(tally)}", flush=True)
        total += tally
    print(f"## all: {dict(total)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
