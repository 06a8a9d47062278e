"""Find wrong folds in MLIR-style compilers."""
