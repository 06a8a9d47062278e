"""Facts about division that hold for all values, and that a solver cannot find at 32 bits."""

from collections.abc import Iterator, Mapping, Sequence

from foldcheck.terms import FALSE, Term, all_of
from foldcheck.terms.arithmetic import (
    DIVISIONS,
    PRODUCT,
    SDIV,
    SREM,
    SUM,
    UDIV,
    UREM,
    linear,
    multiply,
)
from foldcheck.terms.bits import ASHR
from foldcheck.terms.comparisons import BELOW
from foldcheck.terms.shaped import same
from foldcheck.terms.signed import floor_divmod, product_overflows, sum_overflows

_MAX_DIGITS = 8


def lemmas(order: Sequence[Term]) -> Iterator[Term]:
    divisions = [term for term in order if term.op in DIVISIONS]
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
    if divisions:
        yield from _of_floor_divisions(order)


def _of_floor_divisions(order: Sequence[Term]) -> Iterator[Term]:
    truncating = {term.args[1] for term in order if term.op in (SDIV, SREM)}
    bounds = {term.args[0]: term.args[1] for term in order if term.op is BELOW}
    scaled = {arg for term in order for arg in _scaled(term)}
    floors = _floor_divisions(order)
    for quotient, (a, b) in floors.items():
        if b in truncating:
            yield b.sle(0) | _as_truncations(a, b)
        radices = [b]
        while a in floors and len(radices) < _MAX_DIGITS:
            a, radix = floors[a]
            radices.insert(0, radix)
        if all(radix.known and radix.known.bit_count() == 1 for radix in radices):
            continue
        if quotient in scaled:
            yield _joined(_digits(a, radices), radices)[0].eq(a)
        yield from _digits_are_unique(a, radices, bounds)


def _scaled(term: Term) -> Sequence[Term]:
    """The operands that `term` multiplies by something."""
    if term.op is SUM:
        return [x for n, x in zip(term.value[0], term.args, strict=True) if n not in (1, x.mask)]
    return term.args if term.op is PRODUCT else ()


def _floor_divisions(order: Sequence[Term]) -> dict[Term, tuple[Term, Term]]:
    """The operands of what `floor_divmod` may have built, by quotient. No lemma rests on that."""
    mirrored: dict[Term, Term] = {}
    pairs = []
    for term in order:
        if term.op is ASHR and (places := term.args[1].known) is not None:
            a = term.args[0]
            if places == a.width - 1:
                mirrored[a ^ term] = a
            elif places < a.width:
                pairs.append((a, a.lift(1 << places)))
        elif term.op in (UDIV, UREM) and term.args[0] in mirrored:
            pairs.append((mirrored[term.args[0]], term.args[1]))
        elif term.op in (UDIV, UREM) and term.args[0].negative is FALSE:
            pairs.append((term.args[0], term.args[1]))
    return {floor_divmod(a, b)[0]: (a, b) for a, b in pairs}


def _as_truncations(a: Term, b: Term) -> Term:
    """How floor division by a positive `b` is had from division toward zero, as lowerings do."""
    quotient, remainder = floor_divmod(a, b)
    ceiling, rest = quotient + remainder.ne(0).zext(a.width), a.srem(b)
    is_least = a.eq(1 << (a.width - 1))
    return (
        remainder.eq(rest.negative.select(rest + b, rest))
        & a.sdiv(b).eq(a.negative.select(ceiling, quotient))
        & (~a.negative | (~a).sdiv(b).eq(~quotient))
        & a.sle(0).select(is_least | (-a).sdiv(b).eq(-ceiling), (a - 1).sdiv(b).eq(ceiling - 1))
    )


def _digits(number: Term, radices: Sequence[Term]) -> list[Term]:
    """What repeated floor division gives, lowest first."""
    digits = [number]
    for radix in radices:
        digits[-1:] = reversed(floor_divmod(digits[-1], radix))
    return digits


def _digits_are_unique(
    number: Term, radices: Sequence[Term], bounds: Mapping[Term, Term]
) -> Iterator[Term]:
    """Division finds the digits that a number was made of, if nothing overflowed on the way."""
    written = [number]
    for radix in radices:
        written[-1:] = _split(written[-1], radix)
    if written[-1].known is not None:
        return
    # The number may have more digits than are asked for. Each has a bound, which is its radix.
    while written[-1].op is SUM and len(radices) < _MAX_DIGITS:
        top = written[-1]
        more = [bounds[x] for x in top.args if x in bounds and _split(top, bounds[x])[0] is x]
        if not more:
            break
        written[-1:], radices = _split(top, more[0]), [*radices, more[0]]
    total, overflows = _joined(written, radices)
    fit = [x.ult(radix) & ~radix.sle(0) for x, radix in zip(written, radices, strict=False)]
    are_digits = total.eq(number) & ~overflows & all_of(fit)
    yield ~are_digits | same(written, _digits(number, radices))


def _joined(digits: Sequence[Term], radices: Sequence[Term]) -> tuple[Term, Term]:
    """The number, and when a step overflows. The steps are those of `affine.linearize_index`."""
    total, stride, overflows = digits[0], digits[0].lift(1), FALSE
    for digit, radix in zip(digits[1:], radices, strict=True):
        overflows |= product_overflows(stride, radix)
        stride *= radix
        overflows |= product_overflows(digit, stride) | sum_overflows(total, digit * stride)
        total += digit * stride
    return total, overflows


def _split(number: Term, radix: Term) -> tuple[Term, Term]:
    """`low` and `high` with `number = low + high * radix`, from the parts that plainly divide."""
    (factors, offset), parts = (
        (number.value, number.args) if number.op is SUM else (((1,), 0), (number,))
    )
    carried = offset // radix.known if radix.known else 0
    low, high = [], []
    for n, part in zip(factors, parts, strict=True):
        if radix.known and n % radix.known == 0:
            high.append((n // radix.known, part))
        elif (rest := part.lift(1) if part is radix else _cofactor(part, radix)) is not None:
            high.append((n, rest))
        else:
            low.append((n, part))
    offset -= carried * (radix.known or 0)
    return linear(low, offset, number.width), linear(high, carried, number.width)


def _cofactor(product: Term, factor: Term) -> Term | None:
    """What `factor` was multiplied by to give `product`, if that is plain to see."""
    if product.op is PRODUCT and factor in product.args:
        others = list(product.args)
        others.remove(factor)
        return multiply(*others)
    if product.op is SUM and product.value == ((factor.known,), 0):
        return product.args[0]
    return None
