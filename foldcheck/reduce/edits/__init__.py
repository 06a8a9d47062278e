"""Ways to make a program simpler. None is made for one op: the verifier sorts out the misfits.

A pass yields edits, the boldest first. Cuts leave a part of the program as it was, so any fault of
the same kind that they keep is one that the program had. The other passes change what is left.
"""

from collections.abc import Callable, Iterator

from foldcheck.ir import Program
from foldcheck.reduce.edits import (
    attributes,
    axes,
    blocks,
    nests,
    operations,
    pieces,
    regions,
    types,
)
from foldcheck.reduce.edits.draft import Edit

Pass = Callable[[Program], Iterator[Edit]]

CUTS: tuple[Pass, ...] = (
    pieces.prefixes,
    operations.fewer_results,
    operations.deletions,
    regions.inlinings,
    blocks.fewer_blocks,
    operations.cuts,
    operations.bypasses,
    regions.fewer_carried_values,
    blocks.fewer_block_arguments,
)

ESSENTIALS: tuple[Pass, ...] = (
    attributes.safer_constants,
    operations.fewer_constants,
    attributes.fewer_attributes,
    operations.constants_for_vectors,
    types.scalars,
    types.static_shapes,
    operations.fewer_operands,
    operations.separate_uses,
    types.plainer_elements,
    operations.fewer_kinds_of_op,
    operations.constants_last,
    attributes.plainer_lone_constants,
)
"""Those that take away what a cause's key would record."""

POLISHES: tuple[Pass, ...] = (
    regions.fewer_dimensions,
    types.plainer_layouts,
    nests.fewer_loops,
    axes.fewer_indexed_axes,
    types.smaller_shapes,
    types.usual_widths,
    types.plainer_declared_types,
    attributes.simpler_attributes,
    operations.fewer_arguments,
)
