"""Sends formulas with float arithmetic to Bitwuzla where it is installed, and all others to Z3.

Bitwuzla decides them several times as fast. Its limit too is a count of work: of the times that
it asks whether to stop.
"""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import chain, repeat

from foldcheck.oracles.prove.smtlib import Query, encode
from foldcheck.oracles.prove.solver import NoModel, solve
from foldcheck.semantics.deadline import check_deadline
from foldcheck.terms import Primitive, Symbol, Term, all_of, float_smt, unknown
from foldcheck.terms.arithmetic import PRODUCT, SUM
from foldcheck.terms.comparisons import SELECT
from foldcheck.terms.float_terms import FloatPrimitive
from foldcheck.terms.term import UNKNOWN, node, ordered

_STANDARD_FORMATS = ("f16", "f32", "f64", "f128")
_MAX_FACTORS = 1024
_EFFORT_PER_POLL = 10
_EFFORT_PER_SQUARED_BIT = 8
_EFFORT_PER_PAIR_OF_CALLS = 16


@cache
def has_bitwuzla() -> bool:
    return find_spec("bitwuzla") is not None


def decide(order: Sequence[Term], effort: int, abstract: bool = False) -> dict[Term, int] | NoModel:
    """A value for each unknown, under which the last term of `order` holds."""
    check_deadline()
    floats = [
        term.op
        for term in order
        if isinstance(term.op, FloatPrimitive) and term.op.smt and not (abstract and term.op.hard)
    ]
    if _preparation(order, abstract) > effort or (not abstract and _has_huge_power(order)):
        return NoModel.UNDECIDED
    if floats and has_bitwuzla() and all(map(_suits_bitwuzla, floats)):
        return _by_bitwuzla(order, effort, abstract)
    query = encode(order, abstract)
    model = solve(query, effort)
    return model if isinstance(model, NoModel) else dict(zip(query.unknowns, model, strict=True))


def _preparation(order: Sequence[Term], abstract: bool) -> int:
    """Work that neither solver counts. It grows with the square of the number of operations."""
    hard = [term.op for term in order if term.op.hard and isinstance(term.op, FloatPrimitive)]
    if abstract:
        return len(hard) ** 2 * _EFFORT_PER_PAIR_OF_CALLS
    circuits = [op.target.places**2 for op in hard if op.smt and op.target]
    return sum(circuits) * max(_EFFORT_PER_SQUARED_BIT, len(circuits))


def _has_huge_power(order: Sequence[Term]) -> bool:
    """Z3 spells out nested products, and ends the whole process when squares fill the memory."""
    factors: dict[Term, int] = {}
    for term in order:
        if term.op is PRODUCT:
            factors[term] = sum([factors.get(arg, 1) for arg in term.args])
            if factors[term] > _MAX_FACTORS:
                return True
        elif factors and term.op in (SUM, SELECT):
            factors[term] = max([factors.get(arg, 1) for arg in term.args])
    return False


def _suits_bitwuzla(op: FloatPrimitive) -> bool:
    """Some of its builds refuse all formats but the standard ones, or take them as experiments."""
    return all(x is None or x.format.name in _STANDARD_FORMATS for x in (op.source, op.target))


@cache
def _relation(op: FloatPrimitive) -> Primitive:
    def smt(term: Term, bits: str, *args: str) -> str:
        assert op.target and op.as_float
        return float_smt.are_bits_of(op.target, bits, op.as_float(*args))

    return Primitive("result", lambda *_: NotImplemented, smt, boolean=True)


def _by_bitwuzla(order: Sequence[Term], effort: int, abstract: bool) -> dict[Term, int] | NoModel:
    new: dict[Term, Term] = {}
    facts: list[Term] = []
    for term in order:
        op, args = term.op, tuple([new[arg] for arg in term.args])
        if isinstance(op, FloatPrimitive) and op.as_float and not (abstract and op.hard):
            new[term] = unknown(Symbol(("result", len(facts)), term.width))
            facts.append(node(_relation(op), (new[term], *args), 1))
        else:
            new[term] = term if args == term.args else node(op, args, term.width, term.value)
    model = _ask(encode(ordered([all_of([new[order[-1]], *facts])]), abstract), effort)
    if isinstance(model, NoModel):
        return model
    return {term: model.get(new[term], 0) for term in order if term.op is UNKNOWN}


def _ask(query: Query, effort: int) -> dict[Term, int] | NoModel:
    import bitwuzla

    options = bitwuzla.Options()
    options.set(bitwuzla.Option.PRODUCE_MODELS, True)
    parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
    # Ctrl-C would be raised in a function written in Python, and Bitwuzla would swallow it.
    answers = chain(repeat(False, effort // _EFFORT_PER_POLL + 1), repeat(True))
    parser.configure_terminator(answers.__next__)
    parser.parse(f"(set-logic ALL){query.script}", True, False)
    solver = parser.bitwuzla()
    answer = solver.check_sat()
    if answer != bitwuzla.Result.SAT:
        return NoModel.IMPOSSIBLE if answer == bitwuzla.Result.UNSAT else NoModel.UNDECIDED
    return {
        term: int(solver.get_value(parser.parse_term(f"v{n}")).value(10))
        for n, term in enumerate(query.unknowns)
    }
