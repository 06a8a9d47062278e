"""Proves inner terms equal, from the leaves up, and merges them.

A small rewrite under a multiplication is hard to prove whole, and easy to prove alone. After the
merge, the products above it are one term. Samples say which terms are worth asking about.
"""

from collections.abc import Callable, Sequence

from foldcheck.oracles.prove.evaluation import Column, evaluate
from foldcheck.terms.term import CONSTANT, UNKNOWN, Term, constant, rebuilt

_MAX_FAILURES = 8
_MAX_QUESTIONS = 200


def swept(
    order: Sequence[Term], samples: Callable[[Term], Column], is_impossible: Callable[[Term], bool]
) -> Term:
    """A term that equals the last of `order` for all values."""
    columns = evaluate(order, samples)
    first_with: dict[tuple[int, ...], Term] = {}
    new: dict[Term, Term] = {}
    failures = questions = 0
    for term in order:
        built = rebuilt(term, new)
        values = columns[term].tolist()
        if len(set(values)) == 1:
            twin = constant(values[0], term.width)
        else:
            twin = first_with.setdefault((term.width, *values), built)
        is_leaf = all(arg.op in (CONSTANT, UNKNOWN) for arg in built.args)
        # A comparison of leaves that no sample met is merely rare.
        worth_asking = (
            twin is not built and term is not order[-1] and not (is_leaf and term.width == 1)
        )
        if worth_asking and failures < _MAX_FAILURES and questions < _MAX_QUESTIONS:
            questions += 1
            if is_impossible(built.ne(twin)):
                built = twin
            else:
                failures += 1
        new[term] = built
    return new[order[-1]]
