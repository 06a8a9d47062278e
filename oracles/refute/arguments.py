"""Puts concrete arguments together."""

import math
from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from foldcheck.errors import Unsupported
from foldcheck.ir import INDEX, MemRefType, Program, ShapedType, Type, UnrankedType, integer_type
from foldcheck.ir.aggregates import is_compound
from foldcheck.ir.declarations import stored
from foldcheck.ir.modules import index_width
from foldcheck.oracles.refute.interpreter.buffers import Data
from foldcheck.oracles.refute.interpreter.inputs import FIRST_BLOCK, Array, unpacked
from foldcheck.semantics.context import with_rank
from foldcheck.semantics.memory.blocks import BLOCK_BITS
from foldcheck.semantics.memory.layouts import layout_of
from foldcheck.semantics.memory.views import MemRef, byte_size, cell_shape
from foldcheck.terms import FALSE, TRUE, Lane, constant
from foldcheck.terms.data import lane_class
from foldcheck.terms.shaped import index, position, static


class Arguments:
    """Each memref has a block of its own. `width` is that of `index`."""

    def __init__(self, program: Program, width: int | None = None) -> None:
        width = width or index_width(program.function)
        self._index = INDEX if width == INDEX.width else integer_type(width)
        self.values: list[Lane | Array | MemRef] = []
        self.blocks: dict[int, Data] = {}

    def scalar(self, type: Type) -> Type:
        if is_compound(type):
            raise Unsupported(f"a real run is given no {type}")
        scalar = stored(type.element).element
        if isinstance(type, ShapedType) and isinstance(type.element, ShapedType):
            cell_shape(type.element)
        return self._index if scalar is INDEX else scalar

    def view(self, type: MemRefType, shape: Sequence[int], gaps: Iterator[int]) -> MemRef:
        """For the next block. `gaps` has a dynamic offset, and what each dynamic stride skips."""
        layout, strides, usual = layout_of(type), [], 1
        for extent, stride in reversed([*zip(shape, layout.strides, strict=False)]):
            if stride is None:
                stride = usual if layout.plain else usual + next(gaps)
            strides.append(stride)
            usual = max(usual, abs(stride) * extent)
        offset = next(gaps) if layout.offset is None else layout.offset
        lowest = offset + sum(
            min(n, 0) * (m - 1) for n, m in zip(strides[::-1], shape, strict=False)
        )
        element = type.element.with_element(self.scalar(type))
        view = MemRef(
            element,
            constant(FIRST_BLOCK + len(self.blocks), BLOCK_BITS),
            index(max(-lowest, 0) * byte_size(element)),
            index(offset),
            position(shape[: type.rank]),
            position(strides[::-1]),
        )
        if view.is_nested is not TRUE:
            raise Unsupported(f"the elements of {type} may overlap")
        return view

    def add_block(self, view: MemRef, data: Data) -> None:
        self.blocks[view.block.value] = data
        self.values.append(view)

    def add_dense(self, type: Type, shape: tuple[int, ...], data: Data) -> None:
        """`data` has the lanes row by row."""
        scalar = self.scalar(type)
        if isinstance(type, UnrankedType):
            type = with_rank(type, len(shape))
        if isinstance(type, MemRefType):
            view = self.view(type, shape, repeat(0))
            self.add_block(view, _laid_out(view.scalars(), data))
        elif isinstance(type, ShapedType):
            self.values.append(Array(scalar, shape, data))
        else:
            bits, poison = unpacked(scalar, data, 1)
            self.values.append(
                lane_class(scalar).build(
                    scalar,
                    lambda n, part: (
                        constant(int(bits[n]), part.width),
                        TRUE if poison[n] else FALSE,
                    ),
                )
            )


def room_for(view: MemRef) -> int:
    """The bytes of a block that holds a view of constants."""
    shape, strides = static(view.shape) or (), static(view.strides) or ()
    reach = sum(max(stride, 0) * max(n - 1, 0) for n, stride in zip(shape, strides, strict=True))
    return view.origin.maximum + (reach + 1) * byte_size(view.element)


def _laid_out(view: MemRef, dense: Data) -> Data:
    shape, size = static(view.shape) or (), byte_size(view.scalar)
    strides = [stride * size for stride in static(view.strides) or ()]
    planes = []
    for plane in dense:
        block = None if plane is None else Data.filled(room_for(view), 0).bytes
        if plane is not None and 0 not in shape:
            cells = np.ndarray((*shape, size), np.uint8, block, view.origin.value, (*strides, 1))
            cells[...] = plane[: math.prod(shape) * size].reshape(*shape, size)
        planes.append(block)
    return Data(*planes)  # type: ignore[arg-type]
