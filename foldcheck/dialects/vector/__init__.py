"""The vector dialect, with the ops that MLIR 22 has dropped."""
