"""Reads and folds a file, so that one function's failure costs no other its verdict."""

import re
import shlex
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from foldcheck.engines import make_engine
from foldcheck.engines.files.functions import by_address, is_public, targets, wrapped
from foldcheck.engines.files.pieces import Piece, Section
from foldcheck.engines.files.readers import bytecode_as_text, reader_for
from foldcheck.engines.files.run_lines import run_pipelines, splits_input
from foldcheck.engines.files.source import Source
from foldcheck.engines.files.trials import Answers, excess_in, try_pieces
from foldcheck.engines.opt.failures import RECURSION
from foldcheck.engines.pipelines import LOCAL_PASSES, PipelineError, passes_in
from foldcheck.engines.processes import Stop
from foldcheck.engines.text_engine import TextEngine
from foldcheck.errors import FoldcheckError
from foldcheck.ir import Program
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.protocol.verdicts import Verdict

OUTSIDE = "(module)"
"""The name for what stands outside every function."""

_OUT_OF_ROOM = (Stop.FLOOD.value, Stop.MEMORY.value)
_EXPECTED = "the test expects an error: "
_WELL_FORMED = re.compile(
    r"' op |' is unknown|unregistered |Dialect `|does not (?:dominate|verify)"
)


class Function(NamedTuple):
    name: str
    line: int
    program: Program | Failure


class Folded(NamedTuple):
    """`before` is `None` only if `after` is a failure. A finding then has the text as `output`."""

    name: str
    line: int
    engine: Engine
    before: Program | None
    after: Program | Failure


def read_file(path: str | Path, engine: Engine) -> list[Function]:
    """Each function with a body, in the order of the file. The path `-` is standard input."""
    return _read(_sections(path, engine), engine)


def fold_file(
    path: str | Path, spec: str | None, pipeline: str | None = None, folds_only: bool = False
) -> list[Folded]:
    """Each function, before and after `pipeline`, or else after each of its `RUN` pipelines."""
    engine = make_engine(spec, pipeline, folds_only)
    sections = _sections(path, engine)
    if not sections:
        return []
    if not isinstance(engine, TextEngine):
        return _fold_programs(_read(sections, engine), engine)
    pieces = [Piece(section, engine.read) for section in sections]
    named = run_pipelines(sections[0].source.text, engine.is_pass) if pipeline is None else []
    named = [flags for flags in named if not folds_only or "canonicalize" in passes_in(flags)]
    rows = [] if named else _fold(pieces, engine)
    for flags in dict.fromkeys(map(engine.adapted, named)):
        runner = make_engine(spec, shlex.join(flags), folds_only)
        assert isinstance(runner, TextEngine)
        try:
            rows += _fold(pieces, runner)
        except PipelineError as error:
            refusal = Failure(Verdict.REJECTED, f"its RUN line does not work: {error}")
            rows += [Folded(*row[:2], runner, None, refusal) for row in _read(sections, engine)]
    return rows


def _sections(path: str | Path, engine: Engine) -> list[Section]:
    source = Source(path, partial(bytecode_as_text, engine, str(path)))
    return [Section(source, span) for span in source.sections(splits_input(source.text))]


def _read(sections: Sequence[Section], engine: Engine) -> list[Function]:
    if not sections:
        return []
    reader = reader_for(engine, sections)
    rows: list[Function] = []
    pieces = [Piece(section, reader.read) for section in sections]
    for piece, answer in try_pieces(reader, pieces, ()).items():
        if isinstance(answer, Failure):
            rows += _failed(piece, _unreadable(piece, answer))
        else:
            line = piece.section.source.line
            rows += [
                Function(p.name, line(head.offset), p) for head, _, p in targets(piece, answer)
            ]
    return _in_order(rows)


def _fold_programs(functions: Sequence[Function], engine: Engine) -> list[Folded]:
    afters = iter(engine.fold([each for *_, each in functions if isinstance(each, Program)]))
    return [
        Folded(name, line, engine, each, next(afters))
        if isinstance(each, Program)
        else Folded(name, line, engine, None, each)
        for name, line, each in functions
    ]


def _fold(pieces: Sequence[Piece], engine: TextEngine) -> list[Folded]:
    befores, afters = _in_one_start(pieces, engine) or _in_two_rounds(pieces, engine)
    rows = [row for piece in afters for row in _paired(piece, engine, befores, afters)]
    rows.sort(key=lambda row: row.line)
    _require_readable([Function(row.name, row.line, row.before or row.after) for row in rows])
    hidden = [n for n, row in enumerate(rows) if _depends_on_callers(row, engine)]
    again = engine.fold([before for n in hidden if (before := rows[n].before)])
    for n, after in zip(hidden, again, strict=True):
        rows[n] = rows[n]._replace(after=after)
    engine.note_pairs([(row.before, row.after) for row in rows if row.before])
    return rows


def _in_one_start(pieces: Sequence[Piece], engine: TextEngine) -> tuple[Answers, Answers] | None:
    """The short way for a small file on which nothing goes wrong."""
    piece = pieces[0]
    sides = len(pieces) == 1 and not excess_in(piece.text) and engine.both_sides(piece.text)
    answers = [piece.read(side) for side in sides or ()]
    if not answers or any(isinstance(answer, Failure) for answer in answers):
        return None
    return {piece: answers[0]}, {piece: answers[1]}


def _in_two_rounds(pieces: Sequence[Piece], engine: TextEngine) -> tuple[Answers, Answers]:
    """The pipeline goes first, so that only the pieces which it settles on are read with none."""
    afters = try_pieces(engine, pieces, engine.flags)
    copies = {
        piece.whole(): piece
        for piece, after in afters.items()
        if not isinstance(after, Failure) or after.verdict.is_finding
    }
    read = dict(engine.run([*copies], ()))
    return {piece: read[copy] for copy, piece in copies.items()}, afters


def _paired(
    piece: Piece, engine: TextEngine, befores: Answers, afters: Answers
) -> Iterator[Folded]:
    after = afters[piece]
    before = befores.get(piece, after)
    if isinstance(before, Failure):
        for name, line, failure in _failed(piece, _unreadable(piece, before)):
            yield Folded(name, line, engine, None, failure)
        return
    results = {} if isinstance(after, Failure) else by_address(after)
    found = list(targets(piece, before))
    if isinstance(after, Failure) and (not found or piece.parts() or len(found) > 1):
        yield Folded(OUTSIDE, piece.line, engine, wrapped(before), _excused(piece, after))
        return
    for head, address, program in found:
        if isinstance(after, Failure):
            result: Program | Failure = _excused(piece, after)
        else:
            result = engine.matched(program, results.get(address))
        name, line = program.name, piece.section.source.line(head.offset)
        if program.function.name != "func.func" and _is_finding(result):
            # Such a function may be valid only inside its module, as a `gpu.func` is.
            program = wrapped(before)
        yield Folded(name, line, engine, program, result)


def _is_finding(answer: Program | Failure) -> bool:
    return isinstance(answer, Failure) and answer.verdict.is_finding


def _depends_on_callers(row: Folded, engine: TextEngine) -> bool:
    """A pass may drop a private function, or fit it to its calls. It is then folded as public."""
    if row.before is None or is_public(row.before):
        return False
    if isinstance(row.after, Failure):
        return row.after.key in engine.MISMATCHES
    return not LOCAL_PASSES.issuperset(passes_in(engine.flags)) and not row.before.same_as(
        row.after
    )


def _unreadable(piece: Piece, failure: Failure) -> Failure:
    """What it means for `failure` to come before any pass has run."""
    if failure.verdict == Verdict.REJECTED:
        return _excused(piece, failure._replace(reason=piece.placed(failure.reason)))
    if failure.key in TextEngine.UNREADABLE:
        return Failure(Verdict.UNSUPPORTED, failure.reason.replace("the output", "the input", 1))
    # With no pass at work, these come of aliases that multiply, or of nesting without brackets.
    if failure.key.startswith(RECURSION) or failure.reason.endswith(_OUT_OF_ROOM):
        reason = f"{failure.reason} in reading it: the input is too large or too deep"
        return Failure(Verdict.UNSUPPORTED, reason)
    return failure._replace(output=piece.text.strip()) if failure.verdict.is_finding else failure


def _excused(piece: Piece, failure: Failure) -> Failure:
    if failure.verdict in (Verdict.REJECTED, Verdict.INVALID) and piece.section.expects_error:
        return Failure(Verdict.REJECTED, _EXPECTED + failure.reason)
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
    is_expected = failure.reason.startswith(_EXPECTED)
    return [] if is_expected else [Function(OUTSIDE, piece.line, failure)]


def _in_order(rows: list[Function]) -> list[Function]:
    rows.sort(key=lambda row: row.line)
    _require_readable(rows)
    return rows


def _require_readable(rows: Sequence[Function]) -> None:
    """Raises the first syntax error of a file in which nothing could be read."""
    errors = []
    for name, _, failure in rows:
        if not isinstance(failure, Failure) or failure.verdict != Verdict.REJECTED:
            return
        if failure.reason.startswith(_EXPECTED):
            return
        if name == OUTSIDE or not _WELL_FORMED.search(failure.reason):
            errors.append(failure.reason)
    if errors:
        raise FoldcheckError(f"{errors[0]}; correct the file, or name an --engine that reads it")
