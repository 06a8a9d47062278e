"""A query over the integers as it is being written: variables with ranges, and facts about them."""

from collections.abc import Hashable
from typing import NamedTuple

from foldcheck.oracles.prove.polynomials import (
    Monomial,
    Polynomial,
    combination,
    degree,
    is_small_product,
    multiples,
    number,
    numeral,
    product,
    substituted,
    text,
)

_FEW_MONOMIALS = 6
Range = tuple[int, int]
"""The least and the greatest value."""


class Division(NamedTuple):
    dividend: Polynomial
    divisor: Polynomial
    quotient: Polynomial
    remainder: Polynomial


def window(width: int, is_signed: bool) -> Range:
    low = -(1 << width - 1) if is_signed else 0
    return low, low + (1 << width) - 1


class Script:
    """In one that `is_linear`, each product of variables is a further variable, which says less."""

    def __init__(self, *, is_linear: bool = False) -> None:
        self.is_linear = is_linear
        self.lines: list[str] = []
        self.ranges: dict[str, Range] = {}
        self.monomials: dict[Monomial, Polynomial] = {}
        self.choices: dict[str, tuple[str, Polynomial, Polynomial]] = {}
        self.divisions: list[Division] = []
        """Those by what is no constant."""
        self.likely: dict[str, Polynomial] = {}
        self.bounds: dict[str, list[Polynomial]] = {}
        """Hints for lemmas: what a variable may well equal, and what it may well be below."""
        self._made: dict[Hashable, Polynomial] = {}
        self._divisions: dict[Hashable, tuple[Polynomial, Polynomial]] = {}

    def state(self, fact: str) -> None:
        self.lines.append(f"(assert {fact})")

    def text(self, value: Polynomial) -> str:
        for monomial in value:
            if len(monomial) > 1 and monomial not in self.monomials:
                own = {monomial: 1}
                self.monomials[monomial] = self.variable(self.range(own)) if self.is_linear else own
        return text(combination((n, self.monomials.get(x, {x: 1})) for x, n in value.items()))

    def within(self, value: Polynomial, range: Range) -> str:
        return f"(<= {numeral(range[0])} {self.text(value)} {numeral(range[1])})"

    def variable(self, range: Range, equal_to: str | None = None) -> Polynomial:
        name = f"n{len(self.ranges)}"
        self.ranges[name] = range
        value: Polynomial = {(name,): 1}
        self.lines.append(f"(declare-const {name} Int)")
        self.state(self.within(value, range))
        if equal_to:
            self.state(f"(= {name} {equal_to})")
        return value

    def range(self, value: Polynomial) -> Range:
        low = high = 0
        for monomial, factor in value.items():
            ends = [factor]
            for name in monomial:
                ends = [a * b for a in (min(ends), max(ends)) for b in self.ranges[name]]
            low, high = low + min(ends), high + max(ends)
        return low, high

    def hint_below(self, small: Polynomial, large: Polynomial) -> None:
        if text(small) in self.ranges:
            self.bounds.setdefault(text(small), []).append(large)

    def _expect(self, made: Polynomial, value: Polynomial, over: Polynomial | None = None) -> None:
        if text(made) in self.ranges:
            likely = multiples(self.expanded(value), over or number(1))
            if likely and len(likely) <= _FEW_MONOMIALS and degree(likely) <= _FEW_MONOMIALS:
                self.likely[text(made)] = likely

    def expanded(self, value: Polynomial) -> Polynomial:
        """What it may well equal, in earlier variables."""
        factors = [[self.likely.get(x, {(x,): 1}) for x in monomial] for monomial in value]
        return substituted(value, self.likely) if all(map(is_small_product, factors)) else value

    def turns(self, value: Polynomial, width: int, is_signed: bool) -> Range:
        """How many times the value may lie beyond the window of a width."""
        least, (low, high) = window(width, is_signed)[0], self.range(value)
        return (low - least) >> width, (high - least) >> width

    def wrapped(self, value: Polynomial, width: int, is_signed: bool) -> Polynomial:
        """The number in the window that equals it modulo 2 to the width."""
        first, last = self.turns(value, width, is_signed)
        if first == last:
            return combination([(1, value), (-1, number(first << width))])
        key, given = (text(value), width, is_signed), self.text(value)
        if key not in self._made:
            least, most = window(width, is_signed)
            own = text(self._made.setdefault(key, self.variable((least, most))))
            self._expect(self._made[key], value)
            if last - first > 2:
                turns = text(self.variable((first, last)))
                self.state(f"(= {given} (+ {own} (* {1 << width} {turns})))")
                first = last = 0
            for shift in [turn << width for turn in range(first, last + 1)]:
                applies = self.within(value, (least + shift, most + shift))
                self.state(f"(=> {applies} (= {given} (+ {own} {numeral(shift)})))")
        return self._made[key]

    def choice(self, condition: str, first: Polynomial, second: Polynomial) -> Polynomial:
        first, second = self._given(first, condition, True), self._given(second, condition, False)
        if first == second:
            return first
        chosen = f"(ite {condition} {self.text(first)} {self.text(second)})"
        if chosen not in self._made:
            ends = (*self.range(first), *self.range(second))
            self._made[chosen] = self.variable((min(ends), max(ends)), chosen)
            self.choices[text(self._made[chosen])] = condition, first, second
        return self._made[chosen]

    def _given(self, value: Polynomial, condition: str, holds: bool) -> Polynomial:
        rows = [(x, self.choices[x]) for monomial in value for x in monomial if x in self.choices]
        picked = {name: a if holds else b for name, (own, a, b) in rows if own == condition}
        is_linear = all(len(monomial) < 2 for monomial in value)
        return substituted(value, picked) if picked and is_linear else value

    def without_idle_choices(self, value: Polynomial) -> Polynomial:
        """Choices on one condition may cancel."""
        for name in [x for monomial in value for x in monomial if x in self.choices]:
            condition = self.choices[name][0]
            taken = self._given(value, condition, True)
            if taken == self._given(value, condition, False):
                value = taken
        return value

    def floor_divmod(self, a: Polynomial, b: Polynomial) -> tuple[Polynomial, Polynomial]:
        """Of a divisor that is never negative. By 0, the quotient is -1 and the remainder `a`."""
        if b.keys() == {()}:
            return self._by_constant(a, b[()])
        if (key := (text(a), text(b))) not in self._divisions:
            (low, high), (least, most) = self.range(a), self.range(b)
            quotient = self.variable((min(low, 0 if least > 0 else -1), max(high, 0)))
            remainder = self.variable(
                (0, most - 1) if least > 0 else (min(low, 0), max(high, most))
            )
            q, r, divisor = text(quotient), text(remainder), self.text(b)
            whole = combination([(1, product(quotient, b)), (1, remainder)])
            self.state(f"(= {self.text(a)} {self.text(whole)})")
            self.state(f"(ite (= {divisor} 0) (= {q} (- 1)) (< (- 1) {r} {divisor}))")
            self.divisions.append(Division(a, b, quotient, remainder))
            self._expect(quotient, a, b)
            self.hint_below(remainder, b)
            self._divisions[key] = quotient, remainder
        return self._divisions[key]

    def _by_constant(self, a: Polynomial, b: int) -> tuple[Polynomial, Polynomial]:
        whole = {monomial: factor // b for monomial, factor in a.items() if factor % b == 0}
        rest = {monomial: factor for monomial, factor in a.items() if factor % b}
        if (key := (text(rest), b)) not in self._divisions:
            low, high = (end // b for end in self.range(rest))
            quotient = number(low) if low == high else self.variable((low, high))
            left = combination([(1, rest), (-b, quotient)])
            remainder = left if low == high else self.variable((0, b - 1), self.text(left))
            self._expect(quotient, rest, number(b))
            self.hint_below(remainder, number(b))
            self._divisions[key] = quotient, remainder
        quotient, remainder = self._divisions[key]
        return combination([(1, whole), (1, quotient)]), remainder
