"""Facts about division that hold for all values, and that a solver cannot find at 32 bits."""

from collections.abc import Iterator, Sequence

from foldcheck.terms import Term
from foldcheck.terms.arithmetic import PRODUCT, SDIV, SREM, SUM, UDIV, UREM, multiply


def lemmas(order: Sequence[Term]) -> Iterator[Term]:
    divisions = [term for term in order if term.op in (UDIV, UREM, SDIV, SREM)]
    kinds = {(term.op, term.args) for term in divisions}
    for term in divisions:
        a, b = term.args
        signed = term.op in (SDIV, SREM)
        quotient, remainder = (a.sdiv(b), a.srem(b)) if signed else (a // b, a % b)
        if term.op in (UDIV, SDIV) and (SREM if signed else UREM, term.args) in kinds:
            yield (quotient * b + remainder).eq(a)
        if (factor := _cofactor(a, b)) is not None:
            extend, width = Term.sext if signed else Term.zext, a.width
            high = (extend(factor, 2 * width) * extend(b, 2 * width)).extract(width, width)
            wraps = high.ne(a.ashr(width - 1) if signed else 0)
            yield wraps | b.eq(0) | term.eq(factor if term.op in (UDIV, SDIV) else 0)


def _cofactor(product: Term, factor: Term) -> Term | None:
    """What `factor` was multiplied by to give `product`, if that is plain to see."""
    if product.op is PRODUCT and factor in product.args:
        others = list(product.args)
        others.remove(factor)
        return multiply(*others)
    if product.op is SUM and product.value == ((factor.known,), 0):
        return product.args[0]
    return None
