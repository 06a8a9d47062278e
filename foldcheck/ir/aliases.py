"""Puts aliases and resources in place and drops comments, keeping every line where it is."""

import re

from foldcheck.errors import LimitError
from foldcheck.ir.syntax import STRING
from foldcheck.limits import MAX_FILE_BYTES

_COMMENT = re.compile(rf"({STRING})|//[^\n]*")
_NAME = r"[#!][A-Za-z_][\w$]*+"
_DEFINITION = re.compile(rf"^[ \t]*({_NAME})[ \t]*=[ \t]*(.*)", re.MULTILINE)
# A search for one plain character is many times as fast as one for either of two.
_MAY_DEFINE = [re.compile(rf"{sigil}[\w$]++[ \t]*=") for sigil in "#!"]
_USE = re.compile(rf"{STRING}|({_NAME})(?![.<])")
_RESOURCE = re.compile(rf'([\w$.]++|{STRING})\s*:\s*"0x[0-9A-Fa-f]{{8}}([0-9A-Fa-f]*)"')
_RESOURCE_USE = re.compile(rf"dense_resource<([\w$.]+|{STRING})>")


def expand(text: str) -> str:
    if "//" in text:
        text = _COMMENT.sub(lambda match: match[1] or "", text)
    if text.rstrip().endswith("#-}"):
        text, _, resources = text.rpartition("{-#")
        # A blob starts with four bytes of alignment; the rest is laid out as a hex `dense`.
        blobs = {name: f'dense<"0x{data}">' for name, data in _RESOURCE.findall(resources)}
        text = _substitute(_RESOURCE_USE, blobs, text)
    if not any(pattern.search(text) for pattern in _MAY_DEFINE):
        return text
    aliases: dict[str, str] = {}
    size = 0
    for name, value in _DEFINITION.findall(text):
        if not value.startswith("loc("):
            aliases[name] = _substitute(_USE, aliases, value.strip())
            size = _checked(size + len(aliases[name]))
    text, count = _DEFINITION.subn("", text)
    return _substitute(_USE, aliases, text) if count and aliases else text


def _substitute(pattern: re.Pattern[str], values: dict[str, str], text: str) -> str:
    _checked(sum(len(values.get(name, "")) for name in pattern.findall(text)))
    return pattern.sub(lambda match: values.get(match[1], match[0]), text)


def _checked(size: int) -> int:
    if size > MAX_FILE_BYTES:
        raise LimitError(
            f"aliases expand past the limit of {MAX_FILE_BYTES >> 20} MiB; split the file"
        )
    return size
