"""The principal values of complex functions, from MPC."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import gmpy2

from foldcheck.ir import signed
from foldcheck.terms.float_exact import decode, encode
from foldcheck.terms.float_layout import Layout

_GUARD_BITS = 48
_QUICK = ("mul", "div", "abs", "angle", "sign", "sqrt", "rsqrt")
_MAX_EXPONENT = 12
"""MPC takes time in proportion to an operand's size for some functions, so those stop here."""
_MAX_QUICK_EXPONENT = 1100


def _atan2(y: Any, x: Any) -> Any:
    return -1j * gmpy2.log((x + 1j * y) / gmpy2.sqrt(x * x + y * y))


def _with_more_bits(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """For a function that adds or subtracts 1, and so loses the bits of a small number."""

    def precise(z: Any) -> Any:
        with gmpy2.context(gmpy2.get_context(), precision=512):
            return function(z)

    return precise


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "angle": gmpy2.phase,
    "atan2": _atan2,
    "expm1": _with_more_bits(lambda z: gmpy2.exp(z) - 1),
    "log1p": _with_more_bits(lambda z: gmpy2.log(gmpy2.mpc(z.real + 1, z.imag))),
    "pow": lambda z, w: gmpy2.exp(w * gmpy2.log(z)) if z else z**w,
    "powi": lambda z, n: z**n,
    "rsqrt": lambda z: 1 / gmpy2.sqrt(z),
    "sign": lambda z: z / abs(z) if z else z,
}


@lru_cache(maxsize=1 << 15)
def evaluate(name: str, layout: Layout, widths: tuple[int, ...], *bits: int) -> tuple[int, ...]:
    """The bits of the real part, the imaginary part and the modulus. NaN outside the domain.

    `bits` are the operands' parts, and then an integer for each of `widths`.
    """
    count = len(bits) - len(widths)
    parts = [decode(layout, x) for x in bits[:count]]
    integers = [signed(n, width) for n, width in zip(bits[count:], widths, strict=True)]
    most = _MAX_QUICK_EXPONENT if name in _QUICK else _MAX_EXPONENT
    in_domain = all(
        gmpy2.is_finite(x) and -10 * most < gmpy2.get_exp(x) <= most for x in parts
    ) and all(n.bit_length() <= _MAX_EXPONENT for n in integers)
    if not in_domain:
        return (layout.nan or 0,) * 3
    with gmpy2.context(precision=layout.places + _GUARD_BITS):
        numbers = [gmpy2.mpc(*parts[n : n + 2]) for n in range(0, count, 2)]
        value = gmpy2.mpc((_FUNCTIONS.get(name) or getattr(gmpy2, name))(*numbers, *integers))
        return tuple(encode(layout, x) for x in (value.real, value.imag, abs(value)))
