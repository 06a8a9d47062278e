"""Facts about products of integers that hold for all values, and that a solver seldom finds.

Which are stated is a guess at which are of use. No fact rests on that guess.
"""

from collections.abc import Iterator
from itertools import islice

from foldcheck.oracles.prove.integer_script import Division, Script
from foldcheck.oracles.prove.polynomials import (
    Polynomial,
    combination,
    is_small_product,
    multiples,
    number,
    product,
)

_MAX_LEMMAS = 200


def lemmas_for(script: Script) -> list[str]:
    kinds = (_of_digits, _of_quotients, _of_order)
    return [lemma for kind in kinds for lemma in islice(kind(script), _MAX_LEMMAS)]


def _of_digits(script: Script) -> Iterator[str]:
    """Where a quotient is divided again, that division's equation times the earlier divisors."""
    weights: dict[str, Polynomial] = {}
    for dividend, divisor, quotient, remainder in script.divisions:
        weight = weights.get(script.text(dividend), number(1))
        whole = combination([(1, product(quotient, divisor)), (1, remainder)])
        if weight != number(1):
            yield f"(= {' '.join([script.text(product(x, weight)) for x in (dividend, whole)])})"
        if is_small_product([quotient, divisor, weight]):
            weights[script.text(quotient)] = product(weight, divisor)


def _of_quotients(script: Script) -> Iterator[str]:
    """What is left after a number of divisors says how that number compares with the quotient."""
    text = script.text
    for division in script.divisions:
        dividend, divisor, quotient, remainder = division
        for guess in _guesses(script, division):
            rest = text(combination([(1, dividend), (-1, product(guess, divisor))]))
            q, h, b = text(quotient), text(guess), text(divisor)
            yield (
                f"(=> (< 0 {b}) (and (= (< {q} {h}) (< {rest} 0)) (= (> {q} {h}) (>= {rest} {b}))"
                f" (=> (= {q} {h}) (= {text(remainder)} {rest}))))"
            )


def _guesses(script: Script, division: Division) -> Iterator[Polynomial]:
    yield number(0)
    if written := multiples(script.expanded(division.dividend), division.divisor):
        yield written
    for other in script.divisions:
        if other is not division and other.divisor.keys() == division.divisor.keys():
            for sign, offset in ((1, 0), (1, 1), (1, -1), (-1, 0), (-1, -1)):
                yield combination([(sign, other.quotient), (offset, number(1))])
        elif other is not division and multiples(division.divisor, other.divisor):
            yield other.quotient


def _of_order(script: Script) -> Iterator[str]:
    """A factor keeps the order of two numbers, or reverses it, as its sign says."""
    text = script.text
    for monomial in list(script.monomials):
        for name in dict.fromkeys(monomial):
            small: Polynomial = {(name,): 1}
            factor = multiples({monomial: 1}, small)
            bounds = {text(large): large for large in script.bounds.get(name, ())}
            gaps = [combination([(1, x), (-1, small), (-1, number(1))]) for x in bounds.values()]
            least = number(int(script.ranges[name][0] > 0))
            for gap in (combination([(1, small), (-1, least)]), *gaps):
                scale, room = text(factor), text(product(gap, factor))
                signs = f"(=> (<= 0 {scale}) (<= 0 {room})) (=> (<= {scale} 0) (<= {room} 0))"
                yield f"(=> (<= 0 {text(gap)}) (and {signs}))"
