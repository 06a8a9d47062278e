"""The `cf` dialect."""
