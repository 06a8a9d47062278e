"""The two ops of MLIR's test dialect on which the tests of range analysis rest."""
