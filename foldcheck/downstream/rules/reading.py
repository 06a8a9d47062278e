"""Reads the rules of a PDL or PDLL file, each as a `pdl.pattern` op."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from foldcheck.downstream.definitions.tablegen import PDLL, PIPED, output_of
from foldcheck.downstream.rules.cpp_natives import CppNative, cpp_natives
from foldcheck.engines.lit.outline import Outline, Span
from foldcheck.engines.lit.readers import GenericReader, bytecode_as_text, opt_for
from foldcheck.engines.lit.run_lines import DEFAULT_MARKER
from foldcheck.engines.lit.source import STRING, Source
from foldcheck.engines.text_engine import Chunk
from foldcheck.errors import FoldcheckError, ReadError
from foldcheck.findings.finding import Place
from foldcheck.ir import Operation, parse_attribute, print_operation, read_operations, symbol_name
from foldcheck.ir.syntax import group_end
from foldcheck.protocol.engine import Engine, Failure

_PATTERN = re.compile(rf'(?P<generic>"pdl\.pattern")\s*\(|{STRING}|(?P<custom>\bpdl\.pattern\b)')
_OPENING = re.compile(rf"{STRING}|(?P<dictionary>\battributes\s*)?(?P<brace>\{{)")
_GENERIC_PART = re.compile(r"\s*(?::|->)?\s*(?=[<({])")
_ALIAS_USE = re.compile(r"[#!][\w$.]+")
_LOCATION = re.compile(r"\s*loc(?=\()")
_PLACE = re.compile(rf"(?:#loc\d* = )?loc\(({STRING}):(\d+):\d+\)")
_ERROR = re.compile(r"(\d+):(\d+): (.*)", re.DOTALL)


class Rule(NamedTuple):
    """`text` is in the generic form. `natives` are those that its file defines in C++."""

    place: Place
    text: str
    natives: Mapping[str, CppNative]

    @property
    def pattern(self) -> Operation:
        return read_operations(self.text)[0]


class _Text(Chunk[list[Operation]]):
    """One pattern, without whatever stands around it. Only its aliases come with it."""

    def __init__(self, aliases: str, text: str, place: Place, is_compiled: bool) -> None:
        self.text, self.place, self.is_compiled = aliases + text, place, is_compiled
        self.start = aliases.count("\n") + 1
        self.natives: Mapping[str, CppNative] = {}

    def read(self, output: str) -> list[Operation] | Failure:
        return GenericReader(output).read(output)

    def error(self, failure: Failure) -> FoldcheckError:
        line, reason = self.place.line or 1, failure.reason
        if said := _ERROR.match(reason):
            within = min(int(said[1]), self.text.count("\n") + 1) - self.start
            line, reason = line + (0 if self.is_compiled else max(0, within)), said[3]
        return FoldcheckError(f"{self.place.file}:{line}: {reason}; correct the rule")


def read_rules(path: str, engine: Engine) -> list[Rule]:
    source = Source(path, lambda data: bytecode_as_text(engine, path, data))
    texts = [*(_compiled if path.lower().endswith(".pdll") else _written)(source)]
    reader = opt_for(engine)
    if not reader and any('"pdl.pattern"' not in text.text for text in texts):
        raise FoldcheckError(
            f"{source.name}: reading these rules needs mlir-opt on PATH; install MLIR's tools "
            "(on Debian, mlir-22-tools), or give PDL in the generic form"
        )
    answers = dict((reader or GenericReader("")).run(texts, ())) if texts else {}
    rules = []
    for text in texts:
        if isinstance(answer := answers[text], Failure):
            raise text.error(answer)
        pattern = next(op for top in answer for op in (top, *top.walk()) if op.dialect == "pdl")
        name = symbol_name(pattern) or f"{os.path.basename(text.place.file)}:{text.place.line}"
        rules.append(Rule(text.place._replace(name=name), print_operation(pattern), text.natives))
    return rules


def _written(source: Source) -> Iterator[_Text]:
    code = source.code
    for section in source.sections(DEFAULT_MARKER):
        aliases = _aliases(code, section)
        for start, end in _patterns(code, section):
            place = Place("", source.name, source.line(start))
            yield _Text(_needed(aliases, code[start:end]), code[start:end], place, False)


def _compiled(source: Source) -> Iterator[_Text]:
    """As in a build, a marker is a plain comment, unless a `RUN` line splits the file."""
    file = Path(source.name)
    for start, end in source.sections(
        DEFAULT_MARKER if "split-input-file" in source.text else None
    ):
        text = "\n" * (source.line(start) - 1) + source.text[start:end] + "\n"
        data = text.encode(errors="surrogateescape")
        code = output_of(PDLL, "-x=mlir", file, data)
        has_natives = "apply_native_constraint" in code
        natives = cpp_natives(output_of(PDLL, "-x=cpp", file, data)) if has_natives else {}
        aliases = _aliases(code, (0, len(code)))
        for span in _patterns(code, (0, len(code))):
            pattern = code[slice(*span)]
            place = _origin(pattern, aliases, source.name)
            compiled = _Text(_needed(aliases, pattern), pattern, place, True)
            compiled.natives = natives
            yield compiled


def _origin(pattern: str, aliases: Mapping[str, str], file: str) -> Place:
    location = pattern[pattern.rindex("}") + 1 :].strip()
    found = _PLACE.match(aliases.get(location.removeprefix("loc(").removesuffix(")"), location))
    if not found:
        return Place("", file, None)
    name = str(getattr(parse_attribute(found[1]), "value", PIPED))
    return Place("", file if name == PIPED else name, int(found[2]))


def _patterns(code: str, section: Span) -> Iterator[Span]:
    """Found by their brackets, since the payload beside them may be in any dialect."""
    position, limit = section
    while match := _PATTERN.search(code, position, limit):
        position = match.end()
        if match["generic"] or match["custom"]:
            try:
                position = _end(code, match, limit)
            except ReadError:
                position = limit
            yield match.start(), min(position, limit)


def _end(code: str, head: re.Match[str], limit: int) -> int:
    if head["generic"]:
        position = head.end("generic")
        while part := _GENERIC_PART.match(code, position, limit):
            position = group_end(code, part.end())
    else:
        position = head.end()
        while (opening := _OPENING.search(code, position, limit)) is not None:
            position = group_end(code, opening.end() - 1) if opening["brace"] else opening.end()
            if opening["brace"] and not opening["dictionary"]:
                break
        else:
            return limit
    location = _LOCATION.match(code, position, limit)
    return group_end(code, location.end()) if location else position


def _aliases(code: str, section: Span) -> dict[str, str]:
    items = Outline(code, section, []).items
    return {x.name: code[slice(*x.span)].strip() for x in items if x.name and x.name[0] in "#!"}


def _needed(aliases: Mapping[str, str], text: str) -> str:
    names: set[str] = set()
    texts: Sequence[str] = [text]
    while new := {name for each in texts for name in _ALIAS_USE.findall(each)} - names:
        names |= new
        texts = [aliases[name] for name in new if name in aliases]
    return "".join(f"{definition}\n" for name, definition in aliases.items() if name in names)
