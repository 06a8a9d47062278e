"""The standard streams, any of which may be closed, full, or a pipe that nobody reads."""

import os
import sys
from typing import TextIO


def replace_closed() -> None:
    """Python has `None` for a closed stream, and would give its number to the next file opened.

    The substitutes discard what is written, and fail a read as a closed descriptor does.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_WRONLY), mode))


def write(stream: TextIO, text: str = "") -> OSError | None:
    """Writes and flushes. Gives the failure, unless that is only a reader who has left."""
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError as error:
        # Python flushes once more at exit, and would print that failure and exit with 120.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return None if isinstance(error, BrokenPipeError) else error
    return None


def complain(message: str) -> None:
    from foldcheck.text import printable

    write(sys.stderr, f"foldcheck: {printable(message)}\n")
