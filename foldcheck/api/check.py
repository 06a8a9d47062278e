"""`foldcheck check`."""

import math
import time
from collections.abc import Iterator, Sequence

from foldcheck.api.options import (
    Names,
    Path,
    Paths,
    Share,
    Waivers,
    assumed,
    baseline_spec,
    engine_spec,
    listed,
    require_positive,
    search_limits,
    seed_or_new,
    selected,
)
from foldcheck.campaign.ledger import DEFAULT_OUT, Ledger, Progress
from foldcheck.campaign.results import Report, Result
from foldcheck.campaign.search import Limits, Search
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.user_inputs import (
    WHOLE_FILE,
    Files,
    Pair,
    UserInputs,
    in_chunks,
    in_groups,
    pairs_in,
)
from foldcheck.campaign.workers.local import LocalWorkers
from foldcheck.engines.opt.strays import watching
from foldcheck.errors import FoldcheckError
from foldcheck.paths import STANDARD_INPUT, files_in
from foldcheck.report.printed import PrintedReport
from foldcheck.text import counted
from foldcheck.verdicts import Verdict

_BEST_FIRST = ["unchanged", "proved", "tested", "unsupported", "rejected"]


@watching()
def check(
    *paths: Path,
    engine: Path | None = None,
    baseline: Path | None = None,
    pipeline: str | None = None,
    folds_only: bool = False,
    dialects: Paths = (),
    lowering: str | None = None,
    index_width: int | None = None,
    assume: Names = (),
    mutate: bool = False,
    budget: float | None = None,
    programs: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    out: Path | None = DEFAULT_OUT,
    known: Paths | None = None,
    only: Names = (),
    exclude: Names = (),
    waive: Waivers = (),
    min_judged: Share = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Folds and judges every function in these files and folders. `mutate` adds near misses."""
    require_positive(jobs=jobs)
    if not paths:
        raise FoldcheckError("there is nothing to check; name an .mlir file or a folder")
    limits = search_limits(budget, programs, ends=True)
    seed = seed_or_new(seed) if mutate else None
    files = files_in(listed(paths))
    setup = Setup(
        engine_spec(engine),
        pipeline,
        folds_only,
        listed(dialects),
        lowering,
        index_width,
        assumed(assume),
        baseline=baseline_spec(baseline),
    )
    tested = setup.harness().engine
    report = PrintedReport(tested.name, tested.version, seed, strict)
    selection = selected(only, exclude, waive, min_judged)
    with Ledger(report, out, known, setup, selection, tested) as ledger:
        # A worker has no standard input, and the functions of a lone file are shared out.
        here = [file for file in files if len(files) == 1 or file == STANDARD_INPUT]
        work: list[Files | Sequence[Pair]] = [*in_groups([f for f in files if f not in here])]
        work += [chunk for file in here for chunk in in_chunks(pairs_in(file, setup))]
        is_in_doubt = bool(selection.unmet(ledger.names_met))
        inputs = UserInputs(work, setup, ledger.memory(), limits.deadline, mutate or is_in_doubt)
        try:
            ledger.run(inputs, LocalWorkers(jobs), progress)
        finally:
            order = {file: n for n, file in enumerate(files)}
            rows = sorted(inputs.results(), key=lambda row: order[row.file])
            report.results = _one_row_each(rows, report)
            _note_unread(report, listed(paths))
        if is_in_doubt:
            functions = [program for each in inputs.programs().values() for _, program in each]
            # Only plain `--canonicalize` tells which patterns it tries.
            ledger.note_programs(functions, setup._replace(pipeline=None).harness().engine)
        if seed is not None:
            # Mutants get at least half of the budget, however long the functions themselves took.
            least = search_limits(budget and budget / 2, programs)
            limits = limits if budget and limits.deadline > least.deadline else least
            originals = report.total
            for search in _mutations(inputs, seed, limits, ledger):
                ledger.run(search, LocalWorkers(jobs), progress)
            mutants = counted(report.total - originals, "mutant")
            report.notes.append(f"these counts include {mutants}")
    return report


def _one_row_each(rows: list[Result], report: Report) -> list[Result]:
    """A function that ran under several `RUN` lines keeps its worst verdict.

    A line that was not run is worse than any that passed. Behind a finding, it gets a note.
    """
    kept: dict[object, Result] = {}
    for number, row in enumerate(rows):
        key = row[:3] if row.line else number
        if other := kept.get(key):
            row, better = sorted((other, row), key=_badness, reverse=True)
            report.tally.retract(better)
            note = f"{better.file}: {better.reason}"
            is_hidden = better.verdict is Verdict.REJECTED and better.reason != row.reason
            if is_hidden and note not in report.notes:
                report.notes.append(note)
        kept[key] = row
    return list(kept.values())


def _badness(row: Result) -> tuple[bool, int]:
    return row.lost, len(_BEST_FIRST) if row.verdict.is_finding else _BEST_FIRST.index(row.verdict)


def _note_unread(report: Report, named: Sequence[str]) -> None:
    """A folder may hold files for other engines, but a file given by name must be readable."""
    unread = [row for row in report.results if row.name == WHOLE_FILE and not row.lost]
    report.unreadable = [row.reason or "" for row in unread if row.file in named]
    if skipped := [row.file for row in unread if row.file not in named]:
        report.notes.append(f"could not read {counted(len(skipped), 'file')}, such as {skipped[0]}")


def _mutations(inputs: UserInputs, seed: int, limits: Limits, ledger: Ledger) -> Iterator[Search]:
    """A search for each pipeline, with a share of what is left that fits its functions."""
    from foldcheck.campaign.sources import Mutated

    groups = inputs.programs()
    left, programs = sum(map(len, groups.values())), limits.programs
    for setup, originals in groups.items():
        share, now = len(originals) / left, time.time()
        own = Limits(
            now + share * (limits.deadline - now), programs and math.ceil(share * programs)
        )
        if own.deadline > now and own.programs != 0:
            yield Search(Mutated(originals), setup._replace(quick=True), seed, own, ledger.memory())
        left, programs = left - len(originals), programs and programs - (own.programs or 0)
