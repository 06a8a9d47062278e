"""How MLIR releases differ, and how a program is respelt from one to another."""
