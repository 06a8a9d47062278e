"""The `index` dialect."""
