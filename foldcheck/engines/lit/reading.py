"""Reads a file's functions, and says why for each one that cannot be read."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from foldcheck.dialects.builtin.casts import AT_BOUNDARY
from foldcheck.engines.lit.functions import OUTSIDE, targets
from foldcheck.engines.lit.outline import Span
from foldcheck.engines.lit.pieces import Piece, Section
from foldcheck.engines.lit.readers import GenericReader, Reader, bytecode_as_text, reader_for
from foldcheck.engines.lit.removed_ops import disguised, revealed
from foldcheck.engines.lit.run_lines import marker_of, runs_in
from foldcheck.engines.lit.source import Source
from foldcheck.engines.lit.trials import Answers, is_huge, try_pieces
from foldcheck.engines.lit.units import units_of
from foldcheck.engines.releases.differences import NO_ELEMENT_OPS
from foldcheck.errors import FoldcheckError
from foldcheck.ir import Operation, Program
from foldcheck.ir.modules import MODULES
from foldcheck.ir.symbols import SymbolPath
from foldcheck.protocol.engine import Engine, Failure, FailureKind
from foldcheck.verdicts import Verdict

# Too short to nest as deep as an engine's stack allows.
_SHORT_TEXT = 2000
_ALIAS = re.compile(r"[#!][\w$.]+\s*=")
# These would be taken for what foldcheck itself says of a function or a cast.
_OWN_MARK = re.compile(f"({re.escape(MODULES)}(?= =)|{re.escape(AT_BOUNDARY)})")
# The words of an engine for input that parses and is not valid.
_WELL_FORMED = re.compile(
    r"' op |' is unknown|unregistered |Dialect `|does not (?:dominate|verify)"
)


class Function(NamedTuple):
    name: str
    line: int
    program: Program | Failure
    path: SymbolPath = ()


def read_file(path: str | Path, engine: Engine) -> list[Function]:
    """Each function with a body, in the order of the file. The path `-` is standard input."""
    source = open_source(path, engine)
    return read_sections(source, source.sections(marker_of(runs_in(source.text))), engine)


def open_source(path: str | Path, engine: Engine) -> Source:
    return Source(path, partial(bytecode_as_text, engine, str(path)))


def read_pieces(source: Source, spans: Sequence[Span], engine: Engine) -> tuple[Reader, Answers]:
    reader, pieces = pieces_to_read(source, spans, engine)
    return reader, try_pieces(reader, pieces, ())


def pieces_to_read(
    source: Source, spans: Sequence[Span], engine: Engine
) -> tuple[Reader, list[Piece]]:
    sections = [Section(source, span) for span in spans]
    reader = reader_for(engine, sections)
    if (
        reader is not engine
        and not isinstance(reader, GenericReader)
        and reader.release.major >= NO_ELEMENT_OPS
    ):
        for section in sections:
            section.respelt = disguised
    return reader, [Piece(section, partial(_read, reader)) for section in sections]


def _read(reader: Reader, text: str) -> list[Operation] | Failure:
    if mark := _OWN_MARK.search(text):
        return Failure(Verdict.UNSUPPORTED, f"the attribute {mark[1]} is reserved; rename it")
    return reader.read(revealed(text))


def read_sections(source: Source, spans: Sequence[Span], engine: Engine) -> list[Function]:
    answers = read_pieces(source, spans, engine)[1] if spans else {}
    return _in_order([row for item in answers.items() for row in functions_of(*item)])


def functions_of(piece: Piece, answer: list[Operation] | Failure) -> list[Function]:
    if isinstance(answer, Failure):
        return refusals(piece, answer)
    lines, (units,) = targets(piece, answer), units_of([[answer]])
    return [
        Function(program.name, lines[program.function], program, unit.prefix + path)
        for unit in units
        for path, program in unit.programs.items()
        if program.function in lines
    ]


def refusals(piece: Piece, answer: list[Operation] | Failure) -> list[Function]:
    return _failed(piece, _unreadable(piece, answer)) if isinstance(answer, Failure) else []


def _unreadable(piece: Piece, failure: Failure) -> Failure:
    """What it means for `failure` to come before any pass has run."""
    if failure.verdict == Verdict.REJECTED:
        return excused(piece, failure._replace(reason=piece.placed(failure.reason)))
    if failure.kind in (FailureKind.UNREADABLE, FailureKind.UNREADABLE_FORM):
        return Failure(Verdict.UNSUPPORTED, failure.reason.replace("the output", "the input", 1))
    # With no pass at work, these come of aliases that multiply, or of nesting without brackets.
    text = piece.text
    if failure.kind is FailureKind.OUT_OF_ROOM and (
        len(text) > _SHORT_TEXT or _ALIAS.search(text) or is_huge(text)
    ):
        reason = f"{failure.reason} in reading it: the input is too large or too deep"
        return Failure(Verdict.UNSUPPORTED, reason)
    return failure._replace(output=piece.text.strip()) if failure.verdict.is_finding else failure


def excused(piece: Piece, failure: Failure) -> Failure:
    if failure.verdict in (Verdict.REJECTED, Verdict.INVALID) and piece.section.expects_error:
        reason = f"the test expects an error: {failure.reason}"
        return Failure(Verdict.REJECTED, reason, kind=FailureKind.EXPECTED)
    return failure


def _failed(piece: Piece, failure: Failure) -> list[Function]:
    section = piece.section
    items = [section.functions.get(head) for head in piece.targets]
    rows = [
        Function((item.name or "@?")[1:], section.source.line(item.head.offset), failure)
        for item in items
        if item and item.head and section.outline.is_defined(item)
    ]
    if rows and not piece.parts():
        return rows
    is_expected = failure.kind is FailureKind.EXPECTED
    return [] if is_expected else [Function(OUTSIDE, piece.line, failure)]


def _in_order(rows: list[Function]) -> list[Function]:
    rows.sort(key=lambda row: row.line)
    require_readable(rows)
    return rows


def require_readable(rows: Sequence[Function]) -> None:
    """Raises the first syntax error of a file in which nothing could be read."""
    errors = []
    for name, _, failure, _ in rows:
        if not isinstance(failure, Failure) or failure.verdict != Verdict.REJECTED:
            return
        if failure.kind is FailureKind.EXPECTED:
            return
        is_well_formed = failure.kind is FailureKind.VERIFIER or _WELL_FORMED.search(failure.reason)
        if name == OUTSIDE or not is_well_formed:
            errors.append(failure.reason)
    if errors:
        raise FoldcheckError(f"{errors[0]}; correct the file, or name an --engine that reads it")
