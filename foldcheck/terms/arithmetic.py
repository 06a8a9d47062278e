"""Sums, products and quotients. A sum is a sorted linear form, so equal sums are one term.

Division by zero has SMT-LIB's value. A meaning says that it is undefined.
"""

import math
from collections.abc import Iterable
from functools import reduce
from typing import Any

from foldcheck.terms import logic
from foldcheck.terms.term import CONSTANT, Primitive, Term, constant, literal, node, rules


def _sum_value(term: Term, *args: Any) -> Any:
    factors, total = term.value
    for factor, arg in zip(factors, args, strict=True):
        total = total + (arg if factor == 1 else arg * factor)
    return total & term.mask


def _sum_smt(term: Term, *args: str) -> str:
    factors, offset = term.value
    parts = [literal(offset, term.width)]
    for factor, arg in zip(factors, args, strict=True):
        # A small negative factor is a cheap circuit only when it is written as a negation.
        size = min(factor, term.mask + 1 - factor)
        scaled = arg if size == 1 else f"(bvmul {literal(size, term.width)} {arg})"
        parts.append(scaled if size == factor else f"(bvneg {scaled})")
    return f"(bvadd {' '.join(parts)})"


def _udiv_value(term: Term, a: Any, b: Any) -> Any:
    by_zero = (b & 0) + (b == 0)
    return a // (b + by_zero) | by_zero * term.mask


def _urem_value(term: Term, a: Any, b: Any) -> Any:
    return a - a // (b + (b == 0)) * b


def _negated_if(flag: Any, a: Any, term: Term) -> Any:
    return ((a ^ flag * term.mask) + flag) & term.mask


def _signed_value(term: Term, a: Any, b: Any) -> Any:
    sign_a, sign_b = a >> (term.width - 1), b >> (term.width - 1)
    a, b = _negated_if(sign_a, a, term), _negated_if(sign_b, b, term)
    if term.op is SDIV:
        return _negated_if(sign_a ^ sign_b, _udiv_value(term, a, b), term)
    return _negated_if(sign_a, _urem_value(term, a, b), term)


def _division(name: str, compute: Any) -> Primitive:
    return Primitive(name, compute, lambda term, a, b: f"(bv{name} {a} {b})", hard=True)


SUM = Primitive("sum", _sum_value, _sum_smt)
PRODUCT = Primitive(
    "product",
    lambda term, *args: reduce(lambda a, b: a * b & term.mask, args),
    lambda term, *args: f"(bvmul {' '.join(args)})",
    hard=True,
    commutative=True,
)
UDIV, UREM = _division("udiv", _udiv_value), _division("urem", _urem_value)
SDIV, SREM = _division("sdiv", _signed_value), _division("srem", _signed_value)
DIVISIONS = (UDIV, UREM, SDIV, SREM)


def linear(parts: Iterable[tuple[int, Term]], offset: int, width: int) -> Term:
    """`offset`, plus each term times its factor."""
    mask = (1 << width) - 1
    factors: dict[Term, int] = {}
    for factor, part in parts:
        if part.op is logic.NOT and width > 1:
            offset, factor, part = offset - factor, -factor, part.args[0]
        if part.op is CONSTANT:
            offset += factor * part.value
        elif part.op is SUM and len(part.args) <= logic.MAX_FLAT:
            offset += factor * part.value[1]
            for inner, arg in zip(part.value[0], part.args, strict=True):
                factors[arg] = factors.get(arg, 0) + factor * inner
        else:
            factors[part] = factors.get(part, 0) + factor
    offset &= mask
    args = [arg for arg, factor in factors.items() if factor & mask]
    if not args:
        return constant(offset, width)
    if width == 1:
        return logic.xor(*args, constant(offset, 1))
    if len(args) == 1:
        factor = factors[args[0]] & mask
        if factor == 1 and offset == 0:
            return args[0]
        if factor == offset == mask:
            return logic.invert(args[0])
    args.sort(key=logic.by_serial)
    kept = tuple([factors[arg] & mask for arg in args])
    reach = offset + sum([factor * arg.maximum for factor, arg in zip(kept, args, strict=True)])
    return node(SUM, tuple(args), width, (kept, offset), min(reach, mask))


def combine(a: Term, b: Term, factor: int) -> Term:
    """`a + factor * b`."""
    if b.op is CONSTANT:
        if a.op is CONSTANT:
            return constant(a.value + factor * b.value, a.width)
        if b.value == 0:
            return a
    return linear(((1, a), (factor, b)), 0, a.width)


def multiply(*operands: Term) -> Term:
    width = operands[0].width
    if width == 1:
        return logic.join(logic.AND, operands)
    factor, reach = 1, 1
    args: list[Term] = []
    for operand in operands:
        if operand.op is CONSTANT:
            factor *= operand.value
            continue
        if operand.op is SUM and (common := math.gcd(*operand.value[0], operand.value[1])) > 1:
            parts = zip([inner // common for inner in operand.value[0]], operand.args, strict=True)
            factor, operand = factor * common, linear(parts, operand.value[1] // common, width)
        flat = operand.op is PRODUCT and len(operand.args) <= logic.MAX_FLAT
        args += operand.args if flat else (operand,)
        reach *= operand.maximum
    if not args:
        return constant(factor, width)
    args.sort(key=logic.by_serial)
    maximum = min(reach, (1 << width) - 1)
    product = args[0] if len(args) == 1 else node(PRODUCT, tuple(args), width, None, maximum)
    return product if factor == 1 else linear(((factor, product),), 0, width)


def _split(a: Term, divisor: int) -> tuple[Term, Term] | None:
    """`q` and `r` with `a = q * divisor + r`, for a sum that cannot wrap and has such a part."""
    if a.op is not SUM or a.maximum == a.mask:
        return None
    parts = list(zip(a.value[0], a.args, strict=True))
    whole = [(factor // divisor, arg) for factor, arg in parts if factor % divisor == 0]
    if not whole:
        return None
    rest = [(factor, arg) for factor, arg in parts if factor % divisor]
    quotient, remainder = divmod(a.value[1], divisor)
    return linear(whole, quotient, a.width), linear(rest, remainder, a.width)


def udiv(a: Term, b: Term) -> Term:
    divisor = b.known
    if not divisor:
        return node(UDIV, (a, b), a.width)
    if divisor == 1:
        return a
    if split := _split(a, divisor):
        return split[0] + udiv(split[1], b)
    return node(UDIV, (a, b), a.width, None, a.maximum // divisor)


def urem(a: Term, b: Term) -> Term:
    divisor = b.known
    if a is b:
        return constant(0, a.width)
    if divisor and divisor & (divisor - 1) == 0 and a.maximum == a.mask:
        return a & (divisor - 1)
    if not divisor:
        return node(UREM, (a, b), a.width, None, a.maximum)
    if a.maximum < divisor:
        return a
    if split := _split(a, divisor):
        return urem(split[1], b)
    return node(UREM, (a, b), a.width, None, divisor - 1)


def neither_negative(a: Term, b: Term) -> bool:
    return (a.maximum | b.maximum) >> (a.width - 1) == 0


def sdiv(a: Term, b: Term) -> Term:
    if neither_negative(a, b):
        return udiv(a, b)
    if b.known in (1, a.mask):
        return a * b
    return node(SDIV, (a, b), a.width)


def srem(a: Term, b: Term) -> Term:
    if neither_negative(a, b):
        return urem(a, b)
    if a is b or a.maximum == 0 or b.known in (1, a.mask):
        return constant(0, a.width)
    return node(SREM, (a, b), a.width)


SUM.rebuild = lambda old, *args: linear(
    zip(old.value[0], args, strict=True), old.value[1], old.width
)
PRODUCT.rebuild = lambda old, *args: multiply(*args)
UDIV.rebuild = lambda old, a, b: udiv(a, b)
UREM.rebuild = lambda old, a, b: urem(a, b)
SDIV.rebuild = lambda old, a, b: sdiv(a, b)
SREM.rebuild = lambda old, a, b: srem(a, b)

rules.combine, rules.multiply = combine, multiply
rules.udiv, rules.urem, rules.sdiv, rules.srem = udiv, urem, sdiv, srem
