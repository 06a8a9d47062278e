"""The three computations of each float primitive agree: on one value, on columns, in the solver."""

import itertools
import math
from fractions import Fraction
from functools import partial
from random import Random

import ml_dtypes
import numpy as np
import pytest

from foldcheck.ir import FLOAT_FORMATS, parse_type
from foldcheck.oracles.prove.evaluation import column, evaluate
from foldcheck.oracles.prove.smtlib import encode
from foldcheck.oracles.prove.solver import NoModel, solve
from foldcheck.terms import Symbol, all_of, any_of, constant, float_terms, unknown
from foldcheck.terms.float_edges import edge_floats
from foldcheck.terms.float_layout import layout_of
from foldcheck.terms.float_text import float_text
from foldcheck.terms.term import ordered

LAYOUTS = {name: layout_of(format) for name, format in FLOAT_FORMATS.items()}
IEEE = [name for name, layout in LAYOUTS.items() if layout.is_ieee]
MODES = ("even", "away", "up", "down", "zero")
ARITIES = {"fma": 3} | dict.fromkeys(["add", "mul", "div", "rem", "max", "min", "pow", "atan2"], 2)
EXACT = "add mul div rem max min fma sqrt floor ceil trunc round roundeven"
LIBRARY = "pow atan2 sin tan asin acosh atanh cbrt exp exp2 expm1 log log1p tanh erfc rsqrt"


def floats(layout, count, seed):
    random = Random(seed)
    one = layout.packed(layout.one)

    def draw():
        kind = random.randrange(3)
        if kind == 0:
            return random.choice(edge_floats(layout))
        spread = 3 << layout.places if kind == 1 else layout.top
        packed = random.randint(max(0, one - spread), min(layout.top, one + spread))
        return layout.unpacked(random.random() < 0.5, packed)

    return [draw() for _ in range(count)]


def assert_three_agree(build, operands, solver_rows=12):
    """`operands` holds a width and a list of values for each operand of `build`."""
    variables = [unknown(Symbol(n, width)) for n, (width, _) in enumerate(operands)]
    term = build(*variables)
    rows = list(zip(*[values for _, values in operands], strict=True))
    alone = [int(term.op.compute(term, *[row[v.value.name] for v in term.args])) for row in rows]
    columns = evaluate(ordered([term]), lambda v: column(operands[v.value.name][1], v.width))
    assert columns[term].tolist() == alone
    if term.op.smt is None:
        return
    inputs, wrong = [], []
    for n, (row, expected) in enumerate(zip(rows[:solver_rows], alone, strict=False)):
        copies = [unknown(Symbol((n, k), v.width)) for k, v in enumerate(variables)]
        inputs += [copy.eq(value) for copy, value in zip(copies, row, strict=True)]
        wrong.append(build(*copies).ne(expected))
    assert solve(encode(ordered([all_of(inputs) & any_of(wrong)])), 10**8) is NoModel.IMPOSSIBLE


@pytest.mark.parametrize("type", IEEE)
def test_operations(type):
    layout = LAYOUTS[type]
    for name in f"{EXACT} {LIBRARY}".split():
        values = [(layout.width, floats(layout, 120, n)) for n in range(ARITIES.get(name, 1))]
        assert_three_agree(lambda *xs, name=name: float_terms.operate(name, layout, *xs), values)


@pytest.mark.parametrize("type", IEEE)
def test_comparisons_and_integers(type):
    layout = LAYOUTS[type]
    pair = [(layout.width, floats(layout, 100, n)) for n in range(2)]
    for compare in (float_terms.less, float_terms.at_most):
        assert_three_agree(lambda a, b, compare=compare: compare(layout, a, b), pair)
    for width in (2, 8, 64, 128):
        random = Random(width)
        integers = [random.getrandbits(random.randint(1, width)) for _ in range(60)]
        ties = [(1 << width - 1 | 1 << max(0, width - layout.places - 2)) + n for n in (-1, 0, 1)]
        values = [(width, [n % 2**width for n in ties + integers])]
        assert_three_agree(lambda n: float_terms.from_integer(layout, n), values)
        assert_three_agree(lambda x, w=width: float_terms.to_integer(layout, x, w), pair[:1])


@pytest.mark.parametrize("type", LAYOUTS)
def test_conversions_and_signs(type):
    layout = LAYOUTS[type]
    own = [(layout.width, floats(layout, 150, 0))]
    for n, other in enumerate(LAYOUTS.values()):
        mode = MODES[(n + layout.width) % 5]
        if other is not layout:
            assert_three_agree(lambda x, o=other, m=mode: float_terms.convert(layout, o, x, m), own)
    if layout.sign_bit:
        assert_three_agree(lambda x: float_terms.negate(layout, x), own)
        assert_three_agree(lambda x: float_terms.absolute(layout, x), own)
    assert_three_agree(lambda x: float_terms.exceeds(layout, x, layout.top - 1), own)


@pytest.mark.parametrize("type", [name for name in LAYOUTS if name != "f128"])
def test_each_mode_picks_the_neighbour_that_it_names(type):
    source, target = LAYOUTS["f128"], LAYOUTS[type]
    random = Random(0)
    for _ in range(60):
        packed = random.choice((0, target.top - 1, random.randrange(target.top)))
        negative = target.format.signed and random.random() < 0.5
        inner, outer = (target.unpacked(negative, packed + n) for n in (0, 1))
        share = random.choice((Fraction(1, 2), Fraction(1, 4), Fraction(3, 4)))
        low, high = (Fraction(target.format.decode(bits)) for bits in (inner, outer))
        given = constant(source.format.encode(low + (high - low) * share), source.width)
        tie_stays = share == 0.5 and packed % 2 == 0 and target.places > 0
        expected = {
            "even": inner if share < 0.5 or tie_stays else outer,
            "away": inner if share < 0.5 else outer,
            "up": inner if negative else outer,
            "down": outer if negative else inner,
            "zero": inner,
        }
        assert {m: float_terms.convert(source, target, given, m).known for m in MODES} == expected


@pytest.mark.parametrize(
    ("type", "value", "mode", "text"),
    [
        ("f8E4M3FN", 464.0, "even", "448.0 (0x7E)"),
        ("f8E4M3FN", 465.0, "even", "nan (0x7F)"),
        ("f8E4M3FN", 1e9, "zero", "448.0 (0x7E)"),
        ("f8E4M3FNUZ", -0.0, "even", "0.0 (0x00)"),
        ("f8E4M3FNUZ", -math.inf, "zero", "nan (0x80)"),
        ("f4E2M1FN", -100.0, "even", "-6.0 (0xF)"),
        ("f16", 65520.0, "even", "inf (0x7C00)"),
        ("f16", -1e9, "up", "-65504.0 (0xFBFF)"),
        ("f32", 0.1, "even", "0.1 (0x3DCCCCCD)"),
        ("f32", 1e-60, "up", "1e-45 (0x00000001)"),
    ],
)
def test_the_ends_of_the_range(type, value, mode, text):
    source = LAYOUTS["f64"]
    bits = float_terms.convert(source, LAYOUTS[type], float_terms.number(source, value), mode)
    assert float_text(parse_type(type), bits.known) == text


@pytest.mark.parametrize("type", [n for n, layout in LAYOUTS.items() if layout.width <= 8])
def test_narrow_formats_decode_as_in_ml_dtypes(type):
    layout, wide = LAYOUTS[type], LAYOUTS["f64"]
    dtype = getattr(ml_dtypes, f"float{layout.width}_{type[2:].lower()}")
    theirs = np.arange(1 << layout.width, dtype=np.uint8).view(dtype).astype(np.float64)
    for bits, value in enumerate(theirs.tolist()):
        ours = float_terms.convert(layout, wide, constant(bits, layout.width))
        assert ours is float_terms.number(wide, value)


@pytest.mark.parametrize("type", ["f8E4M3", "f8E3M4"])
def test_the_identities_of_terms_keep_every_value(type):
    """The same steps on unknowns, which no identity can simplify, give the same values."""
    layout = LAYOUTS[type]
    x, *blanks = (unknown(Symbol(name, 8)) for name in "xabc")
    given = {x: np.arange(256, dtype=np.uint64)}

    def values_of(term):
        return evaluate(ordered([term]), given.get)[term]

    def checked(name, *operands):
        given.update(zip(blanks, map(values_of, operands), strict=False))
        term = float_terms.operate(name, layout, *operands)
        ours, plain = map(
            values_of, (term, float_terms.operate(name, layout, *blanks[: len(operands)]))
        )
        assert ((ours == plain) | (layout.is_nan(ours) & layout.is_nan(plain))).all(), name
        return term

    constants = [constant(bits, 8) for bits in edge_floats(layout)]
    operands = [x, float_terms.negate(layout, x), *constants]
    for name, a, b in itertools.product(("add", "mul", "div", "max"), operands[:3], operands):
        checked(name, a, b)
    for a, b in itertools.product(constants, constants[:24]):
        checked("mul", checked("mul", x, b), a)
    for a, b in itertools.product(operands[:8], repeat=2):
        checked("fma", x, a, b)


@pytest.mark.parametrize("type", ["f8E5M2", "f8E4M3FN", "f8E4M3FNUZ"])
def test_chains_of_signs_and_conversions_keep_every_value(type):
    """Each step is repeated on an unknown, which no identity can simplify."""
    random, x = Random(type), unknown(Symbol("x", 8))
    for _ in range(150):
        layout, term, given = LAYOUTS[type], x, {x: np.arange(256, dtype=np.uint64)}
        for _ in range(5):
            target, mode = layout, random.choice(("even", "away", "up", "down", "zero"))
            step = partial(random.choice((float_terms.negate, float_terms.absolute)), layout)
            if random.random() < 0.6:
                target = LAYOUTS[random.choice((type, "f8E4M3", "f16", "bf16", "f32"))]
                step = partial(float_terms.convert, layout, target, mode=mode)
            blank = unknown(Symbol("blank", layout.width))
            given[blank] = evaluate(ordered([term]), given.get)[term]
            layout, term, plain = target, step(term), step(blank)
            ours, theirs = map(evaluate(ordered([term, plain]), given.get).get, (term, plain))
            assert ((ours == theirs) | (layout.is_nan(ours) & layout.is_nan(theirs))).all()


@pytest.mark.parametrize(
    ("narrow", "wide", "skipped"),
    [("f8E5M2", "f16", True), ("bf16", "f32", True), ("f8E4M3", "bf16", False)],
)
def test_a_detour_through_a_finer_format_is_skipped_only_if_harmless(narrow, wide, skipped):
    narrow, wide = LAYOUTS[narrow], LAYOUTS[wide]
    x, y, blank = (unknown(Symbol(n, f.width)) for n, f in enumerate((narrow, narrow, wide)))
    rows = np.arange(1 << 16, dtype=np.uint64)
    given = {x: rows >> 8, y: rows * 40503 % (1 << narrow.width)}
    for name in ("add", "mul", "div"):
        operands = [float_terms.convert(narrow, wide, v) for v in (x, y)]
        exact = float_terms.operate(name, wide, *operands)
        ours, plain = (float_terms.convert(wide, narrow, v) for v in (exact, blank))
        given[blank] = evaluate(ordered([exact]), given.get)[exact]
        values = evaluate(ordered([ours, plain]), given.get)
        assert (values[ours] == values[plain]).all()
        assert (ours is float_terms.operate(name, narrow, x, y)) == skipped
