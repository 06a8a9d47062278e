"""Puts aliases and resources in place and drops comments, keeping every line where it is."""

import re
from functools import cache

from foldcheck.errors import LimitError, ReadError
from foldcheck.ir.syntax import STRING, group_end, without_comments
from foldcheck.limits import MAX_FILE_BYTES

_NAME = r"[#!](?:[\w$]|-(?!>))++"
_DEFINITION = re.compile(rf"{STRING}|(?P<first>^[ \t]*)?(?P<name>{_NAME})\s*=\s*", re.MULTILINE)
_NO_BRACKET = re.compile(f"{STRING}|->|[<>]=(?= )")
_WORD = re.compile(rf"\s*[#!@]?(?:{STRING}|(?:[\w$.+]|-(?!>))*+)")
_GOES_ON = re.compile(r"\s*(?:(?P<open>[(\[<]|\{(?!-#))|::?|->)")
# A search for one plain character is many times as fast as one for either of two.
_MAY_DEFINE = [re.compile(rf"{sigil}[\w$-]++\s*=") for sigil in "#!"]
# The location of an op or an argument is never read, so it is not worth expanding.
# In `%r#1`, the number is that of a result.
_USE = re.compile(
    rf"{STRING}|%[\w$.-]++\s*#\d+|(?<=[\w>)] )loc\({_NAME}\)|(?P<name>{_NAME})(?![.<])"
)
# Each release has `llvm`, whose debug attributes would multiply.
_DIALECT_BODY = re.compile(rf"{STRING}|[#!](?!llvm\b)[A-Za-z_][\w$.]*+(?P<open><)")
_RESOURCE = re.compile(rf"(?P<key>[\w$.]++|{STRING})\s*:\s*(?P<value>\{{|{STRING})|\}}")
_BLOB_START = len('"0x00000000')
_RESOURCE_USE = re.compile(
    rf"{STRING}|(?:dense_resource|(?P<dialect>#[\w$.]++))<(?P<name>[\w$.]+|{STRING})>"
)


def expand(text: str) -> str:
    text = without_comments(text)
    if text.rstrip().endswith("#-}"):
        text, _, resources = text.rpartition("{-#")
        text = _with_resources(text, _blobs(resources))
    if not any(pattern.search(text) for pattern in _MAY_DEFINE):
        return text
    definitions, rest = _split(text)
    return _Aliases(definitions).expanded(rest)


def expand_in_dialect_bodies(code: str) -> str:
    """Only in the likes of `#d.a<...>`, which an engine that lacks the dialect keeps as text.

    It would print the names that stand there, and drop what they stand for.
    """
    has_blobs = "dense_resource" in code and "{-#" in code
    if not (has_blobs or any(pattern.search(code) for pattern in _MAY_DEFINE)):
        return code
    blobs = _blobs(code.rpartition("{-#")[2]) if has_blobs else {}
    blobs = {path: blob for path, blob in blobs.items() if "builtin" in path[1:2]}
    aliases = cache(lambda: _Aliases(_split(without_comments(code))[0]))
    pieces, position = [], 0
    try:
        for head in _DIALECT_BODY.finditer(code):
            if head["open"] and head.start() >= position:
                end = group_end(code, head.start("open"))
                body = aliases().expanded(code[head.end() : end])
                pieces += [code[position : head.end()], _with_resources(body, blobs)]
                position = end
    except ReadError:
        # The engine says where a bracket is left open, or runs out of room itself.
        return code
    return "".join([*pieces, code[position:]])


def _split(text: str) -> tuple[dict[str, str], str]:
    """The definitions of aliases, and the text without them."""
    definitions: dict[str, str] = {}
    pieces, position = [], 0
    while match := _next_definition(text, position):
        end = _value_end(text, match.end())
        definitions[match["name"]] = text[match.end() : end].strip().replace("\n", " ")
        pieces += [text[position : match.start()], "\n" * text.count("\n", match.start(), end)]
        position = end
    return definitions, "".join([*pieces, text[position:]])


def _next_definition(text: str, position: int) -> re.Match[str] | None:
    """One that starts a line, or else stands outside all brackets, as `position` does."""
    depth = 0
    for match in _DEFINITION.finditer(text, position):
        if match["first"] is not None:
            return match
        if match["name"]:
            passed, position = _NO_BRACKET.sub("", text[position : match.start()]), match.start()
            depth += sum(map(passed.count, "([{<")) - sum(map(passed.count, ")]}>"))
            if depth <= 0:
                return match
    return None


def _value_end(text: str, position: int) -> int:
    """An attribute or a type is words and brackets, joined by `:` or `->`, on any lines."""
    while word := _WORD.match(text, position):
        position = word.end()
        while (more := _GOES_ON.match(text, position)) and more["open"]:
            position = group_end(text, more.start("open"))
        if not more:
            break
        position = more.end()
    return position


def _blobs(resources: str) -> dict[tuple[str, ...], str]:
    """By section, owner and name, and less the four bytes of alignment that each starts with."""
    blobs, path = {}, list[str]()
    for entry in _RESOURCE.finditer(resources):
        if entry["key"] is None:
            del path[-1:]
        elif entry["value"] == "{":
            path.append(entry["key"].strip('"'))
        elif entry["value"].startswith('"0x'):
            blobs[*path, entry["key"].strip('"')] = entry["value"][_BLOB_START:-1]
    return blobs


def _with_resources(text: str, blobs: dict[tuple[str, ...], str]) -> str:
    """A blob is laid out as a hex `dense`. In a dialect's attribute, the word may be no name."""

    def blob(use: re.Match[str]) -> str | None:
        owner = use["dialect"][1:].partition(".")[0] if use["dialect"] else "builtin"
        return blobs.get(("dialect_resources", owner, (use["name"] or "").strip('"')))

    def filled(use: re.Match[str]) -> str:
        if (found := blob(use)) is None:
            return use[0]
        return f'{use[0][:-1]}, "0x{found}">' if use["dialect"] else f'dense<"0x{found}">'

    _checked(sum(len(blob(use) or "") for use in _RESOURCE_USE.finditer(text)))
    return _RESOURCE_USE.sub(filled, text)


class _Aliases:
    """A location may be used before it is defined, and is expanded only once it is used."""

    def __init__(self, definitions: dict[str, str]) -> None:
        self.locations = {k: v for k, v in definitions.items() if v.startswith("loc(")}
        self.values: dict[str, str] = {}
        self.size = 0
        for name, value in definitions.items():
            if name not in self.locations:
                self.values[name] = self.expanded(value)

    def expanded(self, text: str, is_location: bool = False) -> str:
        def value(use: re.Match[str]) -> str:
            name = use["name"]
            if name in self.locations:
                self.values[name] = self.expanded(self.locations.pop(name), is_location=True)
            found = self.values.get(name, use[0])
            if name in self.values:
                self.size = _checked(self.size + len(found))
            # Inside a location, another one goes without its keyword.
            is_inner = is_location or text.endswith("loc(", 0, use.start())
            return found[4:-1] if name and is_inner and found.startswith("loc(") else found

        try:
            return _USE.sub(value, text)
        except RecursionError:
            raise LimitError("locations nest too deeply") from None


def _checked(size: int) -> int:
    if size > MAX_FILE_BYTES:
        raise LimitError(
            f"aliases expand past the limit of {MAX_FILE_BYTES >> 20} MiB; split the file"
        )
    return size
