"""Draws affine expressions, and operands that may stand as their dimensions and symbols."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from foldcheck.dialects import Builder
from foldcheck.ir import (
    INDEX,
    AffineBinary,
    AffineExpr,
    AffineMap,
    AffineVariable,
    IntegerAttr,
    Value,
)
from foldcheck.strategies.operands.parts import literal, made_by

_CONSTANTS = (1, 2, 3, 4, -1, 0, 5, 6, 7, 8, -2, -3, 16)
_DIVISORS = (2, 4, 3, 2, 3, 4, 6, 8, 1, 5)
_DIVISIONS = ("floordiv", "mod", "ceildiv")
_RARE = (1 << 31, 1 << 32, 1 << 62, (1 << 63) - 1, -(1 << 62), 1 - (1 << 63))

_counters: "WeakKeyDictionary[Builder, list[Value]]" = WeakKeyDictionary()
_bases: "WeakKeyDictionary[Builder, list[Value]]" = WeakKeyDictionary()
_symbols: "WeakKeyDictionary[Builder, set[Value]]" = WeakKeyDictionary()


@contextmanager
def counting(builder: Builder, counters: Sequence[Value]) -> Iterator[None]:
    """Inside, these counters of an affine loop may be dimensions."""
    outer = _counters.get(builder, [])
    _counters[builder] = [*outer, *counters]
    try:
        yield
    finally:
        _counters[builder] = outer


def _is_symbol(builder: Builder, value: Value) -> bool:
    if value.type is not INDEX:
        return False
    is_constant = made_by(value, "arith.constant") is not None
    return builder.depth == 0 or is_constant or value in _symbols.get(builder, ())


def _is_dimension(builder: Builder, value: Value) -> bool:
    if made_by(value, "affine.apply"):
        return True
    return _is_symbol(builder, value) or value in _counters.get(builder, ())


def operand(builder: Builder, is_dimension: bool = False) -> Value:
    draw, fits = builder.draw, _is_dimension if is_dimension else _is_symbol
    kind = draw.below(10)
    value = builder.existing(lambda value: fits(builder, value)) if kind < 6 else None
    if value is None and kind >= 8:
        # A symbol may be a divisor, which must be positive.
        usual = is_dimension or draw.chance(0.15)
        value = builder.constant(
            INDEX, (number(builder) if usual else draw.pick(_DIVISORS)) % 2**64
        )
    value = value or builder.argument(INDEX)
    if _is_symbol(builder, value) or (value.owner is None and not fits(builder, value)):
        _symbols.setdefault(builder, set()).add(value)
    return value


def number(builder: Builder) -> int:
    draw = builder.draw
    return draw.pick(_RARE if draw.chance(0.03) else _CONSTANTS)


def draw_basis(builder: Builder, size: int) -> list[Value]:
    """Sizes that often end as those drawn last did, or with the factors of its last size."""
    draw = builder.draw
    sizes = [
        builder.argument(INDEX)
        if draw.chance(0.2)
        else builder.constant(INDEX, draw.pick((2, 4, 3, 1, 4, 8, 6, 12)))
        for _ in range(size)
    ]
    if (last := _bases.get(builder)) and draw.chance(0.7):
        whole = literal(last[-1])
        if isinstance(whole, IntegerAttr) and whole.value > 3 and size > 1 and draw.chance(0.6):
            last = [*last[:-1], *(builder.constant(INDEX, n) for n in (whole.value // 2, 2))]
        sizes = [*sizes, *last][len(last) :]
    _bases[builder] = sizes
    return sizes


class Expressions:
    """Sums of scaled quotients. Simplifications join like parts, so variables and kinds recur."""

    def __init__(self, builder: Builder, semi_affine: float = 0.35) -> None:
        self.builder = builder
        draw = builder.draw
        self.is_semi_affine = draw.chance(semi_affine)
        self.dimensions, self.symbols = draw.pick(
            ((0, 1), (0, 1), (0, 1), (1, 1), (0, 2), (1, 2))
            if self.is_semi_affine
            else ((1, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 1))
        )
        self.operands = [operand(builder, True) for _ in range(self.dimensions)]
        self.operands += [operand(builder) for _ in range(self.symbols)]
        self.usual_division = draw.pick(_DIVISIONS)
        self.drawn: list[AffineExpr] = []

    def map(self, count: int, depth: int = 1) -> AffineMap:
        results = tuple(self.expression(self.builder.draw.integer(0, depth)) for _ in range(count))
        return AffineMap(self.dimensions, self.symbols, results)

    def expression(self, depth: int, is_inner: bool = False) -> AffineExpr:
        """`depth` is how far divisions may nest."""
        draw = self.builder.draw
        counts = (1, 1, 1, 1, 2) if depth == 0 or not is_inner else (1, 2, 2, 2, 3)
        total = self._term(depth, is_inner)
        for _ in range(1, draw.pick(counts)):
            total = AffineBinary("+", total, self._term(depth, is_inner))
        return AffineBinary("+", total, number(self.builder)) if draw.chance(0.15) else total

    def _term(self, depth: int, is_inner: bool) -> AffineExpr:
        draw = self.builder.draw
        if self.drawn and draw.chance(0.1):
            made = draw.pick(self.drawn)
        elif depth and draw.chance(0.75):
            kind = self.usual_division if draw.chance(0.7) else draw.pick(_DIVISIONS)
            divisor = self._symbol(0.15 if is_inner else 0.7) or draw.pick(_DIVISORS)
            made = AffineBinary(kind, self.expression(depth - 1, is_inner=True), divisor)
            self.drawn.append(made)
        else:
            place = draw.below(self.dimensions + self.symbols) - self.dimensions
            made = AffineVariable(*(("s", place) if place >= 0 else ("d", ~place)))
        if not draw.chance(0.25):
            return made
        factor = -1 if draw.chance(0.3) else self._symbol(0.3) or number(self.builder)
        return AffineBinary("*", made, factor)

    def _symbol(self, chance: float) -> AffineVariable | None:
        draw = self.builder.draw
        if self.is_semi_affine and draw.chance(chance):
            return AffineVariable("s", draw.below(self.symbols))
        return None
