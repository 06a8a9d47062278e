"""Any project's MLIR Python bindings as an engine, by way of a script that acts as its `*-opt`."""
