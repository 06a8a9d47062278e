"""Terms as SMT-LIB text. Text costs a tenth of what Z3's Python objects do."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from foldcheck.terms.term import CONSTANT, UNKNOWN, Term, literal


class Query(NamedTuple):
    """`script` declares and asserts. The unknown `unknowns[n]` is the constant `v{n}` in it."""

    script: str
    unknowns: list[Term]
    has_functions: bool


def _sort(width: int) -> str:
    return "Bool" if width == 1 else f"(_ BitVec {width})"


def encode(order: Sequence[Term], abstract: bool = False, bound: Collection[Term] = ()) -> Query:
    """Asserts the last term of `order`. To `abstract` is to leave hard primitives uninterpreted.

    Names follow the order of the terms, so formulas that differ only in names give one text.
    It is asserted for all values of the variables in `bound`, which no other unknown may be given.
    """
    names: dict[Term, str] = {}
    unknowns: list[Term] = []
    declarations: list[str] = []
    bindings: list[str] = []
    binders: list[str] = []
    facts: list[str] = []
    functions: dict[object, str] = {}
    applied_to_variables = {
        term.value
        for term in order
        if term.op is UNKNOWN and term.args and any(a.op is not CONSTANT for a in term.args)
    }

    def apply(key: object, term: Term, args: list[str]) -> str:
        if key not in functions:
            functions[key] = f"f{len(functions)}"
            sorts = " ".join([_sort(arg.width) for arg in term.args])
            declarations.append(f"(declare-fun {functions[key]} ({sorts}) {_sort(term.width)})")
        return f"({functions[key]} {' '.join(args)})"

    for term in order:
        op, width = term.op, term.width
        if op is CONSTANT:
            names[term] = literal(term.value, width) if width > 1 else ("false", "true")[term.value]
            continue
        args = [names[arg] for arg in term.args]
        if term in bound:
            names[term] = f"b{len(binders)}"
            binders.append(f"({names[term]} {_sort(width)})")
            continue
        if op is UNKNOWN:
            name = names[term] = f"v{len(unknowns)}"
            unknowns.append(term)
            declarations.append(f"(declare-const {name} {_sort(width)})")
            if term.value in applied_to_variables:
                facts.append(f"(= {name} {apply(term.value, term, args)})")
            continue
        if op.smt is None or (abstract and op.hard):
            key = (op, term.value, width, *[arg.width for arg in term.args])
            text = apply(key, term, args)
            if op.commutative:
                facts.append(f"(= {text} {apply(key, term, [args[1], args[0], *args[2:]])})")
        elif op.boolean:
            text = op.smt(term, *args)
        else:
            pairs = zip(term.args, args, strict=True)
            text = op.smt(term, *[f"(ite {n} #b1 #b0)" if a.width == 1 else n for a, n in pairs])
            text = f"(= {text} #b1)" if width == 1 else text
        name = names[term] = f"t{len(bindings)}"
        bindings.append(f"(let (({name} {text}))")
    goal = f"(and {names[order[-1]]} {' '.join(facts)})" if facts else names[order[-1]]
    body = f"{''.join(bindings)} {goal}{')' * len(bindings)}"
    body = f"(forall ({' '.join(binders)}) {body})" if binders else body
    return Query(f"{''.join(declarations)}(assert {body})", unknowns, bool(functions))
