"""The mutator: near misses with other constants, operands, types, flags, shapes and maps."""
