"""The `tensor` dialect, and what `memref` and `linalg` share with it."""
