"""Polynomials over the integers, in named variables."""

from collections.abc import Iterable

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


def numeral(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def text(polynomial: Polynomial) -> str:
    """In SMT-LIB."""
    parts = []
    for monomial, factor in sorted(polynomial.items()):
        words = [*([numeral(factor)] if factor != 1 or not monomial else []), *monomial]
        parts.append(words[0] if len(words) == 1 else f"(* {' '.join(words)})")
    return f"(+ {' '.join(parts)})" if len(parts) > 1 else parts[0] if parts else "0"
