"""Limits on input, each set above anything in LLVM's own tests."""

MAX_FILE_BYTES = 64 * 2**20
MAX_NESTING = 100
MAX_BIT_WIDTH = 4096
MAX_CONSTANT_LANES = 2**20

# What the meaning of one pair of functions may take.
MAX_TERMS = 200_000
MAX_STEPS = 100_000
MAX_RUN_BYTES = 600 * 2**20
MAX_RECURSION = 12_000
MAX_SECONDS = 10
DYNAMIC_EXTENT_BITS = 12
"""Of the extents that a witness is first looked for among. A proof covers all."""
VSCALE_BITS = 32
MAX_LANE_BITS = 48
"""The count of lanes in a dynamic shape stays below this many bits, so that no address wraps."""
GC_THRESHOLDS = (1_500_000, 2, 10)
"""Batches keep many small objects alive, and scanning them often would double a run's cost."""
