"""A formula in integer arithmetic, where a product or a quotient of 64 bits is no circuit.

Each term becomes a polynomial that equals it modulo 2 to its width. That is brought into the signed
or the unsigned range only where a comparison, a division or a function reads it, so every wrap is
accounted for. What has no such form is an unknown function. So the query is satisfiable whenever
the formula is, and it serves only to prove.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from itertools import combinations

from foldcheck.ir import signed
from foldcheck.oracles.prove import polynomials
from foldcheck.oracles.prove.polynomials import Polynomial, combination, number, numeral, text
from foldcheck.oracles.prove.propagation import forced
from foldcheck.oracles.prove.smtlib import Query
from foldcheck.terms import Primitive, Term
from foldcheck.terms.arithmetic import PRODUCT, SDIV, SREM, SUM, UDIV, UREM
from foldcheck.terms.bits import ASHR, CONCAT, EXTRACT, LSHR, SEXT, ZEXT
from foldcheck.terms.comparisons import BELOW, EQUAL, LESS, SELECT
from foldcheck.terms.logic import AND, NOT, OR, XOR
from foldcheck.terms.term import CONSTANT, UNKNOWN
from foldcheck.terms.volumes import FITS

_MAX_MONOMIALS = 64
_MAX_DEGREE = 8
_MAX_BITS = 2048
_Range = tuple[int, int]


def over_integers(order: Sequence[Term]) -> Query:
    """Asserts the last term of `order`."""
    return _Translation(order).query()


def _window(width: int, is_signed: bool) -> _Range:
    low = -(1 << width - 1) if is_signed else 0
    return low, low + (1 << width) - 1


def _sign_of(term: Term) -> Term | None:
    """The term whose sign bit fills this one."""
    return term.args[0] if term.op is ASHR and term.args[1].known == term.width - 1 else None


class _Translation:
    def __init__(self, order: Sequence[Term]) -> None:
        self.order, self.forced = order, forced(order[-1])
        self.lines: list[str] = []
        self.ranges: dict[str, _Range] = {}
        self.truths: dict[Term, str] = {}
        self.values: dict[Term, Polynomial] = {}
        self.made: dict[Hashable, Polynomial] = {}
        self.functions: dict[Hashable, str] = {}
        self.bounds = self._forced_bounds()

    def query(self) -> Query:
        for term in self.order:
            if term.width == 1:
                name = self.truths[term] = f"b{len(self.truths)}"
                self.lines.append(f"(declare-const {name} Bool)")
                if term.op is not FITS:
                    self._state(f"(= {name} {self._truth(term)})")
            else:
                rule = _RULES.get(term.op)
                value = rule(self, term) if rule else None
                if value is None or any(n.bit_length() > _MAX_BITS for n in self._range(value)):
                    value = self._opaque(term)
                self.values[term] = value
        for term in self.order:
            if term.op is FITS:
                self._state_volume(term)
        self._state(self.truths[self.order[-1]])
        return Query("".join(self.lines), [], True, is_over_integers=True)

    def _forced_bounds(self) -> dict[Term, int]:
        """The greatest unsigned value of some terms, where the formula holds."""
        bounds: dict[Term, int] = {}
        for fact, truth in self.forced.items():
            found = []
            if fact.op is LESS and not truth and fact.args[1].known == 0:
                found = [(fact.args[0], fact.args[0].mask >> 1)]
            elif fact.op is BELOW:
                small, large = fact.args if truth else fact.args[::-1]
                found = [(small, large.maximum - truth)]
            elif fact.op is FITS and truth:
                found = [(extent, fact.value) for extent in fact.args]
            for term, bound in found:
                bounds[term] = max(0, min(bound, bounds.get(term, term.maximum)))
        return bounds

    def _state(self, fact: str) -> None:
        self.lines.append(f"(assert {fact})")

    def _variable(self, low: int, high: int, equal_to: str | None = None) -> Polynomial:
        name = f"n{len(self.ranges)}"
        self.ranges[name] = low, high
        self.lines.append(f"(declare-const {name} Int)")
        self._state(f"(<= {numeral(low)} {name} {numeral(high)})")
        if equal_to:
            self._state(f"(= {name} {equal_to})")
        return {(name,): 1}

    def _range(self, polynomial: Polynomial) -> _Range:
        low = high = 0
        for monomial, factor in polynomial.items():
            ends = [factor]
            for name in monomial:
                ends = [
                    end * other for end in (min(ends), max(ends)) for other in self.ranges[name]
                ]
            low, high = low + min(ends), high + max(ends)
        return low, high

    def _is_natural(self, term: Term) -> bool:
        return self.bounds.get(term, term.maximum) <= term.mask >> 1

    def _own_range(self, term: Term) -> _Range:
        """Indices are mostly small numbers of either sign, which then need no wrap."""
        if self._is_natural(term):
            return 0, self.bounds.get(term, term.maximum)
        return _window(term.width, is_signed=True)

    def congruent(self, term: Term) -> Polynomial:
        if term.width > 1:
            return self.values[term]
        if term not in self.values:
            self.values[term] = self._variable(0, 1, f"(ite {self.truths[term]} 1 0)")
        return self.values[term]

    def exact(self, term: Term, is_signed: bool) -> Polynomial:
        """The signed or the unsigned value."""
        is_natural = self._is_natural(term)
        return self._wrapped(self.congruent(term), term.width, is_signed or is_natural)

    def _wrapped(self, value: Polynomial, width: int, is_signed: bool) -> Polynomial:
        (least, most), (low, high) = _window(width, is_signed), self._range(value)
        first, last = (low - least) >> width, (high - least) >> width
        if first == last:
            return combination([(1, value), (1, number(-first << width))])
        key = (text(value), width, is_signed)
        if key not in self.made:
            wrapped = self.made[key] = self._variable(least, most)
            own, given = text(wrapped), text(value)
            if last - first > 2:
                turns = text(self._variable(first, last))
                self._state(f"(= {given} (+ {own} (* {1 << width} {turns})))")
                first = last = 0
            for turn in range(first, last + 1):
                start, end = (numeral(n + (turn << width)) for n in (least, most))
                shifted = f"(+ {own} {numeral(turn << width)})"
                self._state(f"(=> (<= {start} {given} {end}) (= {given} {shifted}))")
        return self.made[key]

    def _call(self, term: Term) -> str | None:
        """An unknown function of the operands, if there are any."""
        if not term.args:
            return None
        key = (term.op, term.value, term.width, *[arg.width for arg in term.args])
        if key not in self.functions:
            self.functions[key] = f"f{len(self.functions)}"
            sorts = " ".join(["Int" if arg.width > 1 else "Bool" for arg in term.args])
            result = "Int" if term.width > 1 else "Bool"
            self.lines.append(f"(declare-fun {self.functions[key]} ({sorts}) {result})")
        args = [text(self.exact(x, True)) if x.width > 1 else self.truths[x] for x in term.args]
        return f"({self.functions[key]} {' '.join(args)})"

    def _opaque(self, term: Term) -> Polynomial:
        if term.op is UNKNOWN and not term.args and term.width < 64 and term.value.role != "data":
            return self._variable(0, self.bounds.get(term, term.maximum))
        return self._variable(*self._own_range(term), self._call(term))

    def _truth(self, term: Term) -> str:
        op, args = term.op, term.args
        if op is CONSTANT:
            return "true" if term.value else "false"
        if op in (AND, OR, XOR, NOT, SELECT):
            assert op.smt
            return op.smt(term, *[self.truths[arg] for arg in args])
        if op is EXTRACT:
            if term.value == args[0].width - 1:
                return f"(< {text(self.exact(args[0], True))} 0)"
            return f"(= {text(self._floored(self._shifted(args[0], term.value), 2)[1])} 1)"
        if op not in (EQUAL, BELOW, LESS):
            return self._call(term) or self.truths[term]
        if op is EQUAL:
            low, high = self._range(
                combination(zip((1, -1), map(self.congruent, args), strict=True))
            )
            if max(-low, high) <= args[0].mask:
                return f"(= {text(self.congruent(args[0]))} {text(self.congruent(args[1]))})"
        a, b = (text(self.exact(arg, True)) for arg in args)
        if op is not BELOW:
            return f"({'=' if op is EQUAL else '<'} {a} {b})"
        return f"(ite (= (< {a} 0) (< {b} 0)) (< {a} {b}) (< {b} 0))"

    def _state_volume(self, term: Term) -> None:
        """The product of the extents other than 0 is the greatest of those of some of them."""
        name, is_forced = self.truths[term], self.forced.get(term)
        extents = [self.exact(arg, False) for arg in term.args]
        if not _is_small_product(extents):
            return
        named = {x for value in self.values.values() for x in value}
        multiplied = {name for monomial in named if len(monomial) > 1 for name in monomial}
        bounds = []
        for count in range(1, len(extents) + 1):
            for some in combinations(extents, count):
                volume = self._product(some)
                # A product that nothing else speaks of would only make the query nonlinear.
                is_whole = count == len(extents) and any(multiplied.intersection(x) for x in volume)
                is_wanted = is_whole or not named.isdisjoint(_of_top_degree(volume))
                if count == 1 or not is_forced or is_wanted:
                    bounds.append(f"(<= {text(volume)} {term.value})")
        self._state(f"({'=>' if is_forced else '='} {name} (and {' '.join(bounds)}))")

    def _product(self, factors: Sequence[Polynomial]) -> Polynomial:
        return reduce(polynomials.product, factors)

    def _floored(self, value: Polynomial, divisor: int) -> tuple[Polynomial, Polynomial]:
        """The quotient, rounded down, and the remainder, by a positive constant."""
        whole = {x: factor // divisor for x, factor in value.items() if factor % divisor == 0}
        rest = {x: factor for x, factor in value.items() if factor % divisor}
        low, high = self._range(rest)
        if low // divisor == high // divisor:
            quotient = number(low // divisor)
        elif (key := (text(rest), divisor)) in self.made:
            quotient = self.made[key]
        else:
            quotient = self.made[key] = self._variable(low // divisor, high // divisor)
            left = text(combination([(1, rest), (-divisor, quotient)]))
            self.made[key, "remainder"] = self._variable(0, divisor - 1, left)
        remainder = self.made.get(((text(rest), divisor), "remainder"))
        return (
            combination([(1, whole), (1, quotient)]),
            remainder or combination([(1, rest), (-divisor, quotient)]),
        )

    def _shifted(self, term: Term, places: int) -> Polynomial:
        """It has the right bits below those that came in at the top."""
        return self._floored(self.congruent(term), 1 << places)[0]

    def _choice(self, condition: str, first: Polynomial, second: Polynomial) -> Polynomial:
        ends = (*self._range(first), *self._range(second))
        chosen = f"(ite {condition} {text(first)} {text(second)})"
        if chosen not in self.made:
            self.made[chosen] = self._variable(min(ends), max(ends), chosen)
        return self.made[chosen]

    def _is_negative(self, term: Term) -> str:
        return f"(< {text(self.exact(term, True))} 0)"

    def _magnitude(self, term: Term) -> Polynomial:
        value = self.exact(term, True)
        if self._range(value)[0] >= 0:
            return value
        return self._choice(self._is_negative(term), combination([(-1, value)]), value)

    def _divided(self, a: Polynomial, b: Polynomial) -> tuple[Polynomial, Polynomial]:
        """Of two natural numbers. With a divisor of 0, they are those of SMT-LIB's bit-vectors."""
        if b.keys() == {()}:
            return self._floored(a, b[()])
        key, most = (text(a), text(b)), max(self._range(a)[1], 0)
        if key not in self.made:
            quotient = self.made[key] = self._variable(-1, most)
            remainder = self.made[key, "remainder"] = self._variable(0, most)
            whole = combination([(1, self._product([quotient, b])), (1, remainder)])
            q, r = text(quotient), text(remainder)
            self._state(f"(= {text(a)} {text(whole)})")
            self._state(f"(ite (= {text(b)} 0) (= {q} (- 1)) (and (<= 0 {q}) (< {r} {text(b)})))")
        return self.made[key], self.made[key, "remainder"]

    def of_constant(self, term: Term) -> Polynomial:
        return number(signed(term.value, term.width))

    def of_sum(self, term: Term) -> Polynomial:
        factors, offset = term.value
        parts = zip(
            [signed(n, term.width) for n in factors], map(self.congruent, term.args), strict=True
        )
        return combination([*parts, (1, number(signed(offset, term.width)))])

    def of_product(self, term: Term) -> Polynomial | None:
        factors = [self.congruent(arg) for arg in term.args]
        return self._product(factors) if _is_small_product(factors) else None

    def of_unsigned_division(self, term: Term) -> Polynomial:
        return self._divided(*[self.exact(arg, False) for arg in term.args])[term.op is UREM]

    def of_signed_division(self, term: Term) -> Polynomial:
        a, b = term.args
        size = self._divided(self._magnitude(a), self._magnitude(b))[term.op is SREM]
        flips = self._is_negative(a)
        if term.op is SDIV:
            flips = f"(xor {flips} {self._is_negative(b)})"
        return self._choice(flips, combination([(-1, size)]), size)

    def of_shift(self, term: Term) -> Polynomial | None:
        a, places = term.args[0], term.args[1].known
        if _sign_of(term) is not None:
            return self._choice(self._is_negative(a), number(-1), number(0))
        if places is None:
            return None
        return self._floored(self.exact(a, term.op is ASHR), 1 << min(places, a.width))[0]

    def of_extension(self, term: Term) -> Polynomial:
        return self.exact(term.args[0], term.op is SEXT)

    def of_extract(self, term: Term) -> Polynomial:
        return self._shifted(term.args[0], term.value)

    def of_concat(self, term: Term) -> Polynomial:
        high, low = term.args
        return combination([(1 << low.width, self.congruent(high)), (1, self.exact(low, False))])

    def of_select(self, term: Term) -> Polynomial:
        condition, a, b = term.args
        return self._choice(self.truths[condition], self.exact(a, True), self.exact(b, True))

    def of_not(self, term: Term) -> Polynomial:
        return _inverted(self.congruent(term.args[0]))

    def of_and(self, term: Term) -> Polynomial | None:
        if len(term.args) != 2:
            return None
        for a, mask in (term.args, term.args[::-1]):
            if (sign := _sign_of(mask)) is not None:
                return self._choice(self._is_negative(sign), self.exact(a, True), number(0))
            if mask.known:
                lowest = mask.known & -mask.known
                if (above := mask.known + lowest).bit_count() == 1:
                    high, low = (self._floored(self.congruent(a), n)[1] for n in (above, lowest))
                    return combination(
                        [(1, high if above <= a.mask else self.congruent(a)), (-1, low)]
                    )
        return None

    def of_xor(self, term: Term) -> Polynomial | None:
        others = [arg for arg in term.args if _sign_of(arg) is None]
        if len(others) > 1:
            return None
        value = self.exact(others[0], True) if others else number(0)
        for sign in map(_sign_of, term.args):
            if sign is not None:
                value = self._choice(self._is_negative(sign), _inverted(value), value)
        return value


def _inverted(value: Polynomial) -> Polynomial:
    return combination([(-1, value), (1, number(-1))])


def _degree(value: Polynomial) -> int:
    return max(map(len, value), default=0)


def _is_small_product(factors: Sequence[Polynomial]) -> bool:
    degree = sum([max(_degree(factor), 1) for factor in factors])
    return degree <= _MAX_DEGREE and math.prod(map(len, factors)) <= _MAX_MONOMIALS


def _of_top_degree(value: Polynomial) -> list[tuple[str, ...]]:
    return [monomial for monomial in value if len(monomial) == _degree(value)]


_RULES: dict[Primitive, Callable[[_Translation, Term], Polynomial | None]] = {
    CONSTANT: _Translation.of_constant,
    SUM: _Translation.of_sum,
    PRODUCT: _Translation.of_product,
    **dict.fromkeys([UDIV, UREM], _Translation.of_unsigned_division),
    **dict.fromkeys([SDIV, SREM], _Translation.of_signed_division),
    **dict.fromkeys([LSHR, ASHR], _Translation.of_shift),
    **dict.fromkeys([ZEXT, SEXT], _Translation.of_extension),
    EXTRACT: _Translation.of_extract,
    CONCAT: _Translation.of_concat,
    SELECT: _Translation.of_select,
    NOT: _Translation.of_not,
    AND: _Translation.of_and,
    XOR: _Translation.of_xor,
}
