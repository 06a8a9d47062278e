"""What the natives of rules.pdll mean."""

from typing import Any

from foldcheck import native


@native("IsPowerOfTwo")
def is_power_of_two(c: Any) -> Any:
    return (c != 0) & (c & (c - 1) == 0)


@native("Log2")
def log2(c: Any) -> Any:
    return c.cttz()
