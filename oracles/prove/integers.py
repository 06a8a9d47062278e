"""A formula in integer arithmetic, where a product or a quotient of 64 bits is no circuit.

Each term becomes a polynomial that equals it modulo 2 to its width. That is brought into the signed
or the unsigned window only where a comparison, a division or a function reads it, so every wrap is
accounted for. What has no such form is an unknown function. So the query is satisfiable whenever
the formula is, and it serves only to prove.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from functools import reduce
from itertools import combinations

from foldcheck.ir import signed
from foldcheck.oracles.prove.integer_script import Range, Script, window
from foldcheck.oracles.prove.polynomials import (
    Polynomial,
    combination,
    degree,
    is_small_product,
    number,
    product,
)
from foldcheck.oracles.prove.product_lemmas import lemmas_for
from foldcheck.oracles.prove.propagation import forced
from foldcheck.oracles.prove.smtlib import Query
from foldcheck.terms import Primitive, Term
from foldcheck.terms.arithmetic import PRODUCT, SDIV, SREM, SUM, UDIV, UREM
from foldcheck.terms.bits import ASHR, CONCAT, EXTRACT, LSHR, SEXT, ZEXT
from foldcheck.terms.comparisons import BELOW, EQUAL, LESS, SELECT
from foldcheck.terms.logic import AND, NOT, OR, XOR
from foldcheck.terms.term import CONSTANT, UNKNOWN
from foldcheck.terms.volumes import FITS

_MAX_BITS = 2048
Cast = tuple[Term, bool]
"""A term that is taken as an integer, and whether as a signed one."""


def _sign_of(term: Term) -> Term | None:
    """The term whose sign bit fills this one."""
    return term.args[0] if term.op is ASHR and term.args[1].known == term.width - 1 else None


def _inverted(value: Polynomial) -> Polynomial:
    return combination([(-1, value), (1, number(-1))])


def _forced_ranges(facts: dict[Term, bool]) -> dict[Term, Range]:
    """The signed values that some terms are left with."""
    ranges: dict[Term, Range] = {}

    def narrow(term: Term, low: int, high: int) -> None:
        least, most = ranges.get(term) or _plain_range(term)
        if max(least, low) <= min(most, high):
            ranges[term] = max(least, low), min(most, high)

    for fact, truth in facts.items():
        if fact.op in (LESS, BELOW):
            small, large = fact.args if truth else fact.args[::-1]
            (low, _), (least, high) = _plain_range(small), _plain_range(large)
            if fact.op is LESS or least >= 0:
                low = low if fact.op is LESS else max(low, 0)
                narrow(small, low, high - truth)
                narrow(large, low + truth, high)
        elif fact.op is FITS and truth:
            for extent in fact.args:
                if fact.value <= extent.mask >> 1:
                    narrow(extent, 0, fact.value)
    return ranges


def _plain_range(term: Term) -> Range:
    if term.known is not None:
        return (signed(term.known, term.width),) * 2
    return (0, term.maximum) if term.maximum <= term.mask >> 1 else window(term.width, True)


class Translation:
    """Of the last term of `order`. The casts that are `unwrapped` are taken not to wrap."""

    def __init__(
        self, order: Sequence[Term], unwrapped: Collection[Cast] = (), *, is_linear: bool = False
    ) -> None:
        self.script, self.unwrapped = Script(is_linear=is_linear), unwrapped
        self.forced = forced(order[-1])
        self.ranges = _forced_ranges(self.forced)
        self.mirrored = {a ^ x: a for x in order if x.width > 1 and (a := _sign_of(x)) is not None}
        self.truths: dict[Term, str] = {}
        self.values: dict[Term, Polynomial] = {}
        self.casts: dict[Cast, Polynomial] = {}
        self.functions: dict[Hashable, str] = {}
        self.opaque: set[Term] = set()
        self.wraps: dict[Cast, str] = {}
        """When each cast wraps, of those that may."""
        for term in order:
            self._add(term)
        for term in order:
            if term.op is FITS:
                self._state_volume(term)
        for fact in (*lemmas_for(self.script), self.truths[order[-1]]):
            self.script.state(fact)
        self.unknowns = [term for term in order if term.op is UNKNOWN]

    def query(self) -> Query:
        """A model gives numbers for the unknowns, which may or may not satisfy the formula."""
        shown = [
            ("Int", self.script.text(self.values[x])) if x.width > 1 else ("Bool", self.truths[x])
            for x in self.unknowns
        ]
        return self._query(shown, self.unknowns, "true")

    def query_for_wraps(self, casts: Sequence[Cast]) -> Query:
        """One of these must wrap, and a model says which do."""
        wraps = [self.wraps[cast] for cast in casts]
        shown = [("Bool", each) for each in wraps]
        return self._query(shown, [term for term, _ in casts], f"(or {' '.join(wraps)})")

    def _query(self, shown: Sequence[tuple[str, str]], terms: list[Term], goal: str) -> Query:
        lines = [
            f"(declare-const v{n} {sort})(assert (= v{n} {value}))"
            for n, (sort, value) in enumerate(shown)
        ]
        script = "".join([*self.script.lines, *lines, f"(assert {goal})"])
        return Query(script, terms, has_functions=True)

    def _add(self, term: Term) -> None:
        script = self.script
        if term.width == 1:
            name = self.truths[term] = f"b{len(self.truths)}"
            script.lines.append(f"(declare-const {name} Bool)")
            if term.op is not FITS:
                script.state(f"(= {name} {self._truth(term)})")
            return
        rule = _RULES.get(term.op)
        value = rule(self, term) if rule else None
        if value is None or any(end.bit_length() > _MAX_BITS for end in script.range(value)):
            # Indices are mostly small numbers of either sign, and extents are never negative.
            is_extent = term.op is UNKNOWN and term.value.role != "data" and term.width < 64
            if is_extent and not term.args and self._range(term)[0] < 0:
                value = script.variable((0, term.maximum))
            else:
                value = script.variable(self._range(term), self._call(term))
            self.opaque.add(term)
            if term.op in (AND, OR, XOR):
                signs = " ".join(map(self._is_negative, term.args))
                script.state(f"(= (< {script.text(value)} 0) ({term.op.name} {signs}))")
        self.values[term] = value

    def _range(self, term: Term) -> Range:
        return self.ranges.get(term) or _plain_range(term)

    def congruent(self, term: Term) -> Polynomial:
        if term not in self.values:
            self.values[term] = self.script.variable((0, 1), f"(ite {self.truths[term]} 1 0)")
        return self.values[term]

    def exact(self, term: Term, is_signed: bool = True) -> Polynomial:
        """The signed or the unsigned value."""
        cast = term, is_signed or self._range(term)[0] >= 0
        if cast not in self.casts:
            script, value = self.script, self.congruent(term)
            first, last = script.turns(value, term.width, cast[1])
            fits = script.within(value, window(term.width, cast[1]))
            if cast in self.unwrapped:
                script.state(fits)
            else:
                value = script.wrapped(value, term.width, cast[1])
                if first != last:
                    self.wraps[cast] = f"(not {fits})"
            self.casts[cast] = value
        return self.casts[cast]

    def _text(self, term: Term) -> str:
        return self.script.text(self.exact(term)) if term.width > 1 else self.truths[term]

    def _is_negative(self, term: Term) -> str:
        return f"(< {self.script.text(self.exact(term))} 0)"

    def _by_sign(self, term: Term, negative: Polynomial, other: Polynomial) -> Polynomial:
        if self._range(term)[0] >= 0:
            return other
        return self.script.choice(self._is_negative(term), negative, other)

    def _call(self, term: Term) -> str | None:
        """An unknown function of the operands, if there are any."""
        if not term.args:
            return None
        key = (term.op, term.value, term.width, *[arg.width for arg in term.args])
        if key not in self.functions:
            self.functions[key] = f"f{len(self.functions)}"
            *sorts, result = ["Int" if x.width > 1 else "Bool" for x in (*term.args, term)]
            declaration = f"(declare-fun {self.functions[key]} ({' '.join(sorts)}) {result})"
            self.script.lines.append(declaration)
        return f"({self.functions[key]} {' '.join(map(self._text, term.args))})"

    def _truth(self, term: Term) -> str:
        op, args, script = term.op, term.args, self.script
        if op is CONSTANT:
            return "true" if term.value else "false"
        if op in (AND, OR, XOR, NOT, SELECT):
            assert op.smt
            return op.smt(term, *[self.truths[arg] for arg in args])
        if op is EXTRACT and term.value == args[0].width - 1:
            return self._is_negative(args[0])
        if op is EXTRACT:
            return f"(= {script.text(script.floor_divmod(self.of_extract(term), number(2))[1])} 1)"
        if op not in (EQUAL, BELOW, LESS):
            return self._call(term) or self.truths[term]
        if op is EQUAL:
            gap = combination(zip((1, -1), map(self.congruent, args), strict=True))
            if max(map(abs, script.range(gap))) <= args[0].mask:
                return f"(= {script.text(gap)} 0)"
        a, b = (script.text(self.exact(arg)) for arg in args)
        if op is not EQUAL:
            script.hint_below(self.exact(args[0]), self.exact(args[1]))
        if op is not BELOW:
            return f"({'=' if op is EQUAL else '<'} {a} {b})"
        return f"(ite (= (< {a} 0) (< {b} 0)) (< {a} {b}) (< {b} 0))"

    def _state_volume(self, term: Term) -> None:
        """The product of the extents other than 0 is the greatest of those of some of them."""
        extents, is_forced = [self.exact(arg, False) for arg in term.args], self.forced.get(term)
        if not is_small_product(extents):
            return
        named = set(self.script.monomials)
        multiplied = {name for monomial in named for name in monomial}
        bounds = []
        for count in range(1, len(extents) + 1):
            for some in combinations(extents, count):
                volume = reduce(product, some)
                # A product that nothing else speaks of would only make the query nonlinear.
                is_whole = count == len(extents) and any(map(multiplied.intersection, volume))
                is_named = any(x in named for x in volume if len(x) == degree(volume))
                if count == 1 or not is_forced or is_whole or is_named:
                    bounds.append(f"(<= {self.script.text(volume)} {term.value})")
        relation = "=>" if is_forced else "="
        self.script.state(f"({relation} {self.truths[term]} (and {' '.join(bounds)}))")

    def of_constant(self, term: Term) -> Polynomial:
        return number(signed(term.value, term.width))

    def of_sum(self, term: Term) -> Polynomial:
        *factors, offset = (signed(n, term.width) for n in (*term.value[0], term.value[1]))
        parts = zip(factors, map(self.congruent, term.args), strict=True)
        return self.script.without_idle_choices(combination([*parts, (1, number(offset))]))

    def of_product(self, term: Term) -> Polynomial | None:
        factors = [self.congruent(arg) for arg in term.args]
        return reduce(product, factors) if is_small_product(factors) else None

    def of_unsigned_division(self, term: Term) -> Polynomial:
        a, b = term.args
        divisor, whole = self.exact(b, False), self.mirrored.get(a)
        if whole not in self.values or self._range(b)[0] <= 0:
            return self.script.floor_divmod(self.exact(a, False), divisor)[term.op is UREM]
        assert whole is not None
        # The floor of a signed quotient is had from this one, and is the simpler to reason about.
        floor = self.script.floor_divmod(self.exact(whole), divisor)[term.op is UREM]
        mirror = combination([(1, _inverted(floor)), (term.op is UREM, divisor)])
        return self._by_sign(whole, mirror, floor)

    def of_signed_division(self, term: Term) -> Polynomial:
        def negated_by(sign: Term, value: Polynomial) -> Polynomial:
            return self._by_sign(sign, combination([(-1, value)]), value)

        a, b = term.args
        sizes = [negated_by(x, self.exact(x)) for x in (a, b)]
        value = negated_by(a, self.script.floor_divmod(*sizes)[term.op is SREM])
        return negated_by(b, value) if term.op is SDIV else value

    def of_shift(self, term: Term) -> Polynomial | None:
        a, places = term.args[0], term.args[1].known
        if _sign_of(term) is not None:
            return self._by_sign(a, number(-1), number(0))
        if places is None:
            return None
        power = number(1 << min(places, a.width))
        return self.script.floor_divmod(self.exact(a, term.op is ASHR), power)[0]

    def of_extension(self, term: Term) -> Polynomial:
        return self.exact(term.args[0], term.op is SEXT)

    def of_extract(self, term: Term) -> Polynomial:
        return self.script.floor_divmod(self.congruent(term.args[0]), number(1 << term.value))[0]

    def of_concat(self, term: Term) -> Polynomial:
        high, low = term.args
        return combination([(1 << low.width, self.congruent(high)), (1, self.exact(low, False))])

    def of_select(self, term: Term) -> Polynomial:
        condition, a, b = term.args
        value = self.script.choice(self.truths[condition], self.exact(a), self.exact(b))
        # A position that is kept inside a static extent is compared with it nowhere else.
        if term.maximum < min(self.script.range(value)[1], term.mask >> 1):
            self.script.hint_below(value, number(term.maximum + 1))
        return value

    def of_not(self, term: Term) -> Polynomial:
        return _inverted(self.congruent(term.args[0]))

    def of_and(self, term: Term) -> Polynomial | None:
        """By a mask of a sign, or of one run of bits."""
        for a, mask in (term.args, term.args[::-1]) if len(term.args) == 2 else ():
            if (sign := _sign_of(mask)) is not None:
                return self._by_sign(sign, self.exact(a), number(0))
            lowest = (mask.known or 0) & -(mask.known or 0)
            if (above := (mask.known or 0) + lowest).bit_count() == 1:
                value, divided = self.congruent(a), self.script.floor_divmod
                below = value if above > a.mask else divided(value, number(above))[1]
                return combination([(1, below), (-1, divided(value, number(lowest))[1])])
        return None

    def of_xor(self, term: Term) -> Polynomial | None:
        """With masks of signs."""
        others = [arg for arg in term.args if _sign_of(arg) is None]
        if len(others) > 1:
            return None
        value = self.exact(others[0]) if others else number(0)
        for sign in map(_sign_of, term.args):
            if sign is not None:
                value = self._by_sign(sign, _inverted(value), value)
        return value


_RULES: dict[Primitive, Callable[[Translation, Term], Polynomial | None]] = {
    CONSTANT: Translation.of_constant,
    SUM: Translation.of_sum,
    PRODUCT: Translation.of_product,
    **dict.fromkeys([UDIV, UREM], Translation.of_unsigned_division),
    **dict.fromkeys([SDIV, SREM], Translation.of_signed_division),
    **dict.fromkeys([LSHR, ASHR], Translation.of_shift),
    **dict.fromkeys([ZEXT, SEXT], Translation.of_extension),
    EXTRACT: Translation.of_extract,
    CONCAT: Translation.of_concat,
    SELECT: Translation.of_select,
    NOT: Translation.of_not,
    AND: Translation.of_and,
    XOR: Translation.of_xor,
}
