"""Arguments on which machine code must show a finding: both sides defined, and a value differs."""

import ast
import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count, repeat
from random import Random
from typing import Any, NamedTuple

from foldcheck.engines.native.driver import allows, flat, positions_in, shape_of
from foldcheck.errors import FoldcheckError, Unsupported
from foldcheck.ir import INDEX, ComplexType, FloatType, IntegerType, MemRefType, Program, Type
from foldcheck.ir.operations import defined_values
from foldcheck.ir.types import scalar_of
from foldcheck.oracles.refute.running import Outcome, run
from foldcheck.terms.integers import edge_integers

_MAX_LANES = 1 << 16
_FILLINGS, _DRAWS = 4, 24
_SECONDS = 1.0
_ABRIDGED = re.compile(r"\[([0-9x]+) lanes.*")
_BITS = re.compile(r"[\w.+-]+ \((0x\w+)\)")
_OPEN = re.compile(r"poison|undef|some value|nan \(any bits\)")


class Place(NamedTuple):
    """A scalar that a call leaves: `at` a position of a result, or of an argument in memory.

    `part` is 1 for an imaginary part. With `axis`, it is that extent instead.
    """

    is_result: bool
    number: int
    at: tuple[int, ...] = ()
    part: int = 0
    axis: int | None = None


class Observed(NamedTuple):
    place: Place
    type: Any
    expected: int
    actual: int

    @property
    def differs(self) -> bool:
        return not allows(self.expected, self.actual, self.type)


def read_value(text: str) -> Any:
    """What a counterexample writes as `[-0.0 (0x8000), poison] : vector<2xf16>`.

    A lane that has no one value, or that was left out, is `None`.
    """
    literal = text.rpartition(" : ")[0]
    if abridged := _ABRIDGED.fullmatch(literal):
        shape = [*map(int, abridged[1].split("x"))]
        value: Any = None
        if math.prod(max(extent, 1) for extent in shape) > _MAX_LANES:
            raise ValueError("it has too many lanes")
        for extent in reversed(shape):
            value = [value] * extent
        return value
    literal = _BITS.sub(r"\1", _OPEN.sub("None", literal))
    return ast.literal_eval(literal.replace("true", "1").replace("false", "0"))


def find_difference(
    before: Program, after: Program, witness: Sequence[str]
) -> tuple[list[Any], list[Observed]] | None:
    """On the witness, or else on other values of its shapes. It raises `Unsupported`."""
    for is_witness, arguments in _candidates(before, witness):
        try:
            observed = observed_on(before, after, arguments, may_choose=is_witness)
        except Unsupported:
            if is_witness:
                raise
            break
        if any(each.differs for each in observed):
            return arguments, observed
    return None


def observed_on(
    before: Program, after: Program, arguments: Sequence[Any], *, may_choose: bool = True
) -> list[Observed]:
    """Nothing, unless both are defined. Only the judge can tell a wrong value from a choice."""
    try:
        old = run(before, *arguments, seconds=_SECONDS)
        if old.undefined or (old.has_choices and not may_choose):
            return []
        new = run(after, *arguments, seconds=_SECONDS)
    except FoldcheckError as error:
        raise Unsupported(str(error)) from None
    return [] if new.undefined else [*_observed(before, old, new)]


def _candidates(program: Program, witness: Sequence[str]) -> Iterator[tuple[bool, list[Any]]]:
    types, random, numbers = program.type.inputs, Random(0), count(1)
    try:
        given = [read_value(text) for text, _ in zip(witness, types, strict=True)]
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise Unsupported("its arguments are too large, or are not plain numbers") from None

    def counting(type: Any) -> int:
        number = next(numbers) % 100
        return type.format.encode(float(number)) if isinstance(type, FloatType) else number

    def drawn(type: Any) -> int:
        if isinstance(type, FloatType):
            return type.format.encode(random.randint(-20, 20) / 2)
        return random.choice(edge_integers(type.width)[: random.choice([4, 99])])

    for turn in range(_FILLINGS if "None" in repr(given) else 1):
        lanes = drawn if turn else counting
        yield True, [_filled(*row, lanes, keeps=True) for row in zip(given, types, strict=True)]
    # Floats may be rounded in more ways than one, so only a witness shows that they are wrong.
    if types and all(
        isinstance(x.type.element, IntegerType) for top in program.tops for x in defined_values(top)
    ):
        for _ in range(_DRAWS):
            rows = zip(given, types, strict=True)
            yield False, [_filled(*row, drawn, keeps=False) for row in rows]


def _filled(value: Any, type: Type, lane: Callable[[Any], int], *, keeps: bool) -> Any:
    element = type.element
    if isinstance(value, list):
        return [_filled(item, element, lane, keeps=keeps) for item in value]
    if isinstance(element, ComplexType):
        parts = value if isinstance(value, tuple) else (None, None)
        return tuple([_filled(part, element.part, lane, keeps=keeps) for part in parts])
    if not isinstance(element, IntegerType | FloatType):
        raise Unsupported(f"no constant can be written of the type {type}")
    return (value if keeps and isinstance(value, int) else lane(element)) % (1 << element.width)


def _observed(program: Program, old: Outcome, new: Outcome) -> Iterator[Observed]:
    """All that has a value on both sides."""
    type = program.type
    views = [(n, x) for n, x in enumerate(type.inputs) if isinstance(x, MemRefType)]
    rows = [
        *zip(repeat(True), enumerate(type.results), old.results, new.results, strict=False),
        *zip(repeat(False), views, old.memrefs, new.memrefs, strict=False),
    ]
    for is_result, (number, own), was, now in rows:
        shape, other = shape_of(was, own), shape_of(now, own)
        if shape != other:
            for axis, extents in enumerate(zip(shape, other, strict=True)):
                yield Observed(Place(is_result, number, axis=axis), INDEX, *extents)
            continue
        scalar = scalar_of(own)
        if not isinstance(scalar, IntegerType | FloatType):
            continue
        for at, *lanes in zip(positions_in(shape), flat(was), flat(now), strict=True):
            parts = zip(*[x if isinstance(x, tuple) else (x,) for x in lanes], strict=True)
            for part, bits in enumerate(parts):
                if None not in bits:
                    yield Observed(Place(is_result, number, at, part), scalar, *bits)
