"""Each op that `convert-spirv-to-llvm` lowers gives the values that mlir-runner-22 gives."""

from contextlib import suppress
from random import Random

import numpy
from damage import THROUGH_LLVM, argument, grammar_of, interpret
from runnable import can_run, lowerable, on_scalars
from runner import allows, run_natively

from foldcheck.dialects import Discard
from foldcheck.engines import make_engine
from foldcheck.ir import FloatType
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.draws import SeededDraw

PROGRAMS, CALLS, ULPS = 3, 4, 4
LIBRARY = {f"spirv.GL.{name}" for name in ("Cos", "Exp", "InverseSqrt", "Log", "Sin", "Tan")}
BADLY_LOWERED = {
    # The bits of `insert` above `count` are not cleared.
    "spirv.BitFieldInsert",
    # It becomes (e^2x - 1) / (e^2x + 1), which cancels near 0 and is NaN for a large x.
    "spirv.GL.Tanh",
    # It is dropped.
    "fp_rounding_mode",
    # LLVM has no pointer to a lane of a vector of bits.
    "xi1>, Function",
}
# With a count of 0 it shifts by the whole width.
WRONG_FOR_ZERO = "spirv.BitFieldSExtract"


def programs_of(op, grammar, random):
    """Each has an argument, since the conversion would fold an op on constants."""
    found = []
    for _ in range(20 * PROGRAMS):
        with suppress(Discard):
            builder = FunctionBuilder(grammar, SeededDraw(random.getrandbits(32)))
            op.generate(builder)
            program = builder.finish()
            is_fair = not any(word in str(program) for word in ("ub.poison", *BADLY_LOWERED))
            if is_fair and (program.type.inputs or not op.operand_fields) and can_run(program):
                found.append(on_scalars(program))
        if len(found) == PROGRAMS:
            break
    return found


def is_close(expected, actual, type):
    """For a library function. A run gives zero where the result is undefined."""
    if isinstance(expected, list):
        return all(is_close(a, b, type) for a, b in zip(expected, actual, strict=True))
    assert isinstance(type.element, FloatType)
    return not expected or abs(expected - actual) <= ULPS or allows(expected, actual, type)


def test_values_agree(opt22, tool):
    tool("mlir-runner-22")
    grammar, random = grammar_of("spirv", make_engine("mlir-opt-22")), Random(0)
    ops = [op for op in dict.fromkeys(grammar.ops) if op.name not in BADLY_LOWERED]
    names = {program: op.name for op in ops for program in programs_of(op, grammar, random)}
    accepted, calls = lowerable(list(names), THROUGH_LLVM), []
    for program in filter(accepted.__contains__, names):
        for _ in range(CALLS):
            arguments = [
                argument(type, random, "loop" in names[program]) for type in program.type.inputs
            ]
            outcome = interpret(program, arguments)
            if outcome and names[program] == WRONG_FOR_ZERO and not numpy.any(outcome.results):
                continue
            if outcome and (names[program] in LIBRARY or not outcome.has_choices):
                calls.append((program, arguments, outcome.results))
    native = run_natively([call[:2] for call in calls], THROUGH_LLVM)
    differing = []
    for (program, arguments, expected), actual in zip(calls, native, strict=True):
        agrees = is_close if names[program] in LIBRARY else allows
        if not all(map(agrees, expected, actual, program.type.results)):
            differing.append(f"{program}{arguments}: {expected} and {actual}")
    assert not differing, "\n".join(differing)
    ran = {names[call[0]] for call in calls}
    assert len(ran) >= 75
