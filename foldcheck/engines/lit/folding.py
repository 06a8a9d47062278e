"""Reads and folds a file, so that one function's failure costs no other its verdict."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from foldcheck.engines import make_engine
from foldcheck.engines.lit.functions import by_address, is_public, targets, wrapped
from foldcheck.engines.lit.outline import Span
from foldcheck.engines.lit.pieces import Piece, Section
from foldcheck.engines.lit.readers import GenericReader, bytecode_as_text, reader_for
from foldcheck.engines.lit.removed_ops import disguised, revealed
from foldcheck.engines.lit.run_lines import Run, marker_of, runs_in
from foldcheck.engines.lit.source import Source
from foldcheck.engines.lit.trials import Answers, excess_in, try_pieces
from foldcheck.engines.opt.failures import is_declined
from foldcheck.engines.pipelines import (
    LOCAL_PASSES,
    PipelineError,
    join_flags,
    objection_to,
    passes_in,
    split_flags,
)
from foldcheck.engines.releases.differences import NO_ELEMENT_OPS
from foldcheck.engines.scripts import runs_script, script_in
from foldcheck.engines.text_engine import TextEngine, as_text_engine
from foldcheck.errors import FoldcheckError
from foldcheck.ir import Program
from foldcheck.protocol.engine import Engine, Failure, FailureKind
from foldcheck.verdicts import Verdict

OUTSIDE = "(module)"
"""The name for what stands outside every function."""

# The words of an engine for input that parses and is not valid.
_WELL_FORMED = re.compile(
    r"' op |' is unknown|unregistered |Dialect `|does not (?:dominate|verify)"
)


class Function(NamedTuple):
    name: str
    line: int
    program: Program | Failure


class Folded(NamedTuple):
    """`before` is `None` only if `after` is a failure. A finding then has the text as `output`.

    `not_run` is the pipeline of a `RUN` line that could not be followed.
    """

    name: str
    line: int
    engine: Engine
    before: Program | None
    after: Program | Failure
    not_run: str | None = None

    @property
    def pipeline(self) -> str:
        return self.engine.pipeline if self.not_run is None else self.not_run

    @property
    def script(self) -> str:
        return self.engine.script


def read_file(path: str | Path, engine: Engine) -> list[Function]:
    """Each function with a body, in the order of the file. The path `-` is standard input."""
    source = _source(path, engine)
    return _read(source, source.sections(marker_of(runs_in(source.text))), engine)


def fold_file(
    path: str | Path, spec: str | None, pipeline: str | None = None, folds_only: bool = False
) -> list[Folded]:
    """Each function, before and after `pipeline`, or else after each of its `RUN` pipelines."""
    engine = make_engine(spec, pipeline, folds_only)
    source = _source(path, engine)
    runs = runs_in(source.text)
    own = [run for run in runs if run.flags or run.obstacle] if pipeline is None else []
    if not own:
        return _fold_sections(source, source.sections(marker_of(runs)), engine)
    rows = []
    for run in dict.fromkeys(run._replace(flags=engine.adapted(run.flags)) for run in own):
        spans = source.sections(run.marker, run.part)
        try:
            rows += _fold_sections(source, spans, _engine_for(run, spec, folds_only))
        except PipelineError as error:
            refusal = Failure(Verdict.REJECTED, f"its RUN line was not run: {error}")
            flags = join_flags(run.flags)
            rows += [
                Folded(*f[:2], engine, None, refusal, flags) for f in _read(source, spans, engine)
            ]
    return rows


def _source(path: str | Path, engine: Engine) -> Source:
    return Source(path, partial(bytecode_as_text, engine, str(path)))


def _engine_for(run: Run, spec: str | None, folds_only: bool) -> Engine:
    """Raises `PipelineError` unless the engine can do all that `run` does, and may."""
    engine = make_engine(spec)
    is_pass: Callable[[str], bool]
    if text_engine := as_text_engine(engine):
        is_pass = text_engine.is_pass
    else:
        is_pass = passes_in(split_flags(engine.pipeline or None)).__contains__
    objections = [run.obstacle, *[objection_to(flag, is_pass) for flag in run.flags]]
    if objection := next(filter(None, objections), None):
        raise PipelineError(f"{objection}; name another --engine or --pipeline")
    try:
        return make_engine(spec, join_flags(run.flags), folds_only)
    except FoldcheckError as error:
        raise PipelineError(str(error)) from None


def _fold_sections(source: Source, spans: Sequence[Span], engine: Engine) -> list[Folded]:
    if not (text_engine := as_text_engine(engine)):
        return _fold_programs(_read(source, spans, engine), engine)
    sections = [Section(source, span, runs_script(text_engine.flags)) for span in spans]
    pieces = [Piece(section, text_engine.read) for section in sections]
    return _fold(pieces, text_engine) if spans else []


def _read(source: Source, spans: Sequence[Span], engine: Engine) -> list[Function]:
    if not spans:
        return []
    sections = [Section(source, span) for span in spans]
    reader = reader_for(engine, sections)
    rows: list[Function] = []
    if (
        reader is not engine
        and not isinstance(reader, GenericReader)
        and reader.release.major >= NO_ELEMENT_OPS
    ):
        for section in sections:
            section.respelt = disguised
    pieces = [Piece(section, lambda text: reader.read(revealed(text))) for section in sections]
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
    for runner, group in groupby(hidden, key=lambda n: rows[n].engine):
        numbers = list(group)
        again = runner.fold([before for n in numbers if (before := rows[n].before)])
        for n, after in zip(numbers, again, strict=True):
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
        if not isinstance(after, Failure) or after.verdict.is_finding or is_declined(after)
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
        if not (is_declined(after) and piece.section.expects_error):
            yield Folded(OUTSIDE, piece.line, engine, wrapped(before), _excused(piece, after))
        return
    scripted = engine.with_script(script_in(before) if piece.section.runs_script else "")
    for head, address, program in found:
        if isinstance(after, Failure):
            result: Program | Failure = _excused(piece, after)
        else:
            result = engine.matched(program, results.get(address))
        name, line = program.name, piece.section.source.line(head.offset)
        if program.function.name != "func.func" and _is_finding(result):
            # Such a function may be valid only inside its module, as a `gpu.func` is.
            yield Folded(name, line, engine, wrapped(before), result)
        else:
            yield Folded(name, line, scripted, program, result)


def _is_finding(answer: Program | Failure) -> bool:
    return isinstance(answer, Failure) and answer.verdict.is_finding


def _depends_on_callers(row: Folded, engine: TextEngine) -> bool:
    """A pass may drop a private function, or fit it to its calls. It is then folded as public."""
    if row.before is None or is_public(row.before):
        return False
    if isinstance(row.after, Failure):
        return row.after.kind is FailureKind.MISMATCH
    return not LOCAL_PASSES.issuperset(passes_in(engine.flags)) and not row.before.same_as(
        row.after
    )


def _unreadable(piece: Piece, failure: Failure) -> Failure:
    """What it means for `failure` to come before any pass has run."""
    if failure.verdict == Verdict.REJECTED:
        return _excused(piece, failure._replace(reason=piece.placed(failure.reason)))
    if failure.kind in (FailureKind.UNREADABLE, FailureKind.UNREADABLE_FORM):
        return Failure(Verdict.UNSUPPORTED, failure.reason.replace("the output", "the input", 1))
    # With no pass at work, these come of aliases that multiply, or of nesting without brackets.
    if failure.kind is FailureKind.OUT_OF_ROOM:
        reason = f"{failure.reason} in reading it: the input is too large or too deep"
        return Failure(Verdict.UNSUPPORTED, reason)
    return failure._replace(output=piece.text.strip()) if failure.verdict.is_finding else failure


def _excused(piece: Piece, failure: Failure) -> Failure:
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
    _require_readable(rows)
    return rows


def _require_readable(rows: Sequence[Function]) -> None:
    """Raises the first syntax error of a file in which nothing could be read."""
    errors = []
    for name, _, failure in rows:
        if not isinstance(failure, Failure) or failure.verdict != Verdict.REJECTED:
            return
        if failure.kind is FailureKind.EXPECTED:
            return
        is_well_formed = failure.kind is FailureKind.VERIFIER or _WELL_FORMED.search(failure.reason)
        if name == OUTSIDE or not is_well_formed:
            errors.append(failure.reason)
    if errors:
        raise FoldcheckError(f"{errors[0]}; correct the file, or name an --engine that reads it")
