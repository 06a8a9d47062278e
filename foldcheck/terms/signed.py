"""Signed arithmetic as affine expressions have it: when a step overflows, and floor division."""

from foldcheck.ir import signed
from foldcheck.terms.arithmetic import neither_negative
from foldcheck.terms.term import FALSE, Term


def sum_overflows(a: Term, b: Term) -> Term:
    """Whether the signed sum does not fit."""
    top = a.mask >> 1
    if a.maximum + b.maximum <= top:
        return FALSE
    if a.known is not None:
        a, b = b, a
    if b.known is None:
        return (a + b).slt(a) ^ b.negative
    addend = signed(b.known, b.width)
    return ~a.sle(top - addend) if addend >= 0 else a.slt(~top - addend)


def product_overflows(a: Term, b: Term) -> Term:
    top = a.mask >> 1
    if a.maximum * b.maximum <= top:
        return FALSE
    if a.known is not None:
        a, b = b, a
    if b.known is None:
        return (a.sext(2 * a.width) * b.sext(2 * a.width)).ne((a * b).sext(2 * a.width))
    factor = signed(b.known, b.width)
    near, far = top // abs(factor), (top + 1) // abs(factor)
    low, high = (-far, near) if factor > 0 else (-near, min(far, top))
    return a.slt(low) | ~a.sle(high)


def floor_divmod(a: Term, b: Term) -> tuple[Term, Term]:
    """For a positive `b`. A negative `a` is mirrored, so that one unsigned division serves."""
    if b.known == 1:
        return a, a.lift(0)
    if neither_negative(a, a):
        return a // b, a % b
    if b.known and b.known.bit_count() == 1:
        return a.ashr(b.known.bit_length() - 1), a & (b.known - 1)
    sign = a.ashr(a.width - 1)
    return ((a ^ sign) // b) ^ sign, (((a ^ sign) % b) ^ sign) + (b & sign)
