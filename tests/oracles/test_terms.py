"""Every shortcut in building terms is checked against Z3's own operators."""

import operator
from itertools import product
from random import Random

import numpy as np
import pytest
import z3

from foldcheck.errors import Unsupported
from foldcheck.oracles.prove.evaluation import column, evaluate, every_value, first_true
from foldcheck.oracles.prove.lemmas import lemmas
from foldcheck.oracles.prove.smtlib import encode
from foldcheck.oracles.prove.solver import NoModel, solve
from foldcheck.terms import Symbol, all_of, constant, forget, unknown
from foldcheck.terms.integers import edge_integers
from foldcheck.terms.logic import unless
from foldcheck.terms.signed import floor_divmod, product_overflows, sum_overflows
from foldcheck.terms.term import ordered, rewrite


def bit(condition):
    return z3.If(condition, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))


SAME = [operator.add, operator.sub, operator.mul, operator.and_, operator.or_, operator.xor]
BINARY = [
    *[(op, op) for op in (*SAME, *SAME, operator.lshift)],
    (operator.rshift, z3.LShR),
    (lambda a, b: a.ashr(b), operator.rshift),
    (operator.floordiv, z3.UDiv),
    (operator.mod, z3.URem),
    (lambda a, b: a.sdiv(b), operator.truediv),
    (lambda a, b: a.srem(b), z3.SRem),
    (lambda a, b: ~a, lambda a, b: ~a),
]
COMPARISONS = [
    (lambda a, b: a.eq(b), operator.eq),
    (lambda a, b: a.ult(b), z3.ULT),
    (lambda a, b: a.ule(b), z3.ULE),
    (lambda a, b: a.slt(b), operator.lt),
    (lambda a, b: a.sle(b), operator.le),
]


class Twins:
    """Builds one random expression as a term and in Z3, reusing parts so that shortcuts fire."""

    def __init__(self, seed, widths):
        self.random = Random(seed)
        self.widths = widths
        self.made = {}
        self.variables = {}

    def make(self, width, depth):
        random, made = self.random, self.made.setdefault(width, [])
        if made and random.random() < 0.3:
            return random.choice(made)
        made.append(self.leaf(width) if depth == 0 else self.node(width, depth - 1))
        return made[-1]

    def leaf(self, width):
        if self.random.random() < 0.5:
            value = self.random.choice(edge_integers(width))
            return constant(value, width), z3.BitVecVal(value, width)
        name = f"x{self.random.randrange(2)}_{width}"
        term = unknown(Symbol(name, width))
        self.variables[term] = z3.BitVec(name, width)
        return term, self.variables[term]

    def node(self, width, depth):
        random = self.random
        other, kind = random.choice(self.widths), random.random()
        if kind < 0.15:
            (c, zc), (a, za), (b, zb) = (self.make(w, depth) for w in (1, width, width))
            return c.select(a, b), z3.If(zc == 1, za, zb)
        if kind < 0.25 and width == 1:
            (a, za), (b, zb) = (self.make(1, depth) for _ in range(2))
            return unless(a, b), za & ~zb
        if kind < 0.6 and width == 1:
            ours, theirs = random.choice(COMPARISONS)
            (a, za), (b, zb) = self.make(other, depth), self.make(other, random.randint(0, depth))
            return ours(a, b), bit(theirs(za, zb))
        if kind < 0.4 and other != width:
            return self.resized(width, *self.make(other, depth), depth)
        ours, theirs = random.choice(BINARY)
        (a, za), (b, zb) = self.make(width, depth), self.make(width, random.randint(0, depth))
        return ours(a, b), theirs(za, zb)

    def resized(self, width, a, za, depth):
        if a.width > width:
            low = self.random.choice((0, a.width - width, self.random.randint(0, a.width - width)))
            return a.extract(low, width), z3.Extract(low + width - 1, low, za)
        high, z_high = self.make(width - a.width, 0)
        return self.random.choice([
            (a.zext(width), z3.ZeroExt(width - a.width, za)),
            (a.sext(width), z3.SignExt(width - a.width, za)),
            (high.above(a), z3.Concat(z_high, za)),
        ])  # fmt: skip


def is_unsatisfiable(*facts):
    solver = z3.SolverFor("QF_BV")
    solver.add(*facts)
    return solver.check() == z3.unsat


def test_terms_their_bounds_and_their_text_equal_z3s_for_all_values(seeds=range(500)):
    for seed in seeds:
        forget()
        twins = Twins(seed, (1, 2, 3, 5))
        width = twins.random.choice(twins.widths)
        term, expected = twins.make(width, 4)
        out = unknown(Symbol("out", width))
        query = encode(ordered([out.eq(term)]))
        names = twins.variables | {out: z3.BitVec("out", width)}
        links = [
            (bit(z3.Bool(f"v{n}")) if u.width == 1 else z3.BitVec(f"v{n}", u.width)) == names[u]
            for n, u in enumerate(query.unknowns)
        ]
        (claim,) = z3.parse_smt2_string(query.script)
        wrong = z3.Or(claim != (names[out] == expected), z3.UGT(expected, term.maximum))
        assert is_unsatisfiable(*links, wrong), seed


@pytest.mark.parametrize("widths", [(1, 4, 7), (1, 32, 63, 64), (1, 64, 65, 128)], ids=str)
def test_numpy_and_constant_folding_equal_z3_on_edge_values(widths):
    for seed in range(120):
        forget()
        twins = Twins(seed, widths)
        term, expected = twins.make(twins.random.choice(widths), 3)
        rows = {u: twins.random.choices(edge_integers(u.width), k=4) for u in twins.variables}
        got = evaluate(ordered([term]), lambda u, rows=rows: column(rows[u], u.width))[term]
        for row, value in enumerate(np.broadcast_to(got, 4)):
            pairs = [(z, z3.BitVecVal(rows[u][row], u.width)) for u, z in twins.variables.items()]
            truth = z3.simplify(z3.substitute(expected, *pairs)).as_long()
            folded = rewrite(term, lambda u, rows=rows, row=row: constant(rows[u][row], u.width))
            assert (int(value), folded.known) == (truth, truth), seed


def test_a_function_has_one_value_at_equal_operands():
    i, j = (unknown(Symbol(name, 8)) for name in "ij")
    first, second = (unknown(Symbol("f", 8), [at]) for at in (i, j))
    proposals = {i: [1, 1], j: [1, 2], first: [10, 10], second: [20, 20]}
    values = evaluate(ordered([first, second]), lambda term: column(proposals[term], 8))
    assert values[first][0] == values[second][0]
    assert values[first][1] != values[second][1]


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_each_lemma_holds_for_all_values(width):
    x, y, z = (unknown(Symbol(name, width)) for name in "xyz")
    divisors = [y, *(constant(value, width) for value in range(2**width))]
    pairs = [(a, b) for b in divisors for a in (x, x * b, x * b * z, b * b)]
    terms = [term for a, b in pairs for term in (a // b, a % b, a.sdiv(b), a.srem(b))]
    facts = list(lemmas(ordered(terms)))
    assert facts
    assert solve(encode(ordered([~all_of(facts)])), 10**8) is NoModel.IMPOSSIBLE


def test_a_query_too_large_for_memory_is_undecided():
    forget()
    total = unknown(Symbol("x", 2048))
    for number in range(8):
        total = total * unknown(Symbol(number, 2048)) ^ total
    assert solve(encode(ordered([total.eq(12345)])), 10**9) is NoModel.UNDECIDED
    small = unknown(Symbol("y", 8))
    assert solve(encode(ordered([(small * 3).eq(9)])), 10**6) == (3,)


def test_counting_without_end_meets_the_limit_on_terms():
    forget(100)
    with pytest.raises(Unsupported, match="more than 100 terms"):
        for number in range(10**6):
            constant(number, 64)
    forget()


def holds_for_all_values(facts):
    order = ordered([~all_of(facts)])
    return not any(first_true(order, batch) for batch in every_value(order))


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_each_lemma_of_floor_division_holds_for_all_values(width):
    forget()
    x, y, z, a, b = (unknown(Symbol(name, width)) for name in "xyzab")
    small = [constant(value, width) for value in (0, 2, 3, 5, -1)]
    for low, high in [(b, a), (b, b), *product(small, [a, *small[1:3]]), (b, small[2])]:
        for number in (x, x >> 1, z + y * low + x * high * low, (x + 1) * low + z + 1):
            quotient, remainder = floor_divmod(number, low)
            terms = [remainder, *floor_divmod(quotient, high), y.sdiv(low), y.srem(high)]
            terms += [quotient * z, terms[1] * z, y.ult(high)]
            assert holds_for_all_values(lemmas(ordered([remainder, y.ult(high)])))
            assert holds_for_all_values(lemmas(ordered(terms))), (low, high, number)
    assert len(list(lemmas(ordered([*floor_divmod(x, b), y.sdiv(b)])))) > (width > 1)


@pytest.mark.parametrize("width", [2, 3, 4])
def test_signed_steps_equal_pythons_whichever_operands_are_known(width):
    forget()
    x, y = (unknown(Symbol(name, width)) for name in "xy")
    values = range(-(2 ** (width - 1)), 2 ** (width - 1))
    for m, n in product(values, values):
        known = {x: constant(m, width), y: constant(n, width)}
        for a, b in product((x, known[x]), (y, known[y])):
            terms = [sum_overflows(a, b), product_overflows(a, b), *floor_divmod(a, b)]
            found = [rewrite(term, known.get).known for term in terms]
            assert found[:2] == [m + n not in values, m * n not in values]
            assert n <= 0 or found[2:] == [m // n % 2**width, m % n]
