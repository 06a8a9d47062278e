"""`foldcheck compare`."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from foldcheck.api.options import Path, engine_spec, listed, require_positive
from foldcheck.campaign.ledger import DEFAULT_OUT, Ledger, Progress
from foldcheck.campaign.results import Report
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.user_inputs import Pair, UserInputs, in_chunks
from foldcheck.campaign.workers.local import LocalWorkers
from foldcheck.engines.lit import Function, read_file
from foldcheck.engines.lit.functions import fitted_to_callers
from foldcheck.engines.opt.strays import watching
from foldcheck.findings.finding import Place
from foldcheck.ir import Program
from foldcheck.protocol.engine import Failure
from foldcheck.report.printed import PrintedReport
from foldcheck.verdicts import Verdict


@watching()
def compare(
    before: Path,
    after: Path,
    *,
    engine: Path | None = None,
    dialects: Path | Sequence[Path] = (),
    lowering: str | None = None,
    index_width: int | None = None,
    jobs: int | None = None,
    out: Path | None = DEFAULT_OUT,
    known: Path | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Judges each function of `after` against the one of the same name in `before`."""
    require_positive(jobs=jobs)
    setup = Setup(
        engine_spec(engine), dialects=listed(dialects), lowering=lowering, index_width=index_width
    )
    reader = setup.harness().engine
    report = PrintedReport(reader.name, reader.version, strict=strict)
    with Ledger(report, out, known, setup) as ledger:
        inputs, outputs = read_file(os.fspath(before), reader), read_file(os.fspath(after), reader)
        pairs = list(_paired(inputs, os.fspath(before), outputs, os.fspath(after)))
        plan = UserInputs(in_chunks(pairs), setup, ledger.memory())
        try:
            ledger.run(plan, LocalWorkers(jobs), progress)
        finally:
            report.results = plan.results()
    return report


def _paired(
    inputs: list[Function], before: str, outputs: list[Function], after: str
) -> Iterator[Pair]:
    """Where a name repeats, as it may across the chunks of a file, order decides.

    It cannot where some of that name were dropped or added.
    """
    by_name: dict[str, list[Program | Failure]] = {}
    for function in reversed(outputs):
        by_name.setdefault(function.name, []).append(function.program)
    counts = Counter(function.name for function in inputs)
    unclear = {name for name, twins in by_name.items() if len(twins) != counts[name]}
    fitted = fitted_to_callers([each for *_, each in inputs if isinstance(each, Program)])
    for name, line, program in inputs:
        place = Place(name, before, line or None)
        missing = Failure(Verdict.UNSUPPORTED, f"{after} has no function of the same name")
        twin = by_name[name].pop() if by_name.get(name) else missing
        if name in unclear:
            reason = f"the two files have different numbers of functions named @{name}"
            twin = Failure(Verdict.UNSUPPORTED, reason, blocker="a name that repeats")
        if isinstance(program, Failure):
            yield Pair(place, None, program)
        elif isinstance(twin, Program) and twin.type is not program.type:
            reason = f"the signature changed from {program.type} to {twin.type}"
            changed = Failure(Verdict.UNSUPPORTED, reason, blocker="the signature changed")
            yield Pair(place, program, changed)
        else:
            yield Pair(place, program, twin, is_fitted=program in fitted)
