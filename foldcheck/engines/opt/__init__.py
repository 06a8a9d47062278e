"""Any `*-opt` binary as an engine."""
