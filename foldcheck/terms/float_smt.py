"""Float operations as SMT-LIB text. They take bits, and a float result is of the solver's sort.

The solver's floats have one NaN and only IEEE layouts, so other formats are converted explicitly.
"""

from foldcheck.terms.float_layout import Layout
from foldcheck.terms.term import literal

_MODES = {"even": "RNE", "away": "RNA", "up": "RTP", "down": "RTN", "zero": "RTZ"}
_INTEGRAL = {"floor": "RTN", "ceil": "RTP", "trunc": "RTZ", "round": "RNA", "roundeven": "RNE"}
OPERATIONS = frozenset(["add", "mul", "div", "sqrt", "fma", "max", "min", *_INTEGRAL])


def _slice(bits: str, low: int, width: int) -> str:
    return f"((_ extract {low + width - 1} {low}) {bits})"


def _cast(exponent_bits: int, places: int) -> str:
    return f"(_ to_fp {exponent_bits} {places + 1})"


def _sort(layout: Layout) -> str:
    return _cast(layout.format.exponent_bits, layout.places)


def _read(layout: Layout, bits: str) -> str:
    if layout.format.stores_integer_bit:
        high = _slice(bits, layout.places + 1, layout.width - layout.places - 1)
        bits = f"(concat {high} {_slice(bits, 0, layout.places)})"
    return f"({_sort(layout)} {bits})"


def bits_of(layout: Layout, value: str) -> str:
    bits = "(fp.to_ieee_bv r)"
    if layout.format.stores_integer_bit:
        high = _slice(bits, layout.places, layout.width - layout.places - 1)
        leading = "(ite (or (fp.isZero r) (fp.isSubnormal r)) #b0 #b1)"
        bits = f"(concat {high} {leading} {_slice(bits, 0, layout.places)})"
    return f"(let ((r {value})) (ite (fp.isNaN r) {literal(layout.nan or 0, layout.width)} {bits}))"


def are_bits_of(layout: Layout, bits: str, value: str) -> str:
    """The same as a relation, for a solver with no way from a float to its bits."""
    is_usual_nan = f"(= {bits} {literal(layout.nan or 0, layout.width)})"
    return f"(let ((r {value})) (ite (fp.isNaN r) {is_usual_nan} (= {_read(layout, bits)} r)))"


def operate(name: str, layout: Layout, *operands: str, mode: str = "even") -> str:
    values = " ".join([_read(layout, bits) for bits in operands])
    if name in _INTEGRAL:
        return f"(fp.roundToIntegral {_INTEGRAL[name]} {values})"
    if name not in ("max", "min"):
        return f"(fp.{name} {_MODES[mode]} {values})"
    a, b = operands
    x, y = _read(layout, a), _read(layout, b)
    wins = f"(or (fp.isNaN {x}) (fp.{'gt' if name == 'max' else 'lt'} {x} {y}))"
    sign = "Positive" if name == "max" else "Negative"
    return f"(ite (or {wins} (and (fp.eq {x} {y}) (fp.is{sign} {x}))) {x} {y})"


def compare(name: str, layout: Layout, a: str, b: str) -> str:
    return f"(fp.{'lt' if name == 'less' else 'leq'} {_read(layout, a)} {_read(layout, b)})"


def from_integer(layout: Layout, value: str) -> str:
    sort = f"(_ to_fp_unsigned {layout.format.exponent_bits} {layout.places + 1})"
    return f"({sort} RNE {value})"


def to_integer(layout: Layout, width: int, bits: str) -> str:
    too_large = layout.unpacked(False, (width + layout.format.bias) << layout.places)
    fits = f"(fp.lt r {_read(layout, literal(too_large, layout.width))})"
    whole = f"(ite {fits} ((_ fp.to_ubv {width}) RTZ r) {literal(0, width)})"
    return f"(let ((r (fp.abs {_read(layout, bits)}))) {whole})"


def convert(source: Layout, target: Layout, mode: str, bits: str) -> str:
    """A format that is not IEEE is one with a longer exponent, scaled by a power of two.

    A result in such a format is bits.
    """
    exponent_bits = max(source.format.exponent_bits, target.format.exponent_bits) + 4
    places = max(source.places, target.places)

    def rescaled(value: str, exponent: int) -> str:
        biased = literal(exponent + (1 << (exponent_bits - 1)) - 1, exponent_bits)
        widened = f"({_cast(exponent_bits, places)} RNE {value})"
        return f"(fp.mul RNE {widened} (fp #b0 {biased} {literal(0, places)}))"

    if source.is_ieee:
        value = _read(source, bits)
    else:
        magnitude = _slice(bits, 0, source.width - 1)
        longer = f"(concat {_slice(bits, source.width - 1, 1)} #b0 {magnitude})"
        value = rescaled(f"({_longer_sort(source)} {longer})", _extra_bias(source))
        if source.nan is not None:
            nan = literal(source.nan, source.width)
            any_sign = f"(bvor {bits} {literal(source.sign_bit, source.width)})"
            is_nan = f"(bvuge {any_sign} (bvnot {literal(0, source.width)}))"
            is_nan = is_nan if source.has_negative_zero else f"(= {bits} {nan})"
            value = f"(ite {is_nan} (_ NaN {exponent_bits} {places + 1}) {value})"
    if target.is_ieee:
        return f"({_sort(target)} {_MODES[mode]} {value})"
    rounded = f"({_longer_sort(target)} {_MODES[mode]} {rescaled('s', -_extra_bias(target))})"
    return f"(let ((s {value})) (let ((r (fp.to_ieee_bv {rounded}))) {_shortened(target, mode)}))"


def _longer_sort(layout: Layout) -> str:
    return _cast(layout.format.exponent_bits + 1, layout.places)


def _extra_bias(layout: Layout) -> int:
    return (1 << layout.format.exponent_bits) - 1 - layout.format.bias


def _shortened(layout: Layout, mode: str) -> str:
    """The bits of the number `s`, given as `r` those it has with a longer exponent."""
    width = layout.width

    def signed(packed: int) -> str:
        negative, positive = (literal(layout.unpacked(n, packed), width) for n in (True, False))
        return f"(ite (fp.isNegative s) {negative} {positive})"

    inward = {"zero": "true", "up": "(fp.isNegative s)", "down": "(fp.isPositive s)"}
    stops = f"(and {inward.get(mode, 'false')} (not (fp.isInfinite s)))"
    overflow = f"(ite {stops} {signed(layout.top)} {signed(layout.top + 1)})"
    packed = _slice("r", 0, width)
    plain = f"(concat {_slice('r', width, 1)} {_slice('r', 0, width - 1)})"
    bits = f"(ite (= {packed} {literal(0, width)}) {signed(0)} {plain})"
    bits = f"(ite (bvugt {packed} {literal(layout.top, width)}) {overflow} {bits})"
    return f"(ite (fp.isNaN s) {literal(layout.nan or 0, width)} {bits})"


def packed(layout: Layout, bits: str) -> str:
    """The packed magnitude, at the format's width."""
    if not layout.format.stores_integer_bit:
        return f"(bvand {bits} {literal(~layout.sign_bit % (1 << layout.width), layout.width)})"
    exponent = _slice(bits, layout.places + 1, layout.format.exponent_bits)
    return f"(concat #b00 {exponent} {_slice(bits, 0, layout.places)})"
