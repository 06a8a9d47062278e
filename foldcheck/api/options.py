"""The options that the commands share, checked in one place."""

import math
import os
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec

from foldcheck.campaign.loop import Workers
from foldcheck.campaign.search import Limits
from foldcheck.campaign.selection import Selection
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.workers.local import LocalWorkers
from foldcheck.errors import FoldcheckError, suggestion
from foldcheck.reasons import Assumption

DEFAULT_BUDGET = 10.0

Path = str | os.PathLike[str]
Paths = Path | Sequence[Path]
Names = str | Sequence[str]
Waivers = Mapping[str, str] | Names
Share = float | str | None


def search_limits(
    budget: float | None, programs: int | None, shard: str | None = None, ends: bool = False
) -> Limits:
    """With neither limit, a search that never `ends` by itself gets the default budget."""
    require_positive(budget=budget, programs=programs)
    if budget is None:
        budget = (default_budget() or DEFAULT_BUDGET) if programs is None and not ends else math.inf
    return Limits(time.time() + budget, programs, _shard(shard or "1/1"))


def default_budget() -> float | None:
    """The seconds in `FOLDCHECK_BUDGET`, if that is set."""
    text = os.environ.get("FOLDCHECK_BUDGET")
    if not text:
        return None
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise FoldcheckError(f"FOLDCHECK_BUDGET must be a number of seconds above 0, not {text!r}")


def require_positive(**options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not value > 0:
            raise FoldcheckError(f"--{name.replace('_', '-')} must be above 0, not {value}")


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise FoldcheckError(f"--shard takes I/N with I from 1 to N, such as 2/4, not {text!r}")
    return int(index) - 1, int(count)


def workers_for(jobs: int | None, scheduler: str | None, setup: Setup) -> Workers:
    if scheduler is None:
        return LocalWorkers(jobs)
    if find_spec("distributed") is None:
        raise FoldcheckError("--scheduler needs Dask; run `pip install 'foldcheck[dask]'`")
    from foldcheck.campaign.workers.cluster import ClusterWorkers

    return ClusterWorkers(scheduler, setup)


def seed_or_new(seed: int | None) -> int:
    return secrets.randbelow(10**6) if seed is None else seed


def listed(value: Paths | None) -> tuple[str, ...]:
    """For an option that may be given once or many times."""
    if isinstance(value, str | os.PathLike):
        return (os.fspath(value),)
    if isinstance(value, type):
        raise FoldcheckError(
            f"name {value.__name__} as FILE.py:CLASS or MODULE:CLASS, or give it to `verify`"
        )
    if value is not None and not isinstance(value, Iterable):
        raise FoldcheckError(f"{value!r} is no name or path; give a string")
    return tuple(name for item in value or () for name in listed(item))


def assumed(names: Names) -> frozenset[Assumption]:
    known = [each.value for each in Assumption]
    for name in (given := listed(names)):
        if name not in known:
            hint = suggestion(name, known) or f"; it takes {', '.join(known)}"
            raise FoldcheckError(f"--assume knows no {name!r}{hint}")
    return frozenset(map(Assumption, given))


def selected(only: Names, exclude: Names, waive: Waivers, min_judged: Share = None) -> Selection:
    """A waiver is a name and a reason, as an item of a mapping or as `NAME=REASON`."""
    if not isinstance(waive, Mapping):
        waive = dict(each.partition("=")[::2] for each in listed(waive))
    for name, reason in waive.items():
        if not (isinstance(reason, str) and reason.strip()):
            raise FoldcheckError(f"the waiver of {name} has no reason; write --waive {name}=REASON")
    waivers = {name.strip(): reason for name, reason in waive.items()}
    selection = Selection(listed(only), listed(exclude), waivers, _share(min_judged))
    if not all([*selection.only, *selection.exclude, *selection.waivers]):
        raise FoldcheckError("--only, --exclude and --waive need a dialect, an op or a pattern")
    return selection


def _share(share: Share) -> float:
    """Of `0.9` or `90%`."""
    text = str(share or 0).strip()
    with suppress(ValueError):
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if 0 <= number <= 1:
            return number
    raise FoldcheckError(f"--min-judged takes a share, such as 0.9 or 90%, not {text!r}")


def baseline_spec(baseline: Path | None) -> str | None:
    if baseline == "":
        raise FoldcheckError("--baseline is empty; name an engine, or leave the option out")
    return engine_spec(baseline)


def engine_specs(engines: Paths | None) -> list[str]:
    """For a command that takes several, each once."""
    each = [engines] if isinstance(engines, str | os.PathLike) else engines or ()
    return [spec for spec in dict.fromkeys(map(engine_spec, each)) if spec]


def engine_spec(engine: Path | None) -> str | None:
    """A path object has lost its `./`, and must not be looked up on `PATH`."""
    if isinstance(engine, os.PathLike):
        return os.path.abspath(engine)
    if engine == "":
        # Most likely a variable that a script forgot to set. The default would pass in its place.
        raise FoldcheckError("--engine is empty; name an engine, or leave the option out")
    if engine is not None and not isinstance(engine, str):
        raise FoldcheckError(f"name the engine as for --engine, such as FILE.py:CLASS: {engine!r}")
    return engine
