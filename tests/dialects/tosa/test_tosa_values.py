"""Each op's values against MLIR's lowering of it, under mlir-runner-22."""

import math
from collections import Counter
from contextlib import suppress
from random import Random

from damage import FROM_TOSA, grammar_of
from runner import run_natively

from foldcheck import oracles
from foldcheck.dialects import Constraint, Discard
from foldcheck.engines import make_engine
from foldcheck.engines.native.driver import flat
from foldcheck.ir import FloatType, ShapedType
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.draws import SeededDraw
from foldcheck.terms.integers import edge_integers

INSTANCES = 3


class OnArguments(FunctionBuilder):
    """The lowering runs folders, and some are wrong on constants."""

    def value(self, wanted):
        type = wanted.draw(self) if isinstance(wanted, Constraint) else wanted
        if isinstance(type, ShapedType):
            type = type.with_shape([n or 2 for n in type.shape])
        return self.argument(type)


def argument(type, random, depth=0):
    """Floats are quarters, so that a sum is the same in any order."""
    if depth < getattr(type, "rank", 0):
        return [argument(type, random, depth + 1) for _ in range(type.shape[depth])]
    if isinstance(type := type.element, FloatType):
        return type.format.encode(random.randint(-12, 12) / 4)
    choices = random.choice(edge_integers(type.width)), random.getrandbits(type.width)
    return random.choice((*choices, *[random.randint(0, 7) % 2**type.width] * 3))


def defined_calls(op, grammar, random):
    calls = []
    for _ in range(60 * INSTANCES):
        builder = OnArguments(grammar, SeededDraw(random.getrandbits(32)))
        with suppress(Discard):
            builder.grow(1, [op])
            program = builder.finish()
            arguments = [argument(type, random) for type in program.type.inputs]
            if (results := oracles.run(program, *arguments).results) and any(
                lane is not None for lane in flat(results[-1])
            ):
                calls.append((program, arguments, results))
        if len(calls) == INSTANCES:
            break
    return calls


def agrees(expected, actual, type, tolerance):
    if expected is None or expected == actual or not isinstance(type, FloatType):
        return expected in (None, actual)
    a, b = (float(type.format.decode(x)) for x in (expected, actual))
    return (math.isnan(a) and math.isnan(b)) or math.isclose(a, b, rel_tol=tolerance)


def test_values_agree_with_the_runner(opt22, tool):
    tool("mlir-runner-22")
    grammar, random = grammar_of("tosa", make_engine(opt22)), Random(0)
    ops = list(dict.fromkeys(grammar.ops))
    calls = [(op, *call) for op in ops for call in defined_calls(op, grammar, random)]
    assert len(ops) > 60
    assert Counter(op for op, *_ in calls) == dict.fromkeys(ops, INSTANCES)
    native = run_natively([call[1:3] for call in calls], FROM_TOSA)
    differing = [
        (str(program), arguments, expected, actual)
        for (op, program, arguments, results), got in zip(calls, native, strict=True)
        for expected, actual, type in zip(results, got, program.type.results, strict=True)
        if not all(
            agrees(a, b, type.element, 0 if op.can_prove else 1e-6)
            for a, b in zip(flat(expected), flat(actual), strict=True)
        )
    ]
    assert not differing
