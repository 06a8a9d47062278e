"""Text from files and engines, made safe to show, and laid out for a terminal."""

import os
import re
import shlex
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

# A value stays with its name and type. No printable text holds the glue.
_UNBROKEN = re.compile(r" [:=] | (?=\(0x)")
_GLUE = "\0"


def printable(text: str) -> str:
    """`text` on one line, with control characters spelt out, so that no terminal obeys them."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def lines_of(text: str) -> list[str]:
    return [printable(line) for line in text.rstrip("\n").split("\n")]


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Each line of `text` within `width`, with what runs over hanging below it."""
    lines = []
    for line in lines_of(text):
        hang = indent + " " * (len(line) - len(line.lstrip()) + 2)
        rows = textwrap.wrap(
            _UNBROKEN.sub(lambda match: match[0].replace(" ", _GLUE), line),
            width,
            initial_indent=indent,
            subsequent_indent=hang,
            break_long_words=False,
            break_on_hyphens=False,
        )
        lines += [row.replace(_GLUE, " ") for row in rows]
    return lines


def command(words: Iterable[str]) -> str:
    return printable(shlex.join(words))


def as_argument(path: Path) -> str:
    """`path`, which no command takes for an option."""
    return f".{os.sep}{path}" if str(path).startswith("-") else str(path)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
