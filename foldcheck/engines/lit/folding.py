"""Folds a file, so that one function's failure costs no other its verdict."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from foldcheck.engines import make_engine
from foldcheck.engines.lit.ahead import Errand, run_ahead
from foldcheck.engines.lit.functions import OUTSIDE, line_of, targets, wrapped
from foldcheck.engines.lit.outline import Span
from foldcheck.engines.lit.pairing import GONE, Judge, paired
from foldcheck.engines.lit.pieces import Piece, Section
from foldcheck.engines.lit.reading import (
    Function,
    excused,
    functions_of,
    open_source,
    pieces_to_read,
    read_sections,
    refusals,
    require_readable,
)
from foldcheck.engines.lit.rows import Folded, qualified
from foldcheck.engines.lit.run_lines import Run, marker_of, runs_in
from foldcheck.engines.lit.source import Source
from foldcheck.engines.lit.trials import Answers, excess_in, run_pieces, try_pieces
from foldcheck.engines.opt.failures import is_declined
from foldcheck.engines.pipelines import (
    LOCAL_PASSES,
    PipelineError,
    join_flags,
    objection_to,
    passes_in,
    split_flags,
)
from foldcheck.engines.scripts import runs_script, script_in, without_script
from foldcheck.engines.text_engine import CUT_SHORT, TextEngine, as_text_engine
from foldcheck.errors import FoldcheckError
from foldcheck.ir import Program
from foldcheck.ir.symbols import is_public
from foldcheck.protocol.engine import Engine, Failure, FailureKind
from foldcheck.verdicts import Verdict


class Folding(NamedTuple):
    """Each function is folded by `pipeline`, or else by each `RUN` pipeline of its file."""

    spec: str | None
    pipeline: str | None = None
    folds_only: bool = False
    judge: Judge = lambda before, after: Verdict.UNSUPPORTED
    prepared: Callable[[Engine], Engine] = lambda engine: engine

    def of_file(self, path: str | Path) -> list[Folded]:
        (rows,) = self.of_files([path])
        if isinstance(rows, FoldcheckError):
            raise rows
        return rows

    def of_files(self, paths: Sequence[str | Path]) -> Iterator[list[Folded] | FoldcheckError]:
        """They share the engine's starts. One that cannot be read does not stop the others."""
        engine = self.prepared(make_engine(self.spec, self.pipeline, self.folds_only))
        plans: list[list[_Job] | FoldcheckError] = []
        for path in paths:
            try:
                plans.append([*self._jobs(open_source(path, engine), engine)])
            except FoldcheckError as error:
                plans.append(error)
        if len(plans) > 1:
            jobs = [job for plan in plans if isinstance(plan, list) for job in plan]
            run_ahead(errand for job in jobs for errand in _errands(job))
        for plan in plans:
            try:
                if isinstance(plan, FoldcheckError):
                    raise plan
                yield [row for job in plan for row in self._rows(job, engine)]
            except FoldcheckError as error:
                yield error

    def _jobs(self, source: Source, engine: Engine) -> Iterator["_Job"]:
        runs = runs_in(source.text)
        own = [run for run in runs if run.flags or run.obstacle] if self.pipeline is None else []
        if not own:
            yield _Job(source, source.sections(marker_of(runs)), engine)
        for run in dict.fromkeys(run._replace(flags=engine.adapted(run.flags)) for run in own):
            spans = source.sections(run.marker, run.part)
            try:
                runner = self.prepared(_engine_for(run, self.spec, self.folds_only))
                yield _Job(source, spans, runner, run)
            except PipelineError as error:
                yield _Job(source, spans, error, run)

    def _rows(self, job: "_Job", reader: Engine) -> list[Folded]:
        source, spans, engine, run = job
        try:
            if isinstance(engine, PipelineError):
                raise engine
            return _fold_sections(source, spans, engine, self.judge)
        except PipelineError as error:
            if run is None:
                raise
            refusal = Failure(Verdict.REJECTED, f"its RUN line was not run: {error}")
            flags, functions = join_flags(run.flags), read_sections(source, spans, reader)
            return qualified(
                [Folded(*f[:2], reader, None, refusal, flags, path=f.path) for f in functions]
            )


class _Job(NamedTuple):
    """Some sections of a file, and the engine for their `RUN` line, or why there is none."""

    source: Source
    spans: Sequence[Span]
    engine: Engine | PipelineError
    run: Run | None = None


def _errands(job: _Job) -> Iterator[Errand]:
    if job.spans and isinstance(job.engine, Engine):
        with suppress(FoldcheckError):
            reader, pieces = pieces_to_read(job.source, job.spans, job.engine)
            yield reader, (), pieces
            if engine := as_text_engine(job.engine):
                yield engine, engine.flags, pieces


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
        return qualified(_fold_programs(read_sections(source, spans, engine), engine))
    sections = [Section(source, span, runs_script(text_engine.flags)) for span in spans]
    pieces = [Piece(section, text_engine.read) for section in sections]
    return qualified(_fold(pieces, text_engine, judge)) if spans else []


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
    require_readable([Function(row.name, row.line, row.before or row.after) for row in rows])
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
    is_alone = len(pieces) == 1 and not piece.section.source.outputs
    sides = is_alone and not excess_in(piece.text) and engine.both_sides(piece.text)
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
    read = run_pieces(engine, [*copies], ())
    return {piece: read[copy] for copy, piece in copies.items()}, afters


def _paired(
    piece: Piece, engine: TextEngine, befores: Answers, afters: Answers, judge: Judge
) -> Iterator[Folded]:
    after = afters[piece]
    before = befores.get(piece, after)
    if isinstance(before, Failure):
        yield from (Folded(*row[:2], engine, None, row.program) for row in refusals(piece, before))
        return
    scripted = engine.with_script(script_in(before) if piece.section.runs_script else "")
    if isinstance(after, Failure):
        found, failure = functions_of(piece, before), excused(piece, after)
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
