"""Ways to make a program simpler. None knows any op: the engine's verifier sorts out the misfits.

A pass yields candidates, the boldest first. Cuts leave a part of the program as it was, so any
fault of the same kind that they keep is one that the program had. Polishes change what is left.
"""

from collections.abc import Callable, Iterator

from foldcheck.campaign.edits import attributes, blocks, nests, operations, regions, types
from foldcheck.ir import Program

Pass = Callable[[Program], Iterator[Program]]

CUTS: tuple[Pass, ...] = (
    operations.slices,
    operations.fewer_results,
    operations.deletions,
    regions.inlinings,
    blocks.fewer_blocks,
    operations.cuts,
    operations.bypasses,
    regions.fewer_carried_values,
    blocks.fewer_block_arguments,
)

POLISHES: tuple[Pass, ...] = (
    attributes.fewer_attributes,
    types.scalars,
    operations.fewer_operands,
    operations.separate_uses,
    nests.fewer_loops,
    types.smaller_shapes,
    types.simpler_elements,
    operations.fewer_kinds_of_op,
    operations.constants_last,
    attributes.simpler_attributes,
)
