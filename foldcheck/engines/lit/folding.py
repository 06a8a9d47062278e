"""Reads and folds a file, so that one function's failure costs no other its verdict."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from foldcheck.engines import make_engine
from foldcheck.engines.lit.functions import OUTSIDE, line_of, targets, wrapped
from foldcheck.engines.lit.outline import Span
from foldcheck.engines.lit.pairing import GONE, Callers, Judge, paired, spelt
from foldcheck.engines.lit.pieces import Piece, Section, joined
from foldcheck.engines.lit.readers import GenericReader, Reader, bytecode_as_text, reader_for
from foldcheck.engines.lit.removed_ops import disguised, revealed
from foldcheck.engines.lit.run_lines import Run, marker_of, runs_in
from foldcheck.engines.lit.source import Source
from foldcheck.engines.lit.trials import Answers, excess_in, is_huge, try_pieces
from foldcheck.engines.lit.units import units_of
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
from foldcheck.engines.scripts import runs_script, script_in, without_script
from foldcheck.engines.text_engine import CUT_SHORT, TextEngine, as_text_engine
from foldcheck.errors import FoldcheckError
from foldcheck.ir import Operation, Program
from foldcheck.ir.modules import members_of
from foldcheck.ir.program import is_function
from foldcheck.ir.symbols import SymbolPath, is_public
from foldcheck.protocol.engine import Engine, Failure, FailureKind
from foldcheck.verdicts import Verdict

_NAMES_SHOWN = 10
# Too short to nest as deep as an engine's stack allows.
_SHORT_TEXT = 2000
_ALIAS = re.compile(r"[#!][\w$.]+\s*=")
# The words of an engine for input that parses and is not valid.
_WELL_FORMED = re.compile(
    r"' op |' is unknown|unregistered |Dialect `|does not (?:dominate|verify)"
)


class Function(NamedTuple):
    name: str
    line: int
    program: Program | Failure
    path: SymbolPath = ()


class Folded(NamedTuple):
    """`before` is `None` only if `after` is a failure. A finding then has the text as `output`.

    `not_run` is the pipeline of a `RUN` line that could not be followed. Where `engine` is `None`,
    folding `before` would not give `after` again.
    """

    name: str
    line: int
    engine: Engine | None
    before: Program | None
    after: Program | Failure
    not_run: str | None = None
    callers: Callers | None = None
    path: SymbolPath = ()

    @property
    def pipeline(self) -> str | None:
        return self.engine.pipeline if self.engine and self.not_run is None else self.not_run

    @property
    def script(self) -> str:
        return self.engine.script if self.engine else ""


def read_file(path: str | Path, engine: Engine) -> list[Function]:
    """Each function with a body, in the order of the file. The path `-` is standard input."""
    source = _source(path, engine)
    return _read(source, source.sections(marker_of(runs_in(source.text))), engine)


def compare_files(
    before: str, after: str, engine: Engine, judge: Judge
) -> tuple[list[Folded], list[str]]:
    """Each function of `before` with its twin, and notes on what only one file has."""
    (olds, refused), (news, unread) = (_read_whole(path, engine) for path in (before, after))
    pairing = paired([*olds.values()], [*news.values()], judge)
    lines = {op: line for piece, ops in olds.items() for op, line in targets(piece, ops).items()}
    pieces = {op: piece for piece, ops in olds.items() for op in _all_outside_functions(ops)}
    excuses = {row.name: row.program for row in unread}
    rows = [Folded(row.name, row.line, None, None, row.program) for row in refused]
    for twins in filter(lambda each: not each.is_unused, pairing.twins):
        name, origin, result = twins.path[-1], twins.origin, twins.after
        if isinstance(result, Failure) and result.kind is FailureKind.MISMATCH:
            result = excuses.get(name) or excuses.get(OUTSIDE) or result
        elif isinstance(result, Program) and twins.before and result.type is not twins.before.type:
            reason = f"the signature changed from {twins.before.type} to {result.type}"
            result = Failure(Verdict.UNSUPPORTED, reason, blocker="the signature changed")
        line = lines.get(origin) if origin else None
        line = line or (line_of(pieces[origin], origin) if origin in pieces else 0)
        rows.append(Folded(name, line, None, twins.before, result, None, twins.callers, twins.path))
    known = {row.name for row in refused}
    # What only the second file has may be unreadable too, such as a second definition.
    shown = {row.after for row in rows if isinstance(row.after, Failure)}
    unshown = [row for row in unread if row.name not in known and row.program not in shown]
    rows += [Folded(row.name, 0, None, None, row.program) for row in unshown]
    added = [path for path in pairing.added if known.isdisjoint([path[-1], OUTSIDE])]
    unused = [twins.path for twins in pairing.twins if twins.is_unused]
    notes = [
        f"{what}: {', '.join(f'@{spelt(path)}' for path in paths[:_NAMES_SHOWN])}"
        + (f" and {len(paths) - _NAMES_SHOWN} more" if paths[_NAMES_SHOWN:] else "")
        for what, paths in (
            (f"only in {after}, and so not judged", added),
            (f"only in {before}, private, and unused or a copy", unused),
        )
        if paths
    ]
    return _qualified(sorted(rows, key=lambda row: row.line)), notes


def _all_outside_functions(operations: Sequence[Operation]) -> Iterator[Operation]:
    for op in operations:
        if not is_function(op):
            yield op
            yield from _all_outside_functions(members_of(op))


def _read_whole(path: str, engine: Engine) -> tuple[dict[Piece, list[Operation]], list[Function]]:
    """All that can be read of each section, in one piece; and the functions that cannot."""
    source = _source(path, engine)
    spans = source.sections(marker_of(runs_in(source.text)))
    if not spans:
        return {}, []
    reader, answers = _answers(source, spans, engine)
    failed = [row for piece, answer in answers.items() for row in _refusals(piece, answer)]
    by_section: dict[Section, list[Piece]] = {}
    for piece in sorted(answers, key=lambda piece: piece.section.span):
        if not isinstance(answers[piece], Failure):
            by_section.setdefault(piece.section, []).append(piece)
    if not any(piece.targets for pieces in by_section.values() for piece in pieces):
        _in_order(failed)
    whole = [pieces[0] if len(pieces) == 1 else joined(pieces) for pieces in by_section.values()]
    if fresh := [piece for piece in whole if piece not in answers]:
        answers.update(try_pieces(reader, fresh, ()))
    failed += [row for piece in fresh for row in _refusals(piece, answers[piece])]
    return {p: ops for p in whole if not isinstance(ops := answers[p], Failure)}, failed


def _qualified(rows: list[Folded]) -> list[Folded]:
    """A name that several modules have is shown with its path."""
    counts = Counter(name for name, _ in {(row.name, row.path) for row in rows if row.path})
    return [
        row._replace(name=spelt(row.path)) if row.path and counts[row.name] > 1 else row
        for row in rows
    ]


def fold_file(
    path: str | Path,
    spec: str | None,
    pipeline: str | None = None,
    folds_only: bool = False,
    judge: Judge = lambda before, after: Verdict.UNSUPPORTED,
) -> list[Folded]:
    """Each function, before and after `pipeline`, or else after each of its `RUN` pipelines."""
    engine = make_engine(spec, pipeline, folds_only)
    source = _source(path, engine)
    runs = runs_in(source.text)
    own = [run for run in runs if run.flags or run.obstacle] if pipeline is None else []
    if not own:
        return _fold_sections(source, source.sections(marker_of(runs)), engine, judge)
    rows = []
    for run in dict.fromkeys(run._replace(flags=engine.adapted(run.flags)) for run in own):
        spans = source.sections(run.marker, run.part)
        try:
            rows += _fold_sections(source, spans, _engine_for(run, spec, folds_only), judge)
        except PipelineError as error:
            refusal = Failure(Verdict.REJECTED, f"its RUN line was not run: {error}")
            flags = join_flags(run.flags)
            rows += _qualified(
                [
                    Folded(*f[:2], engine, None, refusal, flags, path=f.path)
                    for f in _read(source, spans, engine)
                ]
            )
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


def _fold_sections(
    source: Source, spans: Sequence[Span], engine: Engine, judge: Judge
) -> list[Folded]:
    if not (text_engine := as_text_engine(engine)):
        return _qualified(_fold_programs(_read(source, spans, engine), engine))
    sections = [Section(source, span, runs_script(text_engine.flags)) for span in spans]
    pieces = [Piece(section, text_engine.read) for section in sections]
    return _qualified(_fold(pieces, text_engine, judge)) if spans else []


def _answers(source: Source, spans: Sequence[Span], engine: Engine) -> tuple[Reader, Answers]:
    sections = [Section(source, span) for span in spans]
    reader = reader_for(engine, sections)
    if (
        reader is not engine
        and not isinstance(reader, GenericReader)
        and reader.release.major >= NO_ELEMENT_OPS
    ):
        for section in sections:
            section.respelt = disguised
    pieces = [Piece(section, lambda text: reader.read(revealed(text))) for section in sections]
    return reader, try_pieces(reader, pieces, ())


def _read(source: Source, spans: Sequence[Span], engine: Engine) -> list[Function]:
    answers = _answers(source, spans, engine)[1] if spans else {}
    return _in_order([row for item in answers.items() for row in _functions(*item)])


def _functions(piece: Piece, answer: list[Operation] | Failure) -> list[Function]:
    if isinstance(answer, Failure):
        return _refusals(piece, answer)
    lines, (units,) = targets(piece, answer), units_of([[answer]])
    return [
        Function(program.name, lines[program.function], program, unit.prefix + path)
        for unit in units
        for path, program in unit.programs.items()
        if program.function in lines
    ]


def _refusals(piece: Piece, answer: list[Operation] | Failure) -> list[Function]:
    return _failed(piece, _unreadable(piece, answer)) if isinstance(answer, Failure) else []


def _fold_programs(functions: Sequence[Function], engine: Engine) -> list[Folded]:
    afters = iter(engine.fold([f.program for f in functions if isinstance(f.program, Program)]))
    return [
        Folded(name, line, engine, each, next(afters), path=path)
        if isinstance(each, Program)
        else Folded(name, line, engine, None, each)
        for name, line, each, path in functions
    ]


def _fold(pieces: Sequence[Piece], engine: TextEngine, judge: Judge) -> list[Folded]:
    befores, afters = _in_one_start(pieces, engine) or _in_two_rounds(pieces, engine)
    rows = [row for piece in afters for row in _paired(piece, engine, befores, afters, judge)]
    rows.sort(key=lambda row: row.line)
    _require_readable([Function(row.name, row.line, row.before or row.after) for row in rows])
    hidden = [n for n, row in enumerate(rows) if _depends_on_callers(row, engine)]
    for runner, group in groupby(hidden, key=lambda n: rows[n].engine):
        numbers = list(group)
        assert runner
        again = _fold_all(runner, [before for n in numbers if (before := rows[n].before)])
        for n, after in zip(numbers, again, strict=True):
            rows[n] = rows[n]._replace(after=after)
    engine.note_pairs([(row.before, row.after) for row in rows if row.before])
    return rows


def _fold_all(engine: Engine, programs: Sequence[Program]) -> list[Program | Failure]:
    """A user's own function is worth a time limit of its own, however many others have hung."""
    return [
        engine.fold([program])[0] if answer is CUT_SHORT else answer
        for program, answer in zip(programs, engine.fold(programs), strict=True)
    ]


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
    piece: Piece, engine: TextEngine, befores: Answers, afters: Answers, judge: Judge
) -> Iterator[Folded]:
    after = afters[piece]
    before = befores.get(piece, after)
    if isinstance(before, Failure):
        yield from (Folded(*row[:2], engine, None, row.program) for row in _refusals(piece, before))
        return
    scripted = engine.with_script(script_in(before) if piece.section.runs_script else "")
    if isinstance(after, Failure):
        found, failure = _functions(piece, before), _excused(piece, after)
        if len(found) == 1 and not piece.parts():
            ((name, line, only, path),) = found
            assert isinstance(only, Program)
            yield Folded(name, line, scripted, only, failure, path=path)
        elif not (is_declined(after) and piece.section.expects_error):
            yield Folded(OUTSIDE, piece.line, engine, wrapped(before), failure)
        return
    lines = targets(piece, before)
    if piece.section.runs_script:
        before, after = without_script(before), without_script(after)
    # Of a section in parts, the one with no function stands for all that is outside them.
    has_outside = piece.roots is None or not piece.targets
    for twins in paired([before], [after], judge).twins:
        path, origin, program, result, *_ = twins
        if isinstance(result, Failure):
            result = engine.excused(result)
        if origin in lines and program:
            result = engine.matched(program, result) if isinstance(result, Program) else result
            yield Folded(path[-1], lines[origin], scripted, program, result, path=path)
        elif has_outside and not twins.is_function:
            line = line_of(piece, origin)
            yield Folded(path[-1], line, None if program else engine, program, result, path=path)


def _depends_on_callers(row: Folded, engine: TextEngine) -> bool:
    """A pass may drop a private function, or fit it to its calls. It is then folded as public."""
    if row.before is None or row.engine is None:
        return False
    if isinstance(row.after, Failure) and row.after.blocker == GONE:
        return True
    if is_public(row.before.function):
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
    text = piece.text
    if failure.kind is FailureKind.OUT_OF_ROOM and (
        len(text) > _SHORT_TEXT or _ALIAS.search(text) or is_huge(text)
    ):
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
