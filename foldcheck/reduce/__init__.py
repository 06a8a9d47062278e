"""Shrinks a failing program: the edits, and the driver that tries them in batches."""
