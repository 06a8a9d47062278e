"""The translation to integers, and what prepares a formula for it, against every value."""

from random import Random

import pytest

from foldcheck.oracles.prove import index_arithmetic
from foldcheck.oracles.prove.evaluation import evaluate, every_value, first_true
from foldcheck.oracles.prove.integers import Translation
from foldcheck.oracles.prove.propagation import cases, propagated
from foldcheck.oracles.prove.solver import NoModel, solve
from foldcheck.terms import Symbol, all_of, any_of, constant, forget, unknown
from foldcheck.terms.signed import floor_divmod, product_overflows, sum_overflows
from foldcheck.terms.term import UNKNOWN, ordered
from foldcheck.terms.volumes import volume_fits
from tests.oracles.test_terms import Twins

EFFORT = 200_000


def index_formula(seed, width=4):
    """Conditions on sums, products and quotients, as index arithmetic has them."""
    random = Random(seed)
    values = [unknown(Symbol(name, width)) for name in "xy"]
    values += [unknown(Symbol("n", width - 1, "extent")).zext(width)]
    values += [constant(random.randrange(-2, 7), width)]
    steps = [
        lambda a, b: a + b,
        lambda a, b: a - b,
        lambda a, b: a * b,
        lambda a, b: a * b + random.choice(values),
        lambda a, b: random.choice(floor_divmod(a, b)),
        lambda a, b: random.choice([a // b, a % b, a.sdiv(b), a.srem(b)]),
        lambda a, b: a.slt(b).select(a, b),
        lambda a, b: random.choice([a & 3, a & 6, a & -4, a ^ b, a | b, a.ashr(1), a >> 2]),
    ]
    for _ in range(random.randint(2, 5)):
        values.append(random.choice(steps)(*random.choices(values, k=2)))

    def condition():
        a, b = random.choice(values[-3:]), random.choice(values)
        fits = volume_fits([a, b], random.choice([5, 7, (1 << width) - 1]))
        kinds = [a.eq(b), a.ult(b), a.slt(b), b.sle(0), b.negative, fits]
        found = random.choice([*kinds, sum_overflows(a, b), product_overflows(a, b)])
        return ~found if random.random() < 0.5 else found

    return all_of([any_of([condition() for _ in range(random.randint(1, 2))]) for _ in range(4)])


def any_formula(seed):
    twins = Twins(seed, (1, 2, 3))
    return twins.make(1, 4)[0] & twins.make(1, 3)[0]


def formulas(seeds):
    for seed in seeds:
        for make in (index_formula, any_formula):
            forget()
            if (formula := make(seed)).known is None:
                yield seed, formula


def witness_of(formula):
    order = ordered([formula])
    return next(filter(None, (first_true(order, batch) for batch in every_value(order))), None)


def test_only_what_no_value_satisfies_is_impossible(seeds=range(120)):
    impossible = found = 0
    for seed, formula in formulas(seeds):
        answer = index_arithmetic.by_cases(formula, EFFORT)
        if witness_of(formula):
            assert answer is not NoModel.IMPOSSIBLE, seed
        else:
            impossible, found = impossible + 1, found + (answer is NoModel.IMPOSSIBLE)
    assert found > 0.8 * impossible > 10


def test_each_witness_survives_the_translation(seeds=range(120)):
    """With the unknowns tied to it, there is no other model that could hide a false fact."""
    for seed, formula in formulas(seeds):
        random, order = Random(seed), ordered([formula])
        unknowns = [term for term in order if term.op is UNKNOWN]
        wish = all_of([term.eq(random.randrange(term.mask + 1)) for term in unknowns[:2]])
        if witness := witness_of(formula & wish) or witness_of(formula):
            tied = formula & all_of([term.eq(witness.value(term)) for term in unknowns])
            query = Translation(ordered([tied])).query()
            assert solve(query, EFFORT) is not NoModel.IMPOSSIBLE, seed
            assert index_arithmetic._unwrapped(tied, EFFORT) is not NoModel.IMPOSSIBLE, seed


def test_propagation_and_cases_keep_every_witness(seeds=range(300)):
    for seed, formula in formulas(seeds):
        simpler = propagated(formula)
        split = any_of(cases(simpler) or [simpler])
        order = ordered([formula, simpler, split])
        for batch in every_value(order):
            values = evaluate(order, batch)
            assert (values[formula] <= values[simpler] & values[split]).all(), seed


def test_a_forgotten_wrap_is_caught(monkeypatch):
    monkeypatch.setattr("foldcheck.oracles.prove.integer_script.Script.turns", lambda *_: (0, 0))
    with pytest.raises(AssertionError):
        test_each_witness_survives_the_translation()


@pytest.mark.parametrize(
    ("extents", "fits"),
    [((0, 2**40, 2**40), False), ((0, 2**31, 2**31), True), ((2**32, 2**32, 1), False)],
)
def test_a_volume_leaves_out_zeros_and_never_wraps(extents, fits):
    terms = [unknown(Symbol(axis, 64)) for axis in range(3)]
    order = ordered([volume_fits(terms, 2**63 - 1)])
    assert order[-1].op.compute(order[-1], *extents) == fits
    assert volume_fits([constant(n, 64) for n in extents], 2**63 - 1).known == fits
