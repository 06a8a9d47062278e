"""Between tensors and buffers."""
