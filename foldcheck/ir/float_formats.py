"""The one table of float formats, and exact conversion between their bits and numbers."""

import math
from fractions import Fraction
from typing import Literal, NamedTuple


class FloatFormat(NamedTuple):
    """A binary format. `nans` says which patterns are NaN; only `ieee` formats have infinities."""

    name: str
    exponent_bits: int
    fraction_bits: int
    bias: int
    nans: Literal["ieee", "all-ones", "negative-zero", "none"] = "ieee"
    signed: bool = True
    stores_integer_bit: bool = False

    @property
    def width(self) -> int:
        return self.signed + self.exponent_bits + self.stores_integer_bit + self.fraction_bits

    @property
    def sign_bit(self) -> int:
        return self.signed << (self.width - 1)

    @property
    def has_zero(self) -> bool:
        """A format with no fraction has no subnormals, and so no zero."""
        return self.fraction_bits > 0

    @property
    def infinity(self) -> int | None:
        return self._widen(self._largest + 1) if self.nans == "ieee" else None

    @property
    def nan(self) -> int | None:
        """The usual quiet NaN."""
        if self.nans == "ieee":
            return self._widen(self._largest + 1 | 1 << (self.fraction_bits - 1))
        return {"all-ones": self._largest + 1, "negative-zero": self.sign_bit}.get(self.nans)

    @property
    def largest(self) -> int:
        """The bits of the largest finite value."""
        return self._widen(self._largest)

    @property
    def _largest(self) -> int:
        reserved = {"ieee": 1 << self.fraction_bits, "all-ones": 1}.get(self.nans, 0)
        return (1 << (self.exponent_bits + self.fraction_bits)) - 1 - reserved

    def _widen(self, magnitude: int) -> int:
        """Exponent and fraction, with the integer bit put between them where it is stored."""
        if not self.stores_integer_bit:
            return magnitude
        exponent, fraction = divmod(magnitude, 1 << self.fraction_bits)
        return (2 * exponent + (exponent > 0)) << self.fraction_bits | fraction

    def decode(self, bits: int) -> Fraction | float:
        """The exact value: a `float` for NaN, the infinities and `-0.0`, else a `Fraction`."""
        sign = -1 if bits & self.sign_bit else 1
        exponent = (bits & ~self.sign_bit) >> (self.fraction_bits + self.stores_integer_bit)
        fraction = bits % (1 << self.fraction_bits)
        if exponent << self.fraction_bits | fraction > self._largest:
            return sign * math.inf if self.nans == "ieee" and not fraction else math.nan
        if self.signed and bits == self.sign_bit:
            return math.nan if self.nans == "negative-zero" else -0.0
        if exponent or not self.has_zero:
            fraction += 1 << self.fraction_bits
        else:
            exponent = 1
        return sign * fraction * Fraction(2) ** (exponent - self.bias - self.fraction_bits)

    def encode(self, value: Fraction | float) -> int:
        """The bits of the nearest value, ties to even, rounded once."""
        if isinstance(value, float) and math.isnan(value):
            return self.nan or 0
        negative = math.copysign(1, value) < 0 if isinstance(value, float) else value < 0
        infinite = isinstance(value, float) and math.isinf(value)
        magnitude = self._largest + 1 if infinite else self._round(abs(Fraction(value)))
        if magnitude > self._largest:
            if self.nans == "negative-zero":
                return self.sign_bit
            magnitude = self._largest + (self.nans != "none")
        if self.nans == "negative-zero" and not magnitude:
            return 0
        return self._widen(magnitude) | (self.sign_bit if negative else 0)

    def _round(self, value: Fraction) -> int:
        if not value:
            return 0
        exponent = value.numerator.bit_length() - value.denominator.bit_length()
        exponent -= Fraction(2) ** exponent > value
        exponent = max(exponent, self.has_zero - self.bias)
        significand = round(value / Fraction(2) ** (exponent - self.fraction_bits))
        return max(0, ((exponent + self.bias - 1) << self.fraction_bits) + significand)


FLOAT_FORMATS = {
    format.name: format
    for format in (
        FloatFormat("f32", 8, 23, 127),
        FloatFormat("f16", 5, 10, 15),
        FloatFormat("bf16", 8, 7, 127),
        FloatFormat("f64", 11, 52, 1023),
        FloatFormat("tf32", 8, 10, 127),
        FloatFormat("f80", 15, 63, 16383, stores_integer_bit=True),
        FloatFormat("f128", 15, 112, 16383),
        FloatFormat("f8E5M2", 5, 2, 15),
        FloatFormat("f8E4M3", 4, 3, 7),
        FloatFormat("f8E3M4", 3, 4, 3),
        FloatFormat("f8E4M3FN", 4, 3, 7, "all-ones"),
        FloatFormat("f8E5M2FNUZ", 5, 2, 16, "negative-zero"),
        FloatFormat("f8E4M3FNUZ", 4, 3, 8, "negative-zero"),
        FloatFormat("f8E4M3B11FNUZ", 4, 3, 11, "negative-zero"),
        FloatFormat("f6E2M3FN", 2, 3, 1, "none"),
        FloatFormat("f6E3M2FN", 3, 2, 3, "none"),
        FloatFormat("f4E2M1FN", 2, 1, 1, "none"),
        FloatFormat("f8E8M0FNU", 8, 0, 127, "all-ones", signed=False),
    )
}
