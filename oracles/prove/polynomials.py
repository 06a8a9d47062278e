"""Polynomials over the integers, in named variables."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

_MAX_MONOMIALS = 64
_MAX_DEGREE = 8

Monomial = tuple[str, ...]
"""Its variables, in order. That of the constant has none."""
Polynomial = dict[Monomial, int]
"""The factor of each monomial, which is not 0."""


def number(value: int) -> Polynomial:
    return {(): value} if value else {}


def combination(parts: Iterable[tuple[int, Polynomial]]) -> Polynomial:
    total: Polynomial = {}
    for factor, part in parts:
        for monomial, own in part.items():
            total[monomial] = total.get(monomial, 0) + factor * own
    return {monomial: factor for monomial, factor in total.items() if factor}


def product(first: Polynomial, second: Polynomial) -> Polynomial:
    return combination(
        (a, {tuple(sorted(x + y)): b for y, b in second.items()}) for x, a in first.items()
    )


def multiples(polynomial: Polynomial, divisor: Polynomial) -> Polynomial:
    """The quotient of those monomials that a divisor of one monomial divides."""
    if len(divisor) != 1:
        return {}
    ((names, factor),) = divisor.items()
    return {
        tuple((Counter(monomial) - Counter(names)).elements()): own // factor
        for monomial, own in polynomial.items()
        if own % factor == 0 and Counter(names) <= Counter(monomial)
    }


def degree(polynomial: Polynomial) -> int:
    return max(map(len, polynomial), default=0)


def is_small_product(factors: Sequence[Polynomial]) -> bool:
    is_low = sum([max(degree(factor), 1) for factor in factors]) <= _MAX_DEGREE
    return is_low and math.prod(map(len, factors)) <= _MAX_MONOMIALS


def substituted(polynomial: Polynomial, values: Mapping[str, Polynomial]) -> Polynomial:
    return combination(
        (factor, reduce(product, [values.get(name, {(name,): 1}) for name in monomial], number(1)))
        for monomial, factor in polynomial.items()
    )


def numeral(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def text(polynomial: Polynomial) -> str:
    """In SMT-LIB."""
    parts = []
    for monomial, factor in sorted(polynomial.items()):
        words = [*([numeral(factor)] if factor != 1 or not monomial else []), *monomial]
        parts.append(words[0] if len(words) == 1 else f"(* {' '.join(words)})")
    return f"(+ {' '.join(parts)})" if len(parts) > 1 else parts[0] if parts else "0"
