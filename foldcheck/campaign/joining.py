"""One report from several: those of a run on each engine, or of shards."""

from collections.abc import Sequence

from foldcheck.campaign.results import Report


def join(joined: Report, parts: Sequence[Report]) -> None:
    """Adds all but their findings. With several engines, each row and note names its own."""
    engines = {part.engine: part.version for part in parts}
    joined.engine, joined.version = ", ".join(engines), ", ".join(engines.values())
    joined.seed = parts[0].seed if len({part.seed for part in parts}) == 1 else None
    joined.assumptions = sorted({each for part in parts for each in part.assumptions})
    joined.target_ops = sorted({op for part in parts for op in part.target_ops})
    for part in parts:
        name = part.engine if len(engines) > 1 else None
        joined.tally.add(part.tally)
        joined.results += [row._replace(engine=row.engine or name) for row in part.results]
        joined.notes += [f"{name}: {note}" if name else note for note in part.notes]
        joined.unreadable += [f"{name}: {each}" if name else each for each in part.unreadable]
        joined.nothing_checked = joined.nothing_checked or part.nothing_checked
        joined.not_run = joined.not_run or part.not_run
        joined.baseline = joined.baseline or part.baseline
        joined.min_judged = max(joined.min_judged, part.min_judged)
        joined.strict |= part.strict
        joined.interrupted |= part.interrupted
        joined.seconds += part.seconds
    joined.notes = list(dict.fromkeys(joined.notes))
