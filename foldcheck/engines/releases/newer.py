"""What to say of an engine that is newer than the releases that foldcheck knows."""

import re
from collections.abc import Iterable

from foldcheck.engines.releases.differences import MAIN, NEWEST


def note_on_newer(engine: str, version: str, unknown: Iterable[str]) -> str | None:
    """`unknown` names the ops and attributes that were met and have no meaning."""
    match = re.match(r"([0-9]{2})\.[0-9]+\.[0-9]", version)
    major, names = int(match[1]) if match else 0, ", ".join(sorted(unknown))
    # The main branch gains ops under one version number.
    if major <= (NEWEST if names else MAIN):
        return None
    note = f"{engine} has LLVM {major}, and may be newer than this foldcheck"
    return (
        f"{note}; these have no meaning: {names}"
        if names
        else f"{note}, so read findings with care"
    )
