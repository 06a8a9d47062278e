"""What meanings run in: op declarations, readings, the context, memory and control."""
