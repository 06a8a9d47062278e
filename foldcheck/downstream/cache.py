"""Keeps the instances that were learned, until their files or the engine change."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from foldcheck.engines.opt.engine import as_opt_engine
from foldcheck.errors import ReadError
from foldcheck.ir import Program, read_program
from foldcheck.paths import cache_folder, save_whole
from foldcheck.protocol.engine import Engine

_MAX_ENTRIES = 64


class Entry:
    """What `engine` made of `sources`. It keeps nothing if a change to the engine may not show."""

    def __init__(self, engine: Engine, sources: Iterable[str] | None) -> None:
        self._file = None
        if sources is not None and (opt := as_opt_engine(engine)) and opt.binary.is_identified:
            key = [_own_code(), *opt.binary.command, opt.binary.identity, *sources]
            digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32]
            self._file = cache_folder() / f"learned-{digest}.json"

    def read(self) -> Any:
        """`None` if it is missing or damaged."""
        with suppress(OSError, ValueError, TypeError, ReadError):
            if self._file:
                return json.loads(self._file.read_bytes(), object_hook=_program)
        return None

    def write(self, content: object) -> None:
        """`content` is JSON, and programs."""
        if not self._file:
            return
        with suppress(OSError):
            save_whole(self._file, json.dumps(content, default=lambda program: {"": str(program)}))
            files = self._file.parent.glob("learned-*")
            entries = sorted(files, key=lambda file: -file.stat().st_mtime)
            for old in entries[_MAX_ENTRIES:]:
                old.unlink()


def _program(fields: dict[str, Any]) -> Program | dict[str, Any]:
    return read_program(fields[""]) if "" in fields else fields


def contents_of(files: Iterable[str]) -> list[str] | None:
    """Their names and digests. `None` if one is a pipe, which can be read only once."""
    paths = [*map(Path, files)]
    with suppress(OSError):
        if all(path.is_file() for path in paths):
            return [f"{path} {hashlib.sha256(path.read_bytes()).hexdigest()}" for path in paths]
    return None


@cache
def _own_code() -> list[int]:
    """Another foldcheck may learn otherwise."""
    here = Path(__file__).parent
    files = [*here.rglob("*.py"), *here.parent.glob("strategies/*.py")]
    return [file.stat().st_mtime_ns for file in sorted(files)]
