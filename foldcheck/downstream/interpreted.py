"""Judges by xDSL's interpreter: on samples, and with no notion of poison."""

import math
from collections.abc import Sequence
from itertools import product
from random import Random

from foldcheck.engines.text_engine import TextEngine
from foldcheck.engines.xdsl.interpreting import can_interpret, outcomes
from foldcheck.ir import (
    Attribute,
    FloatAttr,
    FloatType,
    IntegerType,
    Operation,
    Program,
    Type,
    integer_attr,
)
from foldcheck.semantics import registry
from foldcheck.terms.integers import edge_integers
from foldcheck.verdicts import Counterexample, Judgement, Verdict

_ROWS = 48
_FLOATS = (0.0, 1.0, -0.0, -1.0, 0.1, 3.0, 1e30, math.inf, -math.inf, math.nan)
_SOURCE = "the meaning is that of xDSL's interpreter"


def judge_by_interpreter(engine: TextEngine, before: Program, after: Program) -> Judgement | None:
    """`None` where the interpreter cannot tell."""
    ops = {op.name for program in (before, after) for op in program.function.walk()}
    if any(map(_may_be_excused, before.function.walk())) or not all(map(can_interpret, ops)):
        return None
    rows = _rows(before.type.inputs)
    texts = [engine.source(before), engine.source(after)]
    both = outcomes(texts, before.name, before.type.results, rows) if rows else None
    compared = 0
    for row, expected, actual in zip(rows, *both, strict=True) if both else ():
        if expected is None or actual is None:
            continue
        compared += 1
        if not all(map(_are_alike, expected, actual)):
            inputs, old, new = (tuple(map(_shown, values)) for values in (row, expected, actual))
            return Judgement(Verdict.WRONG, _SOURCE, Counterexample(inputs, old, new, (_SOURCE,)))
    return Judgement(Verdict.TESTED, f"{_SOURCE}, run on samples") if compared else None


def _may_be_excused(op: Operation) -> bool:
    """Whether it may give poison or be undefined, where the interpreter just gives some value.

    So may any op that foldcheck declares, whatever attribute kept it from being judged, any of
    LLVM's, and any with the flags of `arith` or `llvm`.
    """
    if op.name in ("arith.constant", "func.return"):
        return False
    declared = registry.lookup(op.name)
    if op.dialect in ("arith", "llvm") or (declared and declared.meaning):
        return True
    flags = (str(value) for value in op.attributes.values())
    return any(x.startswith(("#arith.", "#llvm.")) and not x.endswith("<none>") for x in flags)


def _rows(types: Sequence[Type]) -> list[tuple[Attribute, ...]]:
    random = Random(0)
    columns = [_samples(type, random) for type in types]
    if math.prod(map(len, columns)) <= _ROWS:
        return list(product(*columns))
    alike = [tuple(column[n % len(column)] for column in columns) for n in range(8)]
    return alike + [tuple(map(random.choice, columns)) for _ in range(_ROWS - len(alike))]


def _samples(type: Type, random: Random) -> list[Attribute]:
    if isinstance(type, FloatType):
        return [FloatAttr(type.format.encode(value), type) for value in _FLOATS]
    if not isinstance(type, IntegerType):
        return []
    numbers = [*edge_integers(type.width), *(random.getrandbits(type.width) for _ in range(4))]
    return list(dict.fromkeys(integer_attr(number, type) for number in numbers))


def _float(value: Attribute) -> float | None:
    return float(value.type.format.decode(value.bits)) if isinstance(value, FloatAttr) else None


def _are_alike(first: Attribute, second: Attribute) -> bool:
    return first == second or all(math.isnan(_float(value) or 0) for value in (first, second))


def _shown(value: Attribute) -> str:
    return f"{_float(value)} : {value.type}" if isinstance(value, FloatAttr) else str(value)
