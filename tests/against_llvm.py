"""Checks the poison and undefined behaviour of `llvm` against what `opt-22 -O2` relies on.

    python tests/against_llvm.py PROGRAMS [FIRST_SEED]

It generates functions, has LLVM optimize them, and judges each pair. LLVM's optimizer is far better
tested than foldcheck, so a `wrong` most likely shows a meaning that is too strict on the output or
too lax on the input. Each is printed.
"""

import sys
from collections import Counter
from contextlib import suppress
from random import Random

from runner import run_tool

from foldcheck.dialects import Discard
from foldcheck.ir import StringAttr, read_operations
from foldcheck.ir.printer import print_operation
from foldcheck.ir.program import programs_in
from foldcheck.oracles.refinement import THOROUGH, Options, judge
from foldcheck.semantics import registry
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.styles import LinkedBuilder

PROGRAMS_IN_A_PIECE = 200
# Without a data layout, LLVM and foldcheck need not agree on where wider types lie.
TYPES = ("i1", "i2", "i4", "i7", "i8", "i16", "i32", "i33", "i64", "f16", "bf16", "f32", "f64")


def piped(text, *commands):
    for command in commands:
        done = run_tool(command.split(), text, 60)
        assert done.returncode == 0, f"{command}: {done.stderr[:2000]}"
        text = done.stdout
    return text


def generated(count, seed):
    """One module of them, in LLVM IR."""
    grammar = Grammar(registry.all_ops("llvm"), accepts_type=lambda type: type.text in TYPES)
    random, functions, symbols = Random(seed), [], {}
    while len(functions) < count:
        with suppress(Discard):
            style = random.choice((FunctionBuilder, LinkedBuilder))
            builder = style(grammar, SeededDraw(random.getrandbits(32)))
            builder.grow(random.randint(1, 5))
            program = builder.finish()
            # LLVM cannot put a scalable vector in the struct of several results.
            if len(program.type.results) < 2 or "<[" not in program.type.text:
                program.function.attributes |= {"sym_name": StringAttr(f"f{len(functions)}")}
                functions.append(program.function)
                symbols |= program.symbols
    text = "\n".join(map(print_operation, [*symbols.values(), *functions]))
    return piped(text, "mlir-opt-22 --convert-func-to-llvm", "mlir-translate-22 --mlir-to-llvmir")


def imported(text):
    text = piped(text, "mlir-translate-22 --import-llvm --mlir-print-op-generic")
    return {program.name: program for program in programs_in(read_operations(text))}


def judged(count, seed, judge=judge):
    """Each function that LLVM has changed, with its output and the judgement."""
    plain = generated(count, seed)
    old, new = imported(plain), imported(piped(plain, "opt-22 -O2 -enable-matrix -S"))
    for name, before in old.items():
        if name.startswith("f"):
            after = new[name]
            judgement = judge(before, after, Options(effort=THOROUGH // 20))
            if judgement.verdict != "unchanged":
                yield before, after, judgement


def main(programs, first=0):
    tally = Counter()
    for seed in range(int(first), int(first) + -(-int(programs) // PROGRAMS_IN_A_PIECE)):
        for before, after, judgement in judged(PROGRAMS_IN_A_PIECE, seed):
            tally[judgement.verdict.value] += 1
            if judgement.verdict == "wrong":
                print(f"seed {seed}\n{before}\n{after}\n{judgement.counterexample}\n")
        print(dict(tally), flush=True)
    return tally["wrong"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
