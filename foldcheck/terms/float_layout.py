"""What a format's bits say without any arithmetic. Operands are integers or numpy columns."""

from typing import Any

from foldcheck.ir.float_formats import FloatFormat


class Layout:
    """A format, with its derived facts worked out once.

    A *packed* magnitude is the exponent and the fraction side by side. It grows with the value.
    """

    def __init__(self, format: FloatFormat) -> None:
        self.format = format
        self.width = format.width
        self.places = format.fraction_bits
        self.sign_bit = format.sign_bit
        self.nan = format.nan
        self.is_ieee = format.nans == "ieee"
        self.has_negative_zero = format.signed and format.nans != "negative-zero"
        self.has_many_nans = self.has_negative_zero and format.nans != "none"
        self.lowest_exponent = format.has_zero - format.bias
        """That of the smallest normal value."""
        self.top: int = self.packed(format.largest)
        """The largest finite value, packed."""
        self.highest_exponent = (self.top >> self.places) - format.bias
        self.one = format.encode(1.0)

    def packed(self, bits: Any) -> Any:
        size = bits & ((1 << (self.width - self.format.signed)) - 1)
        if not self.format.stores_integer_bit:
            return size
        return size >> (self.places + 1) << self.places | size & ((1 << self.places) - 1)

    def unpacked(self, negative: bool, packed: int) -> int:
        """The bits of a magnitude and a sign. Past `top` it is what overflow gives."""
        if packed > self.top:
            if not self.has_negative_zero:
                return self.nan or 0
            packed = self.top + (self.nan is not None)
        if self.format.stores_integer_bit:
            exponent, fraction = divmod(packed, 1 << self.places)
            packed = (2 * exponent + (exponent > 0)) << self.places | fraction
        return packed | self.sign_bit if negative and (packed or self.has_negative_zero) else packed

    def is_nan(self, bits: Any) -> Any:
        if self.format.nans == "negative-zero":
            return bits == self.sign_bit
        return self.packed(bits) > self.top + self.is_ieee

    def holds(self, other: "Layout") -> bool:
        """Whether every value of `other` is one of this format."""
        return (
            self.is_ieee
            and self.places >= other.places
            and self.highest_exponent >= other.highest_exponent
            and self.lowest_exponent - self.places <= other.lowest_exponent - other.places
        )

    def rank(self, bits: int) -> int:
        """A number that grows by one from each value to the next. `-0.0` has -1."""
        packed: int = self.packed(bits)
        return ~packed if bits & self.sign_bit else packed

    def ranked(self, rank: int) -> int:
        return self.unpacked(rank < 0, ~rank if rank < 0 else rank)


_layouts: dict[str, Layout] = {}


def layout_of(format: FloatFormat) -> Layout:
    if format.name not in _layouts:
        _layouts[format.name] = Layout(format)
    return _layouts[format.name]
