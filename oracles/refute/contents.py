"""The numbers that concrete runs put in arguments. They are the same on every run."""

import zlib
from enum import Enum, auto

import numpy as np

from foldcheck.ir import FloatType, Type
from foldcheck.ir.declarations import stored
from foldcheck.ir.types import scalar_of
from foldcheck.oracles.refute.interpreter.buffers import Data
from foldcheck.oracles.refute.interpreter.inputs import packed
from foldcheck.semantics.custom_types import declared
from foldcheck.terms.float_columns import encode, quietly
from foldcheck.terms.float_layout import layout_of

_FEW = 64


class Style(Enum):
    """All but the last give each lane of an argument its own value, where the type has enough."""

    SIGNED = auto()
    POSITIVE = auto()
    """No term of a sum cancels another, and roots and logarithms are defined."""
    FAINT = auto()
    """Floats so small that a long sum stays below what `exp` or `tanh` would flatten."""
    LOUD = auto()
    """Floats large enough to pass a threshold or a clamp."""
    COUNTING = auto()
    TINY = auto()
    """Integers from 0 to 2, which are in bounds as indices."""


_GAINS = {Style.FAINT: 1 / 8, Style.LOUD: 64}


def contents(name: str, scalar: Type, count: int, style: Style) -> Data:
    own, scalar = declared(scalar), stored(scalar)
    part = scalar_of(scalar)
    count *= 1 if part is scalar else 2
    seed = zlib.crc32(f"{name} {style.name}".encode(errors="replace"))
    random = np.random.default_rng(seed)
    numbers = np.arange(1, count + 1) if style is Style.COUNTING else random.permutation(count) + 1
    # Two arguments of one size differ too.
    numbers += seed % 5 if count > 1 else seed % 13
    if style in (Style.SIGNED, Style.FAINT, Style.LOUD):
        numbers *= random.integers(0, 2, count, dtype=np.int8) * 2 - 1
    elif style is Style.TINY:
        numbers %= 3
    if own and own.is_restricted:
        return packed(scalar, np.array(own.values, dtype=object)[numbers % len(own.values)])
    if not isinstance(part, FloatType):
        width = getattr(part, "width", 32)
        bits = numbers.astype(object) if width > 64 else numbers.view(np.uint64)
        return packed(scalar, bits & (1 << width) - 1)
    is_whole = style is Style.COUNTING or (count <= _FEW and style is Style.SIGNED)
    scale = 1 if is_whole else 1 << (count + 4).bit_length()
    values = numbers * _GAINS.get(style, 1) / scale
    if part.width > 64 or not part.format.has_zero:
        return packed(scalar, [*map(part.format.encode, abs(values).tolist())])
    return packed(scalar, quietly(encode, layout_of(part.format), values))
