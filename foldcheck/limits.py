"""Limits on input, each set above anything in LLVM's own tests."""

MAX_FILE_BYTES = 64 * 2**20
MAX_NESTING = 100
MAX_BIT_WIDTH = 4096
MAX_CONSTANT_LANES = 2**20

# What the meaning of one pair of functions may take.
MAX_TERMS = 200_000
MAX_STEPS = 100_000
DYNAMIC_EXTENT_BITS = 12
