"""Bracket-aware scanning of MLIR text, shared by the readers of types, attributes and ops."""

import re
from contextlib import suppress
from functools import lru_cache

from foldcheck.errors import LimitError, ReadError
from foldcheck.limits import MAX_NESTING

STRING = r'"(?:[^"\\\n]++|\\.)*+"'
IDENTIFIER = r"[A-Za-z_][\w$.]*"
WHOLE_PROPERTIES = "<properties>"
"""Among an op's attributes, the key of properties that are no dictionary."""
NATIVE_PROPERTIES = {"affine": ("disjoint",), "llvm": ("overflowFlags", "noWrapFlags")}
"""By dialect, what MLIR reads only inside `<{...}>`, and ignores among the attributes."""
SHADOWED = "<shadowed>"
"""Among an op's attributes, the key of a dictionary of those that share a name with a property."""

# `->`, `>=` and `<=` hold bracket characters that open and close nothing.
_INNER = rf'(?:[^-"()\[\]{{}}<>]++|->?|[<>]=|{STRING})*+'
_SKIP_NESTED = re.compile(_INNER)
_SKIP_TOP = re.compile(
    rf'(?:[^-,"()\[\]{{}}<>]++|->?|[<>]=|{STRING}|\({_INNER}\)|<{_INNER}>|\[{_INNER}\])*+'
)
# Only a dialect's own text that holds a slash, or may, needs a closer look.
_COMMENT = re.compile(
    r'(?P<comment>//[^\n]*)|"(?:[^"\\\n]++|\\.)*+"?+|[#!][\w$.-]++<(?!(?:->|[^<>/"])*+>)'
)
_MAY_NEST = re.compile(r'["()\[\]{}<>]')
_CLOSER = {"(": ")", "[": "]", "{": "}", "<": ">"}
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t"}
_NEEDS_ESCAPE = re.compile(r"[^ !#-\[\]-~]")
_BARE = re.compile(IDENTIFIER, re.ASCII)


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def group_end(text: str, start: int) -> int:
    """The position just after the bracket that closes the one at `start`."""
    expected = [_CLOSER[text[start]]]
    position = _skip(_SKIP_NESTED, text, start + 1)
    if text.startswith(expected[0], position):
        return position + 1
    while expected:
        position = _skip(_SKIP_NESTED, text, position)
        char = text[position : position + 1]
        if char in _CLOSER:
            expected.append(_CLOSER[char])
            if len(expected) > MAX_NESTING:
                raise LimitError(f"brackets nest more than {MAX_NESTING} deep")
        elif char != (closer := expected.pop()):
            raise ReadError(f"expected '{closer}'")
        position += 1
    return position


def without_comments(text: str) -> str:
    """`text` with spaces for its comments. None starts in a string, or in a dialect's `<...>`."""
    if "//" not in text:
        return text
    pieces, kept, position = [], 0, 0
    while match := _COMMENT.search(text, position):
        position = match.end()
        if match["comment"]:
            pieces += [text[kept : match.start()], " " * len(match[0])]
            kept = position
        elif match[0][0] != '"':
            with suppress(ReadError):
                position = group_end(text, position - 1)
    return "".join([*pieces, text[kept:]])


def split_list(text: str) -> list[str]:
    """The items of a comma-separated list, where items may hold brackets and strings."""
    if not _MAY_NEST.search(text):
        return [item.strip() for item in text.split(",")] if text.strip() else []
    items = []
    start = position = 0
    while (position := _skip(_SKIP_TOP, text, position)) < len(text):
        if text[position] == ",":
            items.append(text[start:position].strip())
            start = position = position + 1
        elif text[position] in _CLOSER:
            position = group_end(text, position)
        else:
            raise ReadError(f"unexpected {text[position]!r}")
    last = text[start:].strip()
    return [*items, last] if items or last else items


def unquote(literal: str) -> str:
    """The text of a string literal, or a bare name as it is."""
    if not literal.startswith('"'):
        return literal
    if "\\" not in literal:
        return literal[1:-1]
    raw = _ESCAPE.sub(
        lambda m: (
            bytes.fromhex(m[1].decode()) if len(m[1]) == 2 else _NAMED_ESCAPES.get(m[1], m[1])
        ),
        literal[1:-1].encode(errors="surrogateescape"),
    )
    return raw.decode(errors="surrogateescape")


def quote(text: str) -> str:
    """`text` as a string literal of printable ASCII."""
    if text.isascii() and text.isalnum():
        return f'"{text}"'
    escaped = _NEEDS_ESCAPE.sub(
        lambda m: "".join(f"\\{byte:02X}" for byte in m[0].encode(errors="surrogateescape")), text
    )
    return f'"{escaped}"'


@lru_cache(maxsize=1024)
def bare_or_quoted(name: str) -> str:
    return name if _BARE.fullmatch(name) else quote(name)


def excerpt(text: str) -> str:
    """The start of `text`, fit for a one-line message."""
    return repr(text.strip().partition("\n")[0][:60])
