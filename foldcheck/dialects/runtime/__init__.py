"""What meanings run in: the context, memory, events and control flow."""
