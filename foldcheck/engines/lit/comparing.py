"""Reads two files, and gives each function of the first with its twin in the second."""

from foldcheck.engines.lit.functions import OUTSIDE, line_of, targets
from foldcheck.engines.lit.pairing import Judge, paired, spelt
from foldcheck.engines.lit.pieces import Piece, Section, joined
from foldcheck.engines.lit.reading import (
    Function,
    open_source,
    read_pieces,
    refusals,
    require_readable,
)
from foldcheck.engines.lit.rows import Folded, qualified
from foldcheck.engines.lit.run_lines import marker_of, runs_in
from foldcheck.engines.lit.skeletons import Sections, outside_functions
from foldcheck.engines.lit.trials import try_pieces
from foldcheck.ir import Operation
from foldcheck.protocol.engine import Engine, Failure, FailureKind
from foldcheck.text import some_of

_NAMES_SHOWN = 10


def compare_files(
    before: str, after: str, engine: Engine, judge: Judge
) -> tuple[list[Folded], list[str]]:
    """Each function of `before` with its twin, and notes on what only one file has."""
    (olds, first, refused), (_, second, unread) = (_read_whole(x, engine) for x in (before, after))
    pairing = paired(first, second, judge)
    lines = {op: line for piece, ops in olds.items() for op, line in targets(piece, ops).items()}
    pieces = {op: piece for piece, ops in olds.items() for op in outside_functions(ops)}
    excuses = {row.name: row.program for row in unread}
    rows = [Folded(row.name, row.line, None, None, row.program) for row in refused]
    for twins in filter(lambda each: not each.is_unused, pairing.twins):
        name, origin, result = twins.path[-1], twins.origin, twins.after
        if isinstance(result, Failure) and result.kind is FailureKind.MISMATCH:
            result = excuses.get(name) or excuses.get(OUTSIDE) or result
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
        f"{what}: {some_of([f'@{spelt(path)}' for path in paths], _NAMES_SHOWN)}"
        for what, paths in (
            (f"only in {after}, and so not judged", added),
            (f"only in {before}, private, and unused or a copy", unused),
        )
        if paths
    ]
    return qualified(sorted(rows, key=lambda row: row.line)), notes


def _read_whole(
    path: str, engine: Engine
) -> tuple[dict[Piece, list[Operation]], Sections, list[Function]]:
    """All that can be read of each section, by its piece and in order; and what cannot."""
    source = open_source(path, engine)
    spans = source.sections(marker_of(runs_in(source.text)))
    if not spans:
        return {}, [], []
    reader, answers = read_pieces(source, spans, engine)
    failed = [row for piece, answer in answers.items() for row in refusals(piece, answer)]
    by_section: dict[Section, list[Piece]] = {}
    for piece in sorted(answers, key=lambda piece: piece.section.span):
        if not isinstance(answers[piece], Failure):
            by_section.setdefault(piece.section, []).append(piece)
    if not any(piece.targets for pieces in by_section.values() for piece in pieces):
        failed.sort(key=lambda row: row.line)
        require_readable(failed)
    whole = [pieces[0] if len(pieces) == 1 else joined(pieces) for pieces in by_section.values()]
    if fresh := [piece for piece in whole if piece not in answers]:
        answers.update(try_pieces(reader, fresh, ()))
    failed += [row for piece in fresh for row in refusals(piece, answers[piece])]
    read = {p: ops for p in whole if not isinstance(ops := answers[p], Failure)}
    by_span = {piece.section.span: ops for piece, ops in read.items()}
    return read, [by_span.get(span, []) for span in spans], failed
