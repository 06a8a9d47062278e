"""What a concrete run is given, and values as the bytes that hold them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from foldcheck.ir import Type
from foldcheck.ir.types import scalar_of
from foldcheck.oracles.refute.interpreter.buffers import WIDEST_WORD, Data
from foldcheck.semantics.memory.views import MemRef, byte_size
from foldcheck.terms import Lane

FIRST_BLOCK = 1 << 15
"""The number of the first block that an argument points into."""


class Array(NamedTuple):
    """A vector or tensor, row by row."""

    scalar: Type
    shape: tuple[int, ...]
    data: Data


class Inputs(NamedTuple):
    """A `MemRef` points into one of `blocks`.

    `others(name, scalar, count)` gives lanes for what a global holds, or unknown code returns.
    """

    arguments: Sequence[Lane | Array | MemRef]
    blocks: Mapping[int, Data]
    others: Callable[[str, Type, int], Data]
    vscale: int = 1


def _part_size(scalar: Type) -> int:
    return byte_size(scalar_of(scalar))


def packed(scalar: Type, bits: Any, poison: Any = None) -> Data:
    """From unsigned integers: one for each lane, or two for each complex one."""
    size = _part_size(scalar)
    if size > WIDEST_WORD:
        joined = b"".join([int(part).to_bytes(size, "little") for part in bits])
        data = np.frombuffer(bytearray(joined), np.uint8)
    else:
        data = np.ascontiguousarray(bits, dtype=f"u{size}").view(np.uint8)
    if len(data) < WIDEST_WORD:
        data = np.pad(data, (0, WIDEST_WORD))
    if poison is None or not np.any(poison):
        return Data(data)
    marks = np.repeat(np.asarray(poison, dtype=np.uint8), size)
    return Data(data, np.pad(marks, (0, len(data) - len(marks))))


def unpacked(scalar: Type, data: Data, lanes: int) -> tuple[Any, Any]:
    """The bits and the poison that `packed` takes."""
    size, end = _part_size(scalar), lanes * byte_size(scalar)
    rows = data.bytes[:end].reshape(-1, size)
    if size > WIDEST_WORD:
        bits = np.array([int.from_bytes(row.tobytes(), "little") for row in rows], dtype=object)
    else:
        bits = rows.view(f"u{size}").reshape(-1)
    if data.poison is None:
        return bits, np.zeros(len(bits), dtype=bool)
    return bits, data.poison[:end].reshape(-1, size).any(axis=1)
