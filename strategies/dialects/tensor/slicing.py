"""What slices of tensors and of memrefs share: offsets, sizes and strides, and rank reduction."""

from collections.abc import Sequence
from typing import NamedTuple

from foldcheck.dialects import Discard
from foldcheck.dialects.tensor.slicing import SliceOp
from foldcheck.ir import DYNAMIC, Attribute, Shape, Value
from foldcheck.strategies.dialects.tensor.drawing import Drawing, Entry, Extents, split, static_part

_LISTS = ("static_offsets", "static_sizes", "static_strides")


class Cut(NamedTuple):
    """A drawn slice. `kept` are the dimensions that rank reduction leaves."""

    offsets: Sequence[Entry]
    sizes: Sequence[Entry]
    strides: Sequence[Entry]
    kept: Sequence[int]

    @property
    def shape(self) -> Shape:
        return static_part([self.sizes[axis] for axis in self.kept])

    def extents(self, drawing: Drawing) -> Extents:
        return tuple([drawing.number(self.sizes[axis]) for axis in self.kept])

    @property
    def operands(self) -> list[list[Value]]:
        return [split(entries)[1] for entries in self[:3]]

    @property
    def attributes(self) -> dict[str, Attribute]:
        return {name: split(entries)[0] for name, entries in zip(_LISTS, self, strict=False)}


def entries_of(op: SliceOp) -> list[list[Entry]]:
    lists: list[list[Entry]] = []
    for static, dynamic in op.lists():
        given = iter(dynamic)
        lists.append([next(given) if n == DYNAMIC else n for n in static])
    return lists


def drawn_cut(drawing: Drawing, shape: Extents, earlier: SliceOp | None = None) -> Cut:
    """A slice of these extents. Often it is the `earlier` one, but for one dimension at most."""
    draw = drawing.draw
    rows = [_drawn_row(drawing, extent) for extent in shape]
    if earlier and len(earlier.static_sizes) == len(shape) and draw.chance(0.7):
        changed = draw.below(2 * len(shape) + 1)
        for axis, row in enumerate(zip(*entries_of(earlier), strict=True)):
            offset, size, stride = map(drawing.number, row)
            if axis != changed and max(offset, offset + (size - 1) * stride) < shape[axis]:
                rows[axis] = list(row)
    offsets, sizes, strides = ([row[n] for row in rows] for n in range(3))
    reduces = draw.chance(0.4)
    kept = [n for n, size in enumerate(sizes) if not (size == 1 and reduces and draw.chance(0.6))]
    return Cut(offsets, sizes, strides, kept)


def _drawn_row(drawing: Drawing, extent: int) -> list[Entry]:
    draw = drawing.draw
    if not extent:
        raise Discard
    if not draw.chance(0.65):
        return drawing.entries([0, extent, 1])
    size = draw.integer(1, extent)
    strides = [n for n in (1, 1, 1, 1, 2, 2, 3, -1) if (size - 1) * abs(n) < extent]
    stride = draw.pick(strides)
    span = (size - 1) * abs(stride)
    offset = draw.integer(0, extent - 1 - span) + (span if stride < 0 else 0)
    return drawing.entries([offset, size, stride])
